"""Max pooling with windows that overlap."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 16
channels = 64
side = 72


class Model(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return functional.max_pool2d(x, 3, stride=2, padding=1)


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, channels, side, side)]


def get_init_inputs() -> list[int]:
    return []
