"""Times `ModelNew` and the original model in turns, as the workbench timed the kernel."""

import ctypes
import operator
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch

from .bare_operator import Unverified
from .launch import launch, plan_for
from .manifest import DEVICE, MANIFEST
from .samples import arguments_at, label, model_pair, tensors_in, timed_sizes
from .signature import INPUTS, Sizes

CALLS_PER_TURN = 3
WARM_UP_SECONDS = 0.002
SPARE_HEAP_BYTES = 512 << 20
PIECE_BYTES = 256 << 10  # one large copy may bypass the cache
# Threads stay on their cores, and the C library keeps freed memory, so that PyTorch pays for no page faults.
WORKBENCH_SETTINGS = {
    "OMP_PROC_BIND": "true",
    "OMP_PLACES": "cores",
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "2147483647",
}


def adopt_workbench_settings() -> None:
    """They are read when a process starts, so this one starts again. The user's own values stay."""
    if DEVICE != "cpu":
        return
    if not WORKBENCH_SETTINGS.keys() <= os.environ.keys():
        settings = WORKBENCH_SETTINGS | {"OMP_NUM_THREADS": str(torch.get_num_threads())} | os.environ
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], settings)
    torch.zeros(SPARE_HEAP_BYTES, dtype=torch.uint8)


class _BareKernel:
    """Keeps its own time, without the Python around it, which is what the workbench measures."""

    def __init__(self, model: torch.nn.Module) -> None:
        self.weights = [operator.attrgetter(spec.name)(model) for spec in INPUTS if spec.role == "weight"]
        self.microseconds = 0.0

    def __call__(self, *arguments: Any) -> None:
        tensors = tensors_in(arguments) + self.weights
        plan = plan_for(tensors)
        if isinstance(plan, str):
            raise Unverified(plan)

        def timed_run(*pointers: Any) -> None:
            began = time.perf_counter_ns()
            plan.run(*pointers)
            self.microseconds = (time.perf_counter_ns() - began) / 1e3

        launch(plan._replace(run=timed_run), tensors)


class _Bench:
    """Each call reads buffers, weights too, that one thread has just filled."""

    def __init__(self, sizes: Sizes, weights: list[torch.Tensor]) -> None:
        self.arguments = arguments_at(sizes)
        self.buffers = tensors_in(self.arguments) + [w for w in weights if w.is_contiguous()]
        self.sets = [[buffer.clone() for buffer in self.buffers] for _ in range(CALLS_PER_TURN)]
        self.wake = torch.empty(1 << 16)

    def _microseconds(self, model: Callable[..., Any], values: list[torch.Tensor]) -> float:
        if DEVICE != "cpu":
            start, end = (getattr(torch, DEVICE).Event(enable_timing=True) for _ in range(2))
            start.record()
            model(*self.arguments)
            end.record()
            end.synchronize()
            return float(start.elapsed_time(end)) * 1e3
        for buffer, source in zip(self.buffers, values, strict=True):
            for start in range(0, source.nbytes, PIECE_BYTES):
                count = min(PIECE_BYTES, source.nbytes - start)
                ctypes.memmove(buffer.data_ptr() + start, source.data_ptr() + start, count)
        self.wake.fill_(0)
        began = time.perf_counter_ns()
        _result = model(*self.arguments)
        elapsed = (time.perf_counter_ns() - began) / 1e3
        return model.microseconds if isinstance(model, _BareKernel) else elapsed

    def turn(self, model: Callable[..., Any]) -> list[float]:
        warm = time.perf_counter() + WARM_UP_SECONDS
        while time.perf_counter() < warm:
            model(*self.arguments)
        return [self._microseconds(model, values) for values in self.sets]


def _medians(bench: _Bench, models: dict[str, Any], seconds: float) -> dict[str, float]:
    for model in models.values():
        bench.turn(model)
    samples: dict[str, list[float]] = {name: [] for name in models}
    end = time.perf_counter() + seconds
    while not samples["kernel"] or time.perf_counter() < end:
        for name, model in models.items():
            samples[name] += bench.turn(model)
    return {name: statistics.median(times) for name, times in samples.items()}


def _reported_speedup(names: list[str], sizes: Sizes) -> float | None:
    whole = MANIFEST["baseline"] or {}
    baseline = next((part for part in whole.get("by_size", []) if part["sizes"] == sizes), whole)
    times = [baseline[f"{name}_us"] for name in names if baseline.get(f"{name}_us")]
    return float(min(times) / baseline["kernel_us"]) if times else None


def benchmark(seconds: float, compiles: bool) -> list[dict[str, Any]]:
    original, fast = model_pair()
    fast.load_state_dict(original.state_dict(), assign=True)
    rows = []
    for sizes in timed_sizes():
        rivals: dict[str, Any] = {"eager": original}
        if compiles:
            torch.compiler.reset()
            rivals["compiled"] = torch.compile(original, dynamic=False)
        bench = _Bench(sizes, list(original.state_dict().values()))
        ours = {"kernel": fast} | ({"bare": _BareKernel(fast)} if DEVICE == "cpu" else {})
        times = _medians(bench, ours | rivals, seconds)
        fastest_rival = min(times[name] for name in rivals)
        speedup = fastest_rival / times["kernel"]
        bare_speedup = fastest_rival / times["bare"] if "bare" in times else None
        reported = _reported_speedup([*rivals], sizes)
        listed = ", ".join(f"{name} {us:.1f} us" for name, us in times.items())
        text = f"{label(sizes)}: {listed}; {speedup:.2f}x"
        text += f", and bare {bare_speedup:.2f}x" if bare_speedup else ""
        rows.append(
            {f"{name}_us": microseconds for name, microseconds in times.items()}
            | {"sizes": MANIFEST["sizes"] | sizes, "speedup": speedup, "reported_speedup": reported}
            | {"bare_speedup": bare_speedup}
            | {"text": text + (f" (the workbench measured {reported:.2f}x)" if reported else "")}
        )
    return rows
