"""The kernel as a custom operator, and a call of it as torch.compile and torch.export trace one."""

import copy
import functools
import itertools
import re
import warnings
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from . import build, context
from .errors import Unverified
from .facts import constant_when_compiled
from .frozen import Frozen
from .layouts import Layout, dense_layouts, holds_at_any_size, is_row_major, laid_out, order_of, strides_for
from .manifest import DEVICE, MANIFEST
from .plan import plan_for
from .samples import arguments_at, seeded
from .signature import RANGES, shape_of
from .tensors import dense_copy, tensors_in
from .variant import VARIANTS, Variant

_MOST_ARGUMENTS = 64  # of any operator of PyTorch's
_REGISTRY = torch.library.Library("evokernel", "FRAGMENT")


@functools.cache
def _warn_once(cause: str) -> None:
    warnings.warn(f"using the original model: {Unverified(cause)}", stacklevel=3)


@constant_when_compiled
def warn(cause: str) -> None:
    """It runs during tracing, where a warning would break the graph."""
    _warn_once(cause)


class Operator:
    """It changes buffers in place, and no argument: it returns their new values after its results.

    Where there are too many tensors to pass one by one, it takes a list of those that it only reads, and a
    list of the buffers that it changes, if there are any.
    """

    def __init__(self, variant: Variant) -> None:
        self.variant, signature = variant, variant.signature
        self.buffers = [place for place in signature.changed.values() if place >= signature.argument_count]
        self.others = [place for place in range(len(signature.inputs)) if place not in self.buffers]
        self.returned = [spec for spec in signature.outputs if spec.role != "changed buffer"]
        self.takes_lists = len(signature.inputs) > _MOST_ARGUMENTS
        self._layouts = dense_layouts(signature, keeps_arguments=False)
        parameters = [
            (f"Tensor(a{place}!)" if place in self.buffers else "Tensor")
            + f" in{place}_{re.sub('[^A-Za-z0-9]', '_', spec.name)}"
            for place, spec in enumerate(signature.inputs)
        ]
        if self.takes_lists:
            parameters = ["Tensor[] tensors"] + ["Tensor(a!)[] buffers"] * bool(self.buffers)
        stem = f"{MANIFEST['package']}_{variant.entry['identity']}"
        names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
        name = next(name for name in names if not hasattr(torch.ops.evokernel, name))
        _REGISTRY.define(f"{name}({', '.join(parameters)}) -> ({', '.join(['Tensor'] * len(self.returned))})")
        _REGISTRY.impl(name, self._run, "CompositeExplicitAutograd")
        torch.library.register_fake(f"evokernel::{name}", self._outputs_like, lib=_REGISTRY)
        self.overload = getattr(torch.ops.evokernel, name).default

    def _inputs(self, arguments: Sequence[Any]) -> list[Tensor]:
        if not self.takes_lists:
            return list(arguments)
        placed = dict(zip(self.others + self.buffers, itertools.chain(*arguments), strict=True))
        return [placed[place] for place in range(len(placed))]

    def _as_returned(self, outputs: list[Tensor]) -> Any:
        return outputs[0] if len(self.returned) == 1 else tuple(outputs[: len(self.returned)]) or None

    def _by_original(self, tensors: list[Tensor]) -> list[Tensor]:
        """For what shows only in the values or the addresses, when the graph has long been made."""
        copies = copy.deepcopy([tensor.detach() for tensor in tensors])
        outputs = self.variant.dry_run(None).outputs(copies)
        for place, value in zip(self.buffers, outputs[len(self.returned) :], strict=True):
            tensors[place].copy_(value)
        return list(map(dense_copy, outputs))

    def _run(self, *arguments: Any) -> Any:
        tensors = self._inputs(arguments)
        try:
            plan = plan_for(self.variant, None, tensors, self._layouts)
            outputs = plan.outputs(None, tensors, Frozen.among(self.variant, tensors))
        except Unverified as error:
            if not MANIFEST["fallback"] or self.variant.obstacle or self.variant.signature.mismatch(tensors):
                raise
            _warn_once(error.args[0])
            outputs = self._by_original(tensors)
        return self._as_returned(outputs)

    def _outputs_like(self, *arguments: Any) -> Any:
        tensors = self._inputs(arguments)
        sizes, device = self.variant.signature.sizes_of(tensors), tensors[0].device if tensors else DEVICE
        outputs = [torch.empty(shape_of(s, sizes), dtype=s.dtype, device=device) for s in self.returned]
        return self._as_returned(outputs)

    def objection(self, tensors: Sequence[Tensor], has_submodules: bool) -> str:
        cause = self.variant.signature.mismatch(tensors) or context.obstacle_when_compiled(has_submodules)
        if not cause and context.wants_gradients(tensors):
            return context.GRADIENTS
        return cause or _build_obstacle(self.variant.folder)

    def outputs(self, tensors: Sequence[Tensor], layouts: Sequence[Layout]) -> list[Tensor]:
        inputs, changed = list(tensors), self.variant.signature.changed
        for number, place in changed.items():
            if place in self.buffers and layouts[number][0] != "kept":
                inputs[place] = dense_copy(inputs[place])
        buffers = [inputs[place] for place in self.buffers]
        if self.takes_lists:
            returned = self.overload([inputs[place] for place in self.others], *[buffers] * bool(buffers))
        else:
            returned = self.overload(*inputs)
        outputs = ([returned] if len(self.returned) == 1 else list(returned or ())) + buffers
        for number, place in changed.items():
            if place not in self.buffers:
                tensors[place].copy_(outputs[number])
        return laid_out(layouts, tensors, outputs)


@constant_when_compiled
def _build_obstacle(folder: str) -> str:
    """torch.export needs no kernel until its program is run."""
    return build.obstacle(folder) if not torch._guards.active_fake_mode() else ""


@constant_when_compiled
def _layouts_for(number: int, orders: tuple[tuple[int, ...], ...]) -> Any:
    """Those of the original for inputs with their axes in these orders, from a run of it at any size."""
    if torch._guards.active_fake_mode():
        return None
    variant = VARIANTS[number]
    model: Any = variant.dry_run(None).model
    with seeded(), torch.no_grad():
        inputs = tensors_in(arguments_at({name: greatest for name, (_, greatest) in RANGES.items()}))
        inputs += variant.signature.weights_of(model)
        pairs = zip(inputs, orders, strict=True)
        inputs = [t.new_empty_strided(t.shape, strides_for(t.shape, order)).copy_(t) for t, order in pairs]
        try:
            return variant.layouts(None, inputs)[0]
        except (Unverified, RuntimeError):
            return None


def layouts_when_compiled(variant: Variant, tensors: Sequence[Tensor]) -> Any:
    """None where the graph cannot say what the original's are."""
    layouts = variant.study["layouts"]
    if layouts is None or not all(is_row_major(tensor) for tensor in tensors):
        layouts = _layouts_for(variant.number, tuple(order_of(tensor) for tensor in tensors))
        if layouts is not None and not all(tensor.is_contiguous() for tensor in tensors):
            # Whether a reshape is a view depends on more than the order of the axes.
            is_dense = all(t.stride() == strides_for(t.shape, order_of(t)) for t in tensors)
            if not is_dense and [layout for layout in layouts if layout[0] == "input"]:
                return None
    return layouts if layouts is not None and holds_at_any_size(layouts) else None


OPERATORS = [Operator(variant) for variant in VARIANTS]
