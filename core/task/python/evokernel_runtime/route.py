"""How a model reaches its kernel. Python decides once, and call.cc does the same until something changes."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from . import build, context, forms
from .dry_run import DryRun, twin_of
from .errors import Unverified
from .facts import Slot, find_slots
from .frozen import Frozen
from .gradients import with_gradients
from .layouts import dense_layouts
from .native import ABSENT, Structure, Watch
from .plan import Plan, plan_for
from .variant import VARIANTS, Variant


def decline(*_: Any) -> Any:
    return NotImplemented


def in_order_for(model: Any) -> list[Variant]:
    """The kernel of the model's own mode comes first, and its objection is the one that is told."""
    return VARIANTS if model.training else VARIANTS[::-1]


def _arranger(form: forms.Form) -> Any:
    """What call.cc makes the return value with."""
    return ABSENT if form == ("tensor", 0) else functools.partial(forms.filled, form)


class Route:
    """It holds no reference to the model, which is therefore freed as soon as it is dropped."""

    def __init__(
        self,
        kind: type,
        variant: Variant,
        slots: Sequence[Slot],
        watch: Watch,
        has_submodules: bool,
        is_frozen: bool = False,
    ) -> None:
        self.variant, self.slots, self.has_submodules = variant, slots, has_submodules
        self.cause = ""
        self._frozen = Frozen.of(variant, slots, watch) if is_frozen else None
        self._plans: dict[tuple[Any, ...], tuple[Any, ...]] = {}
        self._with_gradients: dict[tuple[Any, ...], tuple[Plan, tuple[bool, ...]]] = {}
        self._dry_run: DryRun | None = None
        argument_count = len(variant.signature.inputs) - len(slots)
        watch.answer(torch.get_default_dtype)
        watch.answer(torch.get_num_threads)  # which also hands PyTorch's number to OpenMP in a new thread
        arguments, structure = variant.arguments[3], Structure()
        is_flat = all(form[0] in ("tensor", "constant") for form in arguments)
        constants = [form[1] if form[0] == "constant" else ABSENT for form in arguments]
        structure.finish(
            *context.usual_context(has_submodules).written_to(structure),
            *watch.written_to(structure),
            *structure.span([map(structure.pointer, slot) for slot in slots]),
            *structure.span([[structure.pointer(constant)] for constant in constants]),
            argument_count,
            *map(structure.pointer, (kind, self._plans, _arranger(variant.results))),
            *map(structure.pointer, (torch.is_grad_enabled, Tensor, nn.Parameter)),
        )
        self.by_arguments: Callable[..., Any] = structure.method("by_arguments") if is_flat else decline
        self.by_tensors = structure.method("by_tensors")
        self.is_current = structure.method("unchanged")

    @staticmethod
    def of(model: nn.Module, is_frozen: bool) -> "Route":
        watch, causes = Watch(), []
        watch.entry(vars(model), "_modules")
        watch.length(model._modules)
        for variant in in_order_for(model):
            slots = variant.obstacle or find_slots(model, variant.signature.weight_paths, watch)
            if isinstance(slots, str):
                causes.append(slots)
            elif cause := variant.mismatch(model, [store[key] for store, key in slots], slots, watch):
                causes.append(cause)
            else:
                return Route(type(model), variant, slots, watch, bool(model._modules), is_frozen)
        watch.entry(vars(model), "training")
        route = Route(type(model), VARIANTS[0], [], watch, False)
        route.cause = causes[0]
        return route

    def _differentiable(self, model: Any, tensors: list[Tensor]) -> list[Tensor]:
        """Training would run the original for its gradient after every call, and so gain nothing."""
        variant = self.variant
        if model is None or model.training or variant.signature.changed:
            raise Unverified(context.GRADIENTS)
        plan = plan_for(variant, model, tensors, dense_layouts(variant.signature))
        if any(tensor.is_inference() for tensor in tensors):
            raise Unverified(context.GRADIENTS)
        case = plan, *(tensor.requires_grad for tensor in tensors)
        if case not in self._with_gradients:
            layouts, has_gradient = variant.layouts(model, tensors, wants_gradients=True)
            self._with_gradients[case] = plan_for(variant, model, tensors, layouts), has_gradient
        # The model may be changed before its gradient is asked for.
        self._dry_run = self._dry_run or variant.dry_run(twin_of(model))
        plan, has_gradient = self._with_gradients[case]
        return with_gradients(plan, self._dry_run, has_gradient, tensors, self._frozen)

    def call(self, model: Any, arguments: Sequence[Tensor]) -> Any:
        """What `forward` returns for the tensors among its arguments. The bare operator has no `model`."""
        returned = self.by_tensors(model, *arguments)
        if returned is not NotImplemented:
            return returned
        if cause := context.obstacle(self.has_submodules):
            raise Unverified(cause)
        tensors: list[Any] = [*arguments, *(store.get(key) for store, key in self.slots)]
        if not all(isinstance(tensor, Tensor) for tensor in tensors):
            raise Unverified("other kinds of tensor")
        if context.wants_gradients(tensors):
            return forms.filled(self.variant.results, self._differentiable(model, tensors))
        layouts = dense_layouts(self.variant.signature) if model is None else None
        plan = plan_for(self.variant, model, tensors, layouts)
        key = tuple(part for tensor in arguments for part in (tensor.shape, tensor.stride()))
        perform = functools.partial(plan.perform, frozen=self._frozen) if self._frozen else plan.perform
        outputs = perform(model, tensors)
        prepared = self._frozen.prepared if self._frozen else None
        self._plans[key] = plan.address, perform, 0 if prepared is None else prepared.data_ptr(), prepared
        return forms.filled(self.variant.results, outputs)


def require_caller() -> None:
    if cause := build.obstacle(None):
        raise Unverified(cause)
