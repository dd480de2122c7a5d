"""Imitates, in float64, the rounding that any honest kernel has. It is the same on every processor."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Precision:
    relative: float  # of each element
    of_scale: float  # of the output's mean magnitude
    of_rounding: float  # times the error that rounding makes
    nudge: float  # a computed value may land on either side of a threshold that is this near, relatively
    step: float  # what one operator may add to the rounding of its result


# Kernels compute 16-bit values in float32.
PRECISIONS = {
    torch.float64: Precision(1e-9, 1e-9, 8, 1e-12, 1e-14),
    torch.float32: Precision(1e-4, 1e-4, 8, 1e-5, 2**-23),
    torch.float16: Precision(2e-3, 1e-3, 4, 1e-3, 2**-23),
    torch.bfloat16: Precision(1.6e-2, 4e-3, 4, 8e-3, 2**-23),
}
# In whatever order a sum is taken, it is as if its terms and its result were about this many steps off.
STEPS_IN_A_SUM = 8

_PERIOD = 65521  # a prime, so that the pattern follows no row
_FIRST_FEW = 256
_SCRAMBLER = 0x5851F42D4C957F2D


def widened(tensor: Tensor) -> Tensor:
    return tensor.double() if tensor.is_floating_point() else tensor


def same(first: Tensor, second: Tensor) -> Tensor:
    return (first == second) | (first.isnan() & second.isnan())


def finite_magnitude(tensor: Tensor) -> Tensor:
    return tensor.abs().nan_to_num_(0, 0, 0)


def fits(exact: Tensor, dtype: torch.dtype) -> bool:
    """Whether `dtype` holds every element without rounding."""
    if dtype == torch.float64:  # these have been rounded already, unless they have bits to spare
        dtype = torch.float32
    flat = exact.reshape(-1)
    return all(bool(same(part.to(dtype).double(), part).all()) for part in (flat[:_FIRST_FEW], flat))


@functools.cache
def _factors(size: float) -> Tensor:
    return torch.empty(2 * _PERIOD, dtype=torch.float64).uniform_(1 - size, 1 + size)


def shaken(tensor: Tensor, size: float) -> Tensor:
    """Each element moves by its own random share, of up to `size`."""
    factors = _factors(size)[int(torch.randint(_PERIOD, ())) :][:_PERIOD]
    flat = tensor.reshape(-1)
    moved = torch.empty_like(flat)
    whole = len(flat) - len(flat) % _PERIOD
    torch.mul(flat[:whole].view(-1, _PERIOD), factors, out=moved[:whole].view(-1, _PERIOD))
    torch.mul(flat[whole:], factors[: len(flat) - whole], out=moved[whole:])
    return moved.view(tensor.shape)


def shaken_alike(tensor: Tensor, size: float) -> Tensor:
    """As `shaken`, but equal elements stay equal."""
    scrambled = tensor.view(torch.int64) * (_SCRAMBLER + 2 * int(torch.randint(2**60, ())))
    return scrambled.double().mul_(size / 2**63).add_(1).mul_(tensor)


def rounded(tensor: Tensor, dtype: torch.dtype, steps: int = 1) -> Tensor:
    """An operator's result as a kernel might have it. It is never right by luck, unless it is zero."""
    return shaken_alike(tensor.to(dtype).double(), steps * PRECISIONS[dtype].step)


def unexplained(exact: Tensor, others: Sequence[Tensor], multiple: float, relative: float) -> float:
    """The least absolute allowance that, with `relative`, covers a `multiple` of the errors of `others`."""
    errors = [finite_magnitude(other - exact) for other in others if other is not exact]
    if not errors or exact.numel() == 0:
        return 0
    error = functools.reduce(torch.maximum, errors).mul_(multiple)
    return max(error.sub_(finite_magnitude(exact), alpha=relative).max().item(), 0)
