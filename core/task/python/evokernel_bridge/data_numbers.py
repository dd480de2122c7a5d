"""Python's numbers, where their values come from a tensor's data and so are known only to the kernel."""

import functools
import math
import operator
from collections.abc import Callable, Hashable
from typing import Any, NoReturn, cast

import sympy
import torch
from torch import Tensor

from .paths import Untraceable, side_of

Bounds = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)


@functools.cache
def key_for(*_: Hashable) -> sympy.Expr:
    return sympy.Dummy()


class Number(torch.SymInt):
    """It is a `SymInt` only so that PyTorch takes it wherever a size or a scalar may stand.

    Numbers with equal keys have equal values.
    """

    def __init__(self, tensor: Tensor, key: sympy.Expr, bounds: Bounds = UNBOUNDED) -> None:
        self.tensor, self.key = tensor, key
        self.kind: type = bool if tensor.dtype == torch.bool else float if tensor.is_floating_point() else int
        self.low: float = 0 if self.kind is bool else bounds[0]
        self.high: float = 1 if self.kind is bool else bounds[1]
        # In float64, if it is made of whole numbers. Not every target has that, so only thresholds read it.
        self.precise: Tensor | None = None
        self.quotient: tuple[Any, Any] | None = None  # the whole numbers that it is the quotient of

    def __bool__(self) -> bool:
        condition = self if self.kind is bool else self != 0
        return side_of(condition) if isinstance(condition, Number) else bool(condition)

    def __repr__(self) -> str:
        return "<a number from data>"

    def __format__(self, _: str) -> str:
        return repr(self)

    def _refuse(self, *_: Any) -> NoReturn:
        raise Untraceable("Python itself needs a number that is read from a tensor's data")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse()

    __int__ = __index__ = __float__ = __hash__ = _refuse


def lifted(value: Any) -> Any:
    """A size that varies is known only to the kernel too."""
    if type(value) is not torch.SymInt:
        return value
    return Number(torch.full((), cast(int, value), dtype=torch.int64), key_for(str(value)))


def kind_of(value: Any) -> type:
    return value.kind if isinstance(value, Number) else int if type(value) is torch.SymInt else type(value)


def is_number(value: Any) -> bool:
    return isinstance(value, torch.SymInt | int | float)


def key_of(value: Any) -> sympy.Expr:
    if isinstance(value, Number):
        return value.key
    return sympy.Integer(value) if type(value) is int else key_for(repr(value))


def bounds_of(value: Any) -> Bounds:
    if type(value) is torch.SymInt:
        return UNBOUNDED
    return (value.low, value.high) if isinstance(value, Number) else (value, value)


def operand(value: Any) -> Any:
    """What PyTorch can compute with."""
    return value.tensor if isinstance(value, Number) else value


def number_in(tensor: Tensor, identity: Hashable, bounds: Bounds) -> Number:
    """As wide as Python's own numbers, or as near to that as every target has."""
    wide = torch.promote_types(tensor.dtype, torch.float32) if tensor.is_floating_point() else torch.int64
    scalar = tensor.reshape(()).to(tensor.dtype if tensor.dtype == torch.bool else wide, copy=True)
    return Number(scalar, key_for(identity), bounds)


def _is_of_whole_numbers(*values: Any) -> bool:
    return all(v.kind is not float or v.precise is not None for v in values if isinstance(v, Number))


def _precisely(value: Any) -> Any:
    if not isinstance(value, Number):
        return value
    return value.tensor.double() if value.precise is None else value.precise


def _counted(value: Any) -> Any:
    return value.tensor.long() if isinstance(value, Number) and value.kind is bool else operand(value)


def computed(function: Callable[..., Any], *values: Any, bounds: Bounds = UNBOUNDED) -> Number:
    result = Number(function(*map(_counted, values)), key_for(function, *map(key_of, values)), bounds)
    if result.kind is float and _is_of_whole_numbers(*values):
        result.precise = function(*map(_precisely, values))
    return result


def _whole_bounds(function: Any, first: Any, second: Any) -> Bounds:
    (a, b), (c, d) = bounds_of(first), bounds_of(second)
    if function is operator.add:
        return a + c, b + d
    if function is operator.sub:
        return a - d, b - c
    if function is operator.mul:
        corners = [x * y if x and y else 0 for x in (a, b) for y in (c, d)]
        return min(corners), max(corners)
    if function is operator.floordiv and c == d > 0:
        return a if math.isinf(a) else a // c, b if math.isinf(b) else b // c
    return (0, d - 1) if function is operator.mod and c > 0 else UNBOUNDED


def _arithmetic(function: Any, first: Any, second: Any) -> Any:
    kinds = {kind_of(first), kind_of(second)}
    if kinds == {bool} and function in (operator.and_, operator.or_, operator.xor):
        return Number(
            function(operand(first), operand(second)), key_for(function, key_of(first), key_of(second))
        )
    if function is operator.pow and float not in kinds and bounds_of(second)[0] < 0:
        second = second * 1.0
    result = computed(function, first, second)
    if result.kind is float:
        result.quotient = (first, second) if function is operator.truediv and kinds == {int} else None
        return result
    result.low, result.high = _whole_bounds(function, first, second)
    if kinds == {int} and function in (operator.add, operator.sub, operator.mul):
        result.key = function(key_of(first), key_of(second))
    return int(result.key) if result.key.is_Integer else result


def _comparison(function: Any, first: Any, second: Any) -> Any:
    (a, b), (c, d) = bounds_of(first), bounds_of(second)
    is_whole = float not in (kind_of(first), kind_of(second))
    if is_whole and (b < c or d < a):
        return function(b, c) if b < c else function(a, d)
    if is_whole and function not in (operator.eq, operator.ne) and function(a, d) == function(b, c):
        return function(a, d)
    given = _precisely if not is_whole and _is_of_whole_numbers(first, second) else operand
    return Number(function(given(first), given(second)), key_for(function, key_of(first), key_of(second)))


def _method(apply: Any, function: Any, is_reflected: bool = False) -> Any:
    def method(self: Number, other: Any) -> Any:
        other = lifted(other)
        if not is_number(other) and not isinstance(other, Tensor):
            if hasattr(other, "__float__"):
                self._refuse()
            return NotImplemented
        if isinstance(other, Tensor):
            own = as_scalar_beside(self, other)
            return function(other, own) if is_reflected else function(own, other)
        return apply(function, other, self) if is_reflected else apply(function, self, other)

    return method


def as_scalar_beside(number: Number, tensor: Tensor) -> Tensor:
    """A number never widens a tensor of its own kind, as another tensor without axes would."""
    is_alike = tensor.is_floating_point() or (number.kind is not float and tensor.dtype != torch.bool)
    return number.tensor.to(tensor.dtype) if tensor.dim() == 0 and is_alike else number.tensor


def choice(condition: Any, first: Any, second: Any) -> Any:
    """`first if condition else second`, without a branch."""
    if not isinstance(condition, Number):
        return first if condition else second
    first, second = lifted(first), lifted(second)
    if key_of(first) == key_of(second):
        return first
    (a, b), (c, d) = bounds_of(first), bounds_of(second)
    key = key_for(choice, condition.key, key_of(first), key_of(second))
    result = Number(
        torch.where(condition.tensor, operand(first), operand(second)), key, (min(a, c), max(b, d))
    )
    if result.kind is float and _is_of_whole_numbers(first, second):
        wide = [
            torch.full((), v, dtype=torch.float64) if not isinstance(v, Number) else v
            for v in (first, second)
        ]
        result.precise = torch.where(condition.tensor, _precisely(wide[0]), _precisely(wide[1]))
    return result


def least(first: Any, second: Any) -> Any:
    first, second = lifted(first), lifted(second)
    return _extreme(min, second < first, first, second)


def greatest(first: Any, second: Any) -> Any:
    first, second = lifted(first), lifted(second)
    return _extreme(max, second > first, first, second)


def _extreme(pick: Any, takes_second: Any, first: Any, second: Any) -> Any:
    result = choice(takes_second, second, first)
    if isinstance(result, Number) and result is not first and result is not second and result.kind is int:
        result.low, result.high = map(pick, bounds_of(first), bounds_of(second))
    return result


def negation(condition: Any) -> Any:
    return operator.xor(condition, True) if isinstance(condition, Number) else not condition


def conjunction(*conditions: Any) -> Any:
    if any(condition is False for condition in conditions):
        return False
    uncertain = [condition for condition in conditions if condition is not True]
    return functools.reduce(operator.and_, uncertain) if uncertain else True


def _rounded(rounding: Callable[[Tensor], Tensor], number: Number, *digits: Any) -> Any:
    if digits:
        number._refuse()
    if number.kind is not float:
        return number if number.kind is int else number + 0
    if number.quotient and rounding is not torch.round:
        top, bottom = number.quotient
        down, up = top // bottom, -(-top // bottom)
        if rounding is torch.trunc:
            return choice(down < 0, up, down)
        return down if rounding is torch.floor else up
    exact = number.tensor if number.precise is None else number.precise
    return Number(rounding(exact).long(), key_for(rounding, number.key))


def _add_methods() -> None:
    methods: dict[str, Any] = {
        "neg": lambda number: number * -1,
        "pos": lambda number: number * 1,
        "invert": lambda number: -1 - number,
        "abs": lambda number: computed(torch.abs, number, bounds=(0, max(-number.low, number.high))),
    }
    for name in (
        "add",
        "sub",
        "mul",
        "truediv",
        "floordiv",
        "mod",
        "pow",
        "and",
        "or",
        "xor",
        "lshift",
        "rshift",
    ):
        function = getattr(operator, f"__{name}__")
        methods |= {name: _method(_arithmetic, function), f"r{name}": _method(_arithmetic, function, True)}
    for name in ("lt", "le", "gt", "ge", "eq", "ne"):
        methods[name] = _method(_comparison, getattr(operator, name))
    for name in ("floor", "ceil", "trunc", "round"):
        methods[name] = functools.partialmethod(
            lambda n, how, *rest: _rounded(how, n, *rest), getattr(torch, name)
        )
    for name, method in methods.items():
        setattr(Number, f"__{name}__", method)


_add_methods()
