"""Doubles the height and the width by bilinear interpolation."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 8
channels = 32
side = 64


class Model(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return functional.interpolate(x, scale_factor=2, mode="bilinear")


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, channels, side, side)]


def get_init_inputs() -> list[int]:
    return []
