"""A task's model and inputs, seen as a candidate sees them: a function of a flat list of tensors."""

import copy
import functools
import inspect
import random
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy
import torch
from evokernel_runtime.quiet import functions_without_dropout, switch_off_dropout_layers
from evokernel_runtime.sizes import Sizes
from evokernel_runtime.tensors import is_derived, stores_of, tensors_in
from torch import Tensor, nn
from torch.utils import _pytree as pytree

from .errors import TaskError, blaming_task
from .gradients import switch_on_gradients, takes_gradients
from .hollow import Hollow
from .task import Task

STATISTICS = ("running_mean", "running_var", "num_batches_tracked")


@dataclass(frozen=True)
class Slot:
    """Where a model keeps one tensor."""

    name: str
    store: dict[str, Any]
    key: str
    is_parameter: bool
    is_layer_state: bool  # a norm's statistic or a parametrised weight, which PyTorch's own layers keep up


class Position(int):
    """Stands for one of the tensors that `forward` returns."""


def seed_everything(seed: int) -> None:
    torch.manual_seed(seed)
    random.seed(seed)
    numpy.random.seed(seed % 2**32)


def _is_layer_state(module: nn.Module, key: str) -> bool:
    if isinstance(module, nn.modules.batchnorm._NormBase):
        return key in STATISTICS
    return is_derived(module, key)


def _differs(tensor: Tensor, other: Tensor) -> bool:
    return not torch.equal(tensor, other) and not torch.equal(tensor.nan_to_num(), other.nan_to_num())


def weight_slots(model: nn.Module) -> list[Slot]:
    """Every entry of the state_dict in its order, then other buffers and tensor attributes by name."""
    slots: dict[str, Slot] = {}
    for path, module in model.named_modules(remove_duplicate=False):
        for store in stores_of(module):
            for key, value in store.items():
                if isinstance(value, Tensor):
                    name = f"{path}.{key}" if path else key
                    slots[name] = Slot(
                        name, store, key, store is module._parameters, _is_layer_state(module, key)
                    )
    saved = [slots.pop(name) for name in model.state_dict() if name in slots]
    return saved + [slots[name] for name in sorted(slots)]


def switch_off_dropout(model: nn.Module) -> None:
    switch_off_dropout_layers(model)
    for module, name, replacement in functions_without_dropout():
        setattr(module, name, replacement)


def _argument_names(model: nn.Module, arguments: Sequence[Any]) -> list[str]:
    """A name for each leaf of `arguments`."""
    parameters = inspect.signature(model.forward).parameters.values()
    declared = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    names = []
    for position, argument in enumerate(arguments):
        name = declared[position] if position < len(declared) else f"argument{position}"
        leaves = pytree.tree_leaves(argument)
        is_leaf = len(leaves) == 1 and leaves[0] is argument
        names += [name] if is_leaf else [f"{name}.{i}" for i in range(len(leaves))]
    return names


class Instance:
    """A model and its arguments. On the `meta` device nothing is allocated.

    It is always drawn from the same seed, since any random scalars end up as constants in the kernel.
    Where sizes vary, one model serves every call: it is made at the greatest, and only the arguments follow.
    Large arguments that are `hollow` have no values.
    """

    def __init__(self, task: Task, device: str = "cpu", hollow: bool = False) -> None:
        self.task = task
        self.device = device
        with torch.device(device):
            self.module = self._caller = task.load(device)
            if task.at_greatest() != task:
                self.module = task.at_greatest().load(device)
            seed_everything(0)
            with blaming_task("making `Model` from `get_init_inputs()`", task.files):
                self.model = self.module.Model(*getattr(self.module, "get_init_inputs", list)() or ())
            if not isinstance(self.model, nn.Module):
                raise TaskError("`Model` is not a torch.nn.Module")
            with Hollow() if hollow else nullcontext():
                arguments = self._draw()
        self.model.train(not task.evaluation_mode)
        switch_off_dropout(self.model)
        if any(nn.parameter.is_lazy(slot.store[slot.key]) for slot in weight_slots(self.model)):
            # A lazy layer has no weights until it has seen an input.
            with torch.device(device), torch.no_grad(), blaming_task("calling `forward`", task.files):
                self.model(*pytree.tree_map_only(Tensor, Tensor.clone, arguments))

        self._leaves, self._structure = pytree.tree_flatten(arguments)
        named = list(zip(_argument_names(self.model, arguments), self._leaves, strict=True))
        plain = [(name, leaf.item() if isinstance(leaf, numpy.generic) else leaf) for name, leaf in named]
        self.scalars = {name: leaf for name, leaf in plain if isinstance(leaf, bool | int | float)}
        self.slots = weight_slots(self.model)
        self.argument_names = [name for name, leaf in named if isinstance(leaf, Tensor)]
        self.arguments = self._tensors_of(arguments)
        self.weights = self._tensors_of([slot.store[slot.key] for slot in self.slots])
        self.returned: Any = None  # what the last run returned, with each tensor's position in its place
        # What any run so far has changed, by its place among the arguments or the slots.
        self.changed: list[int] = []
        self.changed_buffers: list[int] = []
        self._has_run = False
        probe = (
            None if hollow else functools.partial(copy.copy(self).run, self.tensors, looks_at_values=False)
        )
        with torch.device(device):
            self.takes_gradients = takes_gradients([task.text, *task.modules.values()], probe)
        if self.takes_gradients:
            switch_on_gradients(self.model, arguments, [(slot.store, slot.key) for slot in self.slots])

    def _draw(self) -> list[Any]:
        with blaming_task("calling `get_inputs`", self.task.files):
            arguments = self._caller.get_inputs()
        return list(arguments) if isinstance(arguments, list | tuple) else [arguments]

    def _tensors_of(self, value: Any) -> list[Tensor]:
        """Dense and in the task's type. Tied tensors stay tied."""
        tensors = tensors_in(value)
        dense: dict[int, Tensor] = {}
        for tensor in tensors:
            if tensor.layout != torch.strided:
                raise TaskError(f"it has a tensor of layout {tensor.layout}, which kernels cannot be given")
            dtype = self.task.dtype if self.task.dtype and tensor.is_floating_point() else tensor.dtype
            dense.setdefault(id(tensor), tensor.detach().to(dtype).contiguous())
        return [dense[id(tensor)] for tensor in tensors]

    @property
    def tensors(self) -> list[Tensor]:
        return self.arguments + self.weights

    def draw_arguments(self) -> list[Tensor]:
        """New tensors; the scalars stay. A task that seeds the generator does not affect later draws."""
        seed = int(torch.randint(2**62, ()))
        with torch.random.fork_rng(devices=[]):
            seed_everything(seed)
            arguments = self._tensors_of(self._draw())
        if [a.shape for a in arguments] != [a.shape for a in self.arguments]:
            raise TaskError("`get_inputs` gives other shapes on each call, and a kernel needs fixed ones")
        return arguments

    def arguments_at(self, sizes: Sizes) -> list[Tensor]:
        """What the task would give this model if some of its sizes were others."""
        return self._tensors_of(self.task.at(self.task.sizes | sizes).load().get_inputs())

    def call_arguments(self, tensors: Sequence[Tensor]) -> list[Any]:
        """What to pass to `forward`, with `tensors` in the places of the task's own."""
        supply = iter(tensors)
        leaves = [next(supply) if isinstance(leaf, Tensor) else leaf for leaf in self._leaves]
        return list(pytree.tree_unflatten(leaves, self._structure))

    def _put_weights(self, weights: Sequence[Tensor]) -> None:
        for slot, weight in zip(self.slots, weights, strict=True):
            slot.store[slot.key] = weight

    def _written_unseen(self, given: Sequence[Tensor], copies: Sequence[Tensor]) -> set[int]:
        """A write through `.data` shows only in the values. It is looked for once."""
        if self._has_run or any(each.is_meta for each in copies):
            return set()
        self._has_run = True
        keys = [""] * len(self.arguments) + [slot.key for slot in self.slots]
        return {i for i, key in enumerate(keys) if key not in STATISTICS and _differs(copies[i], given[i])}

    def _note_changes(self, written: set[int], copies: Sequence[Tensor], kept: Sequence[Any]) -> None:
        """`forward` has written to some of `copies`, and has left `kept` in the slots."""
        count = len(self.arguments)
        # A module with two names has one store, which held the later copy.
        held = {(id(slot.store), slot.key): copies[count + i] for i, slot in enumerate(self.slots)}
        given = [held[id(slot.store), slot.key] for slot in self.slots]
        rebound = {
            i
            for i, (new, old) in enumerate(zip(kept, given, strict=True))
            if new is not old and isinstance(new, Tensor) and (new.shape, new.dtype) == (old.shape, old.dtype)
        }
        own = {i for i, slot in enumerate(self.slots) if not slot.is_layer_state}
        self.changed = sorted({*self.changed, *(i for i in written if i < count)})
        in_place = {i for i in own if count + i in written and kept[i] is copies[count + i]}
        self.changed_buffers = sorted({*self.changed_buffers, *(rebound & own), *in_place})

    def run(self, tensors: Sequence[Tensor], looks_at_values: bool = True) -> list[Tensor]:
        """The results, then the new value of each changed argument and buffer. `tensors` stay as they are."""
        copies = [tensor.clone() for tensor in tensors]
        arguments, weights = copies[: len(self.arguments)], copies[len(self.arguments) :]
        versions = [each._version for each in copies]
        originals = [slot.store[slot.key] for slot in self.slots]
        try:
            self._put_weights(weights)
            with blaming_task("calling `forward`", self.task.files):
                returned = self.model(*self.call_arguments(arguments))
            kept: list[Any] = [slot.store.get(slot.key) for slot in self.slots]
        finally:
            self._put_weights(originals)
        written = {i for i, each in enumerate(copies) if each._version != versions[i]}
        unseen = self._written_unseen(tensors, copies) if looks_at_values else set()
        self._note_changes(written | unseen, copies, kept)
        results = tensors_in(returned)
        positions = (Position(i) for i in range(len(results)))
        self.returned = pytree.tree_map_only(Tensor, lambda _: next(positions), returned)
        if not results and not self.changed and not self.changed_buffers:
            raise TaskError("`forward` returns no tensor and changes none")
        return results + [arguments[i] for i in self.changed] + [kept[i] for i in self.changed_buffers]
