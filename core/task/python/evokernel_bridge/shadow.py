"""One tensor of a task, as it comes out under several ways of computing it. Floats are in float64."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from .rounding import PRECISIONS, finite_magnitude, unexplained

EXACT, UP, DOWN, FIRST_NOISY = range(4)
_MOST_NUDGES = 4
_ENOUGH_TO_TELL = 256


@dataclass
class Shadow:
    """`worlds` that are the same object are known to be equal.

    EXACT has no rounding but the casts that the task writes. UP and DOWN differ from it only where a value
    was within rounding of a threshold or a tie, which each takes one way. The noisy ones have rounding, and
    take every threshold as EXACT does.
    """

    worlds: list[Tensor]
    dtype: torch.dtype  # the task's own

    @property
    def exact(self) -> Tensor:
        return self.worlds[EXACT]

    @property
    def noisy(self) -> Sequence[Tensor]:
        return self.worlds[FIRST_NOISY:]

    @property
    def is_rounded(self) -> bool:
        return self.worlds[FIRST_NOISY] is not self.exact

    @property
    def has_forked(self) -> bool:
        return self.worlds[UP] is not self.exact or self.worlds[DOWN] is not self.exact

    def map(self, change: Callable[[Tensor], Tensor]) -> "Shadow":
        """Worlds that were one stay one."""
        changed = {key: change(world) for key, world in {id(world): world for world in self.worlds}.items()}
        return Shadow([changed[id(world)] for world in self.worlds], self.dtype)

    def without_noise(self) -> "Shadow":
        return Shadow(self.worlds[:FIRST_NOISY] + [self.exact] * len(self.noisy), self.dtype)

    def margin(self) -> Tensor:
        """How far from exact each element may be in an honest kernel."""
        if not self.is_rounded or self.exact.numel() == 0:
            return torch.zeros((), dtype=torch.float64).expand(self.exact.shape)
        precision = PRECISIONS[self.dtype]
        magnitude = finite_magnitude(self.exact)
        share = max(
            ((world - self.exact).abs_() / magnitude).nan_to_num_(0).max().item() for world in self.noisy
        )
        if share < _MOST_NUDGES * precision.nudge and magnitude.numel() >= _ENOUGH_TO_TELL:
            margin = magnitude.mul_(max(precision.nudge, 2 * share))  # nothing has cancelled
        else:
            least = unexplained(self.exact, self.noisy, precision.of_rounding, precision.nudge)
            margin = magnitude.mul_(precision.nudge).add_(max(least, torch.finfo(self.dtype).tiny))
        return margin.mul_(self.noisy[0] != self.exact)  # such as the zeros of a ReLU


def forked(exact: Tensor, up: Tensor, down: Tensor, noisy: Sequence[Tensor], dtype: torch.dtype) -> Shadow:
    """With the worlds that have turned out equal made one."""
    return Shadow(
        [exact if torch.equal(world, exact) else world for world in (exact, up, down, *noisy)], dtype
    )
