"""What an expression may evaluate to, as far as that decides what is used."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from .modules import Module


@dataclass(eq=False)
class Scope:
    module: Module
    parent: Scope | None = None  # None for a module's own
    names: set[str] = field(default_factory=set)
    function: Function | None = None
    owner: Class | None = None  # whose body this is


@dataclass(eq=False)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef
    scope: Scope
    owner: Class | None
    is_static: bool = False


@dataclass(eq=False)
class Class:
    """A class. As a value, it stands for any instance of it."""

    node: ast.ClassDef
    scope: Scope
    bases: set[Class] = field(default_factory=set)
    heirs: set[Class] = field(default_factory=set)
    own_names: set[str] = field(default_factory=set)
    is_layer: bool = False  # a torch.nn.Module
    is_tuple: bool = False  # a typing.NamedTuple
    has_foreign_base: bool = False

    def _along(self, edge: str) -> set[Class]:
        found, pending = {self}, [self]
        while pending:
            new = getattr(pending.pop(), edge) - found
            found |= new
            pending += new
        return found

    def ancestry(self) -> set[Class]:
        return self._along("bases")

    def family(self) -> set[Class]:
        """Each class that an instance of this one may have its attributes from."""
        return {each for heir in self._along("heirs") for each in heir.ancestry()}


@dataclass(frozen=True)
class Maker:
    """A class itself, as a value. It differs from an instance only in what calling it does."""

    made: Class


@dataclass(frozen=True)
class Table:
    """A dictionary or a namespace that is written out with constant keys."""

    node: ast.expr
    is_namespace: bool


@dataclass(frozen=True)
class Sequence:
    """A list or a tuple that is written out."""

    node: ast.expr


@dataclass(frozen=True)
class Parser:
    """An argparse.ArgumentParser, and the namespace that it gives."""

    options: Table


# A string is the full name of something from elsewhere. Whatever is given to code from elsewhere has
# *escaped*, and counts as used whole; so what comes back from there can be left UNKNOWN.
Value = Module | Function | Class | Maker | Table | Sequence | Parser | str
Values = set[Value]
UNKNOWN = ""


class Arguments(NamedTuple):
    positional: list[Values]
    named: dict[str | None, Values]
    is_loose: bool  # an argument's position does not tell its parameter


def as_instances(values: Iterable[Value]) -> Values:
    return {value.made if isinstance(value, Maker) else value for value in values}
