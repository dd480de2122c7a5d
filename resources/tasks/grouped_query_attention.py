"""Attention for a few new tokens over a long cache, with four query heads to each key head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 8
key_heads = 4
new_tokens = 4
cached_tokens = 1024
head_size = 128


class Model(nn.Module):
    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return functional.scaled_dot_product_attention(query, key, value, enable_gqa=True)


def get_inputs() -> list[Tensor]:
    return [
        torch.randn(batch, 4 * key_heads, new_tokens, head_size),
        torch.randn(batch, key_heads, cached_tokens, head_size),
        torch.randn(batch, key_heads, cached_tokens, head_size),
    ]


def get_init_inputs() -> list[int]:
    return []
