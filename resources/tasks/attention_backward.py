"""The gradients of causal attention's query, key and value, given that of its result."""

import torch
from torch import Tensor, nn
from torch.nn import functional

batch = 2
heads = 4
tokens = 256
head_size = 64


class Model(nn.Module):
    def forward(self, query: Tensor, key: Tensor, value: Tensor, gradient: Tensor) -> tuple[Tensor, ...]:
        query, key, value = (each.detach().requires_grad_() for each in (query, key, value))
        with torch.enable_grad():
            result = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        return torch.autograd.grad(result, (query, key, value), gradient)


def get_inputs() -> list[Tensor]:
    return [torch.randn(batch, heads, tokens, head_size) for _ in range(4)]


def get_init_inputs() -> list[int]:
    return []
