"""Runs the original on given tensors, and leaves both the model and the tensors as they were."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from .facts import STORES, find_slots
from .forms import Form, filled
from .native import Watch
from .original import Model
from .signature import Signature
from .tensors import storage_of, tensors_in


def twin_of(model: Any, twins: dict[int, Any] | None = None) -> Any:
    """Modules of its own, which share the model's tensors."""
    twins = {} if twins is None else twins
    if id(model) not in twins:
        twin = twins[id(model)] = model.__new__(type(model))
        for name, value in vars(model).items():
            vars(twin)[name] = value.copy() if type(value) is list or name in STORES else value
        for name, child in model._modules.items():
            twin._modules[name] = None if child is None else twin_of(child, twins)
    return twins[id(model)]


class DryRun:
    def __init__(self, model: nn.Module, signature: Signature, arguments: Form) -> None:
        self.model, self.signature, self._arguments = model, signature, arguments

    def copies_of(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """The same strides and the same sharing, with a copy of all memory that `forward` writes."""
        written = [tensors[position] for position in self.signature.changed.values()]
        copies = {storage_of(tensor): tensor.untyped_storage().clone() for tensor in written}
        return [
            t.new_empty(0).set_(copies[storage_of(t)], t.storage_offset(), t.shape, t.stride())
            if storage_of(t) in copies
            else t
            for t in tensors
        ]

    def outputs(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """As the kernel lists them. `tensors` are used as they are, so they may be written to."""
        twin, count = twin_of(self.model), self.signature.argument_count
        slots = find_slots(twin, self.signature.weight_paths, Watch())
        assert not isinstance(slots, str), slots
        for (store, key), weight in zip(slots, tensors[count:], strict=True):
            store[key] = weight
        returned = Model.forward(twin, *filled(self._arguments, tensors))
        kept = [*tensors[:count], *(store[key] for store, key in slots)]
        return tensors_in(returned) + [kept[position] for position in self.signature.changed.values()]
