"""A mixture of experts for many tokens, which are sorted by expert and multiplied in groups."""

import torch
from torch import Tensor, nn
from torch.nn import functional

tokens = 512
experts = 8
features = 512
hidden = 512


class Model(nn.Module):
    def __init__(self, experts: int, features: int, hidden: int) -> None:
        super().__init__()
        self.up = nn.Parameter(torch.randn(experts, features, hidden, dtype=torch.bfloat16) * features**-0.5)
        self.down = nn.Parameter(torch.randn(experts, hidden, features, dtype=torch.bfloat16) * hidden**-0.5)

    def forward(self, x: Tensor, chosen: Tensor) -> Tensor:
        experts = torch.arange(len(self.up), device=x.device)
        ends = (chosen.clamp(max=len(self.up) - 1)[:, None] <= experts).sum(0, dtype=torch.int32)
        inner = functional.silu(torch._grouped_mm(x, self.up, ends))
        return torch._grouped_mm(inner, self.down, ends)


def get_inputs() -> list[Tensor]:
    chosen = torch.randint(experts, (tokens,)).sort().values
    return [torch.randn(tokens, features, dtype=torch.bfloat16), chosen]


def get_init_inputs() -> list[int]:
    return [experts, features, hidden]
