"""The kernel as a function of its tensors, and as the custom operator that torch.compile sees."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .launch import Plan, launch, plan_for
from .manifest import DEVICE, MANIFEST
from .results import arranged
from .signature import INPUTS, OUTPUTS, match, shape_of, sizes_from

_ARGUMENTS = {spec.name: position for position, spec in enumerate(INPUTS) if spec.role == "argument"}
_CHANGED = [(output, _ARGUMENTS[spec.name]) for output, spec in enumerate(OUTPUTS) if spec.role != "result"]
_REGISTRY = torch.library.Library("evokernel", "FRAGMENT")


class Unverified(ValueError):
    """A call that the kernel was not verified for."""

    def __str__(self) -> str:
        return f"the kernel was not verified for {self.args[0]}"


def _as_returned(outputs: list[Tensor]) -> Any:
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _run(*tensors: Tensor) -> Any:
    plan = plan_for(tensors)
    if isinstance(plan, str):
        raise Unverified(plan)
    return _as_returned(launch(plan, tensors))


def _outputs_like(*tensors: Tensor) -> Any:
    sizes = sizes_from([tensor.shape for tensor in tensors])
    device = tensors[0].device if tensors else DEVICE
    return _as_returned([torch.empty(shape_of(s, sizes), dtype=s.dtype, device=device) for s in OUTPUTS])


def _register() -> Any:
    """The operator changes no argument: it returns their new values after its results."""
    stem = f"{MANIFEST['package']}_{MANIFEST['identity']}"
    names = itertools.chain([stem], (f"{stem}_{copy}" for copy in itertools.count(2)))
    name = next(name for name in names if not hasattr(torch.ops.evokernel, name))
    parameters = [f"Tensor in{i}_{re.sub('[^A-Za-z0-9]', '_', spec.name)}" for i, spec in enumerate(INPUTS)]
    _REGISTRY.define(f"{name}({', '.join(parameters)}) -> ({', '.join(['Tensor'] * len(OUTPUTS))})")
    _REGISTRY.impl(name, _run, "CompositeExplicitAutograd")
    torch.library.register_fake(f"evokernel::{name}", _outputs_like, lib=_REGISTRY)
    return getattr(torch.ops.evokernel, name).default


_OPERATOR = _register()


class Kernel:
    """`kernel(*arguments, *weights)` returns what `forward` would, and raises `Unverified` if it cannot."""

    operator = _OPERATOR

    def __call__(self, *tensors: Tensor) -> Any:
        outputs = self.attempt(tensors)
        if isinstance(outputs, str):
            raise Unverified(outputs)
        return arranged(outputs)

    def attempt(self, tensors: Sequence[Tensor]) -> list[Tensor] | str:
        """The outputs, or what about the call was not verified. Changed arguments are written back."""
        plan: Plan | str | None
        if torch.compiler.is_compiling():
            sizes = match([(tensor.shape, tensor.dtype, tensor.device) for tensor in tensors])
            plan = sizes if isinstance(sizes, str) else None
        else:
            plan = "torch.jit.trace" if torch.jit.is_tracing() else plan_for(tensors)
        if isinstance(plan, str):
            return plan
        if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors):
            return "gradients; call it under torch.no_grad()"
        if torch.is_autocast_enabled(DEVICE):
            return "autocast"
        if plan is None:
            returned = _OPERATOR(*tensors)
            outputs = [returned] if len(OUTPUTS) == 1 else list(returned)
        else:  # the dispatcher would take longer than a small kernel
            outputs = launch(plan, tensors)
        for output, position in _CHANGED:
            tensors[position].copy_(outputs[output])
        return outputs


kernel = Kernel()
