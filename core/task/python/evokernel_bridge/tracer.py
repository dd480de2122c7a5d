"""What one traced run of a task knows, for the rules and the loops that it passes through."""

import copy
import dis
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sympy
import torch
from torch import Tensor

from .data_numbers import Number, bounds_of, key_of, number_in
from .memories import Memories
from .paths import Untraceable, line_in
from .selections import Selection, relaid, selections_of

# The values that follow from the sizes, with their lines, by their places among a path's reads.
Answers = dict[int, tuple[int, Any]]
Site = tuple[str, int]  # of a loop


class Tracer:
    current: "Tracer"

    def __init__(
        self,
        files: set[str],
        tensors: Sequence[Tensor],
        answers: Answers,
        plain_loops: dict[Site, str],
        is_constant: Callable[[Tensor], bool] | None,
    ) -> None:
        self.files, self.memories = files, Memories(files)
        self.plain_loops = plain_loops  # those whose paths cannot meet after each turn, and why
        self.is_idle = False  # PyTorch's functions then do just what they always do
        self.modules = {
            "evokernel_task",
            *(f.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for f in files),
        }
        self.has_masked = self.has_read_data = False
        self.open_trys = 0
        self.lengths: dict[sympy.Expr, Selection] = {}  # the axes that these numbers are the lengths of
        self._tensors, self._answers, self._is_constant, self._reads = tensors, answers, is_constant, 0

    @contextmanager
    def idle(self) -> Iterator[None]:
        was_idle, self.is_idle = self.is_idle, True
        try:
            yield
        finally:
            self.is_idle = was_idle

    def known_value(self, tensor: Tensor) -> Any:
        """As `tolist` gives it, if it follows from the sizes alone. Otherwise None."""
        self._reads += 1
        if self._is_constant and self._is_constant(tensor):
            self._answers[self._reads] = line_in(self.files), tensor.tolist()
        if self._reads not in self._answers:
            return None
        line, value = self._answers[self._reads]
        if line != line_in(self.files):
            raise Untraceable("it runs other lines each time it is traced")
        return copy.deepcopy(value)

    def number(self, tensor: Tensor) -> Any:
        """The one element of `tensor`."""
        with self.idle():
            for axis in selections_of(tensor):
                tensor = relaid(tensor, axis, 1)
            if (known := self.known_value(tensor.reshape(()))) is not None:
                return known
            self.has_read_data = True
            return number_in(tensor, self.memories.identity(tensor), self.memories.of(tensor).bounds)

    def selection_as_long_as(self, length: Number) -> Selection:
        """For an axis of a new tensor."""
        if sliced := self.lengths.get(length.key):
            return sliced if key_of(sliced.length) == length.key else sliced.guessed(length)
        longest = max((extent for tensor in self._tensors for extent in tensor.shape), default=1)
        if length.high <= bounds_of(longest)[0]:
            return Selection.window(0, length, int(max(length.high, 0)))
        return Selection.window(0, length, longest).guessed(length)

    def is_guard(self, error: BaseException) -> bool:
        """Whether PyTorch too would stop on this path, so that no valid call takes it."""
        if self.open_trys or not isinstance(error, Exception):
            return False
        if isinstance(error, IndexError) or (
            isinstance(error, TypeError | AttributeError) and "'NoneType'" in str(error)
        ):
            return True
        place = error.__traceback__
        while place and place.tb_next:
            place = place.tb_next
        if place is None or (code := place.tb_frame.f_code).co_filename not in self.files:
            return False
        return code.co_code[place.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def is_whole_scalar(value: Any) -> bool:
    return (
        isinstance(value, Tensor)
        and value.dim() == 0
        and value.dtype != torch.bool
        and not value.is_floating_point()
    )
