"""Reads and writes through indices, slices and masks that come from data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import torch
from evokernel_runtime.tensors import tensors_in
from torch import Tensor

from .data_numbers import Number, bounds_of, choice, operand
from .paths import Untraceable, forks
from .selections import (
    Selection,
    Selections,
    aligned,
    by_labels,
    filled,
    from_the_right,
    laid_like,
    marked,
    mask_of,
    ranks_along,
    relaid,
    selections_of,
    sliced,
    with_new_axes,
    without_axes,
)
from .tracer import Tracer, is_whole_scalar

Indices = dict[int, Tensor]  # by the first axis that each applies to


class OutOfRange(IndexError):
    """PyTorch would raise it too, whatever the data."""


@dataclass
class Listed:
    """What `tolist` gives for a vector whose length depends on data."""

    tensor: Tensor

    def __bool__(self) -> bool:
        return bool(selections_of(self.tensor)[0].length)

    def __iter__(self) -> NoReturn:
        raise Untraceable("a list whose length depends on data can only be an index, or be looped over")


def _is_mask(item: Any) -> bool:
    return isinstance(item, Tensor) and item.dtype == torch.bool


def _items(index: Any) -> tuple[Any, ...]:
    return index if isinstance(index, tuple) else (index,)


def needs_rule(index: Any) -> bool:
    """Whether PyTorch itself would read a value to apply it."""
    for item in _items(index):
        ends = (item.start, item.stop, item.step) if isinstance(item, slice) else ()
        if any(isinstance(end, Tensor | Number) for end in ends):
            return True
        if _is_mask(item) or is_whole_scalar(item) or isinstance(item, Number | Listed):
            return True
    return False


def is_basic(index: Any) -> bool:
    return all(item is None or item is ... or type(item) in (int, slice) for item in _items(index))


def _plain_item(item: Any) -> Any:
    number = Tracer.current.number
    if isinstance(item, slice):
        return slice(
            *(number(end) if isinstance(end, Tensor) else end for end in (item.start, item.stop, item.step))
        )
    if isinstance(item, list | tuple | range):
        has_data = tensors_in(list(item)) or any(isinstance(each, Number) for each in item)
        return (
            torch.stack([torch.as_tensor(operand(each)) for each in item]) if has_data else torch.tensor(item)
        )
    if (
        isinstance(item, bool)
        or (isinstance(item, Number) and item.kind is not int)
        or (_is_mask(item) and not item.dim())
    ):
        raise Untraceable("a tensor is indexed by one truth value")
    return item.tensor if isinstance(item, Listed) else number(item) if is_whole_scalar(item) else item


def _slice(tensor: Tensor, axis: int, item: slice) -> Tensor:
    own, start, stop, step = (
        selections_of(tensor),
        item.start,
        item.stop,
        1 if item.step is None else item.step,
    )
    if isinstance(step, Number):
        raise Untraceable("a slice's step is read from data")
    if start is None and stop is None and step == 1:
        return tensor
    before = (slice(None),) * axis
    if axis not in own and not isinstance(start, Number) and not isinstance(stop, Number):
        return marked(tensor[(*before, item)], own)
    counts_from_the_start = all(end is None or bounds_of(end)[0] >= 0 for end in (start, stop))
    if (
        axis not in own
        and counts_from_the_start
        and isinstance(stop, Number)
        and stop.high < bounds_of(tensor.shape[axis])[0]
    ):
        tensor = tensor.narrow(axis, 0, int(stop.high))
    selection = sliced(own.get(axis, tensor.shape[axis]), start, stop, step)
    if axis not in own and isinstance(start, int) and start > 0 and step == 1:
        # What lies before a fixed start is left out, so that a loop over blocks ends with the axis.
        tensor, asked = tensor[(*before, slice(start, None))], selection.asked
        selection = Selection.window(0, selection.length, tensor.shape[axis])
        selection.asked = asked
    if isinstance(selection.asked, Number):
        Tracer.current.lengths[selection.asked.key] = selection
    return marked(tensor, own | {axis: selection})


def _select(tensor: Tensor, axis: int, index: Any) -> Tensor:
    own, extent = selections_of(tensor), tensor.shape[axis]
    low, high = bounds_of(index)
    if isinstance(extent, int) and (low >= extent or high < -extent or extent == 0):
        if axis in own:
            own[axis].require_known()
        raise OutOfRange(f"index {index} is out of bounds for dimension {axis} with size {extent}")
    if isinstance(index, Number) and isinstance(extent, int) and axis not in own:
        forks[-1].least_values[index.key] = -extent
    rest = without_axes(own, [axis])
    if axis in own:
        own[axis].require_known()
        index = choice(index < 0, index + own[axis].length, index)
        if own[axis].start is None:
            index = own[axis].places_of(torch.as_tensor(operand(index)))
        else:
            index = index + own[axis].start
    if not isinstance(index, Number | Tensor):
        return marked(tensor.select(axis, index), rest)
    place, memories = (
        (*(slice(None),) * axis, operand(index).clamp(-extent, extent - 1).reshape(1)),
        Tracer.current.memories,
    )
    part = tensor[place]

    def write_back() -> None:
        with memories.writing(tensor):
            tensor[place] = part

    memories.stand_in(part, [tensor], write_back)
    return marked(part.select(axis, 0), rest)


def _view_and_indices(tensor: Tensor, index: Any) -> tuple[Tensor, Indices]:
    """Applies all but the tensors in `index`, as PyTorch does first."""
    items = list(map(_plain_item, _items(index)))
    named = sum(item.dim() if _is_mask(item) else item is not None and item is not ... for item in items)
    rank, axis, indices = tensor.dim(), 0, Indices()
    for item in items:
        if item is ...:
            axis += rank - named
        elif item is None:
            tensor = marked(tensor.unsqueeze(axis), with_new_axes(selections_of(tensor), axis))
            axis += 1
        elif isinstance(item, slice):
            tensor = _slice(tensor, axis, item)
            axis += 1
        elif isinstance(item, Tensor):
            indices[axis] = item
            axis += item.dim() if _is_mask(item) else 1
        else:
            tensor = _select(tensor, axis, item)
    return tensor, indices


def _selection_by(mask: Tensor) -> Selection:
    """Over the flattened `mask`."""
    key = Tracer.current.memories.identity(mask), *(each.key for each in selections_of(mask).values())
    return Selection(key, filled(mask, range(mask.dim()), False).flatten().clone())


def nonzero(tensor: Tensor, *, as_tuple: bool = False) -> Any:
    selection = _selection_by(tensor if _is_mask(tensor) else marked(tensor != 0, selections_of(tensor)))
    ranks = [ranks_along(tensor, axis).expand(tensor.shape).flatten().clone() for axis in range(tensor.dim())]
    if as_tuple:
        return tuple(marked(each, {0: selection}) for each in ranks)
    return marked(torch.stack(ranks, 1), {0: selection})


def _under_mask(tensor: Tensor, axis: int, mask: Tensor) -> Tensor:
    own, last = selections_of(tensor), axis + mask.dim() - 1
    covered = {a - axis: each for a, each in own.items() if axis <= a <= last}
    mask = laid_like(mask, tensor.shape[axis : last + 1], covered)
    mask = marked(mask.expand(tensor.shape[axis : last + 1]), covered)
    rest = without_axes(own, range(axis + 1, last + 1))
    return marked(tensor.flatten(axis, last), rest | {axis: _selection_by(mask)})


@dataclass
class _Picking:
    """Indexing by tensors of whole numbers."""

    indices: Indices
    of_indices: Selections  # along the axes that they broadcast to
    of_result: Selections

    @staticmethod
    def of(tensor: Tensor, given: Indices) -> "_Picking":
        whole = Indices()
        for axis, index in given.items():
            whole |= (
                dict(enumerate(nonzero(index, as_tuple=True), axis)) if _is_mask(index) else {axis: index}
            )
        laid, found = aligned(*map(from_the_right, whole.values()))
        own, axes, rank = selections_of(tensor), list(whole), max(index.dim() for index in laid)
        indices = dict(zip(axes, laid, strict=True))
        for axis in own.keys() & indices.keys():
            own[axis].require_known()
            index = indices[axis]
            indices[axis] = own[axis].places_of(
                torch.where(index < 0, index + operand(own[axis].length), index)
            )
        place = axes[0] if axes[-1] - axes[0] + 1 == len(axes) else 0
        of_indices = by_labels(found, range(-rank, 0))
        others = with_new_axes(without_axes(own, axes), place, rank)
        if of_indices:
            mask = mask_of(of_indices, rank)
            indices = {axis: torch.where(mask, index, 0) for axis, index in indices.items()}
        return _Picking(indices, of_indices, others | {place + a: each for a, each in of_indices.items()})

    @property
    def index(self) -> tuple[Any, ...]:
        return tuple(self.indices.get(axis, slice(None)) for axis in range(max(self.indices) + 1))


def _lone_mask(indices: Indices) -> tuple[int, Tensor] | None:
    first = next(iter(indices.items()))
    return first if len(indices) == 1 and _is_mask(first[1]) else None


def get_item(tensor: Tensor, index: Any) -> Tensor:
    view, indices = _view_and_indices(tensor, index)
    if not indices:
        return view
    if mask := _lone_mask(indices):
        part = _under_mask(view, *mask)
        return marked(part.clone(), selections_of(part))
    picking = _Picking.of(view, indices)
    return marked(view[picking.index], picking.of_result)


def _assigned(old: Tensor, value: Any) -> Tensor:
    """`old` with `value` in the places that count."""
    own = selections_of(old)
    value = operand(value)
    new = (
        laid_like(value, old.shape, own).to(old.dtype)
        if isinstance(value, Tensor)
        else old.new_full((), value)
    )
    return torch.where(mask_of(own, old.dim()), new, old) if own else new


def assign(target: Tensor, value: Any) -> Tensor:
    Tracer.current.memories.write(target, _assigned(target, value))
    return target


def set_item(tensor: Tensor, index: Any, value: Any) -> None:
    view, indices = _view_and_indices(tensor, index)
    memories = Tracer.current.memories
    if not indices:
        assign(view, value)
    elif mask := _lone_mask(indices):
        memories.write(view, _assigned(_under_mask(view, *mask), value).reshape(view.shape))
    else:
        picking = _Picking.of(view, indices)
        new = _assigned(marked(view[picking.index], picking.of_result), value)
        if not picking.of_indices:
            with memories.writing(view):
                view[picking.index] = new
            return
        # What does not count goes to a spare row, where it cannot overwrite what does.
        axis, first = next(iter(picking.indices.items()))
        extent = view.shape[axis]
        for selection in picking.of_indices.values():
            selection.require_known()
        counts = mask_of(picking.of_indices, first.dim())
        picking.indices[axis] = torch.where(counts, torch.where(first < 0, first + extent, first), extent)
        longer = torch.cat([view, view.narrow(axis, 0, 1)], axis)
        longer[picking.index] = new
        memories.write(view, longer.narrow(axis, 0, extent))


def index_add(tensor: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1) -> Tensor:
    axis, own = dim % tensor.dim(), selections_of(tensor)
    if axis in own:
        raise Untraceable("`index_add` adds along an axis whose length depends on data")
    (index, source), _ = aligned((index, [axis]), (source, range(source.dim())))
    for other in range(source.dim()):
        source = source if other == axis else relaid(source, other, own.get(other, tensor.shape[other]))
    return marked(tensor.index_add(axis, filled(index, [0], 0), filled(source, [axis], 0), alpha=alpha), own)


def scatter_add(tensor: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str = "sum") -> Tensor:
    axis = dim % tensor.dim()
    layouts = [{a: each.key for a, each in selections_of(t).items()} for t in (index, src)]
    if reduce != "sum" or selections_of(tensor) or layouts[0] != layouts[1] or list(layouts[0]) != [axis]:
        raise Untraceable("a scatter has a length that depends on data, and is no sum along that axis")
    return tensor.scatter_add(axis, filled(index, [axis], 0), filled(src, [axis], 0))


def at_axis(tensor: Tensor, dim: int, item: Any) -> tuple[Any, ...]:
    return (*(slice(None),) * (dim % tensor.dim()), item)


def split(tensor: Tensor, sizes: Sequence[Any], dim: int) -> tuple[Tensor, ...]:
    parts, start = [], 0
    for size in sizes:
        parts.append(get_item(tensor, at_axis(tensor, dim, slice(start, start + size))))
        start = start + size
    return tuple(parts)
