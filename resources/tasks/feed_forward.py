"""A transformer's feed-forward block: a norm, two linear layers round a GELU, and the residual."""

import torch
from torch import Tensor, nn
from torch.nn import functional

tokens = 256
features = 512


class Model(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(features)
        self.up = nn.Linear(features, 4 * features)
        self.down = nn.Linear(4 * features, features)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = x + self.down(functional.gelu(self.up(self.norm(x))))
        return result


def get_inputs() -> list[Tensor]:
    return [torch.randn(tokens, features)]


def get_init_inputs() -> list[int]:
    return [features]
