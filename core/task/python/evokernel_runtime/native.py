"""The structures of call.cc, and its functions."""

import ctypes
import enum
import sys
from collections.abc import Callable, Iterable, Sequence
from ctypes import c_int64, c_void_p
from typing import Any

from . import build

ABSENT: Any = object()
_METHODS = ("by_arguments", "by_tensors", "unchanged", "has_wrong_sharing", "run")
_Kind = enum.IntEnum("_Kind", "ENTRY ATTRIBUTE INHERITED TYPE DICTIONARY LIST LENGTH ANSWER", start=0)


class Structure:
    """Machine words, and whatever they point to. Every field of call.cc's structures is one word."""

    def __init__(self) -> None:
        self._kept: list[Any] = []

    def pointer(self, value: Any) -> int:
        self._kept.append(value)
        return 0 if value is ABSENT else id(value)

    def array(self, words: Sequence[int]) -> int:
        self._kept.append((c_int64 * len(words))(*words))
        return ctypes.addressof(self._kept[-1])

    def span(self, rows: Sequence[Iterable[int]]) -> tuple[int, int]:
        return self.array([word for row in rows for word in row]), len(rows)

    def finish(self, *words: int) -> None:
        self.handle = self.array(words), self._kept

    def method(self, name: str) -> Callable[..., Any]:
        bind = build.caller().bind_method
        bind.argtypes, bind.restype = [ctypes.c_int, ctypes.py_object], ctypes.py_object
        bound: Callable[..., Any] = bind(_METHODS.index(name), self.handle)
        return bound


def address_of(function: Any) -> int:
    return ctypes.cast(function, c_void_p).value or 0


def inherited(kind: type, name: str) -> Any:
    """What a class has under this name, before any descriptor is called."""
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), ABSENT)


class Watch:
    """Things as they are now, for call.cc to see whether they still are."""

    def __init__(self) -> None:
        self._watched: dict[tuple[int, int, Any], tuple[int, Any, Any, Any]] = {}

    def _add(self, kind: int, subject: Any, key: Any, expected: Any) -> None:
        self._watched[kind, id(subject), key] = kind, subject, key, expected

    def entry(self, store: dict[str, Any], key: str, expected: Any = None) -> None:
        now = dict.get(store, key, ABSENT)
        self._add(_Kind.ENTRY, store, sys.intern(key), now if expected is None else expected)

    def attribute(self, owner: Any, name: str, value: Any) -> None:
        self._add(_Kind.ATTRIBUTE, owner, sys.intern(name), value)

    def inherited(self, kind: type, name: str) -> None:
        self._add(_Kind.INHERITED, kind, sys.intern(name), inherited(kind, name))

    def type_of(self, value: Any) -> None:
        self._add(_Kind.TYPE, value, None, type(value))

    def length(self, container: Any) -> None:
        self._add(_Kind.LENGTH, container, None, (None,) * len(container))

    def answer(self, function: Callable[[], Any], expected: Any = ABSENT) -> None:
        self._add(_Kind.ANSWER, function, None, function() if expected is ABSENT else expected)

    def contents(self, container: Any, expected: tuple[Any, ...] | None = None) -> None:
        if isinstance(container, dict):
            now = tuple(part for item in dict.items(container) for part in item)
            self._add(_Kind.DICTIONARY, container, None, now if expected is None else expected)
        elif isinstance(container, list):
            self._add(_Kind.LIST, container, None, tuple(container))
        elif not isinstance(container, tuple):
            self.answer(lambda kept=tuple(container): [*map(id, container)] == [*map(id, kept)])  # type: ignore[misc]

    def written_to(self, structure: Structure) -> tuple[int, int]:
        rows = [(kind, *map(structure.pointer, rest)) for kind, *rest in self._watched.values()]
        return structure.span(rows)
