"""Learns how a task's shapes follow the sizes that vary, or why they cannot."""

import functools
import itertools
import random
from dataclasses import dataclass, replace

import sympy
import torch
from evokernel_runtime.sizes import Sizes

from .errors import TaskError, cause_of, locate
from .formulas import GREATEST_DIVISOR, formula_in_steps, formula_through, step_count, symbol_of
from .instance import Instance, seed_everything
from .task import Task

RANDOM_SAMPLES = 8


@dataclass(frozen=True)
class Variation:
    samples: list[Sizes]  # spread over the range, at all of which the task is known to work
    shapes: list[list[sympy.Expr]]  # of the inputs, then of the outputs


def listed(task: Task) -> list[Sizes]:
    return [
        dict(zip(task.varying, values, strict=True)) for values in itertools.product(*task.varying.values())
    ]


def _samples(task: Task) -> list[Sizes]:
    choice = random.Random(0)

    def anywhere() -> Sizes:
        return {name: choice.randint(values[0], values[-1]) for name, values in task.varying.items()}

    samples = listed(task)
    for name, values in task.varying.items():
        least = range(values[0], min(values[0] + GREATEST_DIVISOR, values[-1]) + 1)
        samples += [anywhere() | {name: value} for value in least]
    samples += [anywhere() for _ in range(RANDOM_SAMPLES * len(task.varying))]
    return list({tuple(sizes.values()): sizes for sizes in samples}.values())


def _refusal(task: Task, reason: str) -> TaskError:
    return TaskError(f"{' and '.join(f'`{name}`' for name in task.varying)} cannot vary: {reason}")


def _text(sizes: Sizes) -> str:
    return ", ".join(f"{name}={value}" for name, value in sizes.items())


def _tensors_at(greatest: Instance, sizes: Sizes, device: str) -> list[torch.Tensor]:
    task = greatest.task
    try:
        instance = Instance(task.at(task.sizes | sizes), device)
        with torch.device(device):
            tensors = instance.tensors + instance.run(instance.tensors)
    except Exception as error:
        cause = locate(error, task.files) or cause_of(error)
        raise _refusal(
            task, f"the model, made at the greatest sizes, fails on the inputs of {_text(sizes)} ({cause})"
        ) from None
    for name, value in instance.scalars.items():
        if repr(value) != repr(greatest.scalars.get(name)):
            raise _refusal(
                task, f"the argument `{name}` changes with it, and a kernel gets that as a constant"
            )
    return tensors


def _step_counts(greatest: Instance, device: str, place: int, axis: int) -> dict[str, sympy.Expr]:
    """For one axis of one tensor, with the other sizes at their greatest."""

    def extent_at(name: str, size: int) -> int:
        return _tensors_at(greatest, {name: size}, device)[place].shape[axis]

    return {
        name: step_count(name, values[0], values[-1], functools.partial(extent_at, name))
        for name, values in greatest.task.varying.items()
    }


def _require_one_model(task: Task, sizes: Sizes) -> None:
    """A model that divides by the global `tokens` runs on any input, and is right on only one."""
    shared = Instance(task.at(task.sizes | sizes))
    own = Instance(replace(shared.task, varying={}))
    if [weight.shape for weight in own.weights] != [weight.shape for weight in shared.weights]:
        return  # such as a table of positions, of which a call uses the start
    answers = []
    for instance in (shared, own):
        seed_everything(0)
        answers.append(instance.run(shared.tensors))
    for first, second in zip(*answers, strict=True):
        if first.shape != second.shape or not first.allclose(second, rtol=1e-3, atol=0, equal_nan=True):
            raise _refusal(
                task,
                "the model uses the size itself, so each value needs another model. Take it from a shape",
            )


def study(greatest: Instance, names: list[str], device: str) -> Variation:
    """`names` are those of the inputs and outputs. Raises TaskError if the sizes cannot vary."""
    task = greatest.task
    samples = _samples(task)
    seen = [_tensors_at(greatest, sizes, device) for sizes in samples]
    for sizes, tensors in zip(samples, seen, strict=True):
        if [(t.dim(), t.dtype) for t in tensors] != [(t.dim(), t.dtype) for t in seen[0]]:
            raise _refusal(
                task, f"its tensors differ in number, rank or type at {_text(samples[0])} and {_text(sizes)}"
            )

    known: dict[tuple[int, ...], sympy.Expr | None] = {}

    def formula(place: int, axis: int) -> sympy.Expr | None:
        extents = tuple(tensors[place].shape[axis] for tensors in seen)
        if extents not in known:
            known[extents] = formula_through(samples, extents)
        if known[extents] is None:
            known[extents] = formula_in_steps(samples, extents, _step_counts(greatest, device, place, axis))
        return known[extents]

    shapes = []
    for place, (name, tensor) in enumerate(zip(names, seen[0], strict=True)):
        shapes.append([formula(place, axis) for axis in range(tensor.dim())])
        if None in shapes[-1]:
            raise _refusal(task, f"the shape of `{name}` follows it by no sum, product or quotient")
    extents = [sympy.sympify(extent) for shape in shapes[: len(greatest.arguments)] for extent in shape]
    for name in task.varying:
        symbol = symbol_of(name)
        if not any(e.free_symbols == {symbol} and e.diff(symbol).is_Integer for e in extents):
            raise TaskError(
                f"`{name}` cannot vary: no axis of an argument follows it alone, so no call could tell"
            )
    _require_one_model(task, samples[0])
    return Variation(samples, shapes)
