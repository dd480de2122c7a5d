"""Keeps a length symbolic through `max_pool1d`, which PyTorch traces only at one length."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

Length = int | Sequence[int]


def _as_image(
    input: Tensor,
    kernel_size: Length,
    stride: Length | None = None,
    padding: Length = 0,
    dilation: Length = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> tuple[Tensor, ...]:
    """The largest values and their places, from an image of one row."""
    lengths = ((1, kernel_size), (1, stride or kernel_size), (0, padding), (1, dilation))
    pairs = [[down, across if isinstance(across, int) else across[0]] for down, across in lengths]
    results = torch.ops.aten.max_pool2d_with_indices(input.unsqueeze(-2), *pairs, ceil_mode)
    return tuple(result.squeeze(-2) for result in results)


class SymbolicPooling(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if func in (functional.max_pool1d, torch.max_pool1d):
            return _as_image(*args, **kwargs or {})[0]
        if func in (functional.max_pool1d_with_indices, torch.max_pool1d_with_indices):
            return _as_image(*args, **kwargs or {})
        return func(*args, **kwargs or {})
