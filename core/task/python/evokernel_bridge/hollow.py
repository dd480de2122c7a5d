"""Lets a task make its inputs at any size, with no time or memory spent on the large ones."""

from typing import Any

import torch
from evokernel_runtime.tensors import DispatchMode
from torch import Tensor
from torch.utils import _pytree as pytree

MOST_ELEMENTS_WITH_VALUES = 1024


def has_values(tensor: Tensor) -> bool:
    return tensor.numel() <= MOST_ELEMENTS_WITH_VALUES


def _unwritten(tensor: Tensor, device: str | None = "meta") -> Tensor:
    return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=device)


class Hollow(DispatchMode):
    """Within it, a large result is allocated and never written."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func.is_view or torch.Tag.inplace_view in func.tags:
            return func(*args, **kwargs)
        shaped_args, shaped_kwargs = pytree.tree_map_only(Tensor, _unwritten, (args, kwargs))
        if "device" in kwargs:
            shaped_kwargs["device"] = "meta"
        try:
            shaped = func(*shaped_args, **shaped_kwargs)
        except (RuntimeError, NotImplementedError):  # its result depends on values
            return func(*args, **kwargs)
        if not isinstance(shaped, Tensor) or has_values(shaped):
            return func(*args, **kwargs)
        return kwargs.get("out", args[0]) if func._schema.is_mutable else _unwritten(shaped, None)
