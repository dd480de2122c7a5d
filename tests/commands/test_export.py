import json
import os
import re
import subprocess
import sys

import operator_project
import pytest
from conftest import ENVIRONMENT, python_with_torch

WIDE = """
import torch
from helpers import SHIFT
rows, columns = 4096, 320
class Model(torch.nn.Module):
    def __init__(self, columns):
        super().__init__()
        self.scales = torch.nn.ParameterList([torch.randn(columns)])
    def forward(self, x, factor):
        return (x * self.scales[0] + SHIFT).relu() * factor
def get_inputs(): return [torch.randn(rows, columns), 0.5]
def get_init_inputs(): return [columns]
"""

USE_INSTALLED = """
import pickle, warnings, torch
from task_7_wide_block_kernel import Model, ModelNew, Unverified, kernel
warnings.simplefilter("error", UserWarning)
original, fast, x = Model(320), ModelNew(columns=320), torch.randn(4096, 320)
fast.load_state_dict(original.state_dict())
fast.fallback = False

def refusal(call, *arguments):
    try:
        call(*arguments)
    except Unverified as error:
        return str(error)

assert "gradients" in refusal(fast, x, 0.5)
torch.set_grad_enabled(False)
expected = original(x, 0.5)
for result in (fast(x, factor=0.5), kernel(x, fast.scales[0]), pickle.loads(pickle.dumps(fast))(x, 0.5)):
    torch.testing.assert_close(result, expected)
unaligned = torch.empty(x.numel() + 1)[1:].view_as(x).copy_(x)
torch.testing.assert_close(fast(unaligned, 0.5), expected)
assert "scalar" in refusal(fast, x, 0.25) and "types" in refusal(fast, x.double(), 0.5)
assert "sizes" in refusal(kernel, x[1:], fast.scales[0]) and "device" in refusal(fast, x.to("meta"), 0.5)
checks = ("test_schema", "test_faketensor")
torch.library.opcheck(kernel.operator, (x, fast.scales[0].data), test_utils=checks)

graphs = []
compiled = torch.compile(fast, fullgraph=True, backend=lambda graph, _: graphs.append(graph.code) or graph)
torch.testing.assert_close(compiled(x, 0.5), expected)
assert "torch.ops.evokernel" in graphs[0] and "relu" not in graphs[0]
fast.fallback = True
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    torch.testing.assert_close(compiled(x[:5], 0.5), expected[:5])
assert ["other sizes" in str(w.message) for w in caught if "original" in str(w.message)] == [True]
"""

HALVE = """
import torch
count = 2_000_000
class Model(torch.nn.Module):
    def forward(self, x): return x * 0.5
def get_inputs(): return [torch.randn(count)]
"""

HALVE_KERNEL = """
#include "task.h"
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void*) {
    for (int64_t i = 0; i < COUNT; ++i) static_cast<float*>(out[0])[i] = static_cast<float*>(in[0])[i] * 0.5f;
}
"""

# Model-written: x * scale + bias in steps, with each kind of argument that a launch can pass.
STEPS = """
#include "kernel_operator.h"
#include "task.h"
using namespace AscendC;
constexpr int32_t kColumns = task::in_x::shape[1];
struct Rows { int32_t first; int16_t unused; };
namespace steps {
template <bool kAdds>
__global__ __vector__ __aicore__ void row(__gm__ float* x, GM_ADDR bias, GM_ADDR y, Rows rows, float scale) {
    GlobalTensor<float> from, offset, to;
    from.SetGlobalBuffer(x + (rows.first + GetBlockIdx()) * kColumns);
    offset.SetGlobalBuffer((__gm__ float*)bias);
    to.SetGlobalBuffer((__gm__ float*)y + GetBlockIdx() * kColumns);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 2 * kColumns * sizeof(float));
    LocalTensor<float> tile = buffer.Get<float>();
    DataCopy(tile, from, kColumns);
    DataCopy(tile[kColumns], offset, kColumns);
    PipeBarrier<PIPE_ALL>();
    if (kAdds) Add(tile, tile, tile[kColumns], kColumns); else Muls(tile, tile, scale, kColumns);
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, tile, kColumns);
}
}
// Scales half of the rows.
static void scale_half(void* const* in, GM_ADDR to, int first, void* stream) {
    steps::row<false><<<4, nullptr, stream>>>((float*)in[0], (GM_ADDR)in[1], to, Rows{first}, 1.5f);
}
extern "C" size_t workspace_bytes(const int64_t*) { return task::in_x::count * 4; }
extern "C" void run(void* const* in, void* const* out, const int64_t*, void* work, void* stream) {
    for (int first = 0; first < 8; first += 4)
        scale_half(in, (GM_ADDR)work + first * kColumns * 4, first, stream);
    steps::row<true><<<8, nullptr, stream>>>((float*)work, (GM_ADDR)in[1], (GM_ADDR)out[0], Rows{0}, 0.0f);
}
"""


def python(*arguments, status=0, **options):
    command = [python_with_torch(), *map(str, arguments)]
    done = subprocess.run(command, text=True, capture_output=True, **{"env": ENVIRONMENT} | options)
    assert done.returncode == status, done.stderr
    return done.stdout


def written(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


@pytest.fixture(scope="module")
def shrunken(new_program, tmp_path_factory):
    program, folder = new_program(), tmp_path_factory.mktemp("task")
    written(folder, "helpers.py", "SHIFT = 0.125\n")
    program.task = written(folder, "7 Wide-block.py", WIDE)
    (program.result,) = program("run", program.task, "-t", "cpu", "--fit", "tiny", "--budget", 1)["tasks"]
    program.folder = folder / "fast"
    program.exported = program("export", program.task, "--as", "torch", "-o", program.folder)
    return program


@pytest.mark.timed
def test_a_shrunken_kernel_is_lowered_again_unless_fit_is_given(shrunken, tmp_path):
    exported = shrunken.exported
    assert exported["sizes"] == {"rows": 4096, "columns": 320}
    assert "lowered again" in exported["notes"][0] and exported["speedup"] > 0
    readme = (shrunken.folder / "README.md").read_text()
    assert all(fact in readme for fact in (shrunken.result["best_commit"], "strict", exported["device"]))

    as_found = shrunken("export", shrunken.task, "--as", "source", "-o", tmp_path, "--fit", "tiny")
    assert as_found["sizes"] != exported["sizes"] and "shrunken" in as_found["notes"][0]
    for command in (["cmake", "-S.", "-Bbuild", "-GNinja"], ["cmake", "--build", "build"]):
        subprocess.run(command, cwd=tmp_path, check=True)
    assert "read 2 tensors and wrote 1" in subprocess.check_output(tmp_path / "build/example", text=True)


@pytest.mark.timed
def test_pip_installs_it_and_torch_compile_keeps_it_whole(shrunken, tmp_path):
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*install, "--target", tmp_path, shrunken.folder], check=True)
    python("-c", USE_INSTALLED, cwd=tmp_path)


@pytest.mark.timed
def test_its_own_check_tells_right_from_wrong(shrunken):
    assert "matches the original" in python(shrunken.folder, "check")
    (row,) = json.loads(python(shrunken.folder, "benchmark", "--seconds", 0, "--as-is", "--json"))["rows"]
    assert row["speedup"] == pytest.approx(row["eager_us"] / row["kernel_us"])
    assert row["bare_speedup"] == pytest.approx(row["eager_us"] / row["bare_us"])
    assert row["reported_speedup"] == pytest.approx(shrunken.exported["speedup"])

    kernel = shrunken.folder / "kernel.cpp"
    source = kernel.read_text()
    kernel.write_text(source.replace("0.125f", "0.126f"))
    assert "FAILED" in python(shrunken.folder, "check", status=1)
    kernel.write_text(source)


@pytest.mark.timed
def test_it_replaces_only_what_an_export_wrote(shrunken, tmp_path):
    export = ("export", shrunken.task, "-o", tmp_path, "--fit", "tiny", "--as")
    readme = written(tmp_path, "README.md", "mine")
    assert "README.md" in shrunken(*export, "torch", status=2)["error"]
    assert os.listdir(tmp_path) == ["README.md"] and readme.read_text() == "mine"
    readme.unlink()
    shrunken(*export, "source")
    shrunken(*export, "torch", "--no-fallback")
    assert json.loads((tmp_path / "kernel.json").read_text())["fallback"] is False
    assert not (tmp_path / "example.cpp").exists()
    assert "Ascend C" in shrunken(*export, "ascend-project", status=2)["error"]


@pytest.mark.timed
def test_it_keeps_what_the_user_changed(shrunken, tmp_path):
    export = ("export", shrunken.task, "-o", tmp_path, "--fit", "tiny", "--as", "source")
    shrunken(*export)
    for name in ("kernel.cpp", "README.md", "kernel.json"):
        text = (tmp_path / name).read_text()
        edited = written(tmp_path, name, text.replace("kernel", "my kernel", 1) + " ").read_text()
        assert name in shrunken(*export, status=2)["error"] and (tmp_path / name).read_text() == edited
        written(tmp_path, name, text)

    # With no record of what its files held, they may be the user's.
    manifest = json.loads((tmp_path / "kernel.json").read_text())
    del manifest["fingerprints"]
    written(tmp_path, "kernel.json", json.dumps(manifest))
    written(tmp_path, "example.cpp", "mine")
    assert "example.cpp" in shrunken(*export, status=2)["error"]
    assert (tmp_path / "example.cpp").read_text() == "mine"


def test_a_kernel_with_no_schedule_is_verified_again_as_it_is(evokernel, tmp_path):
    task = written(tmp_path, "halve.py", HALVE)
    sizes = evokernel("inspect", task, "-t", "cpu", "--fit", "tiny")["inputs"][0]["shape"]

    def verify(count, status=0, more=""):
        kernel = written(tmp_path, "halve.cpp", HALVE_KERNEL.replace("COUNT", str(count)) + more)
        return evokernel("verify", task, kernel, "-t", "cpu", "--fit", "tiny", status=status)

    def export(attempt, status):
        flags = ("--as", "source", "-o", tmp_path / "out", "--attempt", attempt["commit"])
        return evokernel("export", task, *flags, status=status)

    assert "were never written" in verify(sizes[0], status=1)["at_written_sizes"]["message"]
    fixed = verify(sizes[0], more=f"static_assert(task::in_x::count == {sizes[0]});")
    assert "at shrunken sizes; it was not checked" in evokernel.text("show", fixed["commit"])
    error = export(fixed, status=1)["error"]
    assert "written sizes" in error and "--fit" in error and not (tmp_path / "out").exists()
    general = verify("task::in_x::count")
    assert general["shrunken"] and general["at_written_sizes"]["status"] == "passed"
    assert export(general, status=0)["sizes"] == {"count": 2_000_000}


def test_a_patch_is_verified_at_the_written_sizes(evokernel, tmp_path):
    task, flags = written(tmp_path, "halve.py", HALVE), ("-t", "cpu", "--fit", "tiny")
    mine = written(tmp_path, "mine.cpp", HALVE_KERNEL.replace("COUNT", "0"))
    reply = "```cpp" + HALVE_KERNEL.replace("COUNT", "task::in_x::count") + "```"
    written(tmp_path, "reply.py", f"import sys; sys.stdin.read(); print({reply!r})")
    model = f"command:{sys.executable} {tmp_path / 'reply.py'}"
    evokernel("run", task, *flags, "--from", mine, "--generator", model, "--budget", 1)
    export = ("export", task, "--as", "patch", "-o", tmp_path)
    exported = evokernel(*export)
    assert exported["sizes"] == {"count": 2_000_000} and "and verified" in exported["notes"][0]
    written(tmp_path, "kernel.patch", "mine")
    assert "kernel.patch" in evokernel(*export, "--fit", "tiny", status=2)["error"]


def assert_both_forms_verify(evokernel, task, folder):
    (six_strings,) = folder.glob("*.txt")
    for candidate in (folder, six_strings):
        assert evokernel("verify", task, candidate)["outcome"] == "feasible"


def test_several_launches_become_one_operator(evokernel, tmp_path):
    task, folder = written(tmp_path, "scale_shift.py", operator_project.TASK), tmp_path / "project"
    evokernel("verify", task, written(tmp_path, "steps.asc", STEPS))
    exported = evokernel("export", task, "--as", "ascend-project", "-o", folder)
    assert exported["latency_kind"] == "modelled"
    kernel = (folder / "op_kernel/scale_shift_custom.cpp").read_text()
    assert kernel.count("__global__") == 1 and "<<<" not in kernel and "Scales half" not in kernel
    assert len(re.findall(r"step == \d", kernel)) == 3
    assert_both_forms_verify(evokernel, task, folder)


def test_a_built_in_kernel_becomes_a_project(evokernel, tmp_path):
    task = written(tmp_path, "wide.py", WIDE.replace("from helpers import SHIFT", "SHIFT = 1"))
    evokernel("run", task, "--budget", 2, "--set", "rows=16")
    exported = evokernel("export", task, "--as", "ascend-project", "-o", tmp_path / "project")
    assert exported["sizes"]["rows"] == 16, "a size that the user set is no shrunken size"
    assert (tmp_path / "project/wide_custom.txt").exists()


def test_a_project_of_many_files_becomes_six_strings(evokernel, tmp_path):
    task, folder = written(tmp_path, "scale_shift.py", operator_project.TASK), tmp_path / "exported"
    files = operator_project.BARE_FILES | {
        "op_kernel/scale_shift.cpp": '#include "parts/body.h"\n',
        "op_kernel/parts/body.h": operator_project.KERNEL + '// a """ and a \\n\n',
    }
    for path, text in files.items():
        (tmp_path / "project" / path).parent.mkdir(parents=True, exist_ok=True)
        written(tmp_path / "project", path, text)
    evokernel("verify", task, tmp_path / "project")
    assert evokernel("export", task, "--as", "ascend-project", "-o", folder)["notes"] == []
    strings = {}
    exec((folder / "scale_shift.txt").read_text(), strings)
    assert strings["kernel_src"] == files["op_kernel/parts/body.h"]
    assert_both_forms_verify(evokernel, task, folder)
    assert "ascend-project" in evokernel("export", task, "--as", "torch", "-o", folder, status=2)["error"]
