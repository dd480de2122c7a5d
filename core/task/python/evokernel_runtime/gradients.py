"""For a model in evaluation that is called without torch.no_grad(), and whose gradient is seldom asked for.

The kernel gives the results. If a gradient is wanted after all, the original is run then.
"""

from typing import Any

import torch
from torch import Tensor

from .dry_run import DryRun
from .frozen import Frozen
from .layouts import laid_out
from .plan import Plan


class _Deferred(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, call: tuple[Plan, DryRun, tuple[bool, ...], Frozen | None], *tensors: Tensor
    ) -> Any:
        plan, context.dry_run, has_gradient, frozen = call
        outputs = plan.outputs(context.dry_run.model, list(tensors), frozen)
        context.save_for_backward(*tensors)
        context.set_materialize_grads(False)
        context.mark_non_differentiable(*(o for o, has in zip(outputs, has_gradient, strict=True) if not has))
        return tuple(outputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor | None) -> Any:
        with torch.enable_grad():
            tensors = [t.view_as(t) if t.requires_grad else t for t in context.saved_tensors]
            outputs = context.dry_run.outputs(tensors)
        used = [(o, g) for o, g in zip(outputs, gradients, strict=True) if g is not None and o.requires_grad]
        found = iter(
            torch.autograd.grad(
                [output for output, _ in used],
                [tensor for tensor in tensors if tensor.requires_grad],
                [gradient for _, gradient in used],
                create_graph=torch.is_grad_enabled(),
                allow_unused=True,
            )
            if used
            else ()
        )
        return None, *(next(found, None) if tensor.requires_grad else None for tensor in tensors)


def with_gradients(
    plan: Plan, dry_run: DryRun, has_gradient: tuple[bool, ...], tensors: list[Tensor], frozen: Frozen | None
) -> list[Tensor]:
    outputs = _Deferred.apply((plan, dry_run, has_gradient, frozen), *tensors)
    return laid_out(plan.layouts, tensors, list(outputs))
