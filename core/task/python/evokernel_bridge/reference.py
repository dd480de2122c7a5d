"""Computes the right answer for one set of inputs, and how far from it an honest kernel may land."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

from .instance import Instance


@dataclass(frozen=True)
class Precision:
    relative: float  # of each element
    of_scale: float  # of the output's mean magnitude
    of_pytorch: float  # times PyTorch's own error
    nudge: float  # how far inputs are moved to find the elements that sit on a tie or a threshold


PRECISIONS = {
    torch.float64: Precision(1e-9, 1e-9, 8, 1e-12),
    torch.float32: Precision(1e-4, 1e-4, 8, 1e-5),
    torch.float16: Precision(2e-3, 1e-3, 4, 1e-3),
    torch.bfloat16: Precision(1.6e-2, 4e-3, 4, 8e-3),
}

# Operators whose result jumps when an input barely moves.
_JUMPS = {
    *("argmax", "argmin", "argsort", "sort", "topk", "max", "min", "median", "cummax", "cummin", "bucketize"),
    *(
        "gt",
        "ge",
        "lt",
        "le",
        "eq",
        "ne",
        "sign",
        "sgn",
        "heaviside",
        "threshold",
        "hardshrink",
        "to_integer",
    ),
    *("floor", "ceil", "round", "trunc", "frac", "fmod", "remainder", "floor_divide"),
}
# An output this small may be all cancellation, and PyTorch's error on it says little.
_FEW_ELEMENTS = 64
_NUDGE_PAIRS = 2


@dataclass
class Expectation:
    """An element passes within `absolute + relative * |value|` of `value`, or of the band `low` to `high`."""

    value: Tensor
    relative: float = 0
    absolute: float = 0
    low: Tensor | None = None
    high: Tensor | None = None

    def accepts(self, actual: Tensor) -> bool:
        if actual.shape != self.value.shape:
            return False
        # Nearly every wrong answer shows in its first elements.
        return all(self._accepts(actual, slice(count)) for count in (4096, None))

    def _accepts(self, whole: Tensor, part: slice) -> bool:
        bounds = (self.value, self.value) if self.low is None or self.high is None else (self.low, self.high)
        actual, value, low, high = (t.flatten()[part].double() for t in (whole, self.value, *bounds))
        slack = self.absolute + self.relative * value.abs()
        near = value.isfinite() & (actual >= low - slack) & (actual <= high + slack)
        return bool((near | (actual == value) | (actual.isnan() & value.isnan())).all())


class _InFloat64(TorchDispatchMode):
    """Widens the tensors and casts that `forward` makes for itself, and notes the operators that it calls."""

    def __init__(self) -> None:
        super().__init__()
        self.operators: set[str] = set()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = func.overloadpacket.__name__.removesuffix("_")
        dtype = (kwargs or {}).get("dtype")
        self.operators.add(
            "to_integer" if name == "_to_copy" and dtype and not dtype.is_floating_point else name
        )
        args, kwargs = pytree.tree_map(_widened, (args, kwargs or {}))
        return pytree.tree_map(_widened, func(*args, **kwargs))


def _widened(value: Any) -> Any:
    if isinstance(value, Tensor | torch.dtype) and getattr(value, "dtype", value) in PRECISIONS:
        return value.double() if isinstance(value, Tensor) else torch.float64
    return value


def _nudged(tensors: Sequence[Tensor], size: float) -> list[list[Tensor]]:
    """Two copies of `tensors`, moved by opposite random amounts. Whole numbers, such as masks, stay."""
    steps = [
        (t - t.round() != 0) * t * torch.empty(t.shape).uniform_(-size, size)
        if t.is_floating_point()
        else None
        for t in tensors
    ]
    pairs = list(zip(tensors, steps, strict=True))
    return [[t if step is None else t + sign * step.nan_to_num() for t, step in pairs] for sign in (1, -1)]


def _expectation(native: Tensor, exact: Tensor, nearby: Sequence[Tensor], jumps: bool) -> Expectation:
    stored = torch.float32 if native.is_floating_point() and native.dtype != torch.float64 else native.dtype
    if native.is_floating_point() and not bool((native.sum(dtype=torch.float64) + exact.sum()).isfinite()):
        exact = torch.where(native.isfinite() & exact.isfinite(), exact, native)
    expectation = Expectation(exact.to(stored))
    nearest = exact
    if nearby:
        low = high = exact
        for other in (*nearby, native):
            low, high = torch.fmin(low, other), torch.fmax(high, other)
        expectation.low, expectation.high = low.to(stored), high.to(stored)
        if jumps:  # PyTorch's error may then be a whole jump, which the band allows only where it happens
            nearest = native.double()
    if native.is_floating_point() and native.numel() > 0:
        precision = PRECISIONS[native.dtype]
        magnitude = exact.abs().nan_to_num_(0, 0, 0)
        error = (nearest - native).abs_().nan_to_num_(0, 0, 0)
        unexplained = error.mul_(precision.of_pytorch).sub_(magnitude, alpha=precision.relative).max().item()
        smallest = torch.finfo(native.dtype).tiny * (2e-3 if native.dtype == torch.float16 else 1)
        expectation.relative = precision.relative
        expectation.absolute = max(precision.of_scale * magnitude.mean().item(), unexplained, smallest)
    return expectation


class Oracle:
    """Gives the strict check's expectations for a task."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.operators: set[str] = set()
        self.float64_failure: Exception | None = None

    def _run_wide(self, wide: Sequence[Tensor]) -> list[Tensor]:
        with _InFloat64() as mode:
            outputs = self.instance.run(wide)
        self.operators |= mode.operators
        return outputs

    def expect(self, tensors: Sequence[Tensor], native: Sequence[Tensor]) -> list[Expectation]:
        wide = [_widened(tensor) for tensor in tensors]
        try:
            exact = self._run_wide(wide)
            if [output.shape for output in exact] != [output.shape for output in native]:
                raise ValueError("the outputs have other shapes in float64")
        except Exception as error:
            self.float64_failure = error
            return [_expectation(output, _widened(output), [], False) for output in native]

        nearby = []
        jumps = bool(self.operators & _JUMPS)
        if jumps or any(0 < output.numel() < _FEW_ELEMENTS for output in native):
            nudge = max((PRECISIONS[t.dtype].nudge for t in tensors if t.is_floating_point()), default=0)
            nearby = [self._run_wide(moved) for _ in range(_NUDGE_PAIRS) for moved in _nudged(wide, nudge)]
        return [
            _expectation(output, exact[i], [run[i] for run in nearby if run[i].shape == output.shape], jumps)
            for i, output in enumerate(native)
        ]
