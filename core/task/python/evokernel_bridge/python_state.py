"""Sees whether a turn of a loop has changed any of Python's objects, which a mask cannot undo."""

import gc
import operator
import types
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy
from torch import Tensor

from .alternatives import Either, Items, Perhaps
from .data_numbers import Number

_WITHOUT_STATE = (Tensor, Number, str, int, float, type(None), types.BuiltinFunctionType, types.CodeType)


class PythonState:
    """Of all that can be reached from `roots`, without entering a library's modules and classes."""

    def __init__(self, roots: Iterable[Any], modules: set[str], variables: Collection[str]) -> None:
        """The loop itself follows its `variables`."""
        self._modules, self._variables = modules, variables
        self.lists: list[tuple[Items, list[Any]]] = []
        self._contents: list[tuple[Any, list[Any]]] = []
        self._has_iterator = False
        seen, waiting = set[int](), list(roots)
        while waiting:
            value = waiting.pop()
            if isinstance(value, _WITHOUT_STATE) or id(value) in seen:
                continue
            seen.add(id(value))
            if isinstance(value, Either):
                waiting += [each for _, each in value.cases]
                continue
            self._has_iterator |= isinstance(value, Iterator)
            contents = self._contents_of(value)
            (self.lists if isinstance(value, Items) else self._contents).append((value, contents))
            waiting += contents

    def _contents_of(self, value: Any) -> list[Any]:
        if isinstance(value, list):
            return list.copy(value)
        if isinstance(value, types.ModuleType | type):
            is_own = (value.__module__ if isinstance(value, type) else value.__name__) in self._modules
            return [each for name, each in vars(value).items() if not name.startswith("__")] if is_own else []
        if isinstance(value, types.FunctionType):
            cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
            held = gc.get_referents(*(cell for name, cell in cells if name not in self._variables))
            return (
                [value.__defaults__, value.__kwdefaults__, *held] if value.__module__ in self._modules else []
            )
        if isinstance(value, numpy.ndarray):
            return [value.tobytes()]
        if isinstance(value, Iterator):
            return []
        getattr(value, "__dict__", None)  # or it might come into being later
        return gc.get_referents(value)

    def has_changed(self) -> bool:
        """Other than by additions to `lists`."""

        def is_same(first: list[Any], second: list[Any]) -> bool:
            if first and isinstance(first[0], bytes):
                return first == second
            return len(first) == len(second) and all(map(operator.is_, first, second))

        if self._has_iterator or not all(
            is_same(old, list.copy(items)[: len(old)]) for items, old in self.lists
        ):
            return True
        return not all(is_same(old, self._contents_of(value)) for value, old in self._contents)

    def take_additions(self) -> list[list[Perhaps]]:
        """Leaves `lists` as they were."""
        return [items.take_from(len(old)) for items, old in self.lists]
