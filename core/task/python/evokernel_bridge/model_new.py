"""Makes a `ModelNew` as the paper's harness does: from the same seed and arguments as `Model`."""

import ast
import functools
import sys
import types

import torch
from torch import nn

from .instance import Instance, Slot, seed_everything, weight_slots
from .portable import portable_tree
from .refusals import run_time_failure


def make_model(text: str, file: str, instance: Instance, device: str = "cpu") -> nn.Module:
    # On a real device it keeps its `torch_npu`, which is where the vendor's operators are.
    tree = portable_tree(text, file, device) if device == "cpu" else ast.parse(text, file)
    module = sys.modules["model_new"] = types.ModuleType("model_new")
    module.__file__ = file
    exec(compile(tree, file, "exec"), vars(module))
    # The harness runs both files in one namespace, so the task's sizes are the ones that count.
    vars(module).update(
        {n: v for n, v in vars(instance.module).items() if isinstance(v, int | float | tuple | list)}
    )
    if not callable(getattr(module, "ModelNew", None)):
        raise run_time_failure(f"{file} defines no class `ModelNew`")
    seed_everything(0)
    model: nn.Module = module.ModelNew(*getattr(instance.module, "get_init_inputs", list)() or ())
    return model.train(instance.model.training)


def adopt_weights(model: nn.Module, instance: Instance) -> list[str]:
    """Replaces each tensor of `model` with the task's that equals it. Returns the other parameters' names."""
    originals = [slot.store[slot.key] for slot in instance.slots]
    unused = dict(enumerate(instance.slots))
    unmatched = []

    def closeness(own: Slot, index: int) -> tuple[bool, bool, bool]:
        other = instance.slots[index]
        return other.name == own.name, index in unused, other.key == own.key

    for slot in weight_slots(model):
        own = slot.store[slot.key].detach()
        equal = [
            index
            for index, original in enumerate(originals)
            if (original.dtype, original.numel()) == (own.dtype, own.numel())
            and torch.equal(original.flatten(), own.flatten())
        ]
        if equal:
            index = max(equal, key=functools.partial(closeness, slot))
            unused.pop(index, None)
            slot.store[slot.key] = instance.weights[index].view(own.shape)
        else:
            slot.store[slot.key] = (
                own.to(instance.task.dtype) if instance.task.dtype and own.is_floating_point() else own
            )
            unmatched += [slot.name] if slot.is_parameter else []
    return unmatched
