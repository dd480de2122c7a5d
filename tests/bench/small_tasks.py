"""Writes a benchmark's tasks from one expression each, and runs the program on them."""

import json
import subprocess
from pathlib import Path

PROGRAM = Path(__file__).parents[2] / "build/bin/evokernel"

TASK = """import torch
from torch import nn
from torch.nn import functional as F

{sizes}


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        {layers}

    def forward(self, {names}):
        return {result}


def get_inputs():
    return [{inputs}]
"""


def task_text(result, inputs, sizes, layers="pass"):
    """`inputs` has the expression for each argument."""
    return TASK.format(
        sizes="\n".join(f"{name} = {size}" for name, size in sizes.items()),
        layers=layers,
        names=", ".join(inputs),
        result=result,
        inputs=", ".join(inputs.values()),
    )


def answer_of(program, workspace, *arguments):
    command = [program, *map(str, arguments), "--workspace", workspace, "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
