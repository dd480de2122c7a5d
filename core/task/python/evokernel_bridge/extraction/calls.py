"""Records every call of a model's submodules: what it was given, and how long it took."""

import functools
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils import _pytree as pytree

from ..instance import Instance

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


@dataclass(eq=False)
class Given:
    """Stands for a tensor among a call's arguments."""

    shape: list[int]
    dtype: torch.dtype
    least: float = 0
    greatest: float = 0
    triangle: str = ""  # "triu" or "tril", if it is a causal mask
    sizes: dict[int, list[str]] = field(default_factory=dict)  # those that each axis is a multiple of

    def widen(self, other: "Given") -> None:
        """To stand for the values of another call too."""
        self.least, self.greatest = min(self.least, other.least), max(self.greatest, other.greatest)
        self.triangle = self.triangle if self.triangle == other.triangle else ""


@dataclass
class Call:
    path: str
    module: nn.Module
    arguments: Arguments
    weight_types: set[torch.dtype]
    seconds: float = 0
    own_seconds: float = 0  # outside its own submodules

    @property
    def tensors(self) -> list[Given]:
        return [leaf for leaf in pytree.tree_leaves(self.arguments) if isinstance(leaf, Given)]


def _triangle(tensor: Tensor) -> str:
    if tensor.dim() < 2 or tensor.size(-1) != tensor.size(-2) or tensor.size(-1) < 2:
        return ""
    is_set, ones = tensor != 0, torch.ones(tensor.shape, dtype=torch.bool)
    return "triu" if is_set.equal(ones.triu(1)) else "tril" if is_set.equal(ones.tril()) else ""


def _described(arguments: Arguments, with_values: bool) -> Arguments:
    seen: dict[int, Given] = {}

    def describe(tensor: Tensor) -> Given:
        given = Given(list(tensor.shape), tensor.dtype)
        if with_values and tensor.numel() > 0 and not tensor.is_complex():
            given.least, given.greatest = tensor.min().item(), tensor.max().item()
            given.triangle = _triangle(tensor)
        return seen.setdefault(id(tensor), given)

    described: Arguments = pytree.tree_map_only(Tensor, describe, arguments)
    return described


def record_calls(instance: Instance, arguments: Sequence[Tensor], with_values: bool = False) -> list[Call]:
    """In the order in which they start, so the first is of the whole model."""
    calls: list[Call] = []
    running: list[Call] = []

    def enter(path: str, module: nn.Module, *given: Any) -> None:
        types = {weight.dtype for weight in module.parameters() if weight.is_floating_point()}
        call = Call(path, module, _described((given[0], given[1]), with_values), types)
        calls.append(call)
        running.append(call)
        call.seconds -= time.perf_counter()

    def leave(*_: object) -> None:
        call = running.pop()
        call.seconds += time.perf_counter()
        call.own_seconds += call.seconds
        if running:
            running[-1].own_seconds -= call.seconds

    with ExitStack() as hooks:
        for path, module in instance.model.named_modules():
            hooks.enter_context(
                module.register_forward_pre_hook(functools.partial(enter, path), with_kwargs=True)
            )
            hooks.enter_context(module.register_forward_hook(leave, always_call=True))
        instance.run([*arguments, *instance.weights])
    return calls


@contextmanager
def recording_constructors() -> Iterator[dict[type, list[Arguments]]]:
    """The arguments that each class of module is made with. A copy of a module is made with none."""
    made: dict[type, list[Arguments]] = {}
    is_recording = True

    def new(cls: type, /, *args: Any, **kwargs: Any) -> Any:
        if is_recording:
            made.setdefault(cls, []).append((args, kwargs))
        return object.__new__(cls)

    # It stays, since a class that has lost its __new__ refuses arguments.
    setattr(nn.Module, "__new__", staticmethod(new))  # noqa: B010
    try:
        yield made
    finally:
        is_recording = False
