"""Runs the Python package that an export makes of a kernel: studies its original, checks it, or times it."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from evokernel_runtime import devices
from evokernel_runtime.call_timer import Weights, touch_spare_heap

from . import channel
from .channel import Message
from .errors import cause_of
from .task import Task

# The verifier has judged ties and thresholds, which the package's own check knows nothing of. This check is
# of the way to the kernel and back, and a fault there spoils much more.
MOST_WRONG_SHARE = 0.25


def _import(name: str, file: Path) -> Any:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _part(runtime: Any, name: str) -> Any:
    return importlib.import_module(f"{runtime.__name__}.{name}")


def _runtime(request: Message) -> Any:
    return _import("evokernel_export", Path(request["package"]) / "runtime/__init__.py")


def _study(request: Message) -> Message:
    found: Message = _part(_runtime(request), "study").study()
    return found


def _check(request: Message) -> Message:
    if cause := devices.open_device(request["device"]):
        return {"unusable": cause}
    runtime = _import("exported", Path(request["package"]) / "__init__.py").model_new.runtime
    runtime.build.PREBUILT.update(request["libraries"])
    if all(variant.obstacle for variant in runtime.variant.VARIANTS):
        return {}
    wrong = [row["text"] for row in _part(runtime, "check").check() if row["wrong_share"] > MOST_WRONG_SHARE]
    return {"failure": wrong[0]} if wrong else {}


def _time(request: Message) -> Message:
    """Answers {"calls": N} until a message asks for none."""
    if cause := devices.open_device(request["device"]):
        return {"failure": cause}
    runtime = _runtime(request)
    benchmark = _part(runtime, "benchmark")
    runtime.build.PREBUILT.update(request["libraries"])
    variant = runtime.variant.VARIANTS[0]
    model = benchmark.timed_model(variant)
    timer = benchmark.timer_for(variant, request["call_sizes"], request["flush_bytes"])
    weights = Weights(model)
    if request["device"] == "cpu":
        touch_spare_heap()
    timer.turn(model, weights)
    channel.send({"result": {}})
    while (order := channel.receive()) and "calls" in order:
        channel.send({"result": timer.turn(model, weights, order["calls"])})
    return {}


def serve(_: Task, request: Message) -> Message:
    try:
        return {"study": _study, "check": _check, "time": _time}[request["job"]](request)
    except Exception as error:
        return {"failure": cause_of(error)}
