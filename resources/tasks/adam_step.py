"""One step of Adam, which gives the new weights and both moments."""

import torch
from torch import Tensor, nn

count = 1500000


class Model(nn.Module):
    def forward(
        self, weight: Tensor, gradient: Tensor, mean: Tensor, square: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        mean = 0.9 * mean + 0.1 * gradient
        square = 0.999 * square.abs() + 0.001 * gradient * gradient
        return weight - 0.01 * mean / (square.sqrt() + 1e-8), mean, square


def get_inputs() -> list[Tensor]:
    return [torch.randn(count), torch.randn(count), torch.randn(count), torch.rand(count)]


def get_init_inputs() -> list[int]:
    return []
