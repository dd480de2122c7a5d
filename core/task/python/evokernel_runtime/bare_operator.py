"""The kernel as a function of its tensors."""

from typing import Any

import torch
from torch import Tensor

from . import forms
from .compiled import OPERATORS
from .errors import Unverified
from .layouts import dense_layouts
from .native import Watch
from .route import Route, require_caller
from .variant import VARIANTS, Variant


class Kernel:
    """`kernel(*arguments, *weights)` returns what `forward` would, and raises `Unverified` if it cannot.

    Its results are new and row-major. What `forward` changes, it changes in place.
    """

    evaluation: "Kernel | None" = None

    def __init__(self, variant: Variant) -> None:
        self._variant, self._layouts = variant, dense_layouts(variant.signature)
        self._route: Route | None = None
        self.operator = OPERATORS[variant.number].overload

    def __call__(self, *tensors: Tensor) -> Any:
        if torch.compiler.is_compiling():
            operator = OPERATORS[self._variant.number]
            if cause := operator.objection(tensors, has_submodules=False):
                raise Unverified(cause)
            return forms.filled(self._variant.results, operator.outputs(tensors, self._layouts))
        if self._route is None or not self._route.is_current(None):
            require_caller()
            self._route = Route(type(None), self._variant, [], Watch(), has_submodules=False)
        return self._route.call(None, tensors)


kernel = Kernel(VARIANTS[0])
kernel.evaluation = Kernel(VARIANTS[1]) if len(VARIANTS) > 1 else None
