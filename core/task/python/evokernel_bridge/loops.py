"""Runs a loop whose turns depend on data. Every path through a turn is traced, and they meet at its end.

A loop on data is unrolled until its count's bounds end it, or until a turn indexes past a fixed axis.
"""

import itertools
import sys
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import TracebackType
from typing import Any, NoReturn

from torch import Tensor

from .alternatives import UNSET, Either, Items, Perhaps, entries_of
from .data_numbers import Number, conjunction, negation
from .masked_indexing import Listed
from .memories import Journal, Writes
from .paths import MOST_PATHS, Endless, Fork, Untraceable, forks
from .python_state import PythonState
from .selections import marked, selections_of, without_axes
from .tracer import Tracer

MOST_TURNS = 1024  # that the data may or may not ask for
PREFIX = "_evokernel_"  # of the names that rewriting adds


class Restart(BaseException):
    """A loop has been found to be plain, so its branches now fork the code around it."""


@dataclass
class _Turn:
    element: Any
    is_reached: Any = True  # if not, the loop is over
    is_there: Any = True  # if not, the loop goes on with the next


@dataclass
class Range:
    """A `range` with an end from data."""

    start: Any
    stop: Any
    step: int

    def length(self) -> Any:
        count = -((self.start - self.stop) // self.step)
        return count * (count > 0)

    def turns(self) -> Iterator[_Turn]:
        for count in itertools.count():
            value = self.start + count * self.step
            yield _Turn(value, value < self.stop if self.step > 0 else value > self.stop)

    def __bool__(self) -> bool:
        return bool(self.length())

    def __iter__(self) -> NoReturn:
        raise Untraceable("a range from data can only be looped over, by `for` or in a list comprehension")


def _rows(tensor: Tensor, as_numbers: bool) -> Iterator[_Turn]:
    tracer, own = Tracer.current, selections_of(tensor)
    own[0].require_known()
    for place in range(own[0].extent):
        with tracer.idle():
            row, is_there = marked(tensor[place], without_axes(own, [0])), tracer.number(own[0].mask[place])
        yield _Turn(tracer.number(row) if as_numbers else row, is_there=is_there)


def depends_on_data(iterable: Any) -> bool:
    is_uncertain = isinstance(iterable, Items) and iterable.is_uncertain
    return is_uncertain or isinstance(iterable, Range | Listed) or 0 in selections_of(iterable)


def _turns(iterable: Any) -> Iterator[_Turn]:
    if isinstance(iterable, Range):
        return iterable.turns()
    if not depends_on_data(iterable):
        return map(_Turn, iterable)
    if isinstance(iterable, Items):
        return (_Turn(entry.item, is_there=entry.is_there) for entry in entries_of(iterable))
    return _rows(iterable.tensor, True) if isinstance(iterable, Listed) else _rows(iterable, False)


@dataclass
class _Outcome:
    """Of one path through a turn."""

    condition: Any
    values: list[Any]  # of the variables, and then whether the path came to a `break`
    ends_loop: bool
    writes: Writes
    additions: list[list[Perhaps]]
    least_values: dict[Hashable, int]


class Loop:
    """`loop_rewriting.py` shows how it is driven. `names` are the variables that the loop assigns."""

    def __init__(self, iterable: Any, names: Sequence[str], line: int) -> None:
        self._tracer, self._names = Tracer.current, names
        self._site = sys._getframe(1).f_code.co_filename, line
        self._obstacle = self._tracer.plain_loops.get(self._site)
        if self._obstacle and depends_on_data(iterable):
            raise Untraceable(f"a loop on data {self._obstacle}")
        self._iterable = replace(iterable) if isinstance(iterable, Range) else iterable
        self._turns = _turns(self._iterable)
        self.values: list[Any] = []
        self.has_broken: Any = False
        self._is_running: Any = True
        self._exits: list[tuple[Any, list[Any]]] = []
        self._uncertain_turns = 0
        self._fork: Fork | None = None

    def step(self, variables: dict[str, Any]) -> bool:
        """Ends the path that has just run, and starts the next. False once the loop is over."""
        with self._tracer.idle():
            if self._fork is None:
                self.values = [variables.get(name, UNSET) for name in self._names]
            elif not self._end_path(variables):
                return self._start_path(self._fork)
            elif not self._meet():
                return self._finish(is_exhausted=False)
        if (turn := next(self._turns, None)) is None:
            return self._finish(is_exhausted=True)
        self._turn, self.element, self._outcomes, self._paths = turn, turn.element, list[_Outcome](), 0
        self._uncertain_turns += self._is_running is not True
        if self._uncertain_turns > MOST_TURNS:
            raise Endless
        self._others = {
            n: v for n, v in variables.items() if n not in self._names and not n.startswith(PREFIX)
        }
        modules = self._tracer.modules
        roots = [*self.values, *self._others.values(), turn.element, *map(sys.modules.get, modules)]
        self._state = PythonState([] if self._obstacle else roots, modules, self._names)
        return self._start_path(Fork())

    def _start_path(self, fork: Fork) -> bool:
        self._fork, self._journal = fork, Journal()
        self._ends_loop = self._breaks = False
        self._error: BaseException | None = None
        return True

    def __enter__(self) -> None:
        assert self._fork
        if not self._obstacle:
            forks.append(self._fork)
            self._tracer.memories.journals.append(self._journal)

    def enters(self) -> bool:
        self._ends_loop = not self._turn.is_reached
        return not self._ends_loop and bool(self._turn.is_there)

    def leave(self, by_break: bool) -> None:
        self._ends_loop, self._breaks = True, by_break

    def before_return(self) -> None:
        if not self._is_certain():
            self._give_up("returns from within")

    def _is_certain(self) -> bool:
        return self._is_running is True and self._fork is not None and not self._fork.conditions

    def __exit__(self, kind: Any, error: BaseException | None, _: TracebackType | None) -> bool:
        if self._obstacle:
            return False
        journals = self._tracer.memories.journals
        forks.pop()
        journals.pop()
        if self._is_certain():
            if journals:
                journals[-1].extend(self._journal)
            return False
        self._error = error
        return error is not None and self._tracer.is_guard(error)

    def _give_up(self, obstacle: str) -> NoReturn:
        self._tracer.plain_loops[self._site] = obstacle
        raise Restart

    def _end_path(self, variables: dict[str, Any]) -> bool:
        """True if it was the turn's last."""
        assert self._fork
        values = [*(variables.get(name, UNSET) for name in self._names), self._breaks]
        if self._is_certain():
            self._outcomes.append(_Outcome(True, values, self._ends_loop, [], [], {}))
            return True
        self._tracer.has_masked = True
        if self._state.has_changed() or any(variables.get(n) is not v for n, v in self._others.items()):
            self._give_up(
                "changes a Python object other than by appending to a list, or has an iterator at hand"
            )
        if not self._journal.can_be_undone:
            self._give_up("changes a tensor's shape in place")
        writes, additions = self._tracer.memories.undo(self._journal), self._state.take_additions()
        if self._error is None:
            sides = zip(self._fork.conditions, self._fork.sides, strict=True)
            condition = conjunction(*(each if side else negation(each) for each, side in sides))
            self._outcomes.append(
                _Outcome(condition, values, self._ends_loop, writes, additions, self._fork.least_values)
            )
        self._paths += 1
        if self._paths > MOST_PATHS:
            raise Untraceable(f"its branches on data make over {MOST_PATHS} paths through a turn of a loop")
        if following := self._fork.next_path():
            self._fork = following
        return following is None

    def _meet(self) -> bool:
        """Applies what each path did, under its condition. True if any goes on to another turn."""
        outcomes = self._outcomes
        if not outcomes and not self._exits:
            assert self._error
            raise self._error
        if len(outcomes) == 1:
            outcomes[0].condition = True
        conditions = [conjunction(self._is_running, outcome.condition) for outcome in outcomes]
        for outcome, condition in zip(outcomes, conditions, strict=True):
            self._tracer.memories.redo(outcome.writes, condition)
            if outcome.ends_loop:
                self._exits.append((condition, outcome.values))
        self._add_to_lists(conditions)
        going = [outcome for outcome in outcomes if not outcome.ends_loop]
        for outcome in outcomes if going else ():
            if outcome.ends_loop:
                self._is_running = conjunction(self._is_running, negation(outcome.condition))
        if going:
            self._bound_start(going)
            self.values = _either([(outcome.condition, outcome.values) for outcome in going])[:-1]
        return bool(going)

    def _bound_start(self, going: Sequence[_Outcome]) -> None:
        """Once a range's start has been an index, its later values can be seen to pass the end of an axis."""
        if isinstance(self._iterable, Range) and isinstance(start := self._iterable.start, Number):
            least = min(outcome.least_values.get(start.key, start.low) for outcome in going)
            if least > start.low:
                self._iterable.start = Number(start.tensor, start.key, (least, start.high))

    def _add_to_lists(self, conditions: Sequence[Any]) -> None:
        all_additions = zip(*(outcome.additions for outcome in self._outcomes), strict=True)
        for (items, _), entries in zip(self._state.lists, all_additions, strict=False):
            if len(set(map(len, entries))) == 1 and all(e.is_there is True for each in entries for e in each):
                cases = [
                    (o.condition, [e.item for e in each])
                    for o, each in zip(self._outcomes, entries, strict=True)
                ]
                merged = _either(cases)
                if all(each.has_one_form() for each in merged if isinstance(each, Either)):
                    for each in merged:
                        items.add(
                            Perhaps(each.settled() if isinstance(each, Either) else each, self._is_running)
                        )
                    continue
            for condition, added in zip(conditions, entries, strict=True):
                for entry in added:
                    items.add(Perhaps(entry.item, conjunction(condition, entry.is_there)))

    def _finish(self, is_exhausted: bool) -> bool:
        last = [(self._is_running, [*self.values, False])] if is_exhausted else []
        *self.values, self.has_broken = _either(self._exits + last)
        return False


def _either(cases: Sequence[tuple[Any, list[Any]]]) -> list[Any]:
    columns = zip(*(values for _, values in cases), strict=True)
    return [Either.of([((c,), v) for (c, _), v in zip(cases, column, strict=True)]) for column in columns]
