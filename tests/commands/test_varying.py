"""--vary and --baseline."""

import math
import subprocess
import sys

import operator_project
import pytest
from conftest import ENVIRONMENT, python_with_torch

TASK = """
import torch
tokens, features = 16, 8
class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(features))
    def forward(self, x):
        return x * self.weight
def get_inputs(): return [torch.randn(tokens, features)]
"""
KERNEL = """
#include "task.h"
extern "C" size_t workspace_bytes(const int64_t* sizes) { return task::in_x::count(sizes) * sizeof(float); }
extern "C" void run(void* const* in, void* const* out, const int64_t* sizes, void* workspace, void*) {
    const int64_t rows = sizes[task::vary_tokens::index];
    const int64_t width = task::in_x::extent(sizes, 1);
    const auto *x = (const float*)in[0], *weight = (const float*)in[1];
    auto *spare = (float*)workspace, *y = (float*)out[0];
    for (int64_t i = 0; i < rows * width; ++i) spare[i] = x[i] * weight[i % width];
    for (int64_t i = 0; i < rows * width; ++i) y[i] = spare[i];
}
"""
STRIDED = """
import torch
from fast import ModelNew
model = ModelNew()
with torch.no_grad():
    for x in (torch.randn(tokens, 8) for tokens in range(1, 9)):
        torch.testing.assert_close(model(x), x[::3].flatten())
"""
VARY = ("--vary", "tokens=1,4,200")


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


def geometric_mean(values):
    return math.prod(values) ** (1 / len(values))


@pytest.mark.timed
def test_the_latency_is_the_geometric_mean_over_the_listed_sizes(evokernel, write):
    verdict = evokernel("verify", write("scale.py", TASK), write("k.cpp", KERNEL), "-t", "cpu", *VARY)
    by_size = verdict["latency"]["by_size"]
    assert [at["sizes"] for at in by_size] == [{"tokens": 1}, {"tokens": 4}, {"tokens": 200}]
    assert verdict["latency_us"] == pytest.approx(geometric_mean([at["microseconds"] for at in by_size]))


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ("= spare[i];", "= rows == 137 ? 0 : spare[i];", "tokens=137, which is not listed"),
        ("= spare[i];", "= rows % 4 == 3 ? 0 : spare[i];", "tokens=3, which is not listed"),
        ("= spare[i];", "= rows + 1 == task::vary_tokens::greatest ? 0 : spare[i];", "tokens=199, which"),
        ("const int64_t rows", "static int64_t rows", "tokens=4."),
        ("sizes[task::vary_tokens::index]", "task::in_x::max_shape[0]", "tokens=1."),
    ],
)
def test_a_kernel_that_is_wrong_at_some_sizes_is_rejected(evokernel, write, old, new, place):
    kernel = write("k.cpp", KERNEL.replace(old, new))
    verdict = evokernel("verify", write("scale.py", TASK), kernel, "-t", "cpu", *VARY, status=1)
    assert f"This was at {place}" in verdict["gates"]["correctness"]["message"]


@pytest.mark.parametrize(
    ("forward", "setting", "reason"),
    [
        ("x * self.weight", "features=2,8", "fails on the inputs of features=2 (scale.py:9: RuntimeError"),
        ("x.view(-1, 16)", "tokens=2,4", "fails on the inputs of tokens=3"),
        ("x / tokens", "tokens=1,4", "uses the size itself"),
        ("x.squeeze()", "tokens=1,4", "rank or type at tokens=1 and tokens=4"),
        ("x[:20]", "tokens=1,64", "the shape of `result` follows it by no sum"),
        ("x", "rows=1,4", "it has no size `rows`"),
        ("x", "tokens=4", "two or more values"),
        ("x", "tokens=0,4", "'0' is not a whole number from 1"),
    ],
)
def test_a_size_that_cannot_vary_is_refused_with_the_reason(evokernel, write, forward, setting, reason):
    task = write("scale.py", TASK.replace("x * self.weight", forward))
    assert reason in evokernel("inspect", task, "--vary", setting, status=2)["error"]


def test_shapes_are_formulas_even_where_the_graph_is_lost(evokernel, write):
    text = TASK.replace("x * self.weight", "x[::2], torch.cat([x, x[:1], x]), (x @ x.T).flatten()")
    text = text.replace("flatten()", "flatten() * x.shape[0] ** -0.5")
    problem = evokernel("inspect", write("scale.py", text), "--vary", "tokens=1,12")
    assert [output["formulas"] for output in problem["outputs"]] == [
        ["(tokens+1)/2", "8"],
        ["2*tokens+1", "8"],
        ["tokens*tokens"],
    ]
    assert "{(sizes[0]+1)/2, 8}" in problem["header"]
    assert "cannot draft" in problem["warnings"][-1]


def test_long_strides_and_flattened_ones_have_formulas_and_a_graph(evokernel, write):
    text = TASK.replace("x * self.weight", "x[5::20], x[::3].flatten(), x[::2] @ x[::2].T")
    problem = evokernel("inspect", write("scale.py", text), "--vary", "tokens=6,300")
    assert [output["formulas"] for output in problem["outputs"]] == [
        ["(tokens+14)/20", "8"],
        ["8*((tokens+2)/3)"],
        ["(tokens+1)/2", "(tokens+1)/2"],
    ]
    assert problem["warnings"] == []


def test_a_package_serves_every_size_of_a_strided_axis(evokernel, write, tmp_path):
    task = write("scale.py", TASK.replace("x * self.weight", "(x[::3] * self.weight).flatten()"))
    flags = ("-t", "cpu", "--vary", "tokens=1,8")
    evokernel("verify", task, write("k.schedule", "inline *"), *flags)
    evokernel("export", task, *flags, "--as", "torch", "--no-fallback", "-o", tmp_path / "fast")
    subprocess.run([python_with_torch(), "-B", "-c", STRIDED], cwd=tmp_path, env=ENVIRONMENT, check=True)


def test_a_projects_tiling_is_run_for_each_size(evokernel, write):
    task, vary = write("shift.py", operator_project.TASK), ("--vary", "rows=2,5")
    verdict = evokernel("verify", task, write("right.py", operator_project.SIX_STRINGS), *vary)
    assert "2 listed sizes and 2 others" in verdict["gates"]["correctness"]["message"]
    wrong = operator_project.SIX_STRINGS.replace(
        "Dim(shape.GetDim(0))", "Dim(shape.GetDim(0) == 3 ? 2 : shape.GetDim(0))"
    )
    verdict = evokernel("verify", task, write("wrong.py", wrong), *vary, status=1)
    assert "rows=3, which is not listed" in verdict["gates"]["correctness"]["message"]


@pytest.mark.timed
def test_the_prompt_states_the_range_and_the_headline_is_against_the_fastest_baseline(evokernel, write):
    rival = TASK.replace("class Model", "class ModelNew")
    baselines = {
        "right.py": rival.replace("x * self.weight", "torch.mul(x, self.weight)"),
        "weightless.py": rival.replace("x * self.weight", "x.clone()"),
        "lacking.py": "import no_such_library\n" + rival,
    }
    flags = [word for name, text in baselines.items() for word in ("--baseline", write(name, text))]
    model = write("model.py", f"import sys; sys.stdin.read(); print({'```cpp' + KERNEL + '```'!r})")
    flags += ["--generator", f"command:{sys.executable} {model}", "--budget", 1, "--vary", "tokens=2,3"]
    result = evokernel("run", write("scale.py", TASK), "-t", "cpu", *flags)["tasks"][0]

    prompt = evokernel("show", result["best_commit"])["prompt"]
    assert "`tokens` is any whole number from 2 to 3" in prompt
    assert "ignore `sizes`" not in prompt
    baseline = result["baseline"]
    right, weightless, lacking = baseline["others"]
    assert weightless["microseconds"] is None
    assert "output 0 is wrong" in weightless["failure"]
    assert "lacking.py:1: ModuleNotFoundError" in lacking["failure"]
    assert result["baseline_us"] == min(baseline["eager_us"], baseline["compiled_us"], right["microseconds"])
    assert result["best_us"] == pytest.approx(geometric_mean([at["best_us"] for at in result["by_size"]]))
