"""Tensors in a file, one after another, each starting at a multiple of 64 bytes."""

from collections.abc import Sequence
from pathlib import Path

import numpy
import torch
from torch import Tensor

ALIGNMENT = 64


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def bytes_of(tensor: Tensor) -> numpy.typing.NDArray[numpy.uint8]:
    """A view of a dense tensor's memory."""
    return tensor.reshape(-1).view(torch.uint8).numpy() if tensor.numel() else numpy.empty(0, numpy.uint8)


def write(file: Path, tensors: Sequence[Tensor]) -> None:
    with file.open("wb") as stream:
        for tensor in tensors:
            stream.write(bytes_of(tensor.clone(memory_format=torch.contiguous_format)).data)
            stream.write(bytes(-stream.tell() % ALIGNMENT))
