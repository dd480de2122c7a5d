"""Hyper-connections: each token's residual streams are mixed by a small matrix of its own."""

import torch
from torch import Tensor, nn

tokens = 512
streams = 4
features = 1024


class Model(nn.Module):
    def forward(self, x: Tensor, mixing: Tensor) -> Tensor:
        return mixing @ x


def get_inputs() -> list[Tensor]:
    return [torch.randn(tokens, streams, features), torch.rand(tokens, streams, streams)]


def get_init_inputs() -> list[int]:
    return []
