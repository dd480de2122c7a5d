"""Counts a task's bytes and arithmetic without allocating its tensors."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch
from evokernel_runtime.tensors import tensors_in
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

from .branches import Branches
from .instance import Instance
from .paths import Endless, Untraceable
from .result_shapes import ResultShapes
from .task import Task

_COPIES = {"clone", "_unsafe_view", "_to_copy", "copy_"}


@dataclass(frozen=True)
class Cost:
    bytes: int  # inputs, weights and outputs together, or the largest intermediate if that is more
    flops: int
    complete: bool  # False if `forward` needs real values, so that this is only a guess
    operators: int  # that one call runs, other than views


def _bytes_of(tensors: Iterable[torch.Tensor]) -> int:
    return sum(tensor.numel() * tensor.element_size() for tensor in tensors)


class _Counter(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.flops = 0
        self.largest = 0
        self.operators: dict[str, None] = {}  # in order of first use
        self.count = 0
        self._shapes = ResultShapes()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func.is_view:
            return func(*args, **kwargs)
        given = tensors_in(args)
        if given and all(t.is_meta for t in given) and not func._schema.is_mutable and "device" not in kwargs:
            result = self._shapes.unwritten_results(func, args, kwargs, "meta")
        else:
            result = func(*args, **kwargs)
        self.count += 1
        self.operators[func.overloadpacket.__name__] = None
        touched = given + tensors_in(result)
        self.largest = max([self.largest, *(_bytes_of([tensor]) for tensor in touched)])
        if func is torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default:
            query, key, _ = args[:3]
            self.flops += 2 * (query.numel() + result[0].numel()) * key.shape[-2]
        elif func in (torch.ops.aten._int_mm.default, torch.ops.aten._grouped_mm.default):
            self.flops += 2 * result.numel() * args[0].shape[-1]
        elif formula := flop_registry.get(func.overloadpacket):
            self.flops += formula(*args, **kwargs, out_val=result)
        elif func.overloadpacket.__name__ not in _COPIES:
            self.flops += max((tensor.numel() for tensor in touched), default=0)
        return result


def _guess(instance: Instance) -> Cost:
    """By one path through its branches, as far as that goes without values."""
    counter = _Counter()
    try:
        branches = Branches(instance)
        with torch.device("meta"), counter:
            branches.run(instance.tensors, wants_all=False)
    except Endless:
        counter = _Counter()  # its count may yet follow from the sizes
    except (Exception, Untraceable):
        pass
    held = _bytes_of(instance.tensors) + _bytes_of(instance.arguments[:1])
    return Cost(max(held, counter.largest), counter.flops, False, counter.count)


def measure(task: Task) -> Cost | None:
    """None if the model or its inputs cannot be made without real values, or at all."""
    try:
        instance = Instance(task, device="meta")
    except Exception:
        return None
    try:
        with torch.device("meta"), _Counter() as counter:
            outputs = instance.run(instance.tensors)
    except Exception:
        return _guess(instance)
    held = _bytes_of(instance.tensors + outputs)
    return Cost(max(held, counter.largest), counter.flops, True, counter.count)


def counted_flops(instance: Instance) -> int:
    """Of one real call."""
    with torch.device(instance.device), _Counter() as counter:
        instance.run(instance.tensors)
    return int(counter.flops)


def traced_operators(instance: Instance) -> list[str]:
    """Those that one call runs, other than views."""
    with torch.device(instance.device), _Counter() as counter:
        instance.run(instance.tensors)
    return [name for name in counter.operators if name not in _COPIES]
