"""Computes the right answer for one set of inputs, and how far from it an honest kernel may land."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .instance import Instance
from .rankings import Ties
from .rounding import PRECISIONS, finite_magnitude, same, unexplained
from .shadow import DOWN, FIRST_NOISY, UP, Shadow
from .shadowing import Shadowing

# With fewer elements than these, one draw of the rounding errors may be small by luck.
_FEW_OUTPUTS = 64
_FEW_INPUTS = 1 << 18


@dataclass
class Expectation:
    """An element passes within `absolute + relative * |value|` of `value`, or of the band `low` to `high`."""

    value: Tensor
    relative: float = 0
    absolute: float = 0
    low: Tensor | None = None
    high: Tensor | None = None
    open: Tensor | None = None  # where any value passes
    nan_passes: bool = False
    tie_groups: Tensor | None = None  # for positions in a ranking, which may swap within a group
    any_order: bool = False  # the rows of `value` are sorted, and a kernel's are before they are compared

    def leave_open(self, where: Tensor) -> None:
        if where.any():
            self.open = where if self.open is None else self.open | where

    def accepts(self, actual: Tensor) -> bool:
        if actual.shape != self.value.shape:
            return False
        if self.any_order:
            actual = actual.sort().values
        if self.tie_groups is not None:
            return self._is_valid_order(actual, self.tie_groups)
        # Nearly every wrong answer shows in its first elements.
        return all(bool(self.passes(actual, slice(count)).all()) for count in (4096, None))

    def _is_valid_order(self, actual: Tensor, groups: Tensor) -> bool:
        given, due = (t.long().reshape(len(groups), -1) for t in (actual, self.value))
        if given.min() < 0 or given.max() >= groups.shape[1] or not given.sort().values.diff().all():
            return False
        return torch.equal(groups.gather(1, given), groups.gather(1, due))

    def passes(self, whole: Tensor, part: slice = slice(None)) -> Tensor:
        """For each element of the flattened `part`."""
        bounds = (self.value, self.value) if self.low is None or self.high is None else (self.low, self.high)
        actual, value, low, high = (t.flatten()[part] for t in (whole, self.value, *bounds))
        if value.is_floating_point():
            slack = value.abs().mul_(self.relative).add_(self.absolute)
            is_near = slack.isfinite() & (actual >= low - slack) & (actual <= high + slack)
            passed = is_near | same(actual, value)
        else:
            passed = (actual >= low) & (actual <= high)
        return passed if self.open is None else passed | self.open.flatten()[part]


def open_count(expected: Sequence[Expectation]) -> int:
    return sum(int(e.open.sum()) for e in expected if e.open is not None)


def _band(shadow: Shadow, has_mixed: bool) -> tuple[Tensor, Tensor]:
    """What an output may be, with each threshold and tie taken either way."""
    exact, up, down = shadow.exact, shadow.worlds[UP], shadow.worlds[DOWN]
    low, high = exact.fmin(up).fmin(down), exact.fmax(up).fmax(down)
    if not has_mixed:
        return low, high
    # A kernel need not take them all the same way, nor choose as we did among three.
    is_touched = (
        torch.atleast_1d(low < high).any(-1, keepdim=True).reshape((*exact.shape[:-1], 1)[: exact.dim()])
    )
    reach = finite_magnitude(high.double() - low.double()).max()
    least, most = _range_of(exact.dtype)
    below, above = (
        (end.double() + step).clamp(least, most).to(exact.dtype)
        for end, step in ((low, -reach), (high, reach))
    )
    return torch.where(is_touched, low.fmin(below), low), torch.where(is_touched, high.fmax(above), high)


def _range_of(dtype: torch.dtype) -> tuple[float, float]:
    if dtype.is_floating_point or dtype == torch.bool:
        return (0, 1) if dtype == torch.bool else (-torch.inf, torch.inf)
    return max(torch.iinfo(dtype).min, -(2**62)), min(torch.iinfo(dtype).max, 2**62)


def _tie_groups(positions: Tensor, all_ties: Sequence[Ties]) -> Tensor | None:
    """If `positions` are the leading places of a ranking's rows."""
    for ties in all_ties:
        rows = ties.groups.reshape(-1, ties.groups.shape[-1])
        if positions.numel() % len(rows) == 0 and positions.dtype != torch.bool:
            given = positions.reshape(len(rows), -1)
            if torch.equal(given.long(), ties.positions.reshape(len(rows), -1)[:, : given.shape[1]]):
                return rows
    return None


def _add_tolerance(expectation: Expectation, shadow: Shadow) -> None:
    precision, dtype = PRECISIONS[shadow.dtype], shadow.dtype
    expectation.relative = precision.relative
    expectation.absolute = max(
        precision.of_scale * finite_magnitude(expectation.value).mean(dtype=torch.float64).item(),
        unexplained(shadow.exact, shadow.noisy, precision.of_rounding, precision.relative),
        torch.finfo(dtype).tiny * (2e-3 if dtype == torch.float16 else 1),
    )


def _add_special_values(expectation: Expectation, shadow: Shadow, native: Tensor) -> None:
    """NaN and infinity must match, unless rounding decides whether there is one."""
    others = [native, *{id(world): world for world in shadow.worlds}.values()]
    if all(other.sum(dtype=torch.float64).isfinite() for other in others):
        return
    due = shadow.exact.to(native.dtype)
    expectation.value = torch.where(due.isfinite(), expectation.value, due)
    for other in others:
        other = other.to(native.dtype)
        expectation.leave_open(~(due.isfinite() & other.isfinite() | same(due, other)))


def _admit_pytorch(expectation: Expectation, native: Tensor, has_forked: bool) -> None:
    """PyTorch's own result always passes, should it do something that the shadows miss."""
    if expectation.tie_groups is not None or expectation.passes(native).all():
        return
    value = expectation.value
    if native.is_floating_point() and not has_forked:
        precision = PRECISIONS[native.dtype]
        needed = unexplained(value, [native.to(value.dtype)], precision.of_rounding, precision.relative)
        expectation.absolute = max(expectation.absolute, needed)
    else:
        own = native.to(value.dtype)
        expectation.low = own.fmin(value if expectation.low is None else expectation.low)
        expectation.high = own.fmax(value if expectation.high is None else expectation.high)


def _in_any_order(native: Tensor, shadow: Shadow, run: Shadowing) -> Expectation | None:
    """If the worlds differ only in the order of each row."""
    rows = shadow.map(lambda world: world.sort().values)
    settled = Shadow([rows.exact] * FIRST_NOISY + list(rows.noisy), shadow.dtype)
    expectation = expectation_of(rows.exact.to(native.dtype), settled, run)
    expectation.any_order = True
    return expectation if all(expectation.accepts(rows.worlds[world]) for world in (UP, DOWN)) else None


def expectation_of(native: Tensor, shadow: Shadow, run: Shadowing) -> Expectation:
    may_be_unsorted = (
        run.has_unsorted and shadow.has_forked and native.is_floating_point() and native.dim() > 0
    )
    if may_be_unsorted and (unordered := _in_any_order(native, shadow, run)):
        return unordered
    stored = torch.float32 if native.is_floating_point() and native.dtype != torch.float64 else native.dtype
    expectation = Expectation(shadow.exact.to(stored))
    if native.numel() == 0:
        return expectation
    if not native.is_floating_point() and run.ties:
        expectation.tie_groups = _tie_groups(shadow.exact, run.ties)
    if shadow.has_forked:
        expectation.low, expectation.high = (end.to(stored) for end in _band(shadow, run.has_mixed))
    if native.is_floating_point():
        _add_special_values(expectation, shadow, native)
        _add_tolerance(expectation, shadow)
    _admit_pytorch(expectation, native, shadow.has_forked)
    return expectation


@contextmanager
def in_plain_operators(model: nn.Module) -> Iterator[None]:
    """PyTorch's fused layers would hide their steps, and some have no float64."""
    was_fast, had_onednn = torch.backends.mha.get_fastpath_enabled(), torch._C._get_mkldnn_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    torch._C._set_mkldnn_enabled(had_onednn and not any(isinstance(m, nn.RNNBase) for m in model.modules()))
    try:
        yield
    finally:
        torch.backends.mha.set_fastpath_enabled(was_fast)
        torch._C._set_mkldnn_enabled(had_onednn)


class Oracle:
    """Gives the strict check's expectations for a task."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.own_outputs = instance.run(instance.tensors)
        self.operators: set[str] = set()
        self.greatest_k = 1
        self.float64_failure: Exception | None = None
        types = [tensor.dtype for tensor in instance.tensors if tensor.is_floating_point()]
        self._working = max(types, key=lambda dtype: torch.finfo(dtype).eps, default=torch.float32)
        has_few_outputs = any(0 < output.numel() < _FEW_OUTPUTS for output in self.own_outputs)
        has_few_inputs = sum(tensor.numel() for tensor in instance.tensors) < _FEW_INPUTS
        self._noisy_worlds = 3 if has_few_outputs else 2 if has_few_inputs else 1

    def shadowing(self) -> Shadowing:
        return Shadowing(self._working, self._noisy_worlds)

    def expect(self, tensors: Sequence[Tensor]) -> list[Expectation]:
        run = self.shadowing()
        with in_plain_operators(self.instance.model), run.watching():
            natives = self.instance.run(tensors)
        self.operators |= run.operators
        self.greatest_k = max(self.greatest_k, run.greatest_k)
        self.float64_failure = run.failure or self.float64_failure
        shadows = [run.shadows.of(native) for native in natives]
        return [expectation_of(native, shadow, run) for native, shadow in zip(natives, shadows, strict=True)]
