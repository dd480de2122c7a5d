"""What the runtime and the bridge both need to know of tensors and of calls of operators."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode


class DispatchMode(TorchDispatchMode):
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or its first use imports torch._dynamo, which takes seconds


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def tensors_in(value: Any) -> list[Tensor]:
    return [leaf for leaf in pytree.tree_leaves(value) if isinstance(leaf, Tensor)]


def dense_copy(tensor: Tensor) -> Tensor:
    return tensor.clone(memory_format=torch.contiguous_format)


def storage_of(tensor: Tensor) -> int:
    return int((tensor.untyped_storage() if tensor.layout == torch.strided else tensor)._cdata)


def storage_length(tensor: Tensor) -> int:
    return tensor.untyped_storage().nbytes() // tensor.element_size()


def whole_storage(tensor: Tensor) -> Tensor:
    return tensor.as_strided([storage_length(tensor)], [1], 0)


def placed_like(flat: Tensor, tensor: Tensor) -> Tensor:
    """The part of `flat` that `tensor` is of its own storage."""
    return flat.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())


def stores_of(owner: Any) -> list[dict[str, Any]]:
    """Where a module may keep a tensor."""
    return [owner._parameters, owner._buffers, vars(owner)] if isinstance(owner, nn.Module) else []


def is_derived(module: nn.Module, key: str) -> bool:
    """A weight that `weight_norm` or `prune` works out again before each call."""
    return any(key + ending in module._parameters for ending in ("_g", "_orig"))


def named_arguments(func: Any, args: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
    """Of a call of an ATen operator, with its defaults."""
    defaults = {formal.name: formal.default_value for formal in func._schema.arguments}
    return defaults | dict(zip(defaults, args, strict=False)) | kwargs


def written_by(func: Any, named: dict[str, Any]) -> list[Tensor]:
    formals = func._schema.arguments
    return tensors_in([named[f.name] for f in formals if f.alias_info and f.alias_info.is_write])
