"""Before a layer: the streams give its input, and the weights for writing its result back."""

import torch
from torch import Tensor, nn

tokens = 512
streams = 4
features = 1024


class Model(nn.Module):
    def __init__(self, streams: int, features: int) -> None:
        super().__init__()
        self.project = nn.Linear(streams * features, 2 * streams)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        flat = x.flatten(1)
        normalised = flat * torch.rsqrt(flat.pow(2).mean(dim=-1, keepdim=True) + 1e-6)
        read, write = self.project(normalised).sigmoid().chunk(2, dim=-1)
        return (read.unsqueeze(-1) * x).sum(dim=1), 2 * write


def get_inputs() -> list[Tensor]:
    return [torch.randn(tokens, streams, features)]


def get_init_inputs() -> list[int]:
    return [streams, features]
