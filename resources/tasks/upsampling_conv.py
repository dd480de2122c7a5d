"""A transposed convolution that doubles the height and the width."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 8
channels = 64
side = 32


class Model(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = nn.ConvTranspose2d(channels, channels // 2, 4, stride=2, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return functional.leaky_relu(self.convolution(x), 0.2)


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, channels, side, side)]


def get_init_inputs() -> list[int]:
    return [channels]
