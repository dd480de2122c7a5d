"""Squared distances between two sets of points, by a batched product with a transposed operand."""

import torch
from torch import Tensor, nn

batch = 8
points = 500
dimensions = 96


class Model(nn.Module):
    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return a.pow(2).sum(dim=-1, keepdim=True) + b.pow(2).sum(dim=-1).unsqueeze(1) - 2 * a @ b.mT


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, points, dimensions), torch.randn(batch, points, dimensions)]


def get_init_inputs() -> list[int]:
    return []
