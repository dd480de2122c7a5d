"""Gives the values inside a task's exported graph on one trial's inputs, with their tolerances."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, fx

from .channel import Message
from .errors import raise_if_passing
from .graph import exported, named_results
from .instance import Instance
from .reference import Expectation, Oracle, expectation_of
from .rounding import PRECISIONS
from .shadowing import Shadowing
from .task import Task
from .traced import Evaluator, Traced
from .trial_list import write_trial


def _read_inputs(specs: list[Message]) -> list[Tensor]:
    tensors = []
    for number, spec in enumerate(specs):
        dtype, data = getattr(torch, spec["dtype"]), bytearray(Path(f"input{number}").read_bytes())
        flat = torch.frombuffer(data, dtype=dtype) if data else torch.empty(0, dtype=dtype)
        tensors.append(flat.reshape(spec["shape"]).clone())
    return tensors


def _as_stored(expected: Expectation, native: torch.dtype, stored: torch.dtype, is_edge: bool) -> Expectation:
    """For a kernel that keeps the value in another type than PyTorch does."""
    kept = torch.float32 if stored in (torch.float16, torch.bfloat16) else stored
    if is_edge:  # as for a result
        expected.leave_open(~expected.value.isfinite())
    if stored.is_floating_point and expected.tie_groups is not None:
        expected.tie_groups = None
        expected.leave_open(torch.ones_like(expected.value, dtype=torch.bool))
    if stored.is_floating_point and native.is_floating_point and stored.itemsize < native.itemsize:
        expected.relative = max(expected.relative, PRECISIONS[stored].relative)
        expected.absolute = max(expected.absolute, torch.finfo(stored).tiny)
        expected.leave_open(expected.value.abs() > torch.finfo(stored).max)
    expected.value = expected.value.to(kept)
    if expected.low is not None and expected.high is not None:
        expected.low, expected.high = expected.low.to(kept), expected.high.to(kept)
    return expected


class _Evaluation(Evaluator):
    """Takes each wanted value as it is made, so that the others can be freed."""

    def __init__(self, traced: Traced, shadowing: Shadowing, request: Message) -> None:
        super().__init__(traced)
        self.shadowing, self.request = shadowing, request
        self.places: dict[str, list[int]] = {}
        for place, spec in enumerate(request["wanted"]):
            self.places.setdefault(spec["name"], []).append(place)
        self.found: dict[int, Expectation] = {}

    def run_node(self, n: fx.Node) -> Any:
        if n.op == "call_function" and not n.users:
            return None  # an assertion, which may hold only for extents over 1
        with self.shadowing.watching():
            value = super().run_node(n)
        for name, tensor in named_results(n, value).items():
            for place in self.places.get(name, []):
                self._take(place, tensor)
        return value

    def _take(self, place: int, tensor: Tensor) -> None:
        spec = self.request["wanted"][place]
        if tensor.numel() == torch.Size(spec["shape"]).numel():
            expected = expectation_of(tensor, self.shadowing.shadows.of(tensor), self.shadowing)
            stored = getattr(torch, spec["dtype"])
            self.found[place] = _as_stored(expected, tensor.dtype, stored, self.request["is_edge"])


def _expectations(instance: Instance, request: Message) -> dict[int, Expectation]:
    shadowing = Oracle(instance).shadowing()
    traced = exported(instance, request["varying_axes"])
    names = {name for n in traced.graph.nodes for name in named_results(n, n.meta.get("val"))}
    if not names.issuperset(request["names"]):  # another PyTorch exported the kernel's graph
        return {}
    evaluation = _Evaluation(traced, shadowing, request)
    evaluation.results(_read_inputs(request["inputs"]))
    return evaluation.found


def write_intermediates(task: Task, request: Message) -> Message:
    """As a trial with no inputs, whose outputs are those of the wanted values that could be had."""
    try:
        found = _expectations(Instance(task), request)
    except Exception as error:
        raise_if_passing(error)
        found = {}
    return {"trials": [write_trial("", 0, [], list(found.values()))], "places": list(found)}
