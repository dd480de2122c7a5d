"""Extents as formulas of varying sizes: "2*tokens*tokens-1" or "8*((tokens+1)/2)", which is rounded down."""

import bisect
import itertools
import math
import re
from collections.abc import Callable, Sequence

import sympy
from evokernel_runtime.sizes import Sizes

MOST_DEGREE = 3
GREATEST_DIVISOR = 8


def symbol_of(size: str) -> sympy.Symbol:
    return sympy.Symbol(re.sub(rb"[^A-Za-z0-9]", b"_", size.encode()).decode(), integer=True, positive=True)


def value_at(expression: sympy.Basic, sizes: Sizes) -> sympy.Basic:
    return expression.xreplace({symbol_of(name): sympy.Integer(value) for name, value in sizes.items()})


def _polynomial_text(expression: sympy.Expr) -> str | None:
    """None unless it is a polynomial with whole coefficients."""
    text = ""
    for term in sympy.expand(expression).as_ordered_terms():
        coefficient, monomial = term.as_coeff_Mul()
        powers = {} if monomial == 1 else monomial.as_powers_dict()
        if not coefficient.is_Integer or not all(
            base.is_Symbol and power == int(power) > 0 for base, power in powers.items()
        ):
            return None
        factors = sorted(base.name for base, power in powers.items() for _ in range(power))
        number = [] if abs(coefficient) == 1 and factors else [str(abs(coefficient))]
        text += ("-" if coefficient < 0 else "+") + "*".join(number + factors)
    return text.removeprefix("+")


def _quotient_text(fraction: sympy.Expr) -> str | None:
    dividend, divisor = sympy.fraction(sympy.together(fraction))
    text = text_of(dividend) if divisor.is_Integer else None
    return text and (f"{text}/{divisor}" if dividend.is_Symbol else f"({text})/{divisor}")


def text_of(formula: sympy.Expr) -> str | None:
    """None unless it is a polynomial of the sizes, and of such formulas divided by whole numbers."""
    whole, rest = formula.as_coeff_Add()
    if isinstance(rest, sympy.floor):
        return _quotient_text(rest.args[0] + whole)
    texts = {quotient: _quotient_text(quotient.args[0]) for quotient in formula.atoms(sympy.floor)}
    factors = {quotient: sympy.Symbol(f"({text})") for quotient, text in texts.items()}
    return _polynomial_text(formula.xreplace(factors)) if all(texts.values()) else None


def _polynomial(samples: Sequence[Sizes], extents: Sequence[int], degree: int) -> sympy.Expr | None:
    monomials = [
        names
        for length in range(degree + 1)
        for names in itertools.combinations_with_replacement(samples[0], length)
    ]
    rows = [
        [*(math.prod(sizes[name] for name in names) for names in monomials), extent]
        for sizes, extent in zip(samples, extents, strict=True)
    ]
    reduced, pivots = sympy.Matrix(rows).rref()
    if len(monomials) in pivots:
        return None
    terms = (reduced[row, -1] * math.prod(map(symbol_of, monomials[at])) for row, at in enumerate(pivots))
    found = sympy.Add(*terms)
    return found if _polynomial_text(found) else None


def _quotient(samples: Sequence[Sizes], extents: Sequence[int], name: str) -> sympy.Expr | None:
    """What strides and pooling give."""
    points = sorted((sizes[name], extent) for sizes, extent in zip(samples, extents, strict=True))
    slope = (points[-1][1] - points[0][1]) / (points[-1][0] - points[0][0])
    for divisor in range(2, GREATEST_DIVISOR + 1):
        factor = round(slope * divisor)
        offset = max(extent * divisor - factor * size for size, extent in points)
        if all((factor * size + offset) // divisor == extent for size, extent in points):
            return sympy.floor((factor * symbol_of(name) + offset) / divisor)
    return None


def _next_step(extent_at: Callable[[int], int], start: int, greatest: int) -> int | None:
    """The least size after `start` at which the extent is another."""
    sizes, first = range(start, greatest + 1), extent_at(start)
    place = bisect.bisect_left(sizes, True, key=lambda size: extent_at(size) != first)
    return sizes[place] if place < len(sizes) else None


def step_count(name: str, least: int, greatest: int, extent_at: Callable[[int], int]) -> sympy.Expr:
    """Counts the even steps in which an extent follows a size, however long they are."""
    first = _next_step(extent_at, least, greatest)
    if first is None:
        return symbol_of(name)
    second = _next_step(extent_at, first, greatest)
    divisor = second - first if second else max(first - least, greatest + 1 - first)
    return sympy.floor((symbol_of(name) + -first % divisor) / divisor)


def formula_in_steps(
    samples: Sequence[Sizes], extents: Sequence[int], counts: dict[str, sympy.Expr]
) -> sympy.Expr | None:
    """A polynomial of each size's `step_count`: what long strides and flattened ones give."""
    counted = [{name: int(value_at(count, sizes)) for name, count in counts.items()} for sizes in samples]
    for degree in range(1, MOST_DEGREE + 1):
        if (found := _polynomial(counted, extents, degree)) is not None:
            return found.xreplace({symbol_of(name): count for name, count in counts.items()})
    return None


def formula_through(samples: Sequence[Sizes], extents: Sequence[int]) -> sympy.Expr | None:
    """The simplest formula that gives each of `extents` at its sample."""
    if len(set(extents)) == 1:
        return sympy.Integer(extents[0])
    found = itertools.chain(
        (_polynomial(samples, extents, degree) for degree in range(1, MOST_DEGREE + 1)),
        (_quotient(samples, extents, name) for name in samples[0]),
    )
    return next((formula for formula in found if formula is not None), None)
