import pytest


def test_inspect_gives_the_signature(evokernel):
    task = evokernel("inspect", "layer_norm", "--set", "tokens=3", "--dtype", "bfloat16")
    assert [(t["name"], t["dtype"], t["shape"]) for t in task["inputs"] + task["outputs"]] == [
        ("x", "bfloat16", [3, 4096]),
        ("norm.weight", "bfloat16", [4096]),
        ("norm.bias", "bfloat16", [4096]),
        ("result", "bfloat16", [3, 4096]),
    ]
    assert task["warnings"] == []


def test_inspect_warns_of_what_the_builtin_generator_cannot_lower(evokernel, tmp_path):
    (tmp_path / "wide.py").write_text(
        "import torch\nclass Model(torch.nn.Module):\n  def forward(self, x): return x.exp()\n"
        "def get_inputs(): return [torch.rand(64, dtype=torch.float64)]\n"
    )
    (warning,) = evokernel("inspect", tmp_path / "wide.py", "--target", "ascend-emu")["warnings"]
    assert "built-in generator" in warning and "float64" in warning


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("run", "sofmax"), "The samples are:"),
        (("gui", "softmax", "matmul", "--from", "kernel.asc"), "--from takes one task"),
        (("run", "softmax", "--target", "tpu"), "the targets are: ascend-emu, cpu"),
        (("run", "softmax", "--generator", "oracle"), "The generator `builtin`"),
        (("run", "softmax", "--budget", 0), "--budget"),
        (("run", "softmax", "--set", "keys=many"), "NAME=NUMBER"),
        (("run", "softmax", "--fit", "huge"), "laptop"),
        (("run", "softmax", "--tolerance", 0.1), "--check paper"),
        (("verify", "softmax", "missing.cpp"), "missing.cpp: No such file"),
        (("show", "abc123"), "no attempt 'abc123'"),
        (("memory", "pin", "nothing"), "no memory item"),
        (("export", "softmax", "--as", "torch", "-o", "unused"), "run it first"),
    ],
)
def test_bad_input_names_its_cause(evokernel, arguments, cause):
    assert cause in evokernel(*arguments, status=2)["error"]
    assert cause in evokernel.errors
