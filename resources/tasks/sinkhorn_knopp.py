"""Makes each small mixing matrix nearly doubly stochastic, by normalising columns and rows in turn."""

import torch
from torch import Tensor, nn

tokens = 16384
streams = 4
rounds = 5


class Model(nn.Module):
    def __init__(self, rounds: int) -> None:
        super().__init__()
        self.rounds = rounds

    def forward(self, logits: Tensor) -> Tensor:
        matrix = logits.softmax(dim=-1) + 1e-6
        for _ in range(self.rounds):
            matrix = matrix / matrix.sum(dim=-2, keepdim=True)
            matrix = matrix / matrix.sum(dim=-1, keepdim=True)
        return matrix


def get_inputs() -> list[Tensor]:
    return [torch.randn(tokens, streams, streams)]


def get_init_inputs() -> list[int]:
    return [rounds]
