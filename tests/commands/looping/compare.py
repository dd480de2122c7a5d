"""Prints, for each case, how its graphs differ from PyTorch on many inputs, or why it has none."""

import inspect
import json
import sys
from pathlib import Path

import cases
import torch
from evokernel_bridge import graph
from evokernel_bridge.errors import locate
from evokernel_bridge.instance import Instance
from evokernel_bridge.task import Task
from evokernel_bridge.traced import Evaluator

DRAWS = 25


def task_text(name):
    arguments = list(inspect.signature(getattr(cases, name)).parameters)[1:]
    inputs = f"def get_inputs(): return list(map(inputs().get, {arguments}))\n"
    return f"{Path(cases.__file__).read_text()}class Model(Layers): forward = {name}\n{inputs}"


def fault(name):
    instance = Instance(Task(task_text(name)))
    instance.run(instance.tensors)
    for graph.MOST_OPERATORS_TO_EXPORT in (10**6, 0):  # both tracers
        try:
            traced = graph.exported(instance, [])
        except NotImplementedError as error:
            return locate(error, instance.task.files) or str(error)
        for _ in range(DRAWS):
            tensors = instance.draw_arguments() + instance.weights
            results = Evaluator(traced).results(tensors)
            try:
                torch.testing.assert_close(list(results), instance.run(tensors), equal_nan=True)
            except AssertionError as error:
                return str(error)
    return ""


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    torch.set_num_threads(1)
    print(json.dumps({name: fault(name) for name in sys.argv[1:]}))
