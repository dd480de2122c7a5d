"""A small decoder in bfloat16, whose layers pass the residual stream beside their output, as servers do."""

import torch
from torch import Tensor, nn

tokens = 128
features = 512
heads = 8
layers = 2
vocabulary = 1024


class AddRMSNorm(nn.Module):
    def __init__(self, features: int, eps: float = 1e-6) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(features))
        self.eps = eps

    def forward(self, x: Tensor, residual: Tensor) -> tuple[Tensor, Tensor]:
        total = x.float() + residual.float()
        scale = torch.rsqrt(total.pow(2).mean(dim=-1, keepdim=True) + self.eps)
        return (total * scale * self.weight).to(x.dtype), total.to(x.dtype)


class Attention(nn.Module):
    def __init__(self, features: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.inward = nn.Linear(features, 3 * features, bias=False)
        self.outward = nn.Linear(features, features, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.inward(x).view(1, x.shape[0], 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        result: Tensor = self.outward(mixed.transpose(1, 2).reshape(x.shape))
        return result


class Layer(nn.Module):
    def __init__(self, features: int, heads: int) -> None:
        super().__init__()
        self.first_norm = AddRMSNorm(features)
        self.attention = Attention(features, heads)
        self.second_norm = AddRMSNorm(features)
        self.feed = nn.Sequential(
            nn.Linear(features, 2 * features), nn.SiLU(), nn.Linear(2 * features, features)
        )

    def forward(self, x: Tensor, residual: Tensor) -> tuple[Tensor, Tensor]:
        x, residual = self.first_norm(x, residual)
        x, residual = self.second_norm(self.attention(x), residual)
        return self.feed(x), residual


class Model(nn.Module):
    def __init__(self, features: int, heads: int, layers: int, vocabulary: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, features)
        self.layers = nn.ModuleList(Layer(features, heads) for _ in range(layers))
        self.norm = AddRMSNorm(features)
        self.head = nn.Linear(features, vocabulary, bias=False)
        self.to(torch.bfloat16)

    def forward(self, ids: Tensor) -> Tensor:
        x = self.embedding(ids)
        residual = torch.zeros_like(x)
        for layer in self.layers:
            x, residual = layer(x, residual)
        logits: Tensor = self.head(self.norm(x, residual)[0])
        return logits


def get_inputs() -> list[Tensor]:
    return [torch.randint(vocabulary, [tokens])]


def get_init_inputs() -> list[int]:
    return [features, heads, layers, vocabulary]
