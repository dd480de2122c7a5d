"""One round on a graph: each node adds its neighbours' features to its own."""

import torch
from torch import Tensor, nn

nodes = 4096
edges = 32768
features = 128


class Model(nn.Module):
    def forward(self, x: Tensor, source: Tensor, destination: Tensor) -> Tensor:
        return x.index_add(0, destination, x[source])


def get_inputs() -> list[Tensor]:
    return [torch.randn(nodes, features), torch.randint(nodes, (edges,)), torch.randint(nodes, (edges,))]


def get_init_inputs() -> list[int]:
    return []
