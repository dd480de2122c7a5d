"""Offers a project's operators to its `ModelNew`, under the names that it calls them by."""

import functools
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .operators import Operator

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


def install(functions: Functions) -> None:
    library = sys.modules[LIBRARY] = types.ModuleType(LIBRARY)
    spaces: dict[str, Functions] = {}
    for name, function in functions.items():
        space, _, short = name.rpartition(".")
        (spaces.setdefault(space, {}) if space else vars(library))[short] = function
    for space, members in spaces.items():
        setattr(torch.ops, space, types.SimpleNamespace(**members))
    vars(torch.ops)["load_library"] = lambda _: None
    setattr(Tensor, "is_npu", True)  # noqa: B010
