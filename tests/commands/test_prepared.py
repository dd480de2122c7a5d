"""Kernels that prepare their weights: on the emulator, and on their way out of the workbench."""

import json
import subprocess

import pytest
from conftest import ENVIRONMENT, python_with_torch
from prepared_kernels import TASK, for_device, verify

USES = """
import copy, ctypes, torch, fast
from torch.testing import assert_close
count = ctypes.c_int.in_dll(fast.model_new.runtime.build.library(""), "preparations")
model = fast.ModelNew().eval()
model.fallback = False

def preparations(call=model, of=model):
    before = count.value
    for rows in (2, 2, 3, 3):
        x = torch.randn(rows, 2048)
        assert_close(call(x), x + 2 * of.w)
    return count.value - before

assert preparations() == 4
model.w.data.add_(1)
assert preparations() == 4
model.freeze_prepared_weights()
assert [preparations(), preparations()] == [1, 0]

torch.set_grad_enabled(False)
assert preparations() == 0
for change in (
    lambda: model.w.mul_(3),
    lambda: model.load_state_dict({"w": torch.randn(2048)}),
    lambda: setattr(model.w, "data", torch.randn(2048)),
    lambda: [setattr(model.w, "data", torch.randn(2048)) for _ in range(2)],
    lambda: setattr(model, "w", torch.nn.Parameter(torch.randn(4096)[::2])),
    lambda: setattr(model, "w", torch.nn.Parameter(torch.randn(2048))),
    lambda: (model.w.data.add_(1), model.freeze_prepared_weights()),
):
    change()
    assert [preparations(), preparations()] == [1, 0]

twin = copy.deepcopy(model)
twin.w.data.add_(1)
assert [preparations(twin, twin), preparations()] == [4, 0]
assert preparations(lambda x: fast.kernel(x, twin.w), twin) == 4

compiled = torch.compile(model, backend="eager", fullgraph=True)
assert preparations(compiled) == 0
model.w.add_(1)
assert preparations(compiled) == 1
model.freeze_prepared_weights(False).w.data.add_(1)
assert [preparations(compiled), preparations()] == [4, 4]
"""


def test_an_export_never_serves_stale_weights(evokernel, tmp_path):
    vary = ("--vary", "rows=2,3")
    verify(evokernel, tmp_path, "cpu", "", "", *vary)
    export = ("export", tmp_path / "shift.py", "--eval", *vary, "--as")
    evokernel(*export, "torch", "-o", tmp_path / "fast")
    assert "freeze_prepared_weights()" in (tmp_path / "fast/README.md").read_text()
    subprocess.run([python_with_torch(), "-B", "-c", USES], cwd=tmp_path, env=ENVIRONMENT, check=True)

    evokernel(*export, "source", "-o", tmp_path / "c")
    for command in (["cmake", "-S.", "-Bbuild", "-GNinja"], ["cmake", "--build", "build"]):
        subprocess.run(command, cwd=tmp_path / "c", check=True)
    assert "read 3 tensors" in subprocess.check_output(tmp_path / "c/build/example", text=True)


def test_the_emulator_models_prepare_apart_and_a_project_carries_it(evokernel, tmp_path):
    latency = verify(evokernel, tmp_path, "ascend-emu")["latency"]
    assert latency["preparation"]["bytes"] == 8192
    # Each entry point makes the same launch.
    assert latency["preparation"]["microseconds"] == pytest.approx(latency["microseconds"], rel=0.1)

    export = ("export", tmp_path / "shift.py", "--eval", "--as", "ascend-project", "-o", tmp_path / "project")
    assert "prepares its weights in each" in evokernel(*export)["notes"][0]
    project = json.loads((tmp_path / "project/kernel.json").read_text())["verdict"]["latency"]
    assert project["preparation"] is None and project["microseconds"] > 1.8 * latency["microseconds"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("in[1], (GM_ADDR)prepared", "in[0], (GM_ADDR)prepared", "in `prepare` touches input `x`"),
        ("(GM_ADDR)out[0]", "(GM_ADDR)in[2]", "writes to the prepared weights"),
        ("prepared, void* stream) {", "prepared, void* stream) { *(char*)prepared = 0;", "host code touched"),
    ],
)
def test_the_emulator_guards_prepare(evokernel, tmp_path, old, new, words):
    assert words in str(verify(evokernel, tmp_path, "ascend-emu", old, new, status=1)["gates"])


def test_a_model_is_told_of_prepare_in_evaluation(evokernel, tmp_path):
    (tmp_path / "shift.py").write_text(TASK)
    (tmp_path / "reply.md").write_text(f"```cpp\n{for_device('.asc')}```\n")
    model = f"command:cat {tmp_path / 'reply.md'}"
    (result,) = evokernel("run", tmp_path / "shift.py", "--eval", "--generator", model, "--budget", 1)[
        "tasks"
    ]
    assert (
        "`run` finds the result at `in[task::inputs]`" in evokernel("show", result["best_commit"])["prompt"]
    )
