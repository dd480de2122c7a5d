"""What a rewritten task calls. Outside a traced run, each of these does what Python itself would."""

import builtins
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from .alternatives import UNSET, Either, Items
from .data_numbers import Number, computed, greatest, is_number, least
from .loops import Loop, Range, depends_on_data
from .masked_indexing import Listed
from .paths import Untraceable, forks
from .selections import selections_of
from .tracer import Tracer

__all__ = ["Items", "Loop", "collected", "counterpart", "forever", "is_tracing", "settled", "trying"]

forever = functools.partial(itertools.repeat, None)


def is_tracing() -> bool:
    return bool(forks)


def settled(value: Any) -> Any:
    if value is UNSET:
        raise UnboundLocalError("a variable is read before it has a value")
    return value.settled() if isinstance(value, Either) else value


@contextmanager
def trying() -> Iterator[None]:
    """A path that fails in here would go on in a handler."""
    if not is_tracing():
        yield
        return
    Tracer.current.open_trys += 1
    try:
        yield
    except Exception as error:
        if Tracer.current.has_read_data:
            raise Untraceable(f"it catches an error that may depend on its data ({error})") from error
        raise
    finally:
        Tracer.current.open_trys -= 1


def collected(
    iterable: Any, build: Callable[[Any], list[Any]], line: int, variables: dict[str, Any]
) -> list[Any]:
    """A list comprehension, which `build` runs over whatever it is given."""
    if not depends_on_data(iterable):
        return build(iterable)
    items, loop = Items(), Loop(iterable, (), line)
    while loop.step({**variables, "the list": items}):
        with loop:
            if loop.enters():
                items.extend(build([loop.element]))
    return items


def _number(value: Any) -> Any:
    return Tracer.current.number(value) if isinstance(value, Tensor) else value


def _int(*args: Any, **kwargs: Any) -> Any:
    args = tuple(map(_number, args))
    return math.trunc(args[0]) if args and isinstance(args[0], Number) else int(*args, **kwargs)


def _float(value: Any = 0) -> Any:
    value = _number(value)
    return value * 1.0 if isinstance(value, Number) else float(value)


def _len(value: Any) -> Any:
    if isinstance(value, Items | Range):
        return value.length()
    tensor = value.tensor if isinstance(value, Listed) else value
    return tensor.size(0) if selections_of(tensor) else len(value)


def _range(*given: Any) -> Any:
    ends = list(map(_number, given))
    if not any(isinstance(end, Number) for end in ends):
        return range(*ends)
    start, stop, step = (0, ends[0], 1) if len(ends) == 1 else (*ends, 1)[:3]
    if isinstance(step, Number):
        raise Untraceable("a range's step is read from data")
    return Range(start, stop, step)


def _extreme(builtin: Any, of_two: Any) -> Any:
    def extreme(*args: Any, **kwargs: Any) -> Any:
        values = args[0] if len(args) == 1 and isinstance(args[0], list | tuple) else args
        if kwargs or not all(map(is_number, values)) or not any(isinstance(each, Number) for each in values):
            return builtin(*args, **kwargs)
        return functools.reduce(of_two, values)

    return extreme


def _of_a_float(plain: Any, function: Any) -> Any:
    def call(value: Any, *rest: Any) -> Any:
        value = _number(value)
        return (
            computed(function, value * 1.0) if isinstance(value, Number) and not rest else plain(value, *rest)
        )

    return call


def _isinstance(value: Any, kinds: Any) -> bool:
    for stand_in, kind in ((Listed, list), (Range, range)):
        if isinstance(value, stand_in):
            return issubclass(kind, kinds)
    return issubclass(value.kind, kinds) if isinstance(value, Number) else isinstance(value, kinds)


COUNTERPARTS: dict[str, Any] = {
    "int": _int,
    "float": _float,
    "len": _len,
    "range": _range,
    "isinstance": _isinstance,
    "min": _extreme(min, least),
    "max": _extreme(max, greatest),
    "ceil": lambda value: math.ceil(_number(value)),
    "floor": lambda value: math.floor(_number(value)),
    **{
        name: _of_a_float(getattr(math, name), getattr(torch, name))
        for name in ("sqrt", "exp", "log", "log2")
    },
}


def counterpart(function: Any, name: str) -> Any:
    """One that takes numbers from data, if `function` is Python's own, which `torch.export` may replace."""
    is_pythons = function is getattr(builtins, name, None) or function is getattr(math, name, None)
    return COUNTERPARTS[name] if is_pythons and is_tracing() else function
