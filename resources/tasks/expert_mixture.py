"""A mixture of experts for a few tokens: each is routed to the two that score highest."""

import torch
from torch import Tensor, nn
from torch.nn import functional

tokens = 8
experts = 16
features = 512
hidden = 256


class Model(nn.Module):
    def __init__(self, experts: int, features: int, hidden: int) -> None:
        super().__init__()
        self.router = nn.Linear(features, experts, bias=False)
        self.up = nn.Parameter(torch.randn(experts, hidden, features) * features**-0.5)
        self.down = nn.Parameter(torch.randn(experts, features, hidden) * hidden**-0.5)

    def forward(self, x: Tensor) -> Tensor:
        scores, chosen = self.router(x).topk(2)
        inner = functional.silu((self.up[chosen] * x[:, None, None]).sum(-1))
        results = (self.down[chosen] * inner.unsqueeze(2)).sum(-1)
        mixed: Tensor = (scores.softmax(-1).unsqueeze(-1) * results).sum(1)
        return mixed


def get_inputs() -> list[Tensor]:
    return [torch.randn(tokens, features)]


def get_init_inputs() -> list[int]:
    return [experts, features, hidden]
