"""The original model, with the kernel in place of its forward pass wherever it was verified."""

import contextlib
import functools
import inspect
import warnings
from typing import Any

import torch
from torch import Tensor

from . import compiled, forms
from .errors import Unverified
from .manifest import MANIFEST
from .original import Model
from .quiet import set_mode
from .route import Route, decline, in_order_for, require_caller
from .variant import VARIANTS, Variant

_REQUIRED: Any = object()
_PARAMETERS = list(inspect.signature(Model.forward).parameters.values())[1:]
_DEFAULTS = {p.name: _REQUIRED if p.default is p.empty else p.default for p in _PARAMETERS}
_POSITIONAL = [p.name for p in _PARAMETERS if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
_OTHER_ARGUMENTS = "other scalar arguments, or arguments of another form"
_is_compiling = torch.compiler.is_compiling


def _tensors_among(variant: Variant, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor] | None:
    """None unless the call comes to the same as the one that was verified, defaults included."""
    count, rest = len(variant.arguments[3]), dict(kwargs)
    values = list(args[:count]) + [rest.pop(name, _DEFAULTS[name]) for name in _POSITIONAL[len(args) : count]]
    if len(args) > max(count, len(_POSITIONAL)) or [n for n in _POSITIONAL[: len(args)] if n in rest]:
        return None
    for place in range(count, len(args)):
        rest[_POSITIONAL[place]] = args[place]
    for name, value in rest.items():
        default = _DEFAULTS.get(name, _REQUIRED)
        if value is not default and (type(value) is not type(default) or value != default):
            return None
    tensors: list[Tensor] = []
    return tensors if forms.gather(values, variant.arguments, tensors, variant.all_floating) else None


def _owner(model: Any, path: tuple[str, ...]) -> Any:
    for name in path[:-1]:
        model = getattr(model, name, None)
    return model


def _traced(model: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[str, Any]:
    """What about the call was not verified; or else nothing, and what it returns."""
    causes = []
    for variant in in_order_for(model):
        paths = variant.signature.weight_paths
        weights: list[Any] = [getattr(_owner(model, path), path[-1], None) for path in paths]
        causes.append(variant.obstacle or variant.mismatch(model, weights, None, None))
        if not causes[-1]:
            break
    else:
        return causes[0], None
    arguments = _tensors_among(variant, args, kwargs)
    if arguments is None or not all(isinstance(weight, Tensor) for weight in weights):
        return _OTHER_ARGUMENTS, None
    tensors, operator = arguments + weights, compiled.OPERATORS[variant.number]
    if cause := operator.objection(tensors, len(model._modules) > 0):
        return cause, None
    layouts = compiled.layouts_when_compiled(variant, tensors)
    if layouts is None:
        return "results that are views, while compiling", None
    outputs = operator.outputs(tensors, layouts)
    for number, place in variant.signature.changed.items():
        if layouts[number][0] != "kept":
            path = paths[place - len(arguments)]
            setattr(_owner(model, path), path[-1], outputs[number])
    return "", forms.filled(variant.results, outputs)


class KernelModel(Model):  # type: ignore[misc]
    # Outside the model's attributes, so that no copy or pickle of it takes them along.
    __slots__ = ("_is_frozen", "_route", "_shortcut")

    fallback: bool = MANIFEST["fallback"]
    _has_warned = False

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        model = object.__new__(cls)
        model._take(None)
        object.__setattr__(model, "_is_frozen", False)
        return model

    def _take(self, route: Route | None) -> None:
        object.__setattr__(self, "_route", route)
        object.__setattr__(self, "_shortcut", route.by_arguments if route else decline)

    def as_verified(self) -> Any:
        """Puts the model in the mode that its first kernel is for. In training, that is without dropout, and
        with norms that use the batch's statistics and do not record them."""
        set_mode(self, VARIANTS[0].study["setting"])
        return self

    def freeze_prepared_weights(self, is_frozen: bool = True) -> Any:
        """Lets a kernel that prepares its weights do so once, and not in every call.

        It still prepares them again after a change that PyTorch records, such as `load_state_dict`. After a
        write that it does not record, through `.data`, by a fused optimiser or to an inference tensor, call
        this again.
        """
        object.__setattr__(self, "_is_frozen", is_frozen)
        self._take(None)
        with contextlib.suppress(Unverified):  # the next call says why
            self._find_route()  # now, since a compiled graph never does
        return self

    def _find_route(self) -> Route:
        require_caller()
        self._take(route := Route.of(self, self._is_frozen))
        return route

    def _by_kernel(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        route = self._route
        if route is None or not route.is_current(self):
            route = self._find_route()
        if route.cause:
            raise Unverified(route.cause)
        tensors = _tensors_among(route.variant, args, kwargs)
        if tensors is None:
            raise Unverified(_OTHER_ARGUMENTS)
        return route.call(self, tensors)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        if _is_compiling():
            cause, returned = _traced(self, args, kwargs)
            if not cause:
                return returned
            if not self.fallback:
                raise Unverified(cause)
            compiled.warn(cause)
        else:
            try:
                returned = NotImplemented if kwargs else self._shortcut(self, args)
                return self._by_kernel(args, kwargs) if returned is NotImplemented else returned
            except Unverified as error:
                if not self.fallback:
                    raise
                if not self._has_warned:
                    warnings.warn(f"using the original model: {error}", stacklevel=4)
                    self.__dict__["_has_warned"] = True
        return super().forward(*args, **kwargs)


# So that torch.fx, and whatever else reads a model's parameters off its `forward`, finds the original's.
functools.update_wrapper(KernelModel.forward, Model.forward, assigned=("__doc__",), updated=())
