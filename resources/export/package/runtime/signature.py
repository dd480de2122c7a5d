"""The shapes and types that the kernel was verified for. torch.compile traces this, with symbolic sizes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from .manifest import DEVICE, MANIFEST

Sizes = dict[str, int]
Layout = tuple[Sequence[int], torch.dtype, torch.device]
# A sum of terms, each a number times some varying sizes; and what the sum is divided by.
Formula = tuple[list[tuple[int, list[str]]], int]

RANGES = {size["name"]: (size["values"][0], size["values"][-1]) for size in MANIFEST["varying"]}
_NAMES = {size["symbol"]: size["name"] for size in MANIFEST["varying"]}


def _parsed(text: str) -> Formula:
    total, _, divisor = text.partition("/")
    terms = []
    for term in filter(None, total.strip("()").replace("-", "+-1*").split("+")):
        factors = term.split("*")
        number = math.prod(int(factor) for factor in factors if factor not in _NAMES)
        terms.append((number, [_NAMES[factor] for factor in factors if factor in _NAMES]))
    return terms, int(divisor or 1)


def _value(formula: Formula, sizes: Sizes) -> int:
    total = 0
    for term, names in formula[0]:
        for name in names:
            term = term * sizes[name]
        total = total + term
    return total // formula[1]


class Spec(NamedTuple):
    name: str
    role: str
    dtype: torch.dtype
    extents: list[Formula]


def shape_of(spec: Spec, sizes: Sizes) -> list[int]:
    return [_value(extent, sizes) for extent in spec.extents]


def _spec(tensor: dict[str, Any]) -> Spec:
    extents = [_parsed(str(extent)) for extent in tensor.get("formulas") or tensor["shape"]]
    return Spec(tensor["name"], tensor["role"], getattr(torch, tensor["dtype"]), extents)


INPUTS = [_spec(tensor) for tensor in MANIFEST["inputs"]]
OUTPUTS = [_spec(tensor) for tensor in MANIFEST["outputs"]]


def _clue(name: str) -> tuple[int, int, int, int]:
    """An input and an axis whose extent is `step * size + offset`."""
    for position, spec in enumerate(INPUTS):
        for axis, extent in enumerate(spec.extents):
            if extent[1] == 1 and [names for _, names in extent[0] if names] == [[name]]:
                offset = _value(extent, {name: 0})
                return position, axis, _value(extent, {name: 1}) - offset, offset
    raise ImportError(f"no input's shape reveals the size {name}")


_CLUES = {name: _clue(name) for name in RANGES}


def sizes_from(shapes: Sequence[Sequence[int]]) -> Sizes:
    """The only values of the varying sizes that could give the inputs these shapes."""
    return {
        name: (shapes[position][axis] - offset) // step
        for name, (position, axis, step, offset) in _CLUES.items()
    }


def match(layouts: Sequence[Layout]) -> Sizes | str:
    """The varying sizes of a call, or what about it was not verified."""
    other = "other sizes or types"
    if len(layouts) != len(INPUTS):
        return other
    for position, spec in enumerate(INPUTS):
        shape, dtype, device = layouts[position]
        if dtype != spec.dtype or len(shape) != len(spec.extents):
            return other
        if device.type != DEVICE or device != layouts[0][2]:
            return "another device"
    sizes = sizes_from([layout[0] for layout in layouts])
    for name, (least, greatest) in RANGES.items():
        if sizes[name] < least or sizes[name] > greatest:
            return other
    for position, spec in enumerate(INPUTS):
        for axis, extent in enumerate(shape_of(spec, sizes)):
            if layouts[position][0][axis] != extent:
                return other
    return sizes
