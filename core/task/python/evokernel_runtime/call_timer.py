"""Times calls from Python. The workbench's speed-up and an export's own benchmark both come from here."""

import ctypes
import importlib
import itertools
import resource
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from . import devices
from .delays import Threads, was_delayed
from .tensors import stores_of

CALLS_PER_TURN = 3
WARM_UP_SECONDS = 0.002
# For this long, a call that other work has delayed is made again.
RETRY_SECONDS = 0.25
SPARE_HEAP_BYTES = 512 << 20
# A candidate's inputs are written in such pieces, since one large copy may bypass the cache.
PIECE_BYTES = 256 << 10
# A GPU overwrites its cache this often, so that the host has queued the whole call before it starts.
FLUSHES = 12
# Long enough for idle threads to stop spinning before the next model is timed.
SETTLE_SECONDS = 0.015


def touch_spare_heap() -> None:
    """Where freed memory is kept, this spares later calls the page faults of a growing heap."""
    torch.zeros(SPARE_HEAP_BYTES, dtype=torch.uint8)


def let_inductor_freeze(freezes: bool) -> None:
    """Where the kernel prepares its weights, its rival may fold and pack them too."""
    importlib.import_module("torch._inductor.config").freezing = freezes  # type: ignore[attr-defined]


def _page_faults() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt


def _write(target: Tensor, source: Tensor) -> None:
    if not target.is_cpu or not target.is_contiguous():
        target.copy_(source)
        return
    for start in range(0, source.nbytes, PIECE_BYTES):
        count = min(PIECE_BYTES, source.nbytes - start)
        ctypes.memmove(target.data_ptr() + start, source.data_ptr() + start, count)


class Weights:
    """A model's tensors as they are now. Every call starts from these, whatever the last one did to them."""

    def __init__(self, model: nn.Module) -> None:
        stores = [store for module in model.modules() for store in stores_of(module)]
        self._slots = [
            (s, key, value) for s in stores for key, value in s.items() if isinstance(value, Tensor)
        ]
        # One that is expanded cannot be written to, by us or by the model.
        tensors = {id(t): t for _, _, t in self._slots if t.is_contiguous() or 0 not in t.stride()}
        self._values = [(tensor, tensor.detach().clone()) for tensor in tensors.values()]

    def restore(self) -> None:
        for store, key, tensor in self._slots:
            store[key] = tensor
        for tensor, value in self._values:
            _write(tensor.data, value)  # unrecorded, so that weights that are frozen stay so


class CallTimer:
    """Like a candidate, a model reads fixed buffers that one thread has just filled with new values.

    `draws` are sets of tensors, of which `arrange` makes the arguments. On a GPU or an NPU the time is taken
    by events, after `flush_bytes` have been written to empty the cache.
    """

    def __init__(
        self,
        draws: Sequence[Sequence[Tensor]],
        arrange: Callable[[list[Tensor]], list[Any]],
        device: str,
        flush_bytes: int,
    ) -> None:
        self._device = device
        self._draws = itertools.cycle([[tensor.to(device) for tensor in draw] for draw in draws])
        self._buffers = [tensor.clone() for tensor in next(self._draws)]
        self.arguments = arrange(self._buffers)
        # On a CPU, filling it wakes the threads, as the operator before this one would have in a model.
        other = torch.empty(PIECE_BYTES if device == "cpu" else flush_bytes, dtype=torch.uint8).to(device)
        self._other = other.view(torch.float32) if device == "cpu" else other

    def ready(self, weights: Weights) -> None:
        for buffer, values in zip(self._buffers, next(self._draws), strict=True):
            _write(buffer, values)
        weights.restore()
        self._other.fill_(0)

    def _on_device(self, model: Callable[..., Any]) -> float:
        backend = getattr(torch, self._device)
        start, end = (backend.Event(enable_timing=True) for _ in "se")
        if devices.starts_idle(self._device):
            backend.synchronize()
        else:
            for _ in range(FLUSHES):
                self._other.fill_(0)
        start.record()
        model(*self.arguments)
        end.record()
        backend.synchronize()
        return float(start.elapsed_time(end)) * 1e3

    def _sample(
        self, model: Callable[..., Any], weights: Weights, threads: Threads
    ) -> tuple[float, int] | None:
        """One call's microseconds and page faults; None if other work on the machine delayed it."""
        prepared_from = threads.now()
        self.ready(weights)
        if self._device != "cpu":
            return self._on_device(model), 0
        arguments, faults, before = self.arguments, _page_faults(), threads.now()
        start = time.perf_counter_ns()
        _result = model(*arguments)
        microseconds = (time.perf_counter_ns() - start) / 1e3
        if was_delayed(microseconds, prepared_from, before, threads.now()):
            return None
        return microseconds, _page_faults() - faults

    def turn(
        self, model: Callable[..., Any], weights: Weights, calls: int = CALLS_PER_TURN
    ) -> dict[str, Any]:
        """Gives fewer calls, or none, on a busy machine. `places` counts back from the model's last call."""
        warm = time.perf_counter() + WARM_UP_SECONDS
        with Threads() as threads:
            self._sample(model, weights, threads)
            while time.perf_counter() < warm:
                self._sample(model, weights, threads)
            end = time.perf_counter() + RETRY_SECONDS
            tried = [self._sample(model, weights, threads) for _ in range(calls)]
            while len(tried) - tried.count(None) < calls and time.perf_counter() < end:
                tried.append(self._sample(model, weights, threads))
        time.sleep(SETTLE_SECONDS)
        samples = {place: sample for place, sample in enumerate(tried, -len(tried)) if sample}
        return {
            "microseconds": [microseconds for microseconds, _ in samples.values()],
            "page_faults": sum(faults for _, faults in samples.values()) / max(len(samples), 1),
            "places": list(samples),
        }
