"""After a layer: the streams are mixed, and each takes its share of the result."""

import torch
from torch import Tensor, nn

tokens = 512
streams = 4
features = 1024


class Model(nn.Module):
    def forward(self, x: Tensor, result: Tensor, write: Tensor, mixing: Tensor) -> Tensor:
        return mixing @ x + write.unsqueeze(-1) * result.unsqueeze(1)


def get_inputs() -> list[Tensor]:
    return [
        torch.randn(tokens, streams, features),
        torch.randn(tokens, features),
        torch.rand(tokens, streams),
        torch.rand(tokens, streams, streams),
    ]


def get_init_inputs() -> list[int]:
    return []
