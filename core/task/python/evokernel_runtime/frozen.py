"""Keeps what the kernel's `prepare` made of weights that the user has frozen.

A write through `.data` or NumPy shows in nothing that is cheap to look at. So only the user can say that
there will be none, and all other weights are prepared anew in each call.
"""

import functools
import weakref
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .facts import Slot
from .native import Watch
from .variant import Variant

_by_place: "weakref.WeakValueDictionary[Any, Frozen]" = weakref.WeakValueDictionary()


def _constant(variant: Variant, weights: Sequence[Any]) -> list[Tensor] | None:
    """Those that `forward` does not change. None unless they are plain tensors."""
    signature = variant.signature
    changed = set(signature.changed.values())
    constant = [w for place, w in enumerate(weights, signature.argument_count) if place not in changed]
    is_plain = all(
        type(w) in (Tensor, nn.Parameter) and w.layout == torch.strided and not w.is_nested for w in constant
    )
    return constant if is_plain else None


def _place_of(variant: Variant, weights: Sequence[Tensor]) -> Any:
    return variant.number, *((weight.device, weight.data_ptr(), weight.stride()) for weight in weights)


class Frozen:
    def __init__(self, variant: Variant, weights: Sequence[Tensor], watch: Watch) -> None:
        self.prepared: Tensor | None = None
        # While these live, no other weights can come to have their addresses.
        self._storages = [weight.untyped_storage() for weight in weights]
        self._counted = [weight for weight in weights if not weight.is_inference()]
        self._versions = [weight._version for weight in self._counted]
        for weight in weights:
            watch.answer(weight.data_ptr)
            watch.answer(weight.stride)
        for weight in self._counted:
            watch.answer(functools.partial(getattr, weight, "_version"))
        _by_place[_place_of(variant, weights)] = self

    @staticmethod
    def of(variant: Variant, slots: Sequence[Slot], watch: Watch) -> "Frozen | None":
        """`watch` then fails once PyTorch shows that one of the weights has changed."""
        weights = _constant(variant, [store[key] for store, key in slots])
        if weights is None or not variant.entry["eval"]:
            return None
        for store, key in slots:
            if any(store[key] is weight for weight in weights):
                watch.entry(store, key)
        return Frozen(variant, weights, watch)

    @staticmethod
    def among(variant: Variant, tensors: Sequence[Tensor]) -> "Frozen | None":
        """For a compiled graph, which passes a model's weights but not the model."""
        weights = _constant(variant, tensors[variant.signature.argument_count :]) if _by_place else None
        frozen = None if weights is None else _by_place.get(_place_of(variant, weights))
        if frozen is not None and (now := [w._version for w in frozen._counted]) != frozen._versions:
            frozen.prepared, frozen._versions = None, now
        return frozen
