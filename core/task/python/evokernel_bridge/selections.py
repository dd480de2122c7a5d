"""An axis whose length depends on data keeps its greatest extent, and a mask says which places count.

The other places may hold anything, NaN included, so whatever mixes places along the axis fills them first.
"""

import copy
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from .data_numbers import Number, bounds_of, choice, greatest, key_for, key_of, least, operand
from .paths import Untraceable

_ATTRIBUTE = "evokernel_selections"


class Selection:
    """Selections with equal keys have equal masks."""

    def __init__(self, key: Hashable, mask: Tensor) -> None:
        self.key, self.mask, self.extent = key_for(key), mask, mask.shape[0]
        self.start: Any = None  # of the places, if they lie side by side
        self.asked: Any = None  # the length as the task wrote it, before the axis cut it short
        # The extent is a guess, which holds once the tensor has met one whose axis is really this long.
        self.is_guessed = False

    @staticmethod
    def window(start: Any, length: Any, extent: int) -> "Selection":
        places = torch.arange(extent) - operand(start)
        selection = Selection(
            (key_of(start), key_of(length), str(extent)), (places >= 0) & (places < operand(length))
        )
        selection.start, selection.length, selection.ranks = start, length, places
        return selection

    def guessed(self, length: Number) -> "Selection":
        selection = copy.copy(self)
        selection.is_guessed, selection.length = True, length
        return selection

    @cached_property
    def length(self) -> Any:
        return Number(self.mask.sum(), key_for("length", self.key), (0, bounds_of(self.extent)[1]))

    @cached_property
    def ranks(self) -> Tensor:
        """For each place that counts, its index as the task sees it."""
        return self.mask.cumsum(0) - 1

    @cached_property
    def _places(self) -> Tensor:
        slots = torch.where(self.mask, self.ranks, self.extent)
        return slots.new_zeros(self.extent + 1).scatter(0, slots, torch.arange(self.extent))

    def places_of(self, ranks: Tensor) -> Tensor:
        if self.start is not None:
            return torch.clamp(ranks + operand(self.start), 0, self.extent - 1)
        return self._places[ranks.clamp(0, self.extent - 1).reshape(-1)].reshape(ranks.shape)

    def require_known(self) -> None:
        if self.is_guessed:
            raise Untraceable("a new tensor's size is read from data, and nothing bounds it")


Selections = dict[int, Selection]  # by axis
Labelled = tuple[Tensor, Sequence[Hashable]]  # axes with the same label run together


def selections_of(value: Any) -> Selections:
    return getattr(value, _ATTRIBUTE, {}) if isinstance(value, Tensor) else {}


def marked(tensor: Tensor, selections: Selections) -> Tensor:
    """Another name for `tensor`, with just these selections."""
    selections = {axis: each for axis, each in selections.items() if each.extent > 0}
    if not selections and not selections_of(tensor):
        return tensor
    alias: Tensor = torch.ops.aten.alias(tensor)
    setattr(alias, _ATTRIBUTE, selections)
    return alias


def length_along(tensor: Tensor, axis: int) -> Any:
    selection = selections_of(tensor).get(axis)
    return selection.length if selection else tensor.shape[axis]


def along(vector: Tensor, axis: int, rank: int) -> Tensor:
    return vector.reshape([-1 if each == axis else 1 for each in range(rank)])


def ranks_along(tensor: Tensor, axis: int) -> Tensor:
    selection = selections_of(tensor).get(axis)
    return along(selection.ranks if selection else torch.arange(tensor.shape[axis]), axis, tensor.dim())


def mask_of(selections: Selections, rank: int) -> Tensor:
    masks = [along(selection.mask, axis, rank) for axis, selection in selections.items()]
    for mask in masks[1:]:
        masks[0] = masks[0] & mask
    return masks[0]


def filled(tensor: Tensor, axes: Iterable[int], value: float) -> Tensor:
    """With `value` in the places along `axes` that do not count."""
    own = selections_of(tensor)
    chosen = {axis: own[axis] for axis in axes if axis in own}
    for selection in chosen.values():
        selection.require_known()
    if not chosen:
        return tensor
    return marked(torch.where(mask_of(chosen, tensor.dim()), tensor, tensor.new_full((), value)), own)


def without_axes(selections: Selections, axes: Sequence[int]) -> Selections:
    return {axis - sum(a < axis for a in axes): each for axis, each in selections.items() if axis not in axes}


def with_new_axes(selections: Selections, place: int, count: int = 1) -> Selections:
    return {axis + count * (axis >= place): each for axis, each in selections.items()}


def sliced(whole: Selection | int, start: Any, stop: Any, step: int) -> Selection:
    """As Python slices a sequence."""
    if isinstance(whole, Selection):
        whole.require_known()
    total, extent = (whole.length, whole.extent) if isinstance(whole, Selection) else (whole, whole)

    def held(end: Any) -> Any:
        return least(greatest(choice(end < 0, end + total, end), 0), total)

    first, last = 0 if start is None else held(start), total if stop is None else held(stop)
    length = greatest(last - first, 0)
    offset = whole.start if isinstance(whole, Selection) else 0
    if offset is not None and step == 1:
        selection = Selection.window(offset + first, length, extent)
    else:
        ranks = (whole.ranks if isinstance(whole, Selection) else torch.arange(extent)) - operand(first)
        mask = (ranks >= 0) & (ranks < operand(length)) & (ranks % step == 0)
        key = getattr(whole, "key", str(extent)), key_of(first), key_of(last), step
        selection = Selection(key, mask & whole.mask if isinstance(whole, Selection) else mask)
    selection.asked = (
        (total if stop is None else stop) - (0 if start is None else start) if step == 1 else None
    )
    return selection


def relaid(tensor: Tensor, axis: int, wanted: Selection | int) -> Tensor:
    """With its elements along `axis` in the places of `wanted`. A lone element is broadcast."""
    own = dict(selections_of(tensor))
    source = own.pop(axis, None)
    if source is None and (tensor.shape[axis] == 1 or not isinstance(wanted, Selection)):
        return tensor
    if isinstance(wanted, Selection):
        own[axis] = wanted
        if source and source.key == wanted.key:
            return marked(tensor, own) if source.is_guessed else tensor
    ranks = wanted.ranks if isinstance(wanted, Selection) else torch.arange(wanted)
    if source is None:
        return marked(tensor.index_select(axis, ranks.clamp(0, tensor.shape[axis] - 1)), own)
    if source.is_guessed and source.extent < ranks.shape[0]:
        source.require_known()
    places = source.places_of(ranks * operand(choice(source.length == 1, 0, 1)))
    return marked(tensor.index_select(axis, places), own)


def packed(tensor: Tensor, axis: int) -> Tensor:
    """With the places that count first."""
    selection = selections_of(tensor)[axis]
    selection.require_known()
    return relaid(tensor, axis, Selection.window(0, selection.length, selection.extent))


def _common(members: Sequence[tuple[Tensor, int]]) -> Selection | int | None:
    selections = [each for tensor, axis in members if (each := selections_of(tensor).get(axis))]
    fixed = [t.shape[axis] for t, axis in members if axis not in selections_of(t) and t.shape[axis] != 1]
    if not selections or fixed:
        return fixed[0] if selections else None
    known = [each for each in selections if not each.is_guessed]
    if len({each.key for each in selections}) == 1:
        return (known or selections)[0]
    length = selections[0].length
    for other in selections[1:]:
        length = choice(length == 1, other.length, length)
    common = Selection.window(0, length, max(each.extent for each in known or selections))
    common.is_guessed, common.asked = not known, selections[0].asked
    return common


def aligned(*operands: Labelled) -> tuple[list[Tensor], dict[Hashable, Selection]]:
    """The operands with equal indices in equal places, and the selection that each label then has."""
    tensors, found = [tensor for tensor, _ in operands], dict[Hashable, Selection]()
    for label in dict.fromkeys(label for _, labels in operands for label in labels):
        members = [
            (i, axis) for i, (_, own) in enumerate(operands) for axis, each in enumerate(own) if each == label
        ]
        if (common := _common([(tensors[i], axis) for i, axis in members])) is None:
            continue
        for i, axis in members:
            tensors[i] = relaid(tensors[i], axis, common)
        if isinstance(common, Selection):
            found[label] = common
    return tensors, found


def from_the_right(tensor: Tensor) -> Labelled:
    return tensor, range(-tensor.dim(), 0)


def by_labels(found: dict[Hashable, Selection], labels: Iterable[Hashable]) -> Selections:
    return {axis: found[label] for axis, label in enumerate(labels) if label in found}


def laid_like(value: Tensor, shape: Sequence[int], selections: Selections) -> Tensor:
    """`value` as it is assigned to a tensor of that shape and those selections."""
    while value.dim() > len(shape):
        value = marked((relaid(value, 0, 1)).squeeze(0), without_axes(selections_of(value), [0]))
    extra = len(shape) - value.dim()
    for axis in range(value.dim()):
        wanted, given = selections.get(axis + extra), selections_of(value).get(axis)
        if (
            wanted
            and wanted.is_guessed
            and wanted.extent < value.shape[axis]
            and not (given and given.is_guessed)
        ):
            wanted.require_known()
        value = relaid(value, axis, wanted or shape[axis + extra])
    return value
