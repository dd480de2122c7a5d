"""Causal attention over a whole prompt in 16 bits, with four query heads to each key head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

key_heads = 2
tokens = 1024
head_size = 128


class Model(nn.Module):
    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return functional.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)


def get_inputs() -> list[Tensor]:
    heads = (4 * key_heads, key_heads, key_heads)
    return [torch.randn(1, count, tokens, head_size, dtype=torch.float16) for count in heads]


def get_init_inputs() -> list[int]:
    return []
