"""Tasks whose loops and lengths come from their data, long loops, and tasks that take gradients."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, python_with_torch

FOLDER = Path(__file__).parent / "looping"
CASES = (FOLDER / "cases.py").read_text()
NAMES = [name for name in re.findall(r"^def (\w+)\(self", CASES, re.MULTILINE) if name != "route"]
REFUSED = [name for name in NAMES if name.startswith("refused_")]
SCAN = """import torch
steps = 120
class Model(torch.nn.Module):
    def forward(self, x):
        out, state = torch.empty_like(x), torch.zeros(16)
        for t in range(steps):
            for _ in range(3):
                state = state * 0.75 + 0.125
            out[t] = state = (state + x[t]).tanh()
        return out
def get_inputs(): return [torch.randn(steps, 16)]
"""


def faults_of(names):
    command = [python_with_torch(), "-B", FOLDER / "compare.py", *names]
    environment = os.environ | {"PYTHONPATH": str(BUILD / "share/evokernel/python")}
    return json.loads(subprocess.check_output(command, env=environment))


def written(folder, text):
    (folder / "op.py").write_text(text)
    return folder / "op.py"


def task_of(name):
    arguments = re.search(rf"def {name}\(self, (.*)\)", CASES)[1].split(", ")
    inputs = f"def get_inputs(): return list(map(inputs().get, {arguments}))\n"
    return f"{CASES}class Model(Layers): forward = {name}\n{inputs}"


@pytest.mark.parametrize("share", range(4))
def test_graphs_agree_with_pytorch_at_every_length(share):
    names = [name for name in NAMES if name not in (*REFUSED, "ragged_result")][share::4]
    assert faults_of(names) == dict.fromkeys(names, "")


def test_a_refusal_names_its_line_and_its_cause():
    faults = faults_of([*REFUSED, "ragged_result"])
    assert faults.pop("ragged_result") == "the shapes of its results depend on its data"
    for fault in faults.values():
        line = CASES.splitlines()[int(fault.split(":")[1]) - 1]
        assert line.split("  # ")[1] in fault


@pytest.mark.parametrize(("name", "target"), [("sliced_cache", "ascend-emu"), ("experts_by_masks", "cpu")])
def test_a_kernel_passes_with_garbage_past_its_lengths(evokernel, tmp_path, name, target):
    (task,) = evokernel("run", written(tmp_path, task_of(name)), "--target", target, "--budget", 1)["tasks"]
    assert task["solved"]


def test_a_long_loop_writes_each_row_of_its_result_once(evokernel, tmp_path):
    task = written(tmp_path, SCAN)
    assert "select_scatter" not in evokernel.text("compile", task, "--level", "lowered")
    assert evokernel("run", task, "--budget", 1)["tasks"][0]["solved"]


@pytest.mark.parametrize(("steps", "cause"), [(2100, "at most 2000 can be built"), (6000, "over 50,000")])
def test_a_loop_that_is_too_long_is_refused(evokernel, tmp_path, steps, cause):
    (task,) = evokernel("run", written(tmp_path, SCAN), "--set", f"steps={steps}", status=1)["tasks"]
    assert cause in task["stop_reason"]
