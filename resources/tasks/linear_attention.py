"""Attention with a positive feature map in place of the softmax, so that keys and values are summed first."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 2
heads = 8
tokens = 2048
head_size = 64


class Model(nn.Module):
    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        query, key = functional.softplus(query), functional.softplus(key)
        total = query @ key.sum(dim=-2).unsqueeze(-1)
        return query @ (key.mT @ value) / (total + 1e-6)


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, heads, tokens, head_size) for _ in range(3)]


def get_init_inputs() -> list[int]:
    return []
