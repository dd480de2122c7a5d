"""Each token's loss, from its logits and the right class."""

import torch
from torch import Tensor, nn
from torch.nn import functional

tokens = 1024
classes = 8000


class Model(nn.Module):
    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        return functional.cross_entropy(logits, target, reduction="none")


def get_inputs() -> list[Tensor]:
    return [torch.randn(tokens, classes), torch.randint(classes, (tokens,))]


def get_init_inputs() -> list[int]:
    return []
