"""Makes a project's `ModelNew` as the paper's harness does: from the same seed and arguments as `Model`."""

import ast
import functools
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any

import torch
from evokernel_bridge.instance import Instance, Slot, seed_everything, weight_slots
from evokernel_bridge.portable import OnDevice
from torch import Tensor, nn

from .operators import Operator
from .refusals import run_time_failure

LIBRARY = "custom_ops_lib"
Functions = dict[str, Callable[..., Any]]


def functions_without_binding(operators: Sequence[Operator]) -> Functions:
    """Each takes an operator's inputs and then its attributes, and returns its outputs."""

    def call(operator: Operator, /, *arguments: Any, **keywords: Any) -> Any:
        parts = [*operator.inputs, *operator.attributes]
        given = dict(zip((part["name"] for part in parts), arguments, strict=False)) | keywords
        values = [given.get(part["name"]) for part in parts]
        inputs, attributes = values[: len(operator.inputs)], values[len(operator.inputs) :]
        outputs = operator.infer(inputs, attributes)
        operator.launch(inputs, attributes, outputs)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    return {operator.definition["function"]: functools.partial(call, operator) for operator in operators}


def _install(functions: Functions) -> None:
    library = sys.modules[LIBRARY] = types.ModuleType(LIBRARY)
    spaces: dict[str, Functions] = {}
    for name, function in functions.items():
        space, _, short = name.rpartition(".")
        (spaces.setdefault(space, {}) if space else vars(library))[short] = function
    for space, members in spaces.items():
        setattr(torch.ops, space, types.SimpleNamespace(**members))
    vars(torch.ops)["load_library"] = lambda _: None
    setattr(Tensor, "is_npu", True)  # noqa: B010


def make_model(text: str, file: str, functions: Functions, instance: Instance) -> nn.Module:
    _install(functions)
    return model_from(OnDevice("cpu").visit(ast.parse(text, file)), file, instance)


def model_from(tree: ast.Module, file: str, instance: Instance) -> nn.Module:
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
    strangers = []

    def kinship(own: Slot, index: int) -> tuple[bool, bool, bool]:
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
            index = max(equal, key=functools.partial(kinship, slot))
            unused.pop(index, None)
            slot.store[slot.key] = instance.weights[index].view(own.shape)
        else:
            slot.store[slot.key] = (
                own.to(instance.task.dtype) if instance.task.dtype and own.is_floating_point() else own
            )
            strangers += [slot.name] if slot.is_parameter else []
    return strangers
