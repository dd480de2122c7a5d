"""Watches a run of a task, to learn which values its arguments may be given."""

import math
import weakref
from collections.abc import Sequence
from typing import Any

import torch
from evokernel_runtime.tensors import named_arguments, tensors_in
from torch import Tensor

from . import operator_kinds as kinds
from .instance import Instance
from .operator_call import Watcher
from .reference import in_plain_operators

_ABSORB_INFINITY = kinds.SOFTMAXES | kinds.RANKINGS | {"amax"}
_SUM_NOTHING = kinds.SELECTIONS | kinds.CONSTANTS
_COUNTING_OPERANDS = {"index", "indices", "target", "offsets", "repeats", "exponent", "lengths"}
_FOLLOW_VALUES = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
_BOUNDING = {"remainder", "fmod", "bitwise_and", "__and_", "clamp", "clamp_max"}


class Survey(Watcher):
    def watch(self, instance: Instance, tensors: Sequence[Tensor]) -> list[Tensor]:
        with in_plain_operators(instance.model), self.watching():
            return instance.run(tensors)


class SpecialValues(Survey):
    """Which operators NaN and infinity reach. Here a top-k drops NaN, whose rank is left open."""

    are_absorbed = False  # by a softmax or a maximum, as a mask's are
    are_summed = False
    may_spread = False  # further in a kernel than in PyTorch: through a tile, or as an integer

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = kinds.name_of(func, args, kwargs or {})
        is_to_integer = name == "_to_copy" and not (kwargs.get("dtype") or torch.float32).is_floating_point
        is_plain = kinds.is_view(func) or kinds.is_pointwise(func, name) or name in _SUM_NOTHING
        if is_to_integer or name in _ABSORB_INFINITY or not is_plain:
            for place, tensor in enumerate(tensors_in((args, kwargs))):
                if not tensor.is_floating_point() or tensor.sum(dtype=torch.float64).isfinite():
                    continue
                if name in _ABSORB_INFINITY or (name == kinds.ATTENTION and place == 3):
                    self.are_absorbed = True
                elif not name.startswith("nll_loss"):  # which only looks up
                    self.are_summed = True
                    self.may_spread |= is_to_integer or name in kinds.PRODUCTS or name.startswith("cum")
        if name == "topk" and args[0].isnan().any():
            self.may_spread = True
            args = (args[0].masked_fill(args[0].isnan(), 1), *args[1:])
        return func(*args, **(kwargs or {}))


class Scores(Survey):
    """How large the results of products get, and attention's scores."""

    greatest = 0.0

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        name = kinds.name_of(func, args, kwargs or {})
        if name in kinds.PRODUCTS:
            factors = args[:2] if name == kinds.ATTENTION else [result]
            self.greatest = max(self.greatest, math.prod(t.abs().max().item() for t in factors if t.numel()))
        return result


class IndexUse(Survey):
    """Which integer arguments become positions, counts or sizes."""

    def __init__(self, arguments: Sequence[Tensor]) -> None:
        super().__init__()
        self.counting: set[int] = set()
        self._sources: weakref.WeakKeyDictionary[Any, frozenset[int]] = weakref.WeakKeyDictionary()
        for place, argument in enumerate(arguments):
            if not argument.is_floating_point():
                self._sources[argument.untyped_storage()] = frozenset({place})

    def _sources_of(self, value: Any) -> frozenset[int]:
        return frozenset().union(*(self._sources.get(t.untyped_storage(), ()) for t in tensors_in(value)))

    def on_read(self, tensor: Tensor, may_write: bool) -> None:
        self.counting |= self._sources_of(tensor)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = kinds.name_of(func, args, kwargs)
        named = named_arguments(func, args, kwargs)
        sources = self._sources_of((args, kwargs))
        self.counting |= self._sources_of([named[key] for key in _COUNTING_OPERANDS & set(named)])
        if "shift" in name:
            self.counting |= self._sources_of(named.get("other"))
        if _FOLLOW_VALUES.intersection(func.tags) and name != "index":
            self.counting |= sources
        result = func(*args, **kwargs)
        for tensor in tensors_in(result) if sources and name not in _BOUNDING else ():
            if tensor.dtype != torch.bool:
                self._sources[tensor.untyped_storage()] = sources | self._sources_of(tensor)
        return result
