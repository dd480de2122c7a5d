"""Keeps from the kernel what PyTorch would refuse: an index out of range, or a whole divisor of zero."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .dry_run import DryRun
from .errors import DivisionByZero, IndexOutOfRange, Unverified
from .tensors import tensors_in

Step = tuple[Any, ...]  # as tracing.py records it


@functools.cache
def _operator(name: str) -> Any:
    return functools.reduce(getattr, name.split("."), torch.ops)


def _decoded(argument: Any, values: dict[int, Tensor], device: torch.device) -> Any:
    kind = argument[0]
    if kind == "list":
        return [_decoded(item, values, device) for item in argument[1]]
    if kind == "tensor":
        return values[argument[1]]
    return device if kind == "device" else getattr(torch, argument[1]) if kind == "torch" else argument[1]


def _extremes(tensor: Tensor) -> tuple[int, int]:
    low, high = torch.aminmax(tensor)
    return int(low), int(high)


def _after(chain: Any, low: int, high: int) -> tuple[int, int]:
    """The extremes of values with these extremes, once the chain's arithmetic is done."""
    for name, least, greatest in chain:
        combine = {"add": operator.add, "mul": operator.mul, "floor_divide": operator.floordiv}[name]
        low, high = combine(low, least), combine(high, greatest)
    return low, high


def _before(chain: Any, low: int, high: int) -> tuple[int, int]:
    """The bounds of the values that the chain brings within these."""
    for name, least, greatest in reversed(chain):
        if name == "add":
            low, high = low - least, high - greatest
        elif name == "mul":
            low, high = -(-low // least), high // least
        else:
            low, high = low * least, (high + 1) * least - 1
    return max(low, -(2**63)), min(high, 2**63 - 1)


class Indices:
    """The checks of one kernel at one size.

    The built-in generator knows what a negative index means. Anyone else's kernel is trusted with one only
    if the task's own inputs have one, since no trial has shown it any otherwise.
    """

    def __init__(self, checks: tuple[Any, ...], inputs: Sequence[Tensor], is_built_in: bool) -> None:
        self._direct, self._steps, self._changed = checks
        self._shapes = [tensor.shape for tensor in inputs]
        self._is_built_in = is_built_in
        self.are_computed = bool(self._steps)
        self.exist = bool(self._direct or self._steps)

    def _extent(self, check: Step) -> int:
        return int(check[2] if isinstance(check[2], int) else self._shapes[check[2][0]][check[2][1]])

    def bounds(self) -> list[tuple[int, int, int, int]]:
        """For each input that is an index: its position, the least and greatest value, and one more."""
        bounds = []
        for check in self._direct:
            _, position, _, may_be_negative, ignored, has_seen_others, chain = check
            is_trusted, extent = self._is_built_in or has_seen_others, self._extent(check)
            low, high = _before(chain, -extent if may_be_negative and is_trusted else 0, extent - 1)
            bounds.append((position, low, high, ignored if is_trusted and ignored is not None else low))
        return bounds

    def _is_tried(self, check: Step, index: Tensor) -> bool:
        _, _, _, may_be_negative, ignored, has_seen_others, chain = check
        extent = self._extent(check)
        if index.numel() == 0:
            return True
        low, high = _after(chain, *_extremes(index))
        if low >= 0 and high < extent:
            return True
        if ignored is not None:
            low, high = _extremes(index.masked_fill(index == ignored, 0))
        if high >= extent or low < (-extent if may_be_negative else 0):
            wrong = high if high >= extent else low
            raise IndexOutOfRange(f"index {wrong} is out of range for an axis of size {extent}")
        return bool(self._is_built_in or has_seen_others)

    def check(self, inputs: Sequence[Tensor], direct_too: bool = True) -> None:
        tried = [self._is_tried(check, inputs[check[1]]) for check in self._direct if direct_too]
        values, device = dict(enumerate(inputs)), inputs[0].device
        values.update({position: inputs[position].clone() for position in self._changed})
        for step in self._steps:
            if step[0] == "check":
                tried.append(self._is_tried(step, values[step[1]]))
            elif step[0] == "divisor":
                if not values[step[1]].all():
                    raise DivisionByZero("ZeroDivisionError")
            elif step[0] == "constant":
                dtype = getattr(torch, step[4])
                values[step[1]] = torch.tensor(step[2], dtype=dtype, device=device).view(step[3])
            else:
                arguments = [_decoded(argument, values, device) for argument in step[2]]
                keywords = {key: _decoded(argument, values, device) for key, argument in step[3]}
                returned = _operator(step[1])(*arguments, **keywords)
                results = [returned] if isinstance(returned, Tensor) else tensors_in(returned)
                values.update(zip(step[4], results, strict=True))
        if not all(tried):
            raise Unverified("negative or ignored indices, of which the task's own inputs have none")


class AcceptedRanges:
    """For a model whose Python reads its tensors' values, so that no record of one run covers all.

    Whole numbers outside those that the original has accepted are put to the original first.
    """

    def __init__(self, indices: Indices, inputs: Sequence[Tensor], signed: Sequence[int]) -> None:
        self._indices, self._signed = indices, signed
        self._accepted: dict[int, tuple[int, int] | None] = {
            position: None
            for position, tensor in enumerate(inputs)
            if not tensor.is_floating_point() and tensor.dtype != torch.bool and tensor.numel()
        }
        self.is_needed = bool(self._accepted) or indices.exist

    def check(self, inputs: Sequence[Tensor], dry_run_of: Callable[[], DryRun]) -> None:
        now = {position: _extremes(inputs[position]) for position in self._accepted}
        widened = {
            position: (min(low, known[0]), max(high, known[1]))
            for position, (low, high) in now.items()
            for known in [self._accepted[position] or (low, high)]
        }
        try:
            self._indices.check(inputs)
            is_known = widened == self._accepted
        except RuntimeError:  # this call may take another branch than the one that was recorded
            is_known = False
        if is_known:
            return
        dry_run = dry_run_of()
        dry_run.outputs(dry_run.copies_of(inputs))
        if any(low < 0 and position not in self._signed for position, (low, _) in now.items()):
            raise Unverified("negative whole numbers, of which the task's own inputs have none")
        self._accepted.update(widened)
