"""A dilated convolution over a waveform, whose two halves gate each other."""

import torch
from torch import Tensor, nn

batch = 4
channels = 64
steps = 4096


class Model(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(channels, 2 * channels, 3, padding=4, dilation=4)

    def forward(self, x: Tensor) -> Tensor:
        signal, gate = self.convolution(x).chunk(2, dim=1)
        result: Tensor = signal.tanh() * gate.sigmoid()
        return result


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, channels, steps)]


def get_init_inputs() -> list[int]:
    return [channels]
