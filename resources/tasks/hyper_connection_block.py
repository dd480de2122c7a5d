"""A whole block of constrained hyper-connections: read the streams, apply a layer, mix, and write back."""

import torch
from torch import Tensor, nn

tokens = 256
streams = 4
features = 512


class Model(nn.Module):
    def __init__(self, streams: int, features: int) -> None:
        super().__init__()
        self.project = nn.Linear(streams * features, streams * (streams + 2))
        self.layer = nn.Linear(features, features)

    def forward(self, x: Tensor) -> Tensor:
        count, flat = x.shape[1], x.flatten(1)
        normalised = flat * torch.rsqrt(flat.pow(2).mean(dim=-1, keepdim=True) + 1e-6)
        read, write, logits = self.project(normalised).split([count, count, count * count], dim=-1)
        mixing = logits.unflatten(-1, (count, count)).softmax(dim=-1) + 1e-6
        for _ in range(3):
            mixing = mixing / mixing.sum(dim=-2, keepdim=True)
            mixing = mixing / mixing.sum(dim=-1, keepdim=True)
        result: Tensor = self.layer((read.sigmoid().unsqueeze(-1) * x).sum(dim=1))
        mixed: Tensor = mixing @ x + 2 * write.sigmoid().unsqueeze(-1) * result.unsqueeze(1)
        return mixed


def get_inputs() -> list[Tensor]:
    return [torch.randn(tokens, streams, features)]


def get_init_inputs() -> list[int]:
    return [streams, features]
