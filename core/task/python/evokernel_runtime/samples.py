"""Models and inputs as they were when a kernel was verified."""

import contextlib
import random
import sys
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils import _pytree as pytree

from .manifest import DEVICE, MANIFEST
from .original import Model, get_init_inputs, inputs_at
from .quiet import set_mode
from .sizes import Sizes
from .tensors import dense_copy

_DTYPE = getattr(torch, MANIFEST["dtype"]) if MANIFEST["dtype"] else None


def label(sizes: Sizes) -> str:
    return ", ".join(f"{name}={value}" for name, value in (MANIFEST["sizes"] | sizes).items()) or "as written"


def converted(model: nn.Module, device: str, dtype: torch.dtype | None) -> nn.Module:
    """Like `to`, which passes over the tensors that are plain attributes."""
    for module in model.modules():
        for name, value in vars(module).items():
            if isinstance(value, Tensor):
                vars(module)[name] = value.to(device, dtype if value.is_floating_point() else None)
    return model.to(device, dtype)


@contextlib.contextmanager
def seeded() -> Iterator[None]:
    """With the seed that a task is made from. The user's own random numbers go on afterwards."""
    numpy = sys.modules.get("numpy")
    with contextlib.ExitStack() as undo:
        undo.enter_context(torch.random.fork_rng(devices=[]))
        torch.default_generator.manual_seed(0)
        undo.callback(random.setstate, random.getstate())
        random.seed(0)
        if numpy:
            undo.callback(numpy.random.set_state, numpy.random.get_state())
            numpy.random.seed(0)
        yield


def arguments_at(sizes: Sizes) -> list[Any]:
    """New tensors, with the kernel's constants for the numbers, which the task may draw at random."""
    numbers = iter(MANIFEST["scalars"])

    def verified(leaf: Any) -> Any:
        if isinstance(leaf, Tensor):
            return dense_copy(leaf.detach().to(DEVICE, _DTYPE if leaf.is_floating_point() else None))
        is_number = isinstance(leaf, int | float) or type(leaf).__module__ == "numpy"
        if not is_number or getattr(leaf, "ndim", 0) > 0 or (number := next(numbers, None)) is None:
            return leaf
        return float(number) if isinstance(number, str) else number

    return list(pytree.tree_map(verified, inputs_at(sizes)))


def made(kind: Any, setting: str, settles: bool = False) -> Any:
    """A model that `settles` is called once, as it has lazy layers or fills a cache."""
    with seeded():
        model = converted(kind(*get_init_inputs() or ()), DEVICE, _DTYPE)
        set_mode(model, setting)
        if settles:
            with torch.no_grad():
                Model.forward(model, *arguments_at({}))
    return model
