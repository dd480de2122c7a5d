"""The task that the kernel was verified against, at the sizes that it was verified for."""

import functools
import importlib.util
import inspect
import sys
import types
from typing import Any

import torch
from torch import Tensor
from torch.utils import _pytree as pytree

from .manifest import FOLDER, MANIFEST


def _load() -> types.ModuleType:
    folder = FOLDER / "original"
    spec = importlib.util.spec_from_file_location(f"{__package__}_task", folder / "evokernel_task.py")
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(folder))
    spec.loader.exec_module(module)
    return module


_task = _load()
Model: Any = _task.Model
get_inputs = _task.get_inputs
get_init_inputs = getattr(_task, "get_init_inputs", list)


def _without_values(draw: Any) -> Any:
    """What `draw` returns, sparing the memory of its tensors and the user's random numbers."""
    with torch.random.fork_rng(devices=[]):
        try:
            with torch.device("meta"):
                return draw()
        except Exception:  # it looks at its own values
            return draw()


def _described(value: Any) -> Any:
    if isinstance(value, Tensor):  # one that the model keeps is passed to the kernel
        return "tensor", list(value.shape)
    if isinstance(value, list | tuple):
        return [_described(item) for item in value]
    if isinstance(value, dict):
        return {key: _described(item) for key, item in value.items()}
    if isinstance(value, int | float):
        return value
    if repr(value) == object.__repr__(value) and hasattr(value, "__dict__"):
        return type(value).__name__, _described(vars(value))
    return repr(value)


def construction(*args: Any, **kwargs: Any) -> Any:
    """Equal for two ways of writing the same arguments of `Model`."""
    bound = inspect.signature(Model.__init__).bind(None, *args, **kwargs)
    bound.apply_defaults()
    return _described(dict(bound.arguments))


@functools.cache
def verified_construction() -> Any:
    return construction(*_without_values(get_init_inputs) or ())


def with_verified_numbers(arguments: Any) -> list[Any]:
    """What `get_inputs` gave, with the kernel's constants for its numbers; it may draw them at random."""
    numbers = iter(MANIFEST["scalars"])

    def verified(leaf: Any) -> Any:
        is_number = isinstance(leaf, int | float) or type(leaf).__module__ == "numpy"
        if not is_number or (number := next(numbers, None)) is None:
            return leaf
        return float(number) if isinstance(number, str) else number

    return list(pytree.tree_map(verified, arguments if isinstance(arguments, list | tuple) else [arguments]))


@functools.cache
def verified_constants() -> list[Any]:
    """The arguments of `forward` that are not tensors."""
    leaves = pytree.tree_leaves(with_verified_numbers(_without_values(get_inputs)))
    return [leaf for leaf in leaves if not isinstance(leaf, Tensor)]
