"""A padded 3 x 3 convolution with its bias and a ReLU."""

import torch
from torch import Tensor, nn

batch = 8
channels = 64
side = 40


class Model(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(channels, channels, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.convolution(x).relu()
        return result


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, channels, side, side)]


def get_init_inputs() -> list[int]:
    return [channels]
