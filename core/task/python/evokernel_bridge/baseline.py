"""Times PyTorch on request, under the conditions that a candidate gets."""

import os
import shlex
import sys
import types
from collections.abc import Callable
from typing import Any

import torch
from evokernel_runtime import devices
from evokernel_runtime.call_timer import (
    CALLS_PER_TURN,
    CallTimer,
    Weights,
    let_inductor_freeze,
    touch_spare_heap,
)
from evokernel_runtime.quiet import freeze_statistics
from torch import nn

from . import channel, user_baseline
from .channel import Message
from .cost import measure
from .errors import cause_of
from .instance import Instance
from .task import Task

# Inductor unrolls loops too, and takes a minute for each thousand.
_MOST_OPERATORS_TO_COMPILE = 1000


def _keep_folders_whole() -> None:
    """Inductor splits a command line in which it has not quoted its folders, and a home may have any name."""
    from torch._inductor import cpp_builder

    used = (os.environ["TORCHINDUCTOR_CACHE_DIR"], torch.__path__[0], sys.prefix, sys.base_prefix)
    awkward = {form for path in used for form in (path, os.path.realpath(path)) if shlex.quote(form) != form}
    stand_ins = {folder: f"/@{n}@" for n, folder in enumerate(sorted(awkward, key=len, reverse=True))}

    def split(line: str) -> list[str]:
        for folder, stand_in in stand_ins.items():
            line = line.replace(shlex.quote(folder)[1:-1], stand_in).replace(folder, stand_in)
        words = shlex.split(line)
        for folder, stand_in in stand_ins.items():
            words = [word.replace(stand_in, folder) for word in words]
        return words

    vars(cpp_builder)["shlex"] = types.SimpleNamespace(**vars(shlex) | {"split": split})


def _compile(
    model: nn.Module, arguments: list[Any], device: str, freezes: bool
) -> tuple[Callable[..., Any] | None, str]:
    from torch._inductor import cpu_vec_isa

    let_inductor_freeze(freezes)
    try:
        compiled = torch.compile(model, dynamic=False)
        compiled(*arguments)
    except Exception as error:
        if not freezes:
            return None, f"failed: {cause_of(error)}"
        torch.compiler.reset()
        unfrozen, note = _compile(model, arguments, device, freezes=False)
        return unfrozen, f"{note}; its freezing failed" if unfrozen else note
    note = "Inductor"
    if device == "cpu":
        instructions = cpu_vec_isa.pick_vec_isa()
        note = f"vectorised with {instructions}" if instructions else "not vectorised"
    return compiled, f"{note}, with freezing" if freezes else note


def _is_too_long_to_compile(task: Task) -> bool:
    cost = measure(task)
    return cost is not None and cost.complete and cost.operators > _MOST_OPERATORS_TO_COMPILE


def _give_weights(instance: Instance, device: str) -> None:
    """In the task's type, and as parameters where a user's model has those."""
    given: dict[int, torch.Tensor] = {}
    for slot, weight in zip(instance.slots, instance.weights, strict=True):
        if id(weight) not in given:
            own = weight.to(device).clone()
            given[id(weight)] = nn.Parameter(own, own.is_floating_point()) if slot.is_parameter else own
        slot.store[slot.key] = given[id(weight)]


def serve(task: Task, request: Message) -> Message:
    """Answers {"time": NAME, "calls": N} until a message names nothing to time."""
    device = request.get("device", "cpu")
    if cause := devices.open_device(device):
        return {"unusable": cause}
    is_too_long = request["compile"] and _is_too_long_to_compile(task)
    instance = Instance(task, device)
    others = [user_baseline.load(source, instance, device) for source in request["others"]]
    draws = [instance.draw_arguments() for _ in range(CALLS_PER_TURN)]
    timer = CallTimer(draws, instance.call_arguments, device, request.get("flush_bytes", 0))
    _give_weights(instance, device)
    modules = {"eager": instance.model} | {str(n): m for n, m in enumerate(others) if not isinstance(m, str)}
    for module in modules.values():
        freeze_statistics(module)  # as the kernel's model must
    models: dict[str, Any] = {name: (module, Weights(module)) for name, module in modules.items()}
    compiled, note = None, "not run"
    if is_too_long:
        note = f"not run, since the task has over {_MOST_OPERATORS_TO_COMPILE:,} operators"
    elif request["compile"]:
        _keep_folders_whole()
        compiled, note = _compile(instance.model, timer.arguments, device, request["freezes"])
    if compiled is not None:
        models["compiled"] = compiled, models["eager"][1]
    if device == "cpu":
        touch_spare_heap()
    for model, weights in models.values():
        timer.turn(model, weights)
    failures = [other if isinstance(other, str) else "" for other in others]
    ready = {"has_compiled": "compiled" in models, "compiled_note": note, "failures": failures}
    channel.send({"result": ready | {"precision": devices.precision(device)}})
    while (order := channel.receive()) and "time" in order:
        model, weights = models[order["time"]]
        channel.send({"result": timer.turn(model, weights, order["calls"])})
    return {}
