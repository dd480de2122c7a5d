"""Attention in which each token sees only itself and those before it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 2
heads = 8
tokens = 512
head_size = 64


class Model(nn.Module):
    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return functional.scaled_dot_product_attention(query, key, value, is_causal=True)


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, heads, tokens, head_size) for _ in range(3)]


def get_init_inputs() -> list[int]:
    return []
