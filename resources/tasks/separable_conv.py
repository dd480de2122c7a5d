"""A depthwise convolution, a clipped ReLU, and a pointwise convolution."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 8
channels = 64
side = 56


class Model(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.depthwise = nn.Conv2d(channels, channels, 3, padding=1, groups=channels)
        self.pointwise = nn.Conv2d(channels, 2 * channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.pointwise(functional.relu6(self.depthwise(x)))
        return result


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, channels, side, side)]


def get_init_inputs() -> list[int]:
    return [channels]
