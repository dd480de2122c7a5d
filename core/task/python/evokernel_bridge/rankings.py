"""Finds the elements of a row that an arg-maximum, a top-k or a sort may take in any order."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from .rounding import same, shaken
from .shadow import DOWN, EXACT, UP, Shadow, forked


@dataclass
class Ties:
    """Rows of `positions`, and for each position in a row a number that it shares with those it ties with."""

    positions: Tensor
    groups: Tensor


Ranked = tuple[Shadow, Ties | None]  # the positions, and which of them may swap


def _rows(tensor: Tensor, dim: int | None) -> Tensor:
    return tensor.reshape(-1) if dim is None else torch.atleast_1d(tensor).movedim(dim, -1)


def extreme(keys: Shadow, dim: int | None, is_greatest: bool, shape: torch.Size) -> Ranked:
    """The first of equals wins, as in PyTorch. Keys that are only nearly equal may each win."""
    margin, noisy = _rows(keys.margin(), dim), _rows(keys.noisy[0], dim)

    def contenders(world: int) -> tuple[Tensor, Tensor]:
        rows = _rows(keys.worlds[world], dim)
        winner = (torch.argmax if is_greatest else torch.argmin)(rows, -1, keepdim=True)
        may_win = torch.zeros(rows.shape, dtype=torch.bool)
        if keys.is_rounded:
            best = rows.gather(-1, winner)
            are_twins = (rows == best) & (noisy == noisy.gather(-1, winner))
            may_win = ((rows - best).abs() <= margin + margin.gather(-1, winner)) & ~are_twins | rows.isnan()
        return winner, may_win.scatter(-1, winner, True).byte()

    winner, may_win = contenders(EXACT)
    up, down = (contenders(world)[1] if keys.has_forked else may_win for world in (UP, DOWN))
    exact, last, first = winner.view(shape), up.shape[-1] - 1 - up.flip(-1).argmax(-1), down.argmax(-1)
    positions = forked(exact, last.view(shape), first.view(shape), [exact] * len(keys.noisy), torch.int64)
    return positions, None if keys.has_forked else Ties(winner, may_win.int())


@dataclass(frozen=True)
class Ordering:
    dim: int
    descending: bool
    count: int | None = None  # of a top-k
    is_stable: bool = False
    is_sorted: bool = True


def _links(keys: Shadow, world: int, how: Ordering, order: Tensor) -> tuple[Tensor, Tensor]:
    """For each key in `order` but the last, whether the next is equal, and whether it is only nearly so."""
    rows = _rows(keys.worlds[world], how.dim).gather(-1, order)
    equal = same(rows[..., 1:], rows[..., :-1])
    if not keys.is_rounded:
        return equal, torch.zeros_like(equal)
    margin, noisy = (_rows(each, how.dim).gather(-1, order) for each in (keys.margin(), keys.noisy[0]))
    are_twins = equal & same(noisy[..., 1:], noisy[..., :-1])
    return are_twins, (rows.diff().abs() <= margin[..., 1:] + margin[..., :-1]) & ~are_twins


def _runs(links: Tensor) -> tuple[Tensor, Tensor]:
    """For each place, the first and last of those that `links` join it to."""
    length = links.shape[-1] + 1
    places, edge = torch.arange(length), links.new_zeros((*links.shape[:-1], 1))
    first = places.masked_fill(torch.cat([edge, links], -1), 0).cummax(-1).values
    last = places.masked_fill(torch.cat([links, edge], -1), length).flip(-1).cummin(-1).values.flip(-1)
    return first, last


def ordering(keys: Shadow, how: Ordering, shape: torch.Size) -> Ranked:
    """UP reverses each run of ties and DOWN turns it by one, so that every tied place changes.

    PyTorch's sort keeps equals in order on every device, so what follows a sort may rely on that.
    """
    worlds, ties = [], None
    for world in (EXACT, UP, DOWN):
        if world == EXACT or keys.has_forked:
            order = _rows(keys.worlds[world], how.dim).argsort(dim=-1, descending=how.descending, stable=True)
            equal, near = _links(keys, world, how, order)
            if not how.is_sorted and how.count:
                near[..., : how.count - 1] = True
            first, last = _runs(near if how.count is None else near | equal)
        places = torch.arange(order.shape[-1]).expand(order.shape)
        taken = {
            EXACT: places,
            UP: first + last - places,
            DOWN: torch.where(places == last, first, places + 1),
        }
        positions = order.gather(-1, taken[world])[..., : how.count]
        if world == EXACT and not keys.has_forked:
            starts = _runs(near if how.is_stable else near | equal)[0]
            ties = Ties(positions, torch.empty_like(order).scatter(-1, order, starts).int())
        worlds.append(positions.movedim(-1, how.dim).reshape(shape))
    return forked(worlds[0], worlds[1], worlds[2], [worlds[0]] * len(keys.noisy), torch.int64), ties


def by_shaking(keys: Shadow, positions_of: Callable[[Tensor], Tensor]) -> Ranked:
    """For medians, running extremes and pools."""
    exact = positions_of(keys.exact)
    push: Tensor | int = 0
    if keys.is_rounded:
        push = keys.margin() * (shaken(torch.ones(keys.exact.shape, dtype=torch.float64), 1) - 1)
    up, down = positions_of(keys.worlds[UP] + push), positions_of(keys.worlds[DOWN] - push)
    return forked(exact, up, down, [exact] * len(keys.noisy), torch.int64), None
