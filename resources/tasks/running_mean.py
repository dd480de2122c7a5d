"""The mean of each row so far, which is a scan."""

import torch
from torch import Tensor, nn

rows = 1024
steps = 4096


class Model(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.cumsum(dim=-1) / torch.arange(1, x.shape[-1] + 1, device=x.device)


def get_inputs() -> list[Tensor]:
    return [torch.randn(rows, steps)]


def get_init_inputs() -> list[int]:
    return []
