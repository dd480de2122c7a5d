"""Each pixel is scaled by a gate that is convolved from the channels' mean and maximum."""

import torch
from torch import Tensor, nn

batch = 16
channels = 64
side = 64


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, x: Tensor) -> Tensor:
        summary = torch.cat([x.mean(dim=1, keepdim=True), x.amax(dim=1, keepdim=True)], dim=1)
        result: Tensor = x * self.convolution(summary).sigmoid()
        return result


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, channels, side, side)]


def get_init_inputs() -> list[int]:
    return []
