"""The sides that a traced run takes where it branches on its data."""

import sys
from collections.abc import Hashable
from types import FrameType
from typing import Any

MOST_OPERATORS = 50_000
MOST_PATHS = 16
MOST_BRANCHES_IN_A_PATH = 64


class Untraceable(BaseException):
    """No graph can do what the task does here. It is no `Exception`, so that the task cannot catch it."""


class Endless(Untraceable):
    def __init__(self) -> None:
        super().__init__("it loops for as long as its data says, and nothing bounds that")


class TooLong(Untraceable):
    def __init__(self) -> None:
        super().__init__(
            f"it runs over {MOST_OPERATORS:,} operators, and each turn of a loop is compiled apart"
        )


class Fork:
    """One path through a stretch of code. Past the end of `sides`, it takes each first side."""

    def __init__(self, sides: tuple[bool, ...] = ()) -> None:
        self.sides = sides
        self.conditions: list[Any] = []
        self.taken: dict[Hashable, bool] = {}
        self.least_values: dict[Hashable, int] = {}  # of the numbers that have been indices on this path

    def take(self, condition: Any) -> bool:
        if len(self.conditions) == MOST_BRANCHES_IN_A_PATH:
            raise Endless
        self.conditions.append(condition)
        if len(self.sides) < len(self.conditions):
            self.sides += (True,)
        side = self.taken[condition.key] = self.sides[len(self.conditions) - 1]
        return side

    def next_path(self) -> "Fork | None":
        last = max((place for place, side in enumerate(self.sides) if side), default=None)
        return None if last is None else Fork((*self.sides[:last], False))


forks: list[Fork] = []  # of the whole call, and then of each turn of a loop that is under way


def side_of(condition: Any) -> bool:
    for fork in forks:
        if condition.key in fork.taken:
            return fork.taken[condition.key]
    return forks[-1].take(condition)


def line_in(files: set[str]) -> int:
    """The innermost line of `files` that is running, or 0."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename not in files:
        frame = frame.f_back
    return frame.f_lineno if frame else 0
