"""Where in memory the original leaves each output. A kernel's own outputs are new, dense and row-major.

A layout is one of:

    ("new", axes from the slowest to the fastest)
    ("kept",): a changed input, which is written in place
    ("input", position), or ("same", an earlier output): that very tensor
    ("view", an input's position, offset, strides)
    ("part", an output's number, elements, offset, strides): in memory that it shares with that output
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .errors import Unverified
from .signature import Signature
from .tensors import placed_like, storage_length, storage_of

Layout = tuple[Any, ...]


def order_of(tensor: Tensor) -> tuple[int, ...]:
    """torch.compile traces this, and can compare symbolic strides but not sort them."""
    strides, shape = tensor.stride(), tensor.shape
    order: list[int] = []
    for axis in range(len(shape)):
        place = len(order)
        while place > 0:
            other = order[place - 1]
            if strides[axis] < strides[other] or (
                strides[axis] == strides[other] and (shape[axis] == 1 or shape[other] != 1)
            ):
                break
            place -= 1
        order.insert(place, axis)
    return tuple(order)


def strides_for(shape: Sequence[int], order: Sequence[int]) -> tuple[int, ...]:
    strides, step = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis] = step
        step = step * max(shape[axis], 1)
    return tuple(strides)


def is_row_major(tensor: Tensor) -> bool:
    """Also on axes of one element, whose strides tell PyTorch the memory format."""
    return tensor.stride() == strides_for(tensor.shape, range(tensor.dim()))


def dense_layouts(signature: Signature, keeps_arguments: bool = True) -> tuple[Layout, ...]:
    """The custom operator keeps no argument: it changes none, but gives the new value."""
    kept = ["changed buffer"] + ["changed argument"] * keeps_arguments
    return tuple(
        ("kept",) if spec.role in kept else ("new", tuple(range(len(spec.extents))))
        for spec in signature.outputs
    )


def holds_at_any_size(layouts: Sequence[Layout]) -> bool:
    return not [layout for layout in layouts if layout[0] in ("view", "part")]


def _overlap(tensors: Sequence[Tensor]) -> bool:
    """Whether any two have an element in common; the chunks of one tensor have none."""
    taken = torch.zeros(storage_length(tensors[0]), dtype=torch.bool, device="cpu")
    for tensor in tensors:
        own = placed_like(taken, tensor)
        if own.any():
            return True
        own.fill_(True)
    return False


def observed_layouts(signature: Signature, inputs: list[Tensor], outputs: list[Tensor]) -> tuple[Layout, ...]:
    if [output.dtype for output in outputs] != [spec.dtype for spec in signature.outputs]:
        raise Unverified("results of other types")

    def layout_of(number: int, output: Tensor) -> Layout:
        if number in signature.changed and output is inputs[signature.changed[number]]:
            return ("kept",)
        for kind, tensors in (("input", inputs), ("same", outputs[:number])):
            for position, tensor in enumerate(tensors):
                if tensor is output:
                    return kind, position
        bases = [place for place, tensor in enumerate(inputs) if storage_of(tensor) == storage_of(output)]
        fellows = {id(other): other for other in outputs if storage_of(other) == storage_of(output)}
        sharers = [*(inputs[place] for place in bases), *fellows.values()]
        if len(bases) > 1 or any(sharer.dtype != output.dtype for sharer in sharers):
            raise Unverified("a result that shares memory with several inputs, or with another type")
        if bases:
            offset = output.storage_offset() - inputs[bases[0]].storage_offset()
            return "view", bases[0], offset, output.stride()
        if len(sharers) > 1 and _overlap(sharers):
            first = next(place for place, other in enumerate(outputs) if id(other) in fellows)
            return "part", first, storage_length(output), output.storage_offset(), output.stride()
        is_spread = any(stride == 0 for stride in output.stride())
        return "new", tuple(range(output.dim())) if is_spread else order_of(output)

    return tuple(layout_of(number, output) for number, output in enumerate(outputs))


def laid_out(layouts: Sequence[Layout], inputs: Sequence[Tensor], outputs: list[Tensor]) -> list[Tensor]:
    """The kernel's outputs, as the original would have left them."""
    placed: list[Tensor] = []
    shared: dict[int, Tensor] = {}
    for number, output in enumerate(outputs):
        kind, *details = layouts[number]
        if kind == "new" and output.stride() != (strides := strides_for(output.shape, details[0])):
            output = output.new_empty_strided(output.shape, strides).copy_(output)
        elif kind in ("input", "same"):
            output = (inputs if kind == "input" else placed)[details[0]]
        elif kind == "view":
            base = inputs[details[0]]
            output = base.as_strided(output.shape, details[2], base.storage_offset() + details[1])
        elif kind == "part":
            first, elements, offset, strides = details
            if first not in shared:
                shared[first] = output.new_empty(elements)
            part = shared[first].as_strided(output.shape, strides, offset)
            once = tuple(slice(None if stride else 1) for stride in strides)
            part[once].copy_(output[once])
            output = part
        placed.append(output)
    return placed
