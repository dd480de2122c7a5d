"""Takes comparisons, roundings and casts both ways, where an operand is within rounding of the threshold."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from .operator_kinds import COMPARISONS, DIVISIONS, SLOPED
from .shadow import DOWN, UP, Shadow, forked

Compute = Callable[[Sequence[Tensor]], Tensor]


def _pushes(name: str, operands: Sequence[Shadow]) -> list[Tensor | None]:
    """How to move each operand so that all move the result the same way."""
    pushes: list[Tensor | None] = []
    for place, operand in enumerate(operands):
        push = operand.margin() * (-1 if place else 1) if operand.is_rounded else None
        pushes.append(push * operand.exact.sign() if push is not None and name in DIVISIONS else push)
    if name in COMPARISONS - {"bucketize", "searchsorted"} and len(operands) == 2:
        # Equal with rounding as without it, so by construction: a row's greatest element and its maximum.
        first, second = operands
        are_twins = (first.exact == second.exact) & (first.noisy[0] == second.noisy[0])
        pushes = [push if push is None else push * ~are_twins for push in pushes]
    return pushes


def _pushed(operands: Sequence[Shadow], pushes: Sequence[Tensor | None], world: int) -> list[Tensor]:
    return [
        operand.worlds[world]
        if push is None
        else operand.worlds[world].add(push, alpha=1 if world == UP else -1)
        for operand, push in zip(operands, pushes, strict=True)
    ]


def equality(name: str, operands: Sequence[Shadow], compute: Compute, other: float) -> Shadow:
    """UP takes whatever is nearly equal for equal, and DOWN for unequal. `other` counts if it is a number."""
    pushes = _pushes(name, operands)
    exact = compute([operand.exact for operand in operands])
    sides = []
    for world in (UP, DOWN):
        values = [operand.worlds[world] for operand in operands]
        is_near = (values[0] - (values[1] if values[1:] else other)).abs() < sum(
            push.abs() for push in pushes if push is not None
        )
        sides.append(compute(values).masked_fill(is_near, (world == UP) == (name == "eq")))
    return forked(exact, sides[0], sides[1], [exact] * len(operands[0].noisy), torch.bool)


def both_ways(name: str, operands: Sequence[Shadow], compute: Compute, dtype: torch.dtype) -> Shadow:
    pushes = _pushes(name, operands)
    exact = compute([operand.exact for operand in operands])
    up, down = (compute(_pushed(operands, pushes, world)) for world in (UP, DOWN))
    noisy = [exact] * len(operands[0].noisy)
    if dtype.is_floating_point and name in SLOPED:
        # As far as the result only follows its operands, that is rounding and no jump.
        smooth = torch.zeros(()) if pushes[0] is None else 2 * pushes[0].abs()
        if name in ("fmod", "remainder") and pushes[1:] and pushes[1] is not None:
            smooth = smooth + 2 * (pushes[1] * (operands[0].exact / operands[1].exact).abs().ceil()).abs()
        up, down = (torch.where((side - exact).abs() <= smooth, exact, side) for side in (up, down))
        noisy = [compute([operand.noisy[i] for operand in operands]) for i in range(len(noisy))]
        noisy = [torch.where((each - exact).abs() <= smooth, each, exact) for each in noisy]
    return forked(exact, up, down, noisy, dtype)


def with_undefined_casts(source: Shadow, integers: Shadow) -> Shadow:
    """Processors differ on what NaN and huge numbers become, and rounding may decide whether one wraps."""
    if integers.dtype == torch.bool:
        return integers
    worlds, limits = list(integers.worlds), torch.iinfo(integers.dtype)
    is_undefined = ~(source.exact.abs() < max(limits.max, 2**31))
    if integers.has_forked:
        is_undefined |= (worlds[UP].double() - worlds[DOWN].double()).abs() > limits.max / 2
    if not is_undefined.any():
        return integers
    worlds[UP] = worlds[UP].masked_fill(is_undefined, limits.max)
    worlds[DOWN] = worlds[DOWN].masked_fill(is_undefined, limits.min)
    return Shadow(worlds, integers.dtype)
