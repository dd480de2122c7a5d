"""Python values that differ between the paths through a loop."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.utils import _pytree as pytree

from .data_numbers import Number, choice, conjunction, is_number, kind_of
from .paths import Untraceable
from .selections import Selection, marked, selections_of
from .tracer import Tracer

UNSET = object()  # a variable that has no value yet
Case = tuple[tuple[Any, ...], Any]  # conditions that must all hold, and the value if they do


def _form(value: Any) -> Hashable:
    """Values of one form can be chosen between without a branch."""
    if isinstance(value, Tensor):
        guesses = [(axis, each.is_guessed) for axis, each in sorted(selections_of(value).items())]
        return str((value.shape, value.dtype, guesses))
    if type(value) is tuple:
        return tuple(map(_form, value))
    return kind_of(value) if is_number(value) else id(value)


def _chosen_tensor(condition: Number, first: Tensor, second: Tensor) -> Tensor:
    memories, selections = Tracer.current.memories, dict(selections_of(second))
    memories.check((first, second))
    for axis, own in selections_of(first).items():
        if own.key != (other := selections[axis]).key:
            own.require_known()
            mask = torch.where(condition.tensor, own.mask, other.mask)
            selections[axis] = Selection((condition.key, own.key, other.key), mask)
    result = torch.where(condition.tensor, first, second)
    memories.stand_in(result, (first, second))
    return marked(result, selections)


def _chosen(condition: Any, first: Any, second: Any) -> Any:
    if not isinstance(condition, Number) or first is second:
        return first if first is second or condition else second
    if isinstance(first, Tensor):
        return _chosen_tensor(condition, first, second)
    if isinstance(first, tuple):
        return tuple(_chosen(condition, a, b) for a, b in zip(first, second, strict=True))
    return choice(condition, first, second)


def _first_that_holds(cases: Sequence[Case]) -> Any:
    result = cases[-1][1]
    for conditions, value in reversed(cases[:-1]):
        result = _chosen(conjunction(*conditions), value, result)
    return result


class Either:
    """The value of the first case that holds, or of the last. The choice waits until it is read."""

    def __init__(self, cases: list[Case]) -> None:
        self.cases = cases
        self._merged: dict[Hashable, Any] = {}

    @staticmethod
    def of(cases: Sequence[Case]) -> Any:
        """`cases` exclude each other."""
        cases = [case for case in cases if case[1] is not UNSET] or cases
        if all(value is cases[0][1] for _, value in cases):
            return cases[0][1]
        flat: list[Case] = []
        # The longest comes last, where it needs no conditions of its own.
        ordered = sorted(cases, key=lambda case: len(case[1].cases) if isinstance(case[1], Either) else 0)
        for conditions, value in [*ordered[:-1], ((), ordered[-1][1])]:
            inner = value.cases if isinstance(value, Either) else [((), value)]
            flat += [((*conditions, *own), each) for own, each in inner[:-1]] + [(conditions, inner[-1][1])]
        return Either(flat)

    def has_one_form(self) -> bool:
        return len({_form(value) for _, value in self.cases}) == 1

    def settled(self) -> Any:
        """Between values of different forms, this is a branch."""
        with Tracer.current.idle():
            forms = [_form(value) for _, value in self.cases]
            distinct = list(dict.fromkeys(forms))
            if len(distinct) == 1:
                self.cases = [((), _first_that_holds(self.cases))]
                return self.cases[0][1]
            which = _first_that_holds(
                [(c, distinct.index(f)) for (c, _), f in zip(self.cases, forms, strict=True)]
            )
            form = next((each for place, each in enumerate(distinct[:-1]) if which == place), distinct[-1])
            if form not in self._merged:
                self._merged[form] = _first_that_holds(
                    [c for c, f in zip(self.cases, forms, strict=True) if f == form]
                )
                self.cases = [
                    (c, self._merged[form] if f == form else v)
                    for (c, v), f in zip(self.cases, forms, strict=True)
                ]
            return self._merged[form]


@dataclass(eq=False)
class Perhaps:
    """An item of a list."""

    item: Any
    is_there: Any


def entries_of(items: Sequence[Any]) -> list[Perhaps]:
    if not isinstance(items, Items):
        return [Perhaps(item, True) for item in items]
    return [Perhaps(item, items.conditions.get(place, True)) for place, item in enumerate(list.copy(items))]


class Items(list[Any]):
    """A list to which a loop on data may add. It can then only be joined, measured or looped over."""

    def __init__(self, items: Iterable[Any] = ()) -> None:
        super().__init__(items)
        self.conditions: dict[int, Any] = {}  # by place, of the items that may not be there

    @property
    def is_uncertain(self) -> bool:
        return bool(self.conditions)

    def add(self, entry: Perhaps) -> None:
        if entry.is_there is not True:
            self.conditions[list.__len__(self)] = entry.is_there
        self.append(entry.item)

    def take_from(self, start: int) -> list[Perhaps]:
        taken = [
            Perhaps(item, self.conditions.pop(i, True))
            for i, item in enumerate(list.copy(self)[start:], start)
        ]
        list.__delitem__(self, slice(start, None))
        return taken

    def length(self) -> Any:
        return sum(entry.is_there for entry in entries_of(self))

    def __bool__(self) -> bool:
        return bool(self.length())


def _only_if_certain(name: str) -> Any:
    def method(self: Items, *args: Any, **kwargs: Any) -> Any:
        if self.is_uncertain:
            raise Untraceable(
                "a list whose length depends on data can only be joined, measured or looped over"
            )
        return getattr(list, name)(self, *args, **kwargs)

    return method


for _name in (
    *("__len__", "__iter__", "__reversed__", "__getitem__", "__setitem__", "__delitem__", "__contains__"),
    *("__add__", "__mul__", "__rmul__", "__imul__", "__eq__", "__ne__"),
    *("pop", "insert", "remove", "index", "count", "copy", "sort", "reverse", "clear"),
):
    setattr(Items, _name, _only_if_certain(_name))
Items.__radd__ = lambda self, other: other + list(self)  # type: ignore[attr-defined]
pytree.register_pytree_node(Items, lambda items: (list(items), None), lambda leaves, _: Items(leaves))
