"""How tensors and constants are nested in the arguments of `forward`, and in what it returns.

A form is a tuple that starts with its kind. torch.compile traces `filled` and `gather`.
"""

import dataclasses
import functools
import importlib
import math
import numbers
import types
from collections.abc import Sequence
from typing import Any

from torch import Tensor
from torch.utils import _pytree as pytree

from .facts import constant_when_compiled
from .original import ROOT, inputs_at

Form = tuple[Any, ...]


def is_plain(value: Any) -> bool:
    return type(value) in (types.NoneType, bool, int, str) or (type(value) is float and not math.isnan(value))


def form_of(value: Any, leaves: list[Any]) -> Form:
    """Tensors are numbered in the order in which they come. Each leaf is added to `leaves`."""
    kind = type(value)
    name = kind.__module__.removeprefix(ROOT), kind.__qualname__
    if isinstance(value, list | tuple):
        return "sequence", name, (), tuple(form_of(item, leaves) for item in value)
    if isinstance(value, dict) and all(map(is_plain, value)):
        return "dict", name, tuple(value), tuple(form_of(item, leaves) for item in value.values())
    if dataclasses.is_dataclass(value) and kind in pytree.SUPPORTED_NODES:
        fields = tuple(field.name for field in dataclasses.fields(value))
        return "fields", name, fields, tuple(form_of(getattr(value, field), leaves) for field in fields)
    leaves.append(value)
    if isinstance(value, Tensor):
        return "tensor", sum(isinstance(leaf, Tensor) for leaf in leaves) - 1
    return ("constant", value) if is_plain(value) else ("drawn", len(leaves) - 1)


@functools.cache
def _drawn_leaves() -> list[Any]:
    leaves: list[Any] = []
    form_of(inputs_at({}), leaves)
    return [None if isinstance(leaf, Tensor) else leaf for leaf in leaves]


@constant_when_compiled
def _drawn(number: int) -> Any:
    """An argument that no JSON holds, such as a type."""
    return _drawn_leaves()[number]


CLASSES: dict[tuple[str, str], Any] = {}


def find_classes(form: Form) -> None:
    """Readies `filled` for this form."""
    if len(form) == 4:
        module, name = form[1]
        home = importlib.import_module(ROOT + module if module.startswith(".") else module)
        CLASSES[form[1]] = functools.reduce(getattr, name.split("."), home)
        for item in form[3]:
            find_classes(item)


def filled(form: Form, tensors: Sequence[Tensor]) -> Any:
    if form[0] == "tensor":
        return tensors[form[1]]
    if form[0] == "constant":
        return form[1]
    if form[0] == "drawn":
        return _drawn(form[1])
    kind, items = CLASSES[form[1]], [filled(item, tensors) for item in form[3]]
    if form[0] == "sequence":
        return kind(*items) if hasattr(kind, "_make") else kind(items)
    entries = {key: items[place] for place, key in enumerate(form[2])}
    return kind(**entries) if hasattr(kind, "__dataclass_fields__") else kind(entries)


def _is_constant(value: Any, constant: Any, all_floating: bool) -> bool:
    if type(value) is type(constant):
        return bool(value == constant) or (value != value and constant != constant)
    if not isinstance(value, numbers.Real) or not isinstance(constant, numbers.Real):
        return False
    # 2 does what 2.0 does to a floating tensor, and not to others.
    is_alike = all_floating or isinstance(value, numbers.Integral) == isinstance(constant, numbers.Integral)
    return is_alike and value == constant


def gather(value: Any, form: Form, tensors: list[Tensor], all_floating: bool) -> bool:
    """Whether `value` has this form. Its tensors are added to `tensors`."""
    kind = form[0]
    if kind == "tensor":
        tensors.append(value)
        return isinstance(value, Tensor)
    if kind in ("constant", "drawn"):
        return _is_constant(value, filled(form, ()), all_floating)
    if kind == "fields":
        if type(value) is not CLASSES[form[1]]:
            return False
        items = [getattr(value, field) for field in form[2]]
    elif kind == "dict":
        if not isinstance(value, dict) or tuple(value) != form[2]:
            return False
        items = list(value.values())
    elif isinstance(value, list | tuple) and len(value) == len(form[3]):
        items = list(value)
    else:
        return False
    for place, item in enumerate(items):  # noqa: SIM110 (torch.compile must see the order of the additions)
        if not gather(item, form[3][place], tensors, all_floating):
            return False
    return True
