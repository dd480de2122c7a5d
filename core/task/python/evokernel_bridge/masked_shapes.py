"""Makes, reshapes and joins tensors that have an axis whose length depends on data."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .alternatives import Perhaps, entries_of
from .data_numbers import Number, key_of, operand
from .paths import Untraceable
from .selections import (
    Selection,
    Selections,
    aligned,
    by_labels,
    length_along,
    marked,
    relaid,
    selections_of,
    with_new_axes,
    without_axes,
)
from .tracer import Tracer


class Shape(tuple[Any, ...]):
    def numel(self) -> Any:
        return math.prod(self)


def shape_of(tensor: Tensor, dim: int | None = None) -> Any:
    for selection in selections_of(tensor).values():
        if isinstance(selection.length, Number) and not selection.is_guessed:
            Tracer.current.lengths[selection.length.key] = selection
    shape = Shape(length_along(tensor, axis) for axis in range(tensor.dim()))
    return shape if dim is None else shape[dim]


def _sizes(given: Sequence[Any]) -> list[Any]:
    sizes = given[0] if len(given) == 1 and isinstance(given[0], list | tuple) else given
    return [Tracer.current.number(size) if isinstance(size, Tensor) else size for size in sizes]


def _extents(given: Sequence[Any]) -> tuple[list[int], Selections]:
    sizes = _sizes(given)
    selections = {
        a: Tracer.current.selection_as_long_as(n) for a, n in enumerate(sizes) if isinstance(n, Number)
    }
    return [selections[a].extent if a in selections else n for a, n in enumerate(sizes)], selections


def full(size: Sequence[Any], fill_value: Any, **options: Any) -> Tensor:
    extents, selections = _extents([size])
    if not isinstance(fill_value, Number | Tensor):
        return marked(torch.full(extents, fill_value, **options), selections)
    value = operand(fill_value)
    return marked(value.to(options.get("dtype") or value.dtype).expand(extents).clone(), selections)


def arange(*ends: Any, dtype: torch.dtype | None = None, device: Any = None) -> Tensor:
    given = _sizes(ends)
    start, stop, step = (0, given[0], 1) if len(given) == 1 else (*given, 1)[:3]
    if any(
        isinstance(each, float) or getattr(each, "kind", int) is not int for each in given
    ) or not isinstance(step, int):
        raise Untraceable("`arange` takes a float or a step from data")
    count = stop - start if step == 1 else -((start - stop) // step)
    selection = Tracer.current.selection_as_long_as(count) if isinstance(count, Number) else None
    ranks = selection.ranks if selection else torch.arange(count, device=device)
    return marked(
        (ranks * step + operand(start)).to(dtype or torch.int64), {0: selection} if selection else {}
    )


def tensor_of(data: Any, dtype: torch.dtype | None = None, device: Any = None) -> Tensor:
    if isinstance(data, list | tuple):
        return torch.stack([tensor_of(each, dtype, device) for each in data])
    value = operand(data)
    if isinstance(value, Tensor):
        return marked(value.to(dtype or value.dtype, copy=True), selections_of(value))
    return torch.tensor(value, dtype=dtype, device=device)


def expand(tensor: Tensor, *given: Any) -> Tensor:
    sizes = _sizes(given)
    extra = len(sizes) - tensor.dim()
    for axis, size in enumerate(sizes[extra:]):
        is_kept = not isinstance(size, Number) and size == -1
        if not is_kept and (axis in selections_of(tensor) or isinstance(size, Number)):
            tensor = relaid(
                tensor, axis, Tracer.current.selection_as_long_as(size) if isinstance(size, Number) else size
            )
    extents, selections = _extents([sizes])
    return marked(tensor.expand(extents), selections | with_new_axes(selections_of(tensor), 0, extra))


def repeat(tensor: Tensor, *given: Any) -> Tensor:
    counts = _sizes(given)
    own = with_new_axes(selections_of(tensor), 0, len(counts) - tensor.dim())
    if any(isinstance(count, Number) or (axis in own and count != 1) for axis, count in enumerate(counts)):
        raise Untraceable("`repeat` has a count or a length that depends on data")
    return marked(tensor.repeat(counts), own)


def permute(tensor: Tensor, *given: Any, dims: Sequence[int] = ()) -> Tensor:
    order, own = [axis % tensor.dim() for axis in dims or _sizes(given)], selections_of(tensor)
    return marked(tensor.permute(order), {new: own[old] for new, old in enumerate(order) if old in own})


def transpose(tensor: Tensor, dim0: int, dim1: int) -> Tensor:
    order = list(range(tensor.dim()))
    order[dim0], order[dim1] = order[dim1], order[dim0]
    return permute(tensor, order)


def movedim(tensor: Tensor, source: int, destination: int) -> Tensor:
    order = list(range(tensor.dim()))
    order.insert(destination % tensor.dim(), order.pop(source))
    return permute(tensor, order)


def unsqueeze(tensor: Tensor, dim: int) -> Tensor:
    return marked(tensor.unsqueeze(dim), with_new_axes(selections_of(tensor), dim % (tensor.dim() + 1)))


def squeeze(tensor: Tensor, dim: int | None = None) -> Tensor:
    """Where the data decides whether an axis goes, that is a branch."""
    axes = [
        a
        for a in (range(tensor.dim()) if dim is None else [dim % tensor.dim()])
        if length_along(tensor, a) == 1
    ]
    source = tensor
    for axis in selections_of(tensor).keys() & axes:
        tensor = relaid(tensor, axis, 1)
    if tensor is not source:
        Tracer.current.memories.stand_in(tensor, [source])
    return marked(tensor.squeeze(axes) if axes else tensor, without_axes(selections_of(tensor), axes))


def perhaps_a_view(result: Tensor, source: Tensor, selections: Selections) -> Tensor:
    """Whether PyTorch would copy depends on the real lengths."""
    result = result.clone(memory_format=torch.contiguous_format)
    Tracer.current.memories.stand_in(result, [source])
    return marked(result, selections)


def _merged(tensor: Tensor, first: int, last: int) -> Selection:
    """For the axes from `first` to `last` as one."""
    own = {axis: each for axis, each in selections_of(tensor).items() if first <= axis <= last}
    extents = tensor.shape[first : last + 1]
    if len(own) == 1 and math.prod(extents) == next(iter(own.values())).extent:
        return next(iter(own.values()))
    for selection in own.values():
        selection.require_known()
    if list(own) == [first] and own[first].start is not None:
        inner = math.prod(extents[1:])
        return Selection.window(own[first].start * inner, own[first].length * inner, math.prod(extents))
    mask = torch.ones(extents, dtype=torch.bool)
    for axis, selection in own.items():
        mask = mask & selection.mask.reshape([-1] + [1] * (last - axis))
    return Selection(
        (str(extents), *((axis - first, each.key) for axis, each in own.items())), mask.flatten()
    )


def flatten(tensor: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    first, last, own = start_dim % tensor.dim(), end_dim % tensor.dim(), selections_of(tensor)
    selections = without_axes(own, range(first + 1, last + 1))
    if any(first <= axis <= last for axis in own):
        selections[first] = _merged(tensor, first, last)
    return perhaps_a_view(tensor.flatten(first, last), tensor, selections)


def _stretches(extents: Sequence[Any], cuts: Sequence[int]) -> list[Sequence[Any]]:
    """What lies before, between and after the axes `cuts`."""
    return [extents[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(extents)], strict=True)]


def _is_length_of(size: Number, selection: Selection) -> bool:
    return any(each is not None and key_of(each) == size.key for each in (selection.length, selection.asked))


def _regrouped(flat: Tensor, before: int, after: int) -> Tensor:
    """In the shape `(before, -1, after)`."""
    source = selections_of(flat)[0]
    source.require_known()
    middle = Selection.window(0, source.length // (before * after), source.extent // (before * after))
    rows = torch.arange(before)[:, None] * operand(middle.length) + middle.ranks
    return marked(flat[source.places_of(rows[..., None] * after + torch.arange(after))], {1: middle})


def reshape(tensor: Tensor, *given: Any, shape: Sequence[Any] = ()) -> Tensor:
    sizes, own = _sizes([shape] if shape else given), dict(sorted(selections_of(tensor).items()))
    varying = [axis for axis, size in enumerate(sizes) if isinstance(size, Number)]
    if not own and not varying:
        return tensor.reshape(sizes)
    free = [axis for axis, size in enumerate(sizes) if axis not in varying and size == -1]
    if not varying and not free:
        return perhaps_a_view(relaid(flatten(tensor), 0, math.prod(sizes)).reshape(sizes), tensor, {})
    fixed = [math.prod(each) for each in _stretches(tensor.shape, list(own))]
    if (
        free
        and len(varying) == len(own)
        and all(map(_is_length_of, (sizes[a] for a in varying), own.values()))
    ):
        rest = math.prod(size for axis, size in enumerate(sizes) if axis not in varying + free)
        sizes[free.pop()] = math.prod(fixed) // rest
    cuts = sorted(varying + free)
    wanted = [math.prod(each) for each in _stretches(sizes, cuts)]
    if wanted == fixed and (
        len(cuts) == 1
        or all(a in free or _is_length_of(sizes[a], s) for a, s in zip(cuts, own.values(), strict=True))
    ):
        selections = dict(zip(cuts, own.values(), strict=True))
    elif own and len(cuts) == 1 and fixed[0] % wanted[0] == 0 and fixed[-1] % wanted[1] == 0:
        axes = list(own)
        middle = list(tensor.shape[axes[0] : axes[-1] + 1])
        parted = tensor.reshape(wanted[0], fixed[0] // wanted[0], *middle, fixed[-1] // wanted[1], wanted[1])
        first = 2 if parted.shape[1] == 1 else 1
        parted = marked(parted, {axis - axes[0] + 2: each for axis, each in own.items()})
        selections = {cuts[0]: _merged(parted, first, parted.dim() - 2)}
    elif own and len(cuts) == 1:
        regrouped = _regrouped(flatten(tensor), *wanted)
        selections = {cuts[0]: selections_of(regrouped)[1]}
        sizes[cuts[0]] = regrouped.shape[1]
        return perhaps_a_view(regrouped.reshape(sizes), tensor, selections)
    else:
        raise Untraceable("a reshape splits an axis by a length that depends on data")
    extents = [selections[axis].extent if axis in selections else size for axis, size in enumerate(sizes)]
    return perhaps_a_view(tensor.reshape(extents), tensor, selections)


def unflatten(tensor: Tensor, dim: int, sizes: Sequence[int]) -> Tensor:
    axis, own = dim % tensor.dim(), selections_of(tensor)
    if axis in own or any(isinstance(size, Number) for size in sizes):
        raise Untraceable("a reshape splits an axis by a length that depends on data")
    return marked(tensor.unflatten(axis, sizes), with_new_axes(own, axis, len(sizes) - 1))


def _joined(entries: Sequence[Perhaps], axis: int) -> Tensor:
    parts = [entry.item for entry in entries]
    labels = [[(i,) if a == axis else a for a in range(part.dim())] for i, part in enumerate(parts)]
    if any(entry.is_there is not True for entry in entries):
        # The lengths of a part that is not there mean nothing.
        layouts = {tuple((a, s.key) for a, s in sorted(selections_of(p).items()) if a != axis) for p in parts}
        if len(layouts) > 1:
            raise Untraceable("the data decides both which tensors are joined and their other lengths")
    parts, found = aligned(*zip(parts, labels, strict=True))
    selections, masks, keys = by_labels(found, range(parts[0].dim())), [], []
    for part, entry in zip(parts, entries, strict=True):
        if selection := selections_of(part).get(axis):
            selection.require_known()
        mask = selection.mask if selection else torch.ones(part.shape[axis], dtype=torch.bool)
        masks.append(mask if entry.is_there is True else mask & operand(entry.is_there))
        keys.append((selection.key if selection else str(part.shape[axis]), key_of(entry.is_there)))
    if any(axis in selections_of(part) for part in parts) or any(e.is_there is not True for e in entries):
        selections[axis] = Selection(tuple(keys), torch.cat(masks))
    return marked(torch.cat(parts, axis), selections)


def _tensor_entries(tensors: Sequence[Tensor]) -> list[Perhaps]:
    entries = entries_of(tensors)
    Tracer.current.memories.check(entry.item for entry in entries)
    if len({entry.item.dtype for entry in entries}) > 1 and any(e.is_there is not True for e in entries):
        raise Untraceable("the type of a joined tensor depends on data")
    return entries


def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    entries = _tensor_entries(tensors)
    return _joined(entries, dim % entries[0].item.dim())


def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    entries = [Perhaps(unsqueeze(entry.item, dim), entry.is_there) for entry in _tensor_entries(tensors)]
    return _joined(entries, dim % entries[0].item.dim())


def in_shape(tensor: Tensor, shape: Sequence[int]) -> Tensor:
    """As a result, whose shape is fixed. If the data gives it another, it is all NaN."""
    for axis, selection in selections_of(tensor).items():
        selection.require_known()
        if not tensor.is_floating_point():
            raise Untraceable("the shape of a result that holds no floats depends on its data")
        tensor = relaid(tensor, axis, shape[axis])
        fits = operand(selection.length == shape[axis])
        tensor = marked(torch.where(torch.as_tensor(fits), tensor, math.nan), selections_of(tensor))
    return tensor
