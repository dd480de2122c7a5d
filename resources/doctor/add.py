"""What `evokernel doctor` builds, runs and profiles on each target."""

import torch
from torch import Tensor, nn

count = 16384


class Model(nn.Module):
    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return x + y


def get_inputs() -> list[Tensor]:
    return [torch.randn(count), torch.randn(count)]
