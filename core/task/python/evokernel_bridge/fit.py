"""Shrinks a task's sizes until it fits a limit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from evokernel_runtime.sizes import Sizes

from .cost import Cost, measure
from .errors import raise_if_passing
from .instance import Instance
from .task import Task

# Kernel sizes, strides and axes are smaller than this, and so are never touched.
SMALLEST_SIZE = 8
REGROWTH = (1.75, 1.5, 1.25)
MOST_ROUNDING_NOISE = 0.1


@dataclass(frozen=True)
class Limit:
    bytes: int
    flops: int

    def load(self, cost: Cost) -> float:
        return max(cost.bytes / self.bytes, cost.flops / self.flops)


LIMITS = {"tiny": Limit(4 << 20, 50 * 10**6), "laptop": Limit(64 << 20, 2 * 10**9)}


def _steps(sizes: Sizes, free: set[str]) -> Iterator[list[str]]:
    """The names to halve next, largest first. Equal sizes move together if they can."""
    for value in sorted({sizes[name] for name in free if sizes[name] >= 2 * SMALLEST_SIZE}, reverse=True):
        equal = sorted(name for name in free if sizes[name] == value)
        yield equal
        if len(equal) > 1:
            yield from ([name] for name in equal)


def _cheaper(task: Task, sizes: Sizes, than: Cost) -> Cost | None:
    cost = measure(task.at(sizes))
    if cost is None or cost.complete != than.complete:
        return None
    return cost if cost.bytes + cost.flops < than.bytes + than.flops else None


def _shrink(task: Task, cost: Cost, limit: Limit, free: set[str]) -> tuple[Sizes, Cost]:
    sizes = task.sizes
    while limit.load(cost) > 1:
        for names in _steps(sizes, free):
            halved = sizes | {name: sizes[name] // 2 for name in names}
            if halved_cost := _cheaper(task, halved, cost):
                break
        else:
            break
        # Smaller sizes flatter a kernel, so the step that first fits is made as short as it can be.
        for factor in REGROWTH if limit.load(halved_cost) <= 1 else ():
            regrown = halved | {name: int(halved[name] * factor) for name in names}
            if (regrown_cost := _cheaper(task, regrown, cost)) and limit.load(regrown_cost) <= 1:
                return regrown, regrown_cost
        sizes, cost = halved, halved_cost
    return sizes, cost


def _on_two_inputs(task: Task) -> list[tuple[torch.Tensor, torch.Tensor]] | None:
    try:
        instance = Instance(task)
        first = instance.run(instance.tensors)
        others = [-3 * a if a.is_floating_point() else a for a in instance.draw_arguments()]
        second = instance.run(others + instance.weights)
    except Exception as error:
        raise_if_passing(error)
        return None
    return [(a.double(), b.double()) for a, b in zip(first, second, strict=True)]


def _is_sound(task: Task) -> bool:
    """Whether the output is finite and follows the input. A norm over one element, say, does not."""
    pairs = _on_two_inputs(task)
    if pairs is None or not all(bool(a.isfinite().all()) for a, _ in pairs):
        return False
    if all(torch.allclose(a, b, atol=MOST_ROUNDING_NOISE) for a, b in pairs):
        # Such a norm magnifies rounding errors, which must not pass for the input's effect.
        pairs = _on_two_inputs(replace(task, dtype=torch.float64)) or pairs
    return not all(torch.allclose(a, b, rtol=1e-3, atol=1e-5) for a, b in pairs)


def fit(task: Task, cost: Cost, limit: Limit, fixed: set[str]) -> tuple[Sizes, Cost]:
    """The nearest sizes to the limit. If they make the task degenerate, each size in turn is spared."""
    free = set(task.sizes) - fixed
    sizes, fitted_cost = _shrink(task, cost, limit, free)
    if sizes == task.sizes or limit.load(fitted_cost) > 1 or _is_sound(task.at(sizes)):
        return sizes, fitted_cost

    nearest: list[tuple[Sizes, Cost]] = []
    for name in sorted(name for name in free if sizes[name] != task.sizes[name]):
        for spared in (2 * sizes[name], 4 * sizes[name], 8 * sizes[name]):
            start = task.at(task.sizes | {name: min(spared, task.sizes[name])})
            start_cost = measure(start)
            if start_cost is None or start_cost.complete != cost.complete:
                continue
            other, other_cost = _shrink(start, start_cost, limit, free - {name})
            if limit.load(other_cost) <= 4 and _is_sound(task.at(other)):
                if limit.load(other_cost) <= 1:
                    return other, other_cost
                nearest.append((other, other_cost))
    return min(nearest, key=lambda found: limit.load(found[1]), default=(sizes, fitted_cost))
