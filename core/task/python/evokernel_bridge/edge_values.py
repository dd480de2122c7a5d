"""Gives a tensor the values that real data has and a random draw has not."""

import math

import torch
from torch import Tensor

# In standard deviations: as far as leaves the type a few bits for the differences.
_OFFSETS = {torch.float64: 3e7, torch.float32: 3000, torch.float16: 100, torch.bfloat16: 16}
_MOST_NANS = 48


def _spread(tensor: Tensor) -> float:
    values = tensor.flatten()[:65536].double().nan_to_num(0, 0, 0)
    return (values.std(correction=0) or values.abs().max()).item() or 1


def _rows(tensor: Tensor) -> Tensor:
    return tensor.view(-1, tensor.shape[-1] if tensor.dim() else 1)


def _some(count: int, one_in: int) -> Tensor:
    """Some of `count` places, and never all of them."""
    return torch.randperm(count)[: min(-(-count // one_in), count - 1)]


def far_from_zero(tensor: Tensor, share: float) -> Tensor:
    """Zeros stay zero in a triangular or sparse input."""
    moved = tensor + share * _OFFSETS[tensor.dtype] * _spread(tensor)
    is_zero = tensor == 0
    return moved.masked_fill_(is_zero, 0) if is_zero.count_nonzero() * 4 > tensor.numel() else moved


def on_a_grid(tensor: Tensor, has_zeros: bool) -> Tensor:
    """Few values, so that extremes are tied and halves are exact. Some rows have only one sign."""
    spread, values = _spread(tensor), tensor.double() if tensor.dtype == torch.float64 else tensor.float()
    middle = values.flatten()[:65536].nanmean().nan_to_num(0, 0, 0).item()
    coarse = 2.0 ** math.floor(math.log2(spread / 2))
    choices = [coarse, coarse, coarse, coarse / 4, coarse / 16, min(coarse, 0.5), min(coarse, 0.125)]
    steps = torch.tensor(choices, dtype=values.dtype)[torch.randint(len(choices), tensor.shape[-1:])]
    ends = [round((middle + side * 1.5 * spread) / coarse) * coarse for side in (-1, 1)]
    grid = values.div(steps).round_().mul_(steps).clamp_(*ends).contiguous()
    rows = _rows(grid)
    if ends[0] < 0 < ends[1]:
        for sign in (1, -1):
            chosen = _some(len(rows), 8)
            rows[chosen] = sign * rows[chosen].abs().add_(coarse)
    if not has_zeros:
        grid.masked_fill_(grid == 0, coarse)
    return grid.masked_fill_(tensor == 0, 0).to(tensor.dtype)


def with_zero_rows(tensor: Tensor, whole_sample: bool) -> Tensor:
    """A tensor that has only one row gets single zeros."""
    zeroed = tensor.clone()
    rows = _rows(zeroed) if len(_rows(zeroed)) > 1 else zeroed.view(-1, 1)
    rows[_some(len(rows), 8)] = 0
    if whole_sample and tensor.dim() > 2 and len(tensor) > 1:
        zeroed[-1] = 0
    return zeroed


def masked_places(shape: torch.Size, least_kept: int) -> Tensor:
    """Rows that open with a masked run, end in one, or are masked here and there. Each keeps some."""
    length = shape[-1] if shape else 1
    count = shape.numel() // length
    places, cuts = torch.arange(length), torch.randint(1, max(length, 2), (count, 1))
    kinds = torch.arange(count).unsqueeze(1) % 4
    masked = torch.where(kinds == 0, places < cuts, torch.where(kinds == 1, places >= cuts, False))
    masked |= ((kinds == 2) | (count < 4)) & (torch.rand(count, length) < 0.3)
    if length == 1:
        return (torch.arange(count) % 3 == 0).view(shape)
    masked[(~masked).sum(1) < least_kept, -least_kept:] = False
    return masked.view(shape)


def with_minus_infinity(tensor: Tensor, least_kept: int) -> Tensor:
    return tensor.masked_fill(masked_places(tensor.shape, least_kept), -math.inf)


def as_a_real_mask(mask: Tensor, masked_zero: float, least_kept: int) -> Tensor:
    """Each place gets one of the mask's two values. One that is all zeros gains `masked_zero`."""
    least, most = mask.min().item(), mask.max().item()
    kept, masked = (most, least) if least != most else (most, 0 if most else masked_zero)
    if not mask.is_floating_point() and math.isinf(masked):
        masked = 1
    return torch.full_like(mask, kept).masked_fill_(masked_places(mask.shape, least_kept), masked)


def places_for_nan(tensor: Tensor) -> Tensor:
    """In memory: a few rows' first, last and inner elements."""
    count, length = _rows(tensor).shape
    rows = torch.randperm(count)[: max(1, min(count // 2, 3), min(count // 16, _MOST_NANS))]
    columns = torch.randint(length, rows.shape)
    columns[1:2], columns[2:3] = length - 1, 0
    return rows * length + columns


def with_values_at(tensor: Tensor, places: Tensor, spreads: float) -> Tensor:
    changed = tensor.clone()
    changed.view(-1)[places] = (spreads * _spread(tensor) * (1 + torch.rand(places.shape))).to(tensor.dtype)
    return changed


def large_integers(tensor: Tensor) -> Tensor:
    """Of every length that the type has. Half keep their values, and signs appear only if there were some."""
    limits = torch.iinfo(tensor.dtype)
    large = torch.randint(limits.max // 2, limits.max, tensor.shape)
    large >>= torch.randint(max(limits.bits - 26, 2), tensor.shape)
    if tensor.min() < 0:
        large *= torch.randint(2, tensor.shape) * 2 - 1
    return torch.where(torch.rand(tensor.shape) < 0.5, large.to(tensor.dtype), tensor)
