"""Times PyTorch on request, under the conditions that a candidate gets."""

import resource
import time
from collections.abc import Callable
from typing import Any

import torch

from . import channel, device_bench, distributions, rivals, tensor_files
from .channel import Message
from .errors import cause_of
from .instance import Instance
from .task import Task

WARM_UP_CALLS = 3
SPARE_HEAP_BYTES = 512 << 20
WARM_UP_SECONDS = 0.002
# A candidate's inputs are written in such pieces, since one large copy may bypass the cache.
PIECE_BYTES = 256 << 10
# Long enough for PyTorch's idle threads to stop spinning before the other side is timed.
SETTLE_SECONDS = 0.015


def _page_faults() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt


class _Bench:
    """Like a candidate, PyTorch reads fixed buffers that one thread has just filled with new values."""

    def __init__(self, instance: Instance) -> None:
        self.sets = [
            distributions.fresh_arguments(instance) + distributions.random_weights(instance) for _ in "abc"
        ]
        self.buffers = [tensor.clone() for tensor in instance.tensors]
        self.arguments = instance.call_arguments(self.buffers)
        self.weights = self.buffers[len(instance.arguments) :]
        self.wake = torch.empty(1 << 16)
        # Freed memory is kept, so touching plenty now spares later calls the page faults of a growing heap.
        torch.zeros(SPARE_HEAP_BYTES, dtype=torch.uint8)

    def _fill(self, number: int) -> None:
        for buffer, values in zip(self.buffers, self.sets[number % len(self.sets)], strict=True):
            target, source = tensor_files.bytes_of(buffer), tensor_files.bytes_of(values)
            for start in range(0, len(source), PIECE_BYTES):
                target[start : start + PIECE_BYTES] = source[start : start + PIECE_BYTES]

    def time(self, model: Callable[..., Any], calls: int) -> Message:
        self._fill(-1)
        warm = time.perf_counter() + WARM_UP_SECONDS
        while time.perf_counter() < warm:
            model(*self.arguments)
        microseconds, faults = [], 0
        for number in range(calls):
            self._fill(number)
            self.wake.fill_(0)
            faults -= _page_faults()
            start = time.perf_counter_ns()
            result = model(*self.arguments)
            microseconds.append((time.perf_counter_ns() - start) / 1e3)
            faults += _page_faults()
            del result
        time.sleep(SETTLE_SECONDS)
        return {"microseconds": microseconds, "page_faults": faults / max(calls, 1)}


def _compile(
    model: torch.nn.Module, arguments: list[Any], device: str
) -> tuple[Callable[..., Any] | None, str]:
    from torch._inductor import cpu_vec_isa

    try:
        compiled = torch.compile(model, dynamic=False)
        compiled(*arguments)
    except Exception as error:
        return None, f"failed: {cause_of(error)}"
    if device != "cpu":
        return compiled, "Inductor"
    instructions = cpu_vec_isa.pick_vec_isa()
    return compiled, f"vectorised with {instructions}" if instructions else "not vectorised"


def serve(task: Task, request: Message) -> Message:
    """Answers {"time": NAME, "calls": N} until a message names nothing to time."""
    device = request.get("device", "cpu")
    if device != "cpu" and (cause := device_bench.open_device(device)):
        return {"unusable": cause}
    instance = Instance(task, device)
    others = [rivals.load(source, instance, device) for source in request["others"]]
    bench = (
        _Bench(instance)
        if device == "cpu"
        else device_bench.DeviceBench(instance, device, request["flush_bytes"])
    )
    with instance.using_weights(bench.weights):
        models: dict[str, Callable[..., Any]] = {"eager": instance.model}
        compiled, note = (
            _compile(instance.model, bench.arguments, device) if request["compile"] else (None, "not run")
        )
        if compiled is not None:
            models["compiled"] = compiled
        models |= {str(number): other for number, other in enumerate(others) if not isinstance(other, str)}
        for model in models.values():
            bench.time(model, WARM_UP_CALLS)
        failures = [other if isinstance(other, str) else "" for other in others]
        ready = {"has_compiled": "compiled" in models, "compiled_note": note, "failures": failures}
        channel.send({"result": ready | {"precision": device_bench.precision(device)}})
        while (order := channel.receive()) and "time" in order:
            channel.send({"result": bench.time(models[order["time"]], order["calls"])})
    return {}
