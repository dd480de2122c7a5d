"""The shapes and types that a kernel was verified for. torch.compile traces this, with symbolic sizes."""

import functools
import itertools
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .manifest import DEVICE, MANIFEST, Entry
from .sizes import Sizes

# A sum of terms, each a number times some varying sizes or formulas; and what the sum is divided by.
Formula = tuple[tuple[tuple[int, tuple["str | Formula", ...]], ...], int]

RANGES = {size["name"]: (size["values"][0], size["values"][-1]) for size in MANIFEST["varying"]}
_NAMES = {size["symbol"]: size["name"] for size in MANIFEST["varying"]}


def listed_sizes() -> list[Sizes]:
    """The greatest come last."""
    values = [size["values"] for size in MANIFEST["varying"]]
    return [dict(zip(RANGES, chosen, strict=True)) for chosen in itertools.product(*values)]


def _parsed(text: str) -> Formula:
    named: dict[str, str | Formula] = dict(_NAMES)
    for quotient in set(re.findall(r"\(((?:\([^()]*\)|\w+)/\d+)\)", text)):
        key = f"#{len(named)}"
        named[key] = _parsed(quotient)
        text = text.replace(f"({quotient})", key)
    total, _, divisor = text.partition("/")
    terms = []
    for term in filter(None, total.strip("()").replace("-", "+-1*").split("+")):
        factors = term.split("*")
        number = math.prod(int(factor) for factor in factors if factor not in named)
        terms.append((number, tuple(named[factor] for factor in factors if factor in named)))
    return tuple(terms), int(divisor or 1)


def _value(formula: Formula, sizes: Sizes) -> int:
    total = 0
    for term, factors in formula[0]:
        for factor in factors:
            term = term * (sizes[factor] if isinstance(factor, str) else _value(factor, sizes))
        total = total + term
    return total // formula[1]


class Spec(NamedTuple):
    name: str
    role: str
    dtype: torch.dtype
    extents: tuple[Formula, ...]


def shape_of(spec: Spec, sizes: Sizes) -> list[int]:
    return [_value(extent, sizes) for extent in spec.extents]


def _spec(tensor: dict[str, Any]) -> Spec:
    extents = tuple(_parsed(str(extent)) for extent in tensor.get("formulas") or tensor["shape"])
    return Spec(tensor["name"], tensor["role"], getattr(torch, tensor["dtype"]), extents)


class Signature:
    def __init__(self, entry: Entry) -> None:
        self.inputs = [_spec(tensor) for tensor in entry["inputs"]]
        self.outputs = [_spec(tensor) for tensor in entry["outputs"]]
        self.argument_count = sum(spec.role == "argument" for spec in self.inputs)
        self.result_count = sum(spec.role == "result" for spec in self.outputs)
        self.weight_paths = tuple(tuple(s.name.split(".")) for s in self.inputs[self.argument_count :])
        places = {(spec.name, spec.role == "weight"): place for place, spec in enumerate(self.inputs)}
        # For each output that is no result, the input whose new value it is.
        self.changed = {
            output: places[spec.name, spec.role == "changed buffer"]
            for output, spec in enumerate(self.outputs)
            if spec.role != "result"
        }
        self._clues = {name: self._clue(name) for name in RANGES}

    def _clue(self, name: str) -> tuple[int, int, int, int]:
        """An input and an axis whose extent is `step * size + offset`."""
        for position, spec in enumerate(self.inputs):
            for axis, extent in enumerate(spec.extents):
                if extent[1] == 1 and [names for _, names in extent[0] if names] == [(name,)]:
                    offset = _value(extent, {name: 0})
                    return position, axis, _value(extent, {name: 1}) - offset, offset
        raise ImportError(f"no input's shape reveals the size {name}")

    def weights_of(self, model: Any) -> list[Tensor]:
        return [functools.reduce(getattr, path, model) for path in self.weight_paths]

    def sizes_of(self, tensors: Sequence[Tensor]) -> Sizes:
        """The only values of the varying sizes that could give the inputs their shapes."""
        return {
            name: (tensors[position].shape[axis] - offset) // step
            for name, (position, axis, step, offset) in self._clues.items()
        }

    def mismatch(self, tensors: Sequence[Tensor]) -> str:
        """What about these inputs was not verified, or nothing."""
        other = "other sizes or types"
        if len(tensors) != len(self.inputs):
            return other
        for position, spec in enumerate(self.inputs):
            tensor = tensors[position]
            if tensor.dtype != spec.dtype or tensor.dim() != len(spec.extents):
                return other
            if tensor.device.type != DEVICE or tensor.device != tensors[0].device:
                return "another device"
        sizes = self.sizes_of(tensors)
        for name, (least, greatest) in RANGES.items():
            if sizes[name] < least or sizes[name] > greatest:
                return other
        for position, spec in enumerate(self.inputs):
            for axis, extent in enumerate(shape_of(spec, sizes)):
                if tensors[position].shape[axis] != extent:
                    return other
        return ""
