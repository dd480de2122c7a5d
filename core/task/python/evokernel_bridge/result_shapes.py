"""Finds the shapes of an operator's results without values. A loop asks the same many times over."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils import _pytree as pytree


class _Layout(NamedTuple):
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: torch.dtype

    @staticmethod
    def of(tensor: Tensor) -> "_Layout":
        return _Layout(tensor.shape, tensor.stride(), tensor.dtype)

    def unwritten(self, device: str) -> Tensor:
        return torch.empty_strided(self.shape, self.strides, dtype=self.dtype, device=device)


def _key(value: Any) -> tuple[Any, ...]:
    if isinstance(value, Tensor):
        return _Layout.of(value)
    return tuple(map(_key, value)) if isinstance(value, list | tuple) else (type(value), value)


def _mapped(value: Any, kind: type, change: Any) -> Any:
    if isinstance(value, kind):
        return change(value)
    if isinstance(value, list | tuple):
        return type(value)(_mapped(each, kind, change) for each in value)
    return value


class ResultShapes:
    """For operators that make new tensors and change none."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}

    def unwritten_results(self, func: Any, args: Any, kwargs: dict[str, Any], device: str) -> Any:
        key = func, _key(args), tuple(kwargs), _key(tuple(kwargs.values()))
        if key not in self._known:
            args, kwargs = pytree.tree_map_only(
                Tensor, lambda t: _Layout.of(t).unwritten("meta"), (args, kwargs)
            )
            if any(formal.name == "device" and formal.kwarg_only for formal in func._schema.arguments):
                kwargs["device"] = "meta"
            self._known[key] = _mapped(func(*args, **kwargs), Tensor, _Layout.of)
        return _mapped(self._known[key], _Layout, lambda layout: layout.unwritten(device))
