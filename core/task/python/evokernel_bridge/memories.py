"""Follows writes to tensors, so that a path can be undone and no copy passes for the view it replaces."""

import itertools
import weakref
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from .data_numbers import UNBOUNDED, Bounds, Number
from .paths import Untraceable, line_in

_SEEN = "evokernel_seen"
_serials = itertools.count()


def note_seen(tensor: Tensor) -> None:
    """A tracer does not know the tensors that PyTorch's functions make for themselves."""
    setattr(tensor, _SEEN, True)


@dataclass(eq=False)
class Memory:
    contents: int = field(default_factory=_serials.__next__)  # another after each write
    bounds: Bounds = UNBOUNDED  # of its elements
    stale_since: int | None = None  # the line of the write
    sources: list["Memory"] = field(default_factory=list)  # which PyTorch itself would share with it
    copies: list["Memory"] = field(default_factory=list)
    write_back: Callable[[], None] | None = None


Writes = list[tuple[Tensor, Tensor]]  # views and their new values


class Journal:
    """What one path has written."""

    def __init__(self) -> None:
        self.views: dict[int, Tensor] = {}
        self.originals: dict[int, tuple[Tensor, Tensor]] = {}
        self.can_be_undone = True

    def note(self, view: Tensor) -> None:
        self.views[id(view)] = view
        # To restore the whole leaves no trace of the write in the graph.
        base = view._base if hasattr(view._base, _SEEN) else view
        assert base is not None
        if id(base) not in self.originals:
            self.originals[id(base)] = base, base.clone()

    def extend(self, later: "Journal") -> None:
        self.views |= later.views
        self.originals |= {key: pair for key, pair in later.originals.items() if key not in self.originals}


class Memories:
    def __init__(self, files: set[str]) -> None:
        self._files = files
        self._memories: weakref.WeakKeyDictionary[Any, Memory] = weakref.WeakKeyDictionary()
        self._has_stale = False
        self._writing: list[Memory] = []
        self.journals: list[Journal] = []

    def of(self, tensor: Tensor) -> Memory:
        return self._memories.setdefault(tensor.untyped_storage(), Memory())

    def identity(self, tensor: Tensor) -> Hashable:
        """Tensors with the same one have the same values."""
        return self.of(tensor).contents, str(
            (tensor.storage_offset(), tensor.shape, tensor.stride(), tensor.dtype)
        )

    def check(self, tensors: Iterable[Tensor]) -> None:
        for tensor in tensors if self._has_stale else ():
            if (line := self.of(tensor).stale_since) is not None:
                raise Untraceable(
                    f"line {line} writes in place, and the data decides what shares that memory"
                )

    def stand_in(
        self, copy: Tensor, sources: Iterable[Tensor], write_back: Callable[[], None] | None = None
    ) -> None:
        """PyTorch itself would have a view of one of `sources` in the place of `copy`."""
        memory = self.of(copy)
        memory.sources, memory.write_back = list(map(self.of, sources)), write_back
        for source in memory.sources:
            source.copies.append(memory)

    def _outdate(self, written: Memory, spared: Collection[Memory]) -> None:
        written.contents, written.bounds = next(_serials), UNBOUNDED
        rising = [] if written.write_back else list(written.sources)
        falling = list(written.copies)
        seen: set[Memory] = set()
        while rising:
            if (memory := rising.pop()) not in seen:
                seen.add(memory)
                rising += memory.sources
                falling.append(memory)
        while falling:
            if (memory := falling.pop()).stale_since is None and memory not in spared:
                memory.stale_since, self._has_stale = line_in(self._files), True
                falling += memory.copies

    @contextmanager
    def writing(self, view: Tensor) -> Iterator[None]:
        if self.journals:
            self.journals[-1].note(view)
        yield
        memory = self.of(view)
        self._writing.append(memory)
        self._outdate(memory, self._writing)
        if memory.write_back:
            memory.write_back()
        self._writing.pop()

    def write(self, view: Tensor, value: Tensor) -> None:
        with self.writing(view):
            view.copy_(value)

    def _overwrite(self, writes: Writes) -> None:
        """A copy and its source are both among `writes`, so they stay in step."""
        memories = {self.of(view) for view, _ in writes}
        for memory in memories:
            self._outdate(memory, memories)

    def undo(self, journal: Journal) -> Writes:
        writes = [(view, view.clone()) for view in journal.views.values()]
        for base, original in reversed(journal.originals.values()):
            base.copy_(original)
        self._overwrite(writes)
        return writes

    def redo(self, writes: Writes, condition: Number | bool) -> None:
        for view, value in writes:
            if self.journals:
                self.journals[-1].note(view)
            view.copy_(torch.where(condition.tensor, value, view) if isinstance(condition, Number) else value)
        self._overwrite(writes)
