"""The short depthwise convolution over time that state-space models begin with, and its SiLU."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 4
channels = 512
steps = 1024


class Model(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(channels, channels, 4, groups=channels)

    def forward(self, x: Tensor) -> Tensor:
        return functional.silu(self.convolution(functional.pad(x, (3, 0))))


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, channels, steps)]


def get_init_inputs() -> list[int]:
    return [channels]
