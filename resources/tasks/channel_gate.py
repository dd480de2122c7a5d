"""Squeeze and excitation: each channel is scaled by a gate that is computed from all the channels' means."""

import torch
from torch import Tensor, nn

batch = 16
channels = 128
side = 48


class Model(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.squeeze = nn.Linear(channels, channels // 4)
        self.excite = nn.Linear(channels // 4, channels)

    def forward(self, x: Tensor) -> Tensor:
        gate = self.excite(self.squeeze(x.mean(dim=(2, 3))).relu()).sigmoid()
        result: Tensor = x * gate[:, :, None, None]
        return result


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, channels, side, side)]


def get_init_inputs() -> list[int]:
    return [channels]
