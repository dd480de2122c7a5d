"""Keeps a `Shadow` for each storage, so that views and changes in place need no rules of their own."""

import weakref
from collections.abc import Callable
from typing import Any

from evokernel_runtime.tensors import placed_like, storage_length, whole_storage
from torch import Tensor

from .rounding import widened
from .shadow import Shadow

Result = Shadow | Callable[[], Shadow]  # positions are worked out only if they are used


def _flattened(result: Result) -> Result:
    return (lambda: result().map(Tensor.flatten)) if callable(result) else result.map(Tensor.flatten)


class ShadowStore:
    """A tensor that has no shadow is exact as it stands."""

    def __init__(self, world_count: int) -> None:
        self.world_count = world_count
        self._flats: weakref.WeakKeyDictionary[Any, Result] = weakref.WeakKeyDictionary()

    def _flat_of(self, tensor: Tensor) -> Shadow | None:
        storage = tensor.untyped_storage()
        flat = self._flats.get(storage)
        if callable(flat):
            flat = self._flats[storage] = flat()
        # A view as another type has the task's own bits.
        is_alike = flat and (flat.dtype, len(flat.exact)) == (tensor.dtype, storage_length(tensor))
        return flat if is_alike else None

    def has(self, tensor: Tensor) -> bool:
        return self._flat_of(tensor) is not None

    def as_it_stands(self, tensor: Tensor) -> Shadow:
        return Shadow([widened(tensor)] * self.world_count, tensor.dtype)

    def of(self, tensor: Tensor) -> Shadow:
        flat = self._flat_of(tensor)
        return flat.map(lambda world: placed_like(world, tensor)) if flat else self.as_it_stands(tensor)

    def forget(self, tensor: Tensor) -> None:
        self._flats.pop(tensor.untyped_storage(), None)

    def settle(self) -> None:
        """Works out what was put off, before its operands can change."""
        for storage, flat in list(self._flats.items()):
            self._flats[storage] = flat() if callable(flat) else flat

    def keep(self, tensor: Tensor, result: Result) -> None:
        storage = tensor.untyped_storage()
        if tensor.is_contiguous() and tensor.numel() == storage_length(tensor):
            self._flats[storage] = _flattened(result)
            return
        shadow = result() if callable(result) else result
        before = self._flat_of(tensor) or self.as_it_stands(whole_storage(tensor)).map(Tensor.clone)
        after: dict[tuple[int, int], Tensor] = {}
        pairs = list(zip(before.worlds, shadow.worlds, strict=True))
        for old, new in pairs:
            if (id(old), id(new)) not in after:
                is_taken = any(key[0] == id(old) for key in after)
                flat = after[id(old), id(new)] = old.clone() if is_taken else old
                placed_like(flat, tensor).copy_(new)
        self._flats[storage] = Shadow([after[id(old), id(new)] for old, new in pairs], tensor.dtype)
