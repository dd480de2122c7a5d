"""A convolution over a volume, with instance norm."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 2
channels = 16
side = 24


class Model(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = nn.Conv3d(channels, channels, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return functional.instance_norm(self.convolution(x))


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, channels, side, side, side)]


def get_init_inputs() -> list[int]:
    return [channels]
