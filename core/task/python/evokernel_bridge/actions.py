"""What the bridge can be asked. Imports take most of a short command's time, so they wait for a need."""

import functools
import importlib
import sys
from collections.abc import Callable

from .channel import Message
from .instance import Instance
from .task import Task

Action = Callable[[Task, Message], Message]

FIRST_RUNS = {"describe", "parts"}  # they report what the task needs
TIMINGS = {"baseline", "package"}
_ACTIONS = {
    "describe": (".describe", "describe"),
    "trials": (".trials", "write_trials"),
    "intermediates": (".intermediates", "write_intermediates"),
    "baseline": (".baseline", "serve"),
    "package": (".package", "serve"),
    "parts": (".extraction.parts", "list_parts"),
}
_LEAST_TASK = Task("""
import torch
def get_inputs(): return [torch.ones(2, 2)]
def get_init_inputs(): return [2, 2]
Model = torch.nn.Linear
""")


def seed_generators() -> None:
    """Making a model seeds them, so that what a task draws as it is imported is always the same."""
    Instance(_LEAST_TASK)


@functools.cache
def _import_tracing() -> None:
    """PyTorch imports its tracers on first use."""
    from .cost import measure
    from .graph import export_graph

    measure(_LEAST_TASK)
    export_graph(Instance(_LEAST_TASK))


def prepare(request: Message) -> Action:
    """Before the fork, so that later children find the imports done."""
    if plugin := request.get("plugin"):  # a backend's own
        sys.path += {plugin["folder"]} - set(sys.path)
    module, function = (plugin["module"], request["action"]) if plugin else _ACTIONS[request["action"]]
    action: Action = getattr(importlib.import_module(module, __package__), function)
    if request["action"] in FIRST_RUNS | {"intermediates"} or request.get("compile"):
        _import_tracing()
    return action
