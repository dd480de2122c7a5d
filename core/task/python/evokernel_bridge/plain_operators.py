"""Functions of PyTorch's in a form that can be traced."""

import math

import torch
from torch import Tensor


def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """PyTorch's own reads the values, to check them."""
    if num_classes < 0:
        raise NotImplementedError("`one_hot` takes its number of classes from data")
    return (tensor.unsqueeze(-1) == torch.arange(num_classes, device=tensor.device)).long()


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """In steps that autograd can follow."""
    if dropout_p:
        raise NotImplementedError("its attention has dropout")
    if enable_gqa:
        key, value = (each.repeat_interleave(query.shape[-3] // each.shape[-3], -3) for each in (key, value))
    scores = (query @ key.mT).to(torch.promote_types(query.dtype, torch.float32))
    scores = scores * (query.shape[-1] ** -0.5 if scale is None else scale)
    if is_causal:
        rows, columns = map(torch.arange, scores.shape[-2:])
        scores = torch.where(columns <= rows[:, None], scores, -math.inf)
    if attn_mask is None:
        weights = scores.softmax(-1)
    else:
        scores = (
            torch.where(attn_mask, scores, -math.inf) if attn_mask.dtype == torch.bool else scores + attn_mask
        )
        weights = torch.ops.aten._safe_softmax(scores, -1)  # a query that may attend to nothing gives zeros
    return weights.to(value.dtype) @ value
