"""Varies a task's inputs and weights, so that no kernel can lean on their usual values."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from .instance import STATISTICS, Instance


def _uniform_like(tensor: Tensor, low: float, high: float) -> Tensor:
    return torch.empty(tensor.shape).uniform_(low, high)


def is_mask(tensor: Tensor) -> bool:
    """Masks and labels are not scaled, since the task may compare them exactly."""
    flat = tensor.flatten()
    if flat.dtype == torch.bool:
        return True
    return all(bool((part.isinf() | (part == 0) | (part.abs() == 1)).all()) for part in (flat[:64], flat))


def data_places(arguments: Sequence[Tensor]) -> list[int]:
    floats = [place for place, argument in enumerate(arguments) if argument.is_floating_point()]
    return [place for place in floats if not is_mask(arguments[place])] or floats


def _vary(arguments: Sequence[Tensor], change: Callable[[Tensor], Tensor]) -> list[Tensor]:
    varied = data_places(arguments)
    return [change(a).to(a.dtype) if place in varied else a for place, a in enumerate(arguments)]


def scaled(arguments: Sequence[Tensor], factor: float, signed: bool) -> list[Tensor]:
    """Zeros stay zero, so a triangular or sparse input keeps its form."""

    def change(tensor: Tensor) -> Tensor:
        return _uniform_like(tensor, -1, 1).sign_().mul_(factor) * tensor if signed else tensor * factor

    return _vary(arguments, change)


def near_one(arguments: Sequence[Tensor]) -> list[Tensor]:
    """A long product of other values underflows, and then zero is always right."""
    return _vary(arguments, lambda tensor: _uniform_like(tensor, 0.99, 1.01))


def fresh_arguments(instance: Instance) -> list[Tensor]:
    """New values, even from a task that seeds its generator or uses none."""
    drawn = instance.draw_arguments()
    if not all(torch.equal(a, b) for a, b in zip(drawn, instance.arguments, strict=True)):
        return drawn
    return _vary(drawn, lambda tensor: tensor * _uniform_like(tensor, 0.5, 1))


def random_weights(instance: Instance) -> list[Tensor]:
    """Every weight moves, those that start at zero too. Buffers that are masks stay."""
    moved: dict[int, Tensor] = {}
    for place, (slot, weight) in enumerate(zip(instance.slots, instance.weights, strict=True)):
        is_state = slot.key in STATISTICS or place in instance.changed_buffers
        if weight.is_floating_point() and (slot.is_parameter or is_state or not is_mask(weight)):
            value = (
                weight * _uniform_like(weight, 0.5, 1.5) if weight.any() else _uniform_like(weight, -0.5, 0.5)
            )
            moved.setdefault(id(weight), value.to(weight.dtype))
    return [moved.get(id(weight), weight) for weight in instance.weights]


def integer_weight_places(instance: Instance) -> list[int]:
    """Of those that the task does not change. Buffers that mix zeros and ones are masks, and stay."""
    return [
        place
        for place, (slot, weight) in enumerate(zip(instance.slots, instance.weights, strict=True))
        if not weight.is_floating_point() and weight.dtype != torch.bool and weight.numel() > 0
        if slot.key not in STATISTICS and place not in instance.changed_buffers
        if slot.is_parameter or (int(weight.min()), int(weight.max())) != (0, 1)
    ]


def other_integers(weights: Sequence[Tensor], places: Sequence[int], free: Sequence[int]) -> list[Tensor]:
    """Elements change places, so that indices stay in range. A `free` one that has one value gets others."""
    moved: dict[int, Tensor] = {}
    for place in places:
        weight = weights[place]
        if place in free and weight.min() == weight.max():
            step = torch.randint(1, 4, weight.shape, dtype=weight.dtype)
            value = weight - step if weight.max() > torch.iinfo(weight.dtype).max - 3 else weight + step
        else:
            value = weight.flatten()[torch.randperm(weight.numel())].view(weight.shape)
            if torch.equal(value, weight):
                value = weight.flatten().roll(1).view(weight.shape)
        moved.setdefault(id(weight), value)
    return [moved.get(id(weight), weight) for weight in weights]
