"""Causal attention that reaches back only a fixed number of tokens."""

import torch
from torch import Tensor, nn

batch = 2
heads = 8
tokens = 512
head_size = 64
window = 48


class Model(nn.Module):
    def __init__(self, window: int) -> None:
        super().__init__()
        self.window = window

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        position = torch.arange(query.shape[-2], device=query.device)
        distance = position[:, None] - position
        scores = query @ key.mT * query.shape[-1] ** -0.5
        hidden = (distance < 0) | (distance >= self.window)
        result: Tensor = scores.masked_fill(hidden, -torch.inf).softmax(dim=-1) @ value
        return result


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, heads, tokens, head_size) for _ in range(3)]


def get_init_inputs() -> list[int]:
    return [window]
