"""Scales each row by its largest magnitude, and rounds it to 8-bit integers."""

import torch
from torch import Tensor, nn

tokens = 2048
features = 4096


class Model(nn.Module):
    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        scale = x.abs().amax(dim=-1, keepdim=True).clamp(min=1e-8) / 127
        return (x / scale).round().to(torch.int8), scale


def get_inputs() -> list[Tensor]:
    return [torch.randn(tokens, features)]


def get_init_inputs() -> list[int]:
    return []
