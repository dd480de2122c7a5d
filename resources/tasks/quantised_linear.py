"""A linear layer with 8-bit weights, whose input is quantised to 8 bits row by row."""

import torch
from torch import Tensor, nn

tokens = 256
features = 2048
outputs = 1024


class Model(nn.Module):
    weight: Tensor

    def __init__(self, features: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.randint(-127, 128, (features, outputs), dtype=torch.int8))
        self.weight_scale = nn.Parameter(torch.rand(outputs) / 1000)

    def forward(self, x: Tensor) -> Tensor:
        scale = x.abs().amax(dim=-1, keepdim=True).clamp(min=1e-8) / 127
        return torch._int_mm((x / scale).round().to(torch.int8), self.weight) * scale * self.weight_scale


def get_inputs() -> list[Tensor]:
    return [torch.randn(tokens, features)]


def get_init_inputs() -> list[int]:
    return [features, outputs]
