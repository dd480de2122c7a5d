"""Sees each call of PyTorch in a traced run, and takes over those that would need a tensor's values."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from . import masked_indexing as indexing
from . import masked_operators as operators
from .alternatives import Items
from .data_numbers import Number, bounds_of
from .memories import note_seen
from .paths import Untraceable
from .plain_operators import one_hot
from .selections import marked, selections_of
from .tracer import Tracer, is_whole_scalar

_TESTS = {"__bool__", "is_nonzero"}
_CONVERSIONS = {"__int__": int, "__index__": int, "__float__": float}
_FOLLOW_VALUES = {"nonzero", "argwhere", "masked_select"}
_ESCAPES = {
    "numpy",
    "__array__",
    "__dlpack__",
    "equal",
    "allclose",
    "unique",
    "unique_consecutive",
    "bincount",
}
_CHANGE_FORM = {"__set__", "squeeze_", "unsqueeze_", "transpose_", "t_", "resize_", "set_", "as_strided_"}
_CHANGE_NO_VALUES = {"requires_grad_", "detach_"}


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple) and not (isinstance(value, Items) and value.is_uncertain):
        for each in value:
            yield from _leaves(each)
    else:
        yield value


def _is_from_data(leaf: Any) -> bool:
    return isinstance(leaf, Number | Items | indexing.Listed) or bool(selections_of(leaf))


def _needs_rule(name: str, args: Any, leaves: list[Any]) -> bool:
    if name in ("__getitem__", "__setitem__") and indexing.needs_rule(args[1]):
        return True
    if name in operators.SIZED and any(
        map(is_whole_scalar, leaves[name not in ("zeros", "ones", "empty", "full", "arange") :])
    ):
        return True
    if name in _FOLLOW_VALUES or (name == "where" and len(leaves) == 1):
        return True
    return name not in operators.UNAFFECTED and any(map(_is_from_data, leaves))


def _written(name: str, args: Any, kwargs: dict[str, Any]) -> list[Tensor]:
    if name == "__setitem__":
        return [args[0][args[1]] if indexing.is_basic(args[1]) else args[0]]
    is_in_place = kwargs.get("inplace") or (
        operators.name_out_of_place(name) and name not in _CHANGE_NO_VALUES
    )
    first = args[0] if args else kwargs.get("tensor")
    return [each for each in _leaves(first if is_in_place else kwargs.get("out")) if isinstance(each, Tensor)]


class Reading(TorchFunctionMode):
    def __init__(self, tracer: Tracer) -> None:
        super().__init__()
        self._tracer = tracer

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        tracer, kwargs = self._tracer, kwargs or {}
        if tracer.is_idle:
            return func(*args, **kwargs)
        name = func.__self__.__name__ if func.__name__ == "__get__" else func.__name__
        leaves = list(_leaves((args, tuple(kwargs.values()))))
        tracer.memories.check(leaf for leaf in leaves if isinstance(leaf, Tensor))
        if name in _TESTS or name in _CONVERSIONS or name in ("item", "tolist"):
            return self._read(name, args[0])
        if name in ("__repr__", "__format__"):
            return "<a tensor>"
        if name in _ESCAPES:
            raise Untraceable(
                f"`{name}` hands a tensor's data to Python, or gives a shape that depends on it"
            )
        if name in ("grad", "backward") and tracer.has_masked:
            raise Untraceable("it takes a gradient through a loop or a length that depends on data")
        if name == "one_hot":
            return marked(one_hot(*args, **kwargs), selections_of(leaves[0]))
        if name in _CHANGE_FORM and (tracer.memories.journals or selections_of(args[0])):
            return self._change_form(func, name, args, kwargs)
        if _needs_rule(name, args, leaves):
            result = operators.apply(func, name, args, kwargs)
            tracer.has_masked |= any(map(selections_of, _leaves(result)))
        else:
            with ExitStack() as writes:
                for view in _written(name, args, kwargs):
                    writes.enter_context(tracer.memories.writing(view))
                result = func(*args, **kwargs)
        if isinstance(result, Tensor) and name != "_base":
            note_seen(result)
            self._note_bounds(name, args, kwargs, result)
        return result

    def _change_form(self, func: Any, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
        if selections_of(args[0]):
            raise Untraceable(f"`{name}` changes a tensor that has a length from data")
        for journal in self._tracer.memories.journals:
            journal.can_be_undone = False
        return func(*args, **kwargs)

    def _read(self, name: str, tensor: Tensor) -> Any:
        if name == "tolist" and selections_of(tensor):
            if tensor.dim() > 1:
                raise Untraceable("`tolist` is given a matrix with a length from data")
            return indexing.Listed(tensor)
        if name == "tolist" and tensor.dim() > 0:
            known = self._tracer.known_value(tensor)
            return [self._read(name, row) for row in tensor.unbind()] if known is None else known
        number = self._tracer.number(tensor)
        return (
            bool(number) if name in _TESTS else _CONVERSIONS[name](number) if name in _CONVERSIONS else number
        )

    def _note_bounds(self, name: str, args: Any, kwargs: dict[str, Any], result: Any) -> None:
        """They may be all that ends a loop."""
        if name not in ("sum", "clamp", "clip") or not args or result.is_floating_point():
            return
        if name == "sum" and args[0].dtype == torch.bool and result.dtype == torch.int64:
            if isinstance(count := args[0].numel() // max(result.numel(), 1), int):
                self._tracer.memories.of(result).bounds = 0, count
        elif name != "sum":
            ends = dict(zip(("min", "max"), args[1:], strict=False)) | kwargs
            if not any(isinstance(end, Tensor) for end in ends.values()):
                low = -math.inf if ends.get("min") is None else bounds_of(ends["min"])[0]
                least, most = (math.inf, math.inf) if ends.get("max") is None else bounds_of(ends["max"])
                self._tracer.memories.of(result).bounds = min(low, least), most
