"""Answers a request to list a model's submodules by their share of its time, each as a task."""

import ast
import contextlib
import re
import statistics
import time
from collections import Counter

from evokernel_runtime.tensors import dtype_name
from torch.utils import _pytree as pytree

from ..channel import Message
from ..describe import sizes_asked
from ..instance import Instance
from ..task import Task
from .calls import Call, Given, record_calls, recording_constructors
from .task_text import UnwritableError, Writer, fingerprint

MOST_RUNS = 9
ENOUGH_SECONDS = 3


def _time(instance: Instance, calls: list[Call]) -> None:
    """Gives each call its median time over a few more runs."""
    runs: list[list[Call]] = []
    end = time.perf_counter() + ENOUGH_SECONDS
    while len(runs) < MOST_RUNS and time.perf_counter() < end:
        runs.append(record_calls(instance, instance.arguments))
    runs = [run for run in runs if len(run) == len(calls)] or [calls]  # a model may choose at random
    for call, repeats in zip(calls, zip(*runs, strict=True), strict=True):
        call.seconds = statistics.median(repeat.seconds for repeat in repeats)
        call.own_seconds = statistics.median(repeat.own_seconds for repeat in repeats)


def _trace_size(instance: Instance, calls: list[Call], name: str) -> None:
    """Notes the axes that follow a size of the model's inputs, so that tasks can name it, and vary it."""
    value = instance.task.sizes[name]
    other = value - 1 if value > 1 else 2
    arguments = instance.arguments_at({name: other})
    if [a.shape for a in arguments] == [a.shape for a in instance.arguments]:
        return
    for call, changed in zip(calls, record_calls(instance, arguments), strict=False):
        for given, now in zip(
            call.tensors, changed.tensors if changed.path == call.path else [], strict=False
        ):
            for axis, (before, after) in enumerate(zip(given.shape, now.shape, strict=False)):
                if before * other == after * value > 0 and name not in given.sizes.get(axis, []):
                    given.sizes.setdefault(axis, []).append(name)


def _form(given: Given) -> str:
    return f"{dtype_name(given.dtype)}{given.shape}"


def _merged(calls: list[Call]) -> list[list[Call]]:
    groups: dict[str, list[Call]] = {}
    for call in calls:
        arguments = pytree.tree_map_only(Given, _form, call.arguments)
        groups.setdefault(f"{fingerprint(call.module)} {call.weight_types} {arguments}", []).append(call)
    for group in groups.values():
        for first, *others in zip(*(call.tensors for call in group), strict=True):
            for other in others:
                first.widen(other)
    return sorted(groups.values(), key=lambda group: -sum(call.seconds for call in group))


def _names(groups: list[list[Call]]) -> list[str]:
    """By class, and by place too where classes recur. They do not depend on the timing."""

    def word(text: str) -> str:
        return re.sub(r"\W|(?<=[a-z0-9])(?=[A-Z])(?!LU)|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", text).lower()

    classes = Counter(type(group[0].module).__name__ for group in groups)
    paths = Counter(group[0].path for group in groups)
    names = []
    for call, *_ in groups:
        parts = [word(type(call.module).__name__)]
        parts += [word(call.path)] if classes[type(call.module).__name__] > 1 else []
        parts += ["x".join(map(str, t.shape)) for t in call.tensors] if paths[call.path] > 1 else []
        names.append("_".join(parts))
    return [name if names.index(name) == at else f"{name}_{at}" for at, name in enumerate(names)]


def _without_inputs(task: Task) -> str:
    """The model's file at its sizes. With no `get_inputs`, it is not taken for one of the tasks beside it."""
    tree = task.tree()
    tree.body = [statement for statement in tree.body if getattr(statement, "name", "") != "get_inputs"]
    return ast.unparse(tree) + "\n"


def list_parts(task: Task, request: Message) -> Message:
    task = task.at(sizes_asked(task))
    with recording_constructors() as made:
        instance = Instance(task)
    calls = record_calls(instance, instance.arguments, with_values=True)
    _time(instance, calls)
    for name in task.sizes:
        with contextlib.suppress(Exception):  # such as the number of features, which the weights fix
            _trace_size(instance, calls, name)

    whole, groups, parts = calls[0].seconds, _merged(calls[1:]), []
    for name, group in zip(_names(groups), groups, strict=True):
        call, paths = group[0], list(dict.fromkeys(call.path for call in group))
        mode = " Run it with --eval." if task.evaluation_mode else ""
        heading = f"{type(call.module).__name__} as {task.file} calls it at {call.path}.{mode}"
        text = failure = ""
        try:
            text = f"# {ascii(heading)[1:-1]}\n\n{Writer(instance, request['home'], made, call).text()}"
        except UnwritableError as error:
            failure = str(error)
        parts.append(
            {
                "name": name,
                "class": type(call.module).__name__,
                "paths": paths,
                "calls": len(group),
                "inputs": list(map(_form, dict.fromkeys(call.tensors))),
                "share": sum(call.seconds for call in group) / whole,
                "own_share": sum(call.own_seconds for call in group) / whole,
                "text": text,
                "failure": failure,
            }
        )
    return {"microseconds": whole * 1e6, "parts": parts, "home": _without_inputs(task)}
