"""Translates the symbols that torch.export makes up into the task's own sizes."""

from collections.abc import Sequence
from typing import Any

import sympy
import torch
from evokernel_runtime.sizes import Sizes
from torch import Tensor
from torch.utils._sympy.functions import FloorDiv, Mod, PythonMod

from .formulas import text_of, value_at
from .varying import Variation

SYMBOLIC = torch.SymInt | torch.SymFloat | torch.SymBool


def _with_floors(expression: sympy.Expr) -> sympy.Expr:
    """PyTorch has functions of its own for `//` and `%`."""
    for remainder in (Mod, PythonMod):
        expression = expression.replace(remainder, lambda a, b: a - b * sympy.floor(a / b))
    return expression.replace(FloorDiv, lambda a, b: sympy.floor(a / b))


class Symbols:
    def __init__(self, greatest: Sizes) -> None:
        self.greatest = greatest
        self.meanings: dict[sympy.Symbol, sympy.Expr] = {}

    def learn(self, values: dict[str, Any], inputs: Sequence[str], variation: Variation) -> None:
        """From a graph's values by name. Raises NotImplementedError if it holds for only part of a range."""
        pairs = [
            (extent, formula)
            for name, shape in zip(inputs, variation.shapes, strict=False)
            for extent, formula in zip(values[name].shape, shape, strict=True)
            if formula.free_symbols
        ]
        self.meanings = {
            extent.node.expr: formula
            for extent, formula in pairs
            if isinstance(extent, torch.SymInt) and extent.node.expr.is_Symbol
        }
        conditions = [sympy.Eq(self._expression(extent), formula) for extent, formula in pairs]
        for environment in {e.node.shape_env for e, _ in pairs if isinstance(e, torch.SymInt)}:
            conditions += [environment.replace(g.expr).xreplace(self.meanings) for g in environment.guards]
        # The tracer takes every extent to be over 1. Trials find out whether the graph holds at 1 too.
        extents = {self._expression(e) for v in values.values() if isinstance(v, Tensor) for e in v.shape}
        varying = [extent for extent in extents if extent.free_symbols]
        samples = [s for s in variation.samples if all(value_at(e, s) not in (0, 1) for e in varying)]
        for condition in conditions:
            if any(value_at(condition, sizes) == sympy.false for sizes in samples):
                text = f"{condition.rhs} = {condition.lhs}" if condition.is_Equality else condition
                raise NotImplementedError(f"its graph holds only where {text}")

    def _expression(self, number: Any) -> sympy.Expr:
        if isinstance(number, SYMBOLIC):
            return number.node.expr.xreplace(self.meanings)
        return sympy.sympify(number)

    def value(self, number: Any) -> Any:
        """At the greatest sizes."""
        if not isinstance(number, SYMBOLIC):
            return number
        self._formula(number)
        return int(value_at(self._expression(number), self.greatest))

    def _formula(self, number: Any) -> str:
        expression = self._expression(number)
        known = not isinstance(number, torch.SymBool) and value_at(expression, self.greatest).is_Integer
        if text := known and text_of(_with_floors(expression)):
            return text
        raise NotImplementedError(
            f"its graph needs {expression}, which is no sum, product or quotient of the sizes"
        )

    def formulas(self, numbers: Sequence[Any]) -> list[str]:
        """None at all, unless one of `numbers` varies."""
        varies = any(isinstance(n, SYMBOLIC) and self._expression(n).free_symbols for n in numbers)
        return [self._formula(number) for number in numbers] if varies else []
