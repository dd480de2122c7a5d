"""Watches a run on real values, to learn which tensors follow from the sizes alone."""

import functools
from typing import Any

import torch
from evokernel_runtime.tensors import DispatchMode, tensors_in
from torch import Tensor
from torch.utils import _pytree as pytree
from torch.utils.weak import WeakIdKeyDictionary

from .errors import raise_if_passing
from .paths import MOST_OPERATORS, TooLong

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


class Provenance(DispatchMode):
    """Knows which memory holds nothing of the inputs and weights."""

    def __init__(self) -> None:
        super().__init__()
        self._constant = WeakIdKeyDictionary()
        self._has_leaked = False
        self.count = 0  # of operators other than views

    def is_constant(self, tensor: Tensor) -> bool:
        return bool(self._constant.get(tensor.untyped_storage(), False))

    def _result(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """A path that the data does not take may index or divide by anything. Its values do not matter."""
        self.count += 1
        if self.count > MOST_OPERATORS:
            raise TooLong
        for stand_in in (None, torch.zeros_like, torch.ones_like):
            try:
                given = args, kwargs
                if stand_in:
                    given = pytree.tree_map_only(Tensor, functools.partial(self._harmless, stand_in), given)
                return func(*given[0], **given[1])
            except (IndexError, RuntimeError) as error:
                raise_if_passing(error)
                if not any(map(Tensor.numel, tensors_in(args[:1]))):
                    raise  # as any data would
                failure = error
        raise RuntimeError(failure) from failure

    def _harmless(self, stand_in: Any, tensor: Tensor) -> Any:
        return tensor if tensor.is_floating_point() or self.is_constant(tensor) else stand_in(tensor)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {})) if func.is_view else self._result(func, args, kwargs or {})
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
