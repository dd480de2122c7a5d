"""Gathers sets of inputs with their expected outputs, in the files that the verifier maps."""

from collections.abc import Sequence
from pathlib import Path

import torch
from evokernel_runtime.tensors import dense_copy
from torch import Tensor

from .channel import Message
from .errors import TaskError, raise_if_passing
from .instance import Instance
from .reference import Expectation, Oracle

ALIGNMENT = 64


def _write(file: Path, tensors: Sequence[Tensor]) -> None:
    """One after another, each starting at a multiple of `ALIGNMENT` bytes."""
    with file.open("wb") as stream:
        for tensor in tensors:
            if tensor.numel():
                stream.write(dense_copy(tensor).reshape(-1).view(torch.uint8).numpy().data)
            stream.write(bytes(-stream.tell() % ALIGNMENT))


def write_trial(
    name: str, number: int, tensors: Sequence[Tensor], expected: Sequence[Expectation]
) -> Message:
    _write(Path(f"{number}.in"), tensors)
    stored = [t for e in expected for t in (e.value, e.low, e.high, e.open, e.tie_groups) if t is not None]
    _write(Path(f"{number}.out"), stored)
    outputs = [
        {
            "relative": e.relative,
            "absolute": e.absolute,
            "banded": e.low is not None,
            "open": e.open is not None,
            "nan_passes": e.nan_passes,
            "any_order": e.any_order,
            "tie_groups": [] if e.tie_groups is None else list(e.tie_groups.shape),
        }
        for e in expected
    ]
    return {"name": name, "outputs": outputs, "typical": False, "edge": False}


class TrialList:
    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.oracle = Oracle(instance)
        self.trials: list[Message] = []

    def expect(self, tensors: Sequence[Tensor], is_edge: bool = False) -> list[Expectation] | None:
        """None if the task refuses these inputs."""
        try:
            expected = self.oracle.expect(tensors)
        except Exception as error:
            raise_if_passing(error)
            if not self.trials and all(a is b for a, b in zip(tensors, self.instance.tensors, strict=True)):
                raise
            return None
        if [e.value.shape for e in expected] == [output.shape for output in self.oracle.own_outputs]:
            return expected
        if is_edge:
            return None
        raise TaskError("the shapes of its results depend on the values of its inputs")

    def add(
        self, name: str, tensors: Sequence[Tensor], expected: Sequence[Expectation], **kind: bool
    ) -> None:
        self.trials.append(write_trial(name, len(self.trials), tensors, expected) | kind)
