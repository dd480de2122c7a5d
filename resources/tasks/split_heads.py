"""Moves the heads in front of the tokens, and turns the keys for a product: only a change of layout."""

import torch
from torch import Tensor, nn

batch = 4
tokens = 1024
heads = 16
head_size = 64


class Model(nn.Module):
    def forward(self, keys: Tensor) -> Tensor:
        return keys.permute(0, 2, 3, 1).contiguous()


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, tokens, heads, head_size)]


def get_init_inputs() -> list[int]:
    return []
