"""Writes the sets of inputs that candidates are checked on, with their expected outputs."""

from collections.abc import Sequence

import torch
from torch import Tensor

from . import distributions
from .channel import Message
from .edge_trials import EdgeTrials
from .errors import cause_of
from .instance import Instance
from .reference import Expectation, open_count
from .screening import Screen
from .task import Task
from .trial_list import TrialList, write_trial

OWN = "the task's own inputs"
PAPER_TOLERANCE = 1e-2


def _non_finite(outputs: Sequence[Tensor]) -> int:
    return sum(output.numel() - int(output.isfinite().count_nonzero()) for output in outputs)


def _paper_expectations(native: Sequence[Tensor]) -> list[Expectation]:
    widened = [t.float() if t.dtype in (torch.float16, torch.bfloat16) else t for t in native]
    return [
        Expectation(t, *(PAPER_TOLERANCE,) * 2) if t.is_floating_point() else Expectation(t) for t in widened
    ]


def _paper_trials(instance: Instance, count: int) -> Message:
    trials = []
    for number in range(count):
        tensors = instance.draw_arguments() + instance.weights
        trial = write_trial(OWN, number, tensors, _paper_expectations(instance.run(tensors)))
        trials.append(trial | {"typical": True})
    return {"trials": trials, "warnings": [], "shortcuts": [], "paper_shortcuts": []}


class _StrictTrials:
    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.list = TrialList(instance)
        self.screen = Screen()
        self.warnings: list[str] = []
        self.latest: tuple[list[Tensor], list[Tensor], list[Expectation]] | None = None

    def add(self, name: str, arguments: list[Tensor], weights: list[Tensor], typical: bool = False) -> bool:
        """False if these inputs are outside the task's domain."""
        if (expected := self.list.expect(arguments + weights)) is None:
            return False
        values = [expectation.value for expectation in expected]
        # The task's own inputs may hit a pole now and then, as when a logarithm meets an exact zero.
        by_chance = sum(value.numel() for value in values) // 100 if typical else 0
        undefined = max(_non_finite(values), open_count(expected))
        if undefined > 2 * _non_finite(self.list.oracle.own_outputs) + by_chance:
            return False
        self.screen.show(arguments, weights, expected)
        self.list.add(name, arguments + weights, expected, typical=typical)
        self.latest = arguments, weights, expected
        return True

    def add_typical(self) -> list[Tensor]:
        """Returns the weights that it used."""
        name = "the task's inputs with random weights" if self.instance.weights else OWN
        weights = distributions.random_weights(self.instance)
        if self.add(name, distributions.fresh_arguments(self.instance), weights, typical=True):
            return weights
        self.warn_dropped("random weights")
        weights = self.instance.weights
        if not self.add(OWN, distributions.fresh_arguments(self.instance), weights, typical=True):
            self.add(OWN, self.instance.arguments, weights, typical=True)
        return weights

    def add_scaled(self, name: str, factors: Sequence[float], signed: bool, weights: list[Tensor]) -> bool:
        for factor in factors:
            arguments = distributions.scaled(self.instance.draw_arguments(), factor, signed)
            if self.add(f"{name} (x{factor:g})", arguments, weights):
                return True
        self.warn_dropped(name)
        return False

    def warn_dropped(self, what: str) -> None:
        warning = f"{what} are not checked: PyTorch itself fails or gives NaN or infinity on them"
        if warning not in self.warnings:
            self.warnings.append(warning)


def _paper_shortcuts(instance: Instance) -> list[str]:
    screen = Screen()
    for arguments in (instance.arguments, instance.draw_arguments()):
        screen.show(
            arguments, instance.weights, _paper_expectations(instance.run(arguments + instance.weights))
        )
    return screen.passing


def _strict_trials(instance: Instance, brief: bool) -> Message:
    """A brief list confirms a new best; the full one also has the sets that are timed."""
    strict = _StrictTrials(instance)
    if not brief:
        strict.add(OWN, instance.arguments, instance.weights, typical=True)
        strict.add_typical()
    weights = strict.add_typical()
    signed = strict.add_scaled("signed inputs", (3, 1), True, weights)
    edges = EdgeTrials(strict.list, *strict.latest) if strict.latest and not brief else None
    strict.add_scaled("large inputs", (100, 10), signed, weights)
    if strict.list.oracle.operators & {"prod", "cumprod"}:
        strict.add("inputs near one", distributions.near_one(instance.arguments), weights)
    if edges:
        edges.add_all()
    if not brief:
        strict.add_scaled("small inputs", (0.01,), signed, distributions.random_weights(instance))
    if failure := strict.list.oracle.float64_failure:
        strict.warnings.append(
            f"one operator has no float64 reference, so PyTorch's own result stands in: {cause_of(failure)}"
        )
    return {
        "trials": strict.list.trials,
        "warnings": strict.warnings,
        "shortcuts": strict.screen.passing,
        "paper_shortcuts": [] if brief else _paper_shortcuts(instance),
    }


def _single_trial(instance: Instance) -> Message:
    """Enough for a size that is only looked at in passing."""
    strict = _StrictTrials(instance)
    if not strict.add_scaled("signed inputs", (3, 1), True, distributions.random_weights(instance)):
        strict.add_typical()
    return {"trials": strict.list.trials}


def write_trials(task: Task, request: Message) -> Message:
    instance = Instance(task)
    torch.manual_seed(request["seed"])
    instance.arguments = instance.draw_arguments()
    if request["trials"] == "paper":
        manifest = _paper_trials(instance, request["count"])
    elif request["trials"] == "single":
        manifest = _single_trial(instance)
    else:
        manifest = _strict_trials(instance, brief=request["trials"] == "confirmation")
    if task.varying:
        manifest["shapes"] = [list(t.shape) for t in instance.tensors + instance.run(instance.tensors)]
    return manifest
