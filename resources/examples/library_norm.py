"""A rival for the decoder's norm, which calls PyTorch's own RMS norm."""

import torch
from torch import Tensor, nn


class ModelNew(nn.Module):
    def __init__(self, features: int = 512) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(features))

    def forward(self, x: Tensor, residual: Tensor) -> tuple[Tensor, Tensor]:
        total = x + residual
        return nn.functional.rms_norm(total, self.weight.shape, self.weight, 1e-6), total
