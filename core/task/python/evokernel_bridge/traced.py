"""A task's graph, as either tracer gives it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, fx, nn

# Lowered whole, these take fewer passes or fewer functions than the operators that they decompose into.
_KEPT_WHOLE = (
    "scaled_dot_product_attention",
    "mish",
    "softplus",
    "instance_norm",
    "unfold",
    "diagonal",
    "select_scatter",
)


@dataclass(frozen=True)
class Traced:
    """Each node's `meta` has its `val` and its `line` in the task's file, or 0."""

    graph: fx.Graph
    inputs: list[str]
    constants: dict[str, Tensor]  # the other placeholders
    outputs: list[fx.Node]


class Evaluator(fx.Interpreter):
    def __init__(self, traced: Traced) -> None:
        super().__init__(nn.Module(), graph=traced.graph)
        self._traced = traced

    def results(self, tensors: Sequence[Tensor]) -> Any:
        given = dict(zip(self._traced.inputs, tensors, strict=True)) | self._traced.constants
        return self.run(*(given[node.name] for node in self.graph.nodes if node.op == "placeholder"))

    def call_function(self, target: Any, args: Any, kwargs: Any) -> Any:
        # The graph leaves out the copies that only change a layout.
        is_view = target in (torch.ops.aten.view.default, torch.ops.aten._unsafe_view.default)
        return (torch.reshape if is_view else target)(*args, **kwargs)


def _masked_scatter(self: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """Counts whole rows, along the last axes that the mask only repeats itself over."""
    self, mask = torch.broadcast_tensors(self, mask)
    rank = mask.dim()
    while rank > 0 and mask.stride(rank - 1) == 0:
        rank -= 1
    width = math.prod(self.shape[rank:])
    if self.numel() == 0 or source.numel() < width:
        return self.clone()
    is_set = mask
    while is_set.dim() > rank:
        is_set = is_set.select(-1, 0)
    rows = source.flatten()[: source.numel() // width * width].view(-1, width)
    return torch.where(mask, rows[(is_set.flatten().cumsum(0) - 1).clamp(min=0)].view(self.shape), self)


def core_decompositions() -> Any:
    decompositions = torch.export.default_decompositions()
    decompositions[torch.ops.aten.masked_scatter.default] = _masked_scatter
    for name in _KEPT_WHOLE:
        if (whole := getattr(torch.ops.aten, name).default) in decompositions:
            del decompositions[whole]
    return decompositions
