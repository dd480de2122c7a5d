"""The stem of an image model: a strided convolution, batch norm, a ReLU and max pooling."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 8
channels = 32
side = 128


class Model(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(3, channels, 7, stride=2, padding=3, bias=False)
        self.norm = nn.BatchNorm2d(channels)

    def forward(self, image: Tensor) -> Tensor:
        return functional.max_pool2d(self.norm(self.convolution(image)).relu(), 3, stride=2, padding=1)


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, 3, side, side)]


def get_init_inputs() -> list[int]:
    return [channels]
