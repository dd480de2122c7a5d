"""Turns a `forward` that reads its tensors' values into one that has none of its own control flow.

A value that follows from the sizes alone is worked out beforehand. At a branch on data, both sides run, and
`where` chooses between their results.
"""

import copy
import dis
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from evokernel_runtime.tensors import DispatchMode, tensors_in
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from .instance import Instance

MOST_PATHS = 16
MOST_BRANCHES_IN_A_PATH = 64

_TESTS = {Tensor.__bool__, Tensor.is_nonzero, torch.is_nonzero}
_READS = _TESTS | {Tensor.item, Tensor.tolist, Tensor.__int__, Tensor.__index__, Tensor.__float__}
_FROM_SHAPE = {
    "empty_like",
    "full_like",
    "ones_like",
    "zeros_like",
    "new_empty",
    "new_full",
    "new_ones",
    "new_zeros",
}

Path = tuple[bool, ...]  # the side that is taken at each branch on data
Answers = dict[int, Any]  # the values that follow from the sizes, by their places among a path's reads


class _Provenance(DispatchMode):
    """Knows which memory holds nothing of the inputs and weights."""

    def __init__(self) -> None:
        super().__init__()
        self._constant = WeakIdKeyDictionary()
        self._has_leaked = False

    def is_constant(self, tensor: Tensor) -> bool:
        return bool(self._constant.get(tensor.untyped_storage(), False))

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        name, given = func.overloadpacket.__name__, tensors_in((args, kwargs))
        if func.is_view and name != "lift_fresh":
            return result
        is_constant = name in _FROM_SHAPE or name == "lift_fresh" or all(map(self.is_constant, given))
        # Once data has become a number in Python, it may be in any tensor that is made later.
        self._has_leaked |= not is_constant and isinstance(result, bool | int | float)
        is_constant &= not self._has_leaked and torch.Tag.nondeterministic_seeded not in func.tags
        written = [
            each for each, formal in zip(args, func._schema.arguments, strict=False) if formal.is_write
        ]
        for tensor in tensors_in((result, written)):
            self._constant[tensor.untyped_storage()] = is_constant
        return result


class _Reads(TorchFunctionMode):
    """Answers each read of a value along one path. Past the end of `path`, it takes each first side."""

    def __init__(self, path: Path, answers: Answers, provenance: _Provenance | None) -> None:
        super().__init__()
        self.path, self.conditions = path, list[Tensor]()
        self._answers, self._provenance, self._count = answers, provenance, 0

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func not in _READS:
            return func(*args, **(kwargs or {}))
        tensor = args[0]
        self._count += 1
        if self._provenance and self._provenance.is_constant(tensor):
            self._answers[self._count] = func(tensor)
        if self._count in self._answers:
            return copy.deepcopy(self._answers[self._count])
        if func in _TESTS:
            return self._branch(tensor)
        if func is Tensor.item:
            # As wide as Python's own numbers, or as near to that as every target has.
            is_whole = not tensor.is_floating_point() and tensor.dtype != torch.bool
            wide = torch.int64 if is_whole else torch.promote_types(tensor.dtype, torch.float32)
            return tensor.reshape(()).to(tensor.dtype if tensor.dtype == torch.bool else wide, copy=True)
        raise NotImplementedError("a length, an index or a number for Python is read from a tensor's data")

    def _branch(self, tensor: Tensor) -> bool:
        if len(self.conditions) == MOST_BRANCHES_IN_A_PATH:
            raise NotImplementedError("it loops for as long as its data says")
        self.conditions.append(tensor.reshape(()) != 0)
        if len(self.path) < len(self.conditions):
            self.path += (True,)
        return self.path[len(self.conditions) - 1]


def _is_guard(error: Exception, files: Collection[str]) -> bool:
    """Whether the task's own `raise` or `assert` refuses this path."""
    place = error.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    if place is None or (code := place.tb_frame.f_code).co_filename not in files:
        return False
    return code.co_code[place.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def _chosen(
    condition: Tensor, first: list[Tensor] | None, second: list[Tensor] | None
) -> list[Tensor] | None:
    if first is None or second is None:
        return second if first is None else first
    if [(a.shape, a.dtype) for a in first] != [(b.shape, b.dtype) for b in second]:
        raise NotImplementedError("the shapes or types of its results depend on its data")
    return [torch.where(condition, a, b) for a, b in zip(first, second, strict=True)]


class Branches:
    """`instance.run` over every path."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._answers: dict[Path, Answers] = {}
        self._finished = 0
        self._is_surveying = False

    def survey(self) -> None:
        """Learns what follows from the sizes, by running on real values. So it holds at those sizes only."""
        self._is_surveying = True
        try:
            self.run(self._instance.tensors)
        finally:
            self._is_surveying = False

    def run(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        self._finished = 0
        outputs = self._from((), tensors, wants_all=True)
        if outputs is None:
            raise NotImplementedError("every path through it raises an error")
        return outputs

    def run_one_path(self, tensors: Sequence[Tensor]) -> list[Tensor] | None:
        return self._from((), tensors, wants_all=False)

    def _follow(self, path: Path, tensors: Sequence[Tensor]) -> tuple[list[Tensor] | None, _Reads]:
        provenance = _Provenance() if self._is_surveying else None
        reads, instance = (
            _Reads(path, self._answers.setdefault(path, {}), provenance),
            copy.copy(self._instance),
        )
        try:
            with provenance or nullcontext(), reads:
                outputs = instance.run(tensors)
        except Exception as error:
            if reads.conditions and _is_guard(error, instance.task.files):
                return None, reads
            raise
        self._finished += 1
        if self._finished > MOST_PATHS:
            raise NotImplementedError(f"its branches on data make over {MOST_PATHS} paths")
        changes = instance.changed, instance.changed_buffers
        if changes != (self._instance.changed, self._instance.changed_buffers):
            raise NotImplementedError("whether it writes to an argument or a buffer depends on its data")
        return outputs, reads

    def _from(self, path: Path, tensors: Sequence[Tensor], wants_all: bool) -> list[Tensor] | None:
        """Of the paths that start with `path`. None if the task refuses them all."""
        outputs, reads = self._follow(path, tensors)
        for branch in reversed(range(len(path), len(reads.conditions))):
            if outputs is None or wants_all:
                others = self._from((*reads.path[:branch], False), tensors, wants_all)
                outputs = _chosen(reads.conditions[branch], outputs, others)
        return outputs
