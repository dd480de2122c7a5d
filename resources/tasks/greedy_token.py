"""The most likely token for each sequence, with its log-probability."""

import torch
from torch import Tensor, nn

sequences = 256
vocabulary = 32000


class Model(nn.Module):
    def forward(self, logits: Tensor) -> tuple[Tensor, Tensor]:
        best = logits.max(dim=-1)
        return best.indices, best.values - logits.logsumexp(dim=-1)


def get_inputs() -> list[Tensor]:
    return [torch.randn(sequences, vocabulary)]


def get_init_inputs() -> list[int]:
    return []
