"""The original model, with the kernel in place of its forward pass wherever it was verified."""

import functools
import inspect
import warnings
from typing import Any

import torch
from torch import Tensor
from torch.utils import _pytree as pytree

from .bare_operator import Unverified, kernel
from .manifest import MANIFEST
from .original import Model, construction, verified_constants, verified_construction
from .results import arranged
from .signature import INPUTS

_WEIGHTS = [spec.name.split(".") for spec in INPUTS if spec.role == "weight"]
_PARAMETERS = list(inspect.signature(Model.forward).parameters)[1:]
_IS_FOR_EVALUATION: bool = MANIFEST["eval"]


def _warn(cause: str) -> None:
    warnings.warn(f"using the original model: {Unverified(cause)}", stacklevel=3)


_warn_once = functools.cache(_warn)


def _warn_while_compiling(cause: str) -> None:
    _warn_once(cause)


# What torch.compiler.assume_constant_result does, without the seconds that it takes to import the compiler.
# The function then runs during tracing, where a warning would break the graph.
vars(_warn_while_compiling)["_dynamo_marked_constant"] = True


class KernelModel(Model):  # type: ignore[misc]
    fallback: bool = MANIFEST["fallback"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._built_as_verified = construction(*args, **kwargs) == verified_construction()
        self._verified_constants = verified_constants()
        self._follows_mode = any(getattr(module, "track_running_stats", False) for module in self.modules())
        self._has_warned = False

    def _attempt_kernel(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor] | str:
        if not self._built_as_verified:
            return "other constructor arguments"
        if self._follows_mode and self.training == _IS_FOR_EVALUATION:
            return "the other of training and evaluation mode"
        if kwargs:
            names = _PARAMETERS[len(args) : len(args) + len(kwargs)]
            if set(names) != set(kwargs):
                return "these keyword arguments"
            args += tuple(kwargs[name] for name in names)
        tensors: list[Tensor] = []
        constants: list[object] = []
        for argument in args:
            if isinstance(argument, Tensor):
                tensors.append(argument)
                continue
            for leaf in pytree.tree_leaves(argument):
                (tensors if isinstance(leaf, Tensor) else constants).append(leaf)
        if constants != self._verified_constants:
            return "other scalar arguments"
        for path in _WEIGHTS:
            weight: Any = self
            for name in path:
                weight = getattr(weight, name, None)
            if not isinstance(weight, Tensor):
                return "a model whose layers have been replaced"
            tensors.append(weight)
        return kernel.attempt(tensors)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        outputs = self._attempt_kernel(args, kwargs)
        if not isinstance(outputs, str):
            return arranged(outputs)
        if not self.fallback:
            raise Unverified(outputs)
        if torch.compiler.is_compiling():
            _warn_while_compiling(outputs)
        elif not self._has_warned:
            _warn(outputs)
            self._has_warned = True
        return super().forward(*args, **kwargs)
