"""Times `ModelNew` and the original model in turns, as the workbench does."""

import ctypes
import functools
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch

from . import forms
from .call_timer import CALLS_PER_TURN, CallTimer, Weights, let_inductor_freeze, touch_spare_heap
from .frozen import Frozen
from .manifest import DEVICE, MANIFEST
from .model import KernelModel
from .original import Model
from .plan import plan_for
from .samples import arguments_at, label
from .signature import listed_sizes
from .sizes import Sizes
from .tensors import tensors_in
from .variant import VARIANTS, Variant

FLUSH_BYTES = 256 << 20
PATIENCE_SECONDS = 20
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
    touch_spare_heap()


def kernel_model(variant: Variant) -> Any:
    """One that can only use the kernel."""
    model = variant.made(KernelModel)
    model.fallback = False
    return model


def timed_model(variant: Variant) -> Any:
    return kernel_model(variant).freeze_prepared_weights(variant.prepares)


def timer_for(variant: Variant, sizes: Sizes, flush_bytes: int = FLUSH_BYTES) -> CallTimer:
    draws = [tensors_in(arguments_at(sizes)) for _ in range(CALLS_PER_TURN)]
    return CallTimer(draws, functools.partial(forms.filled, variant.arguments), DEVICE, flush_bytes)


class _BareKernel:
    """Keeps the time of `run` alone."""

    def __init__(self, variant: Variant, model: Any, arguments: list[Any]) -> None:
        self._model, self._tensors = model, tensors_in(arguments) + variant.signature.weights_of(model)
        self._clock = ctypes.c_double()
        self._plan = plan_for(variant, model, self._tensors).timing_into(self._clock)
        self._frozen = Frozen.among(variant, self._tensors)
        self.microseconds: list[float] = []

    def __call__(self, *_: Any) -> None:
        self._plan.outputs(self._model, self._tensors, self._frozen)
        self.microseconds.append(self._clock.value)


def _medians(
    timer: CallTimer, models: dict[str, tuple[Callable[..., Any], Weights]], seconds: float
) -> dict[str, float]:
    for model, weights in models.values():
        timer.turn(model, weights)
    samples: dict[str, list[float]] = {name: [] for name in models}
    end = time.perf_counter() + seconds
    while not all(samples.values()) or time.perf_counter() < end:
        if time.perf_counter() > end + PATIENCE_SECONDS and not all(samples.values()):
            raise RuntimeError("other work on this machine kept delaying the timed calls; try again later")
        for name, (model, weights) in models.items():
            turn = timer.turn(model, weights)
            samples[name] += (
                [model.microseconds[place] for place in turn["places"]]
                if isinstance(model, _BareKernel)
                else turn["microseconds"]
            )
    return {name: statistics.median(times) for name, times in samples.items()}


def _reported_speedup(variant: Variant, names: list[str], sizes: Sizes) -> float | None:
    whole = variant.entry["baseline"] or {}
    baseline = next((part for part in whole.get("by_size", []) if part["sizes"] == sizes), whole)
    times = [baseline[f"{name}_us"] for name in names if baseline.get(f"{name}_us")]
    return float(min(times) / baseline["module_us"]) if times and baseline["module_us"] else None


def mode_of(variant: Variant) -> str:
    """To add to a row's label, where the mode matters."""
    switched_off = variant.study["switched_off"]
    if len(VARIANTS) == 1:
        return f", with {switched_off}" if switched_off else ""
    if variant.number:
        return ", in evaluation"
    return f", in training with {switched_off}" if switched_off else ", in training"


def _row(variant: Variant, sizes: Sizes, seconds: float, compiles: bool) -> dict[str, Any]:
    original, fast, timer = variant.made(Model), timed_model(variant), timer_for(variant, sizes)
    baselines: dict[str, Any] = {"eager": original}
    if compiles:
        torch.compiler.reset()
        let_inductor_freeze(variant.prepares)
        baselines["compiled"] = torch.compile(original, dynamic=False)
    ours = {"kernel": fast}
    if DEVICE == "cpu":
        ours["bare"] = _BareKernel(variant, fast, timer.arguments)
    sides = ((ours, Weights(fast)), (baselines, Weights(original)))
    times = _medians(timer, {n: (m, weights) for side, weights in sides for n, m in side.items()}, seconds)
    fastest_baseline = min(times[name] for name in baselines)
    speedup = fastest_baseline / times["kernel"]
    bare_speedup = fastest_baseline / times["bare"] if "bare" in times else None
    reported = _reported_speedup(variant, [*baselines], sizes)
    called = {"kernel": "ModelNew", "bare": "bare kernel", "compiled": "torch.compile"}
    listed = ", ".join(f"{called.get(name, name)} {us:.1f} us" for name, us in times.items())
    text = f"{label(sizes)}{mode_of(variant)}: {listed}; {speedup:.2f}x"
    text += ", with frozen weights" if variant.prepares else ""
    text += f" (the workbench measured {reported:.2f}x)" if reported else ""
    return (
        {f"{name}_us": microseconds for name, microseconds in times.items()}
        | {"sizes": MANIFEST["sizes"] | sizes, "eval": variant.entry["eval"], "is_frozen": variant.prepares}
        | {"speedup": speedup, "reported_speedup": reported, "bare_speedup": bare_speedup, "text": text}
    )


def usable_variants() -> list[Variant]:
    usable = [variant for variant in VARIANTS if not variant.obstacle]
    if not usable:
        raise RuntimeError(f"ModelNew always uses the original, since it has {VARIANTS[-1].obstacle}")
    return usable


def benchmark(seconds: float, compiles: bool) -> list[dict[str, Any]]:
    return [_row(v, sizes, seconds, compiles) for v in usable_variants() for sizes in listed_sizes()]
