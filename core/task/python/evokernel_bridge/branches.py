"""Turns a `forward` that reads its tensors' values into one that has none of its own control flow.

A value that follows from the sizes alone is worked out beforehand. At a branch on data, both sides run, and
`where` chooses between their results.
"""

import copy
from collections.abc import Sequence
from dataclasses import replace
from unittest import mock

import torch
from torch import Tensor
from torch._subclasses.fake_tensor import FakeTensor
from torch.utils._python_dispatch import _disable_current_modes

from .instance import Instance
from .loop_rewriting import for_tracing
from .loops import Restart
from .masked_shapes import in_shape
from .paths import MOST_PATHS, Fork, Untraceable, forks
from .provenance import Provenance
from .reading import Reading
from .selections import selections_of
from .tracer import Answers, Site, Tracer

Path = tuple[bool, ...]  # the side that is taken at each branch on data
_DRAWS_FOR_SHAPES = 4


def _chosen(
    condition: Tensor, first: list[Tensor] | None, second: list[Tensor] | None
) -> list[Tensor] | None:
    if first is None or second is None:
        return second if first is None else first
    if [(a.shape, a.dtype) for a in first] != [(b.shape, b.dtype) for b in second]:
        raise Untraceable("the shapes or types of its results depend on its data")
    return [torch.where(condition, a, b) for a, b in zip(first, second, strict=True)]


class Branches:
    """`instance.run` over every path."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._rewritten = Instance(replace(instance.task, rewrite=for_tracing), instance.device)
        self._rewritten.changed, self._rewritten.changed_buffers = instance.changed, instance.changed_buffers
        self._answers: dict[Path, Answers] = {}
        self._plain_loops: dict[Site, str] = {}
        self._result_shapes: list[torch.Size] | None = None
        self._provenance: Provenance | None = None
        self._finished = 0

    def survey(self) -> int:
        """Learns what follows from the sizes, by running on real values. So it holds at those sizes only.

        Returns how many operators all the paths run.
        """
        self._provenance = Provenance()
        try:
            with self._provenance:
                self.run(self._instance.tensors)
            return self._provenance.count
        finally:
            self._provenance = None

    def run(self, tensors: Sequence[Tensor], wants_all: bool = True) -> list[Tensor]:
        while True:
            self._finished = 0
            try:
                outputs = self._from((), tensors, wants_all)
            except Restart:
                self._answers.clear()
                continue
            if outputs is None:
                raise Untraceable("every path through it raises an error")
            return outputs

    def _fixed_shapes(self) -> list[torch.Size]:
        """Those of the results, if the task's own inputs always give the same."""
        if self._result_shapes is None and self._provenance:
            instance = copy.copy(self._instance)
            with _disable_current_modes():
                draws = [instance.arguments, *(instance.draw_arguments() for _ in range(_DRAWS_FOR_SHAPES))]
                seen = [[result.shape for result in instance.run(each + instance.weights)] for each in draws]
            if all(shapes == seen[0] for shapes in seen):
                self._result_shapes = seen[0]
        if self._result_shapes is None:
            raise Untraceable("the shapes of its results depend on its data")
        return self._result_shapes

    def _follow(self, path: Path, tensors: Sequence[Tensor]) -> tuple[list[Tensor] | None, Fork]:
        instance, fork = copy.copy(self._rewritten), Fork(path)
        answers, is_constant = (
            self._answers.setdefault(path, {}),
            self._provenance.is_constant if self._provenance else None,
        )
        tracer = Tracer.current = Tracer(
            instance.task.files, tensors, answers, self._plain_loops, is_constant
        )
        forks[:] = [fork]
        try:
            # The export's own tensors would read a list element by element.
            with Reading(tracer), mock.patch.object(FakeTensor, "tolist", Tensor.tolist):
                outputs = instance.run(tensors, looks_at_values=False)
        except Exception as error:
            if fork.conditions and tracer.is_guard(error):
                return None, fork
            raise
        finally:
            forks.clear()
        tracer.memories.check(outputs)
        if any(map(selections_of, outputs)):
            outputs = list(map(in_shape, outputs, self._fixed_shapes()))
        self._finished += 1
        if self._finished > MOST_PATHS:
            raise Untraceable(f"its branches on data make over {MOST_PATHS} paths")
        changes = instance.changed, instance.changed_buffers
        if changes != (self._instance.changed, self._instance.changed_buffers):
            raise Untraceable("whether it writes to an argument or a buffer depends on its data")
        return outputs, fork

    def _from(self, path: Path, tensors: Sequence[Tensor], wants_all: bool) -> list[Tensor] | None:
        """Of the paths that start with `path`. None if the task refuses them all."""
        outputs, fork = self._follow(path, tensors)
        for branch in reversed(range(len(path), len(fork.conditions))):
            if outputs is None or wants_all:
                others = self._from((*fork.sides[:branch], False), tensors, wants_all)
                outputs = _chosen(fork.conditions[branch].tensor, outputs, others)
        return outputs
