"""Looks up each token's embedding, adds its position's, and normalises."""

import torch
from torch import Tensor, nn

tokens = 2048
vocabulary = 4096
features = 768


class Model(nn.Module):
    def __init__(self, vocabulary: int, features: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, features)
        self.norm = nn.LayerNorm(features)

    def forward(self, ids: Tensor, positions: Tensor) -> Tensor:
        result: Tensor = self.norm(self.embedding(ids) + positions)
        return result


def get_inputs() -> list[Tensor]:
    return [torch.randint(vocabulary, (tokens,)), torch.randn(tokens, features)]


def get_init_inputs() -> list[int]:
    return [vocabulary, features]
