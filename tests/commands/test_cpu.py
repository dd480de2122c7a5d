import subprocess

import pytest
from conftest import ENVIRONMENT, python_with_torch

pytestmark = pytest.mark.timed

TASK = """
import torch
rows = 64
class Model(torch.nn.Module):
    def __init__(self, factor=2.0):
        super().__init__()
        self.linear, self.factor = torch.nn.Linear(48, 40), factor
    def forward(self, x):
        return self.linear(x).relu() * self.factor, {"doubled": x.mul_(2).sum(1)}
def get_inputs(): return [torch.randn(rows, 48)]
"""

USE_EXPORT = """
import warnings, torch, model_new
torch.set_grad_enabled(False)
original, fast = model_new.Model(), model_new.ModelNew()
fast.load_state_dict(original.state_dict())

def warnings_from(model, reference, x):
    y = x.clone()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.testing.assert_close((model(x), x), (reference(y), y), rtol=1e-4, atol=1e-4)
    return [str(warning.message) for warning in caught]

assert warnings_from(fast, original, torch.randn(48, 64).T) == []
assert model_new.runtime.build.library.cache_info().currsize == 1
assert "other sizes" in warnings_from(fast, original, torch.randn(3, 48))[0]
assert warnings_from(fast, original, torch.randn(5, 48)) == [], "it warns once"
tripled, original.factor = model_new.ModelNew(3.0), 3.0
tripled.load_state_dict(original.state_dict())
assert "constructor" in warnings_from(tripled, original, torch.randn(64, 48))[0]
"""


@pytest.fixture(scope="module")
def solved(new_program, tmp_path_factory):
    program = new_program()
    program.task = tmp_path_factory.mktemp("task") / "block.py"
    program.task.write_text(TASK)
    (program.result,) = program("run", program.task, "--target", "cpu", "--budget", 2)["tasks"]
    return program


def test_the_speedup_is_against_the_faster_baseline(solved):
    result, baseline = solved.result, solved.result["baseline"]
    assert result["latency_kind"] == "measured"
    assert result["baseline_us"] == min(baseline["eager_us"], baseline["compiled_us"])
    assert result["speedup"] == pytest.approx(result["baseline_us"] / result["module_us"])
    assert result["kernel_speedup"] == pytest.approx(result["baseline_us"] / result["best_us"])
    assert "vectorised" in baseline["compiled_note"]


def test_an_export_replaces_the_model(solved, tmp_path):
    exported = solved("export", solved.task, "--as", "torch", "-o", tmp_path, "--set", "rows=64")
    assert exported["check"] == "strict"
    subprocess.run([python_with_torch(), "-c", USE_EXPORT], cwd=tmp_path, env=ENVIRONMENT, check=True)


def test_verify_records_any_file_with_its_verdict(solved, tmp_path):
    best = solved.result["best_commit"]
    source, file = solved("show", best)["source"], tmp_path / "edited kernel.cpp"
    verify = ("verify", solved.task, file, "--target", "cpu")

    file.write_text(("// déjà vu\n" + source).replace("\n", "\r\n"), encoding="utf-16")
    good = solved(*verify, "--parent", best[:8])
    assert (good["outcome"], good["check"], good["audit"], good["parent"]) == (
        "feasible",
        "strict",
        "not run",
        best,
    )
    assert [gate["status"] for gate in good["gates"].values()] == ["passed"] * 3

    file.write_text(source.replace("* 2.0f", "* 2.002f"))
    wrong = solved(*verify, status=1)
    assert (wrong["outcome"], wrong["latency_us"], wrong["gates"]["correctness"]["status"]) == (
        "infeasible",
        None,
        "failed",
    )
    assert wrong["commit"] in solved.git("rev-list", "--all")

    lenient = solved(*verify, "--check", "paper")
    solved(*verify, "--check", "paper", "--tolerance", 1e-5, status=1)
    assert (
        solved("export", "block", "--as", "source", "-o", tmp_path, "--set", "rows=64")["commit"]
        != lenient["commit"]
    )


def test_several_problems_are_listed(solved, tmp_path):
    (tmp_path / "empty.cpp").write_text("")
    solved("verify", solved.task, tmp_path / "empty.cpp", "--target", "cpu", "--set", "rows=5", status=1)
    error = solved("export", "block", "--as", "torch", "-o", tmp_path, status=2)["error"]
    assert "rows=64" in error and "rows=5" in error
    solved("export", "block", "--as", "torch", "-o", tmp_path, "--set", "rows=5", status=1)
