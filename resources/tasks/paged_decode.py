"""Attention for one new token of each sequence, over a cache in pages whose lengths are in a tensor."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 8
key_heads = 4
pages_per_sequence = 16
page_size = 64
head_size = 128


class Model(nn.Module):
    def forward(self, query: Tensor, keys: Tensor, values: Tensor, pages: Tensor, lengths: Tensor) -> Tensor:
        key, value = (cache[pages].flatten(1, 2).transpose(1, 2) for cache in (keys, values))
        is_written = torch.arange(key.shape[2]) < lengths.view(-1, 1, 1, 1)
        grouped = query.unflatten(1, (key.shape[1], -1))
        return functional.scaled_dot_product_attention(grouped, key, value, is_written).flatten(1, 2)


def get_inputs() -> list[Tensor]:
    cache = (batch * pages_per_sequence, page_size, key_heads, head_size)
    return [
        torch.randn(batch, 4 * key_heads, head_size, dtype=torch.float16),
        torch.randn(cache, dtype=torch.float16),
        torch.randn(cache, dtype=torch.float16),
        torch.randperm(batch * pages_per_sequence, dtype=torch.int32).view(batch, -1),
        torch.randint(1, pages_per_sequence * page_size + 1, (batch,), dtype=torch.int32),
    ]


def get_init_inputs() -> list[int]:
    return []
