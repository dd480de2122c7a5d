"""The cuda and ascend targets, against stand-ins of our own, and against the real nvcc where there is one."""

import shutil
import subprocess
from pathlib import Path

import operator_project
import prepared_kernels
import pytest
from conftest import BUILD, ENVIRONMENT

SOURCES = Path(__file__).parents[2]
STAND_INS = Path(__file__).parent / "stand_ins"
ADD = SOURCES / "resources/doctor/add.py"
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not on PATH")


@pytest.fixture(scope="session")
def toolkit(tmp_path_factory):
    """Laid out both as the CUDA Toolkit and as CANN."""
    root = tmp_path_factory.mktemp("toolkit")
    emulator = BUILD.resolve() / "libexec/evokernel/libevokernel_ascend_emu.so"
    shutil.copytree(STAND_INS / "include", root / "include")
    shutil.copytree(SOURCES / "core/backend/ascend/emulator/include", root / "emulator")
    for folder in ("bin", "lib64", "play", "python"):
        (root / folder).mkdir()
    for name in ("nvcc", "nvidia-smi", "ncu", "bisheng", "npu-smi", "msprof", "msopgen"):
        shutil.copy(STAND_INS / "tools.py", root / "bin" / name)
    shutil.copy(STAND_INS / "torch_npu.py", root / "python")
    options = [
        "-std=c++20",
        "-shared",
        "-fPIC",
        f"-I{SOURCES}",
        f"-I{root}/include",
        f'-DEMULATOR="{emulator}"',
    ]
    subprocess.run(
        ["g++", *options, STAND_INS / "runtime.cpp", "-o", root / "lib64/libascendcl.so"], check=True
    )
    for name in ("libcudart.so", "libnnopbase.so"):
        (root / "lib64" / name).symlink_to("libascendcl.so")
    (root / "play/emulator").write_text(str(emulator))
    (root / "set_env.sh").write_text(
        f"export ASCEND_HOME_PATH={root} PATH={root}/bin:$PATH PYTHONPATH={root}/python\n"
        f"export LD_LIBRARY_PATH={root}/lib64:$LD_LIBRARY_PATH\n"
    )
    return root


@pytest.fixture
def play(toolkit, monkeypatch):
    """Installs the stand-ins, and gives a way to make one misbehave."""
    monkeypatch.setitem(ENVIRONMENT, "PATH", f"{toolkit}/bin:{ENVIRONMENT['PATH']}")
    for name in ("CUDA_HOME", "ASCEND_HOME_PATH"):
        monkeypatch.setitem(ENVIRONMENT, name, str(toolkit))
    for name in ("CUDA_VISIBLE_DEVICES", "ASCEND_RT_VISIBLE_DEVICES"):
        monkeypatch.delitem(ENVIRONMENT, name, raising=False)
    for name in ("loads", "mode", "chip", "ncu", "bisheng", "msprof"):
        (toolkit / "play" / name).unlink(missing_ok=True)
    return lambda name, text: (toolkit / "play" / name).write_text(text)


@pytest.fixture
def verify(evokernel, tmp_path):
    """Verifies the doctor's Add, with one change."""

    def run(target, old="", new="", *more, status=0):
        kernel = ADD.with_suffix(".cu" if target == "cuda" else ".asc")
        assert old in kernel.read_text()
        (tmp_path / kernel.name).write_text(kernel.read_text().replace(old, new, 1))
        return evokernel("verify", ADD, tmp_path / kernel.name, "--target", target, *more, status=status)

    return run


def complaint(verdict):
    return " ".join(gate["message"] for gate in verdict["gates"].values() if gate["status"] != "passed")


@needs_nvcc
@pytest.mark.parametrize(
    ("old", "new", "outcome", "words"),
    [
        ("sum[i] =", 'asm volatile("bar.sync 0;"); sum[i] =', "undecided", "not run: there is no GPU"),
        (
            "    add<<<",
            '    asm volatile("nop");\n    add<<<',
            "infeasible",
            "kernel.cu:9: `__asm__` is not allowed",
        ),
        (
            "    add<<<",
            "    cudaMemcpy(out[0], in[0], 4, cudaMemcpyDefault);\n    add<<<",
            "infeasible",
            "`cudaMemcpy`",
        ),
        ("x[i] + y[i]", "x[i] + z[i]", "infeasible", '"z" is undefined'),
    ],
)
def test_without_a_gpu_a_candidate_is_compiled_and_not_run(verify, monkeypatch, old, new, outcome, words):
    monkeypatch.setitem(ENVIRONMENT, "CUDA_VISIBLE_DEVICES", "")
    verdict = verify("cuda", old, new, status=3 if outcome == "undecided" else 1)
    assert (verdict["outcome"], verdict["latency_us"]) == (outcome, None)
    assert words in complaint(verdict)


def test_without_cann_a_candidate_is_undecided(verify, monkeypatch, tmp_path):
    monkeypatch.setitem(ENVIRONMENT, "ASCEND_HOME_PATH", str(tmp_path / "none"))
    assert "Install CANN" in verify("ascend", status=3)["gates"]["compile"]["message"]


@pytest.mark.parametrize("target", ["cuda", "ascend"])
def test_a_device_prepares_weights_apart(evokernel, play, tmp_path, target):
    latency = prepared_kernels.verify(evokernel, tmp_path, target)["latency"]
    assert latency["preparation"]["bytes"] == 8192 and latency["preparation"]["microseconds"] >= 39
    assert "no profile" not in latency["profile"]["diagnosis"]
    reads_an_argument = prepared_kernels.verify(evokernel, tmp_path, target, "in[1]", "in[0]", status=1)
    assert "This was in `prepare`" in complaint(reads_an_argument)


def test_a_gpu_times_with_a_cold_cache_and_profiles(verify, play):
    latency = verify("cuda")["latency"]
    assert (latency["kind"], latency["device"]) == ("measured", "Stand-in GPU A")
    assert latency["microseconds"] == pytest.approx(40)
    assert latency["profile"]["bottleneck"] == "memory"
    assert latency["profile"]["shares"] == {"memory": pytest.approx(0.865)}

    play("ncu", "==ERROR== ERR_NVGPUCTRPERM - The user does not have permission")
    assert "may not read the GPU's counters" in verify("cuda")["latency"]["profile"]["diagnosis"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("x[i] + y[i]", "x[i] - y[i]", "numeric failure"),
        ("sum[i] =", "if (i > 0) sum[i] =", "never written"),
        ("sum[i] =", "sum[i + 64] = sum[i] =", "past the end of output"),
        ("sum[i] = x[i] + y[i];", "sum[i] = const_cast<float*>(x)[i] += y[i];", "inputs are read-only"),
        ("256, 0,", "2048, 0,", "invalid configuration argument"),
    ],
)
def test_a_wrong_gpu_kernel_fails(verify, play, old, new, words):
    assert words in complaint(verify("cuda", old, new, status=1))


VARYING = """
__global__ void add(const float* x, const float* y, float* sum, long count) {
    const long i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) sum[i] = x[i] + y[i];
}
extern "C" void run(void* const* in, void* const* out, const long* sizes, void*, void*) {
    add<<<(sizes[0] + 63) / 64, 64>>>((const float*)in[0], (const float*)in[1], (float*)out[0], sizes[0]);
}
"""


def test_a_device_follows_sizes_that_vary(evokernel, play, tmp_path):
    (tmp_path / "add.cu").write_text(VARYING)
    verdict = evokernel("verify", ADD, tmp_path / "add.cu", "--target", "cuda", "--vary", "count=3,500")
    assert [at["sizes"]["count"] for at in verdict["latency"]["by_size"]] == [3, 500]


def test_a_search_and_an_export_go_on_without_a_baseline(evokernel, verify, play, monkeypatch, tmp_path):
    """PyTorch here cannot use the stand-in, and the export is made where there is no GPU at all."""
    verify("cuda")
    evokernel("run", ADD, "--target", "cuda", "--budget", 1)
    assert "PyTorch was not timed" in evokernel.errors
    monkeypatch.setitem(ENVIRONMENT, "CUDA_VISIBLE_DEVICES", "")
    exported = evokernel("export", ADD, "--target", "cuda", "--as", "torch", "-o", tmp_path / "fast")
    assert any("cannot run the package" in note for note in exported["notes"])
    assert "-arch=sm_89" in (tmp_path / "fast/kernel.json").read_text()


def test_a_failing_device_gives_no_verdict(evokernel, verify, play):
    assert "CUDA error 214" in verify("cuda", "256, 0,", "13, 0,", status=3)["error"]
    assert evokernel("log")["attempts"] == []


def test_a_time_from_a_busy_device_is_discarded(verify, play, toolkit, monkeypatch):
    play("loads", "0 " + "80 " * 7 + "0 0 1")  # idle at first, and busy by the end of the first timing
    assert verify("cuda")["outcome"] == "feasible"
    assert (toolkit / "play/loads").read_text() == "1"
    play("loads", "80")
    monkeypatch.setitem(ENVIRONMENT, "EVOKERNEL_BUSY_SECONDS", "0")
    assert "stayed busy" in verify("cuda", status=3)["error"]


def test_latencies_from_different_hardware_are_never_mixed(verify, play, monkeypatch, tmp_path):
    monkeypatch.setitem(ENVIRONMENT, "XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "evokernel").mkdir()
    (tmp_path / "evokernel/hosts.toml").write_text("[second]\ndevices = [1]\n[both]\ndevices = [0, 1]\n")
    assert verify("cuda", "", "", "--host", "second")["latency"]["device"] == "Stand-in GPU B"
    assert verify("cuda", "", "", "--host", "both")["host"] == "both, device 1"
    assert "never mixed" in verify("cuda", status=3)["error"]


@pytest.mark.parametrize("chip", ["910B2C", "910B4-1"])
def test_a_variant_of_a_chip_is_used(verify, play, chip):
    play("chip", chip)
    assert verify("ascend")["latency"]["device"] == f"Ascend {chip}"


def test_a_chip_of_another_family_is_refused(evokernel, play):
    play("chip", "310P3")
    assert "Only Atlas A2" in " ".join(evokernel.text("doctor", "--target", "ascend", status=3).split())


def test_an_npu_gives_both_times_and_the_emulators_kind_of_profile(verify, play):
    latency = verify("ascend")["latency"]
    assert (latency["kind"], latency["device"]) == ("measured", "Ascend 910B3")
    assert latency["microseconds"] >= 39.99 and latency["whole_call_us"] > 0
    profile = latency["profile"]
    assert set(profile["shares"]) == {"scalar", "vector", "copy_in", "memory", "cores"}
    assert [profile["shares"][name] for name in ("copy_in", "cores")] == pytest.approx([0.8, 0.9])
    assert profile["figures"]["a core's reads (GB/s)"] == pytest.approx(40)
    assert profile["bottleneck"] == "memory"

    play("msprof", "[ERROR] Get op profiling data failed")
    assert "Get op profiling data failed" in verify("ascend")["latency"]["profile"]["diagnosis"]


def test_what_canns_failures_mean(verify, play):
    launch = "    add<<<"
    for error in (507035, 107002):
        failing = f"// It fails here with {error}.\n{launch}"
        assert f"ACL error {error}" in complaint(verify("ascend", launch, failing, status=1))
    broken = verify("ascend", launch, f"// It fails here with 507054.\n{launch}", status=3)
    assert "the device failed with ACL error 507054" in broken["error"]
    declared = 'extern "C" int aclrtFree(void*);\nint freed = aclrtFree(nullptr);\nusing namespace'
    assert "`aclrtFree`" in complaint(verify("ascend", "using namespace", declared, status=1))
    play("bisheng", "no licence for this compiler")
    assert "fails even on an empty file" in verify("ascend", "kBlocks = 8", "kBlocks = 16", status=3)["error"]


def test_screening_spares_the_device(verify, play):
    wrong = verify("ascend", "Add(total", "Sub(total", "--screen", status=1)
    assert "did not reach the device" in wrong["warnings"][0]
    right = verify("ascend", "", "", "--screen")
    assert right["latency_kind"] == "measured" and right["modelled_us"] > 0


def test_promote_records_measured_beside_modelled(evokernel, play):
    assert "run it first" in evokernel("promote", ADD, status=2)["error"]
    best = evokernel("run", ADD, "--budget", 2)["tasks"][0]["best_commit"]
    promoted = evokernel("promote", ADD)
    assert (promoted["target"], promoted["latency_kind"]) == ("ascend", "measured")
    assert promoted["modelled_us"] > 0 and best[:8] in promoted["summary"]

    # The search goes on from it, with the emulator's recipes, and ends against PyTorch on the device.
    report = evokernel("run", ADD, "--target", "ascend", "--budget", 1)["tasks"][0]
    assert evokernel("log", "--target", "ascend")["attempts"][-1]["parent"] == promoted["commit"]
    assert report["baseline_us"] == pytest.approx(100)


def test_an_operator_project_is_built_by_msopgen_and_called_through_aclnn(evokernel, play, tmp_path):
    task, project = tmp_path / "shift.py", tmp_path / "project.txt"
    task.write_text(operator_project.TASK)
    project.write_text(operator_project.SIX_STRINGS)
    assert evokernel("verify", task, project, "--target", "ascend")["latency_kind"] == "measured"
    project.write_text(operator_project.SIX_STRINGS.replace("PipeBarrier<PIPE_ALL>", "no_such_call", 1))
    verdict = evokernel("verify", task, project, "--target", "ascend", status=1)
    assert verdict["failed_part"] == "device"
    assert verdict["gates"]["compile"]["message"].startswith("op_kernel/scale_shift.cpp:9:5: error")


def test_doctor_runs_an_add_and_saves_every_command(evokernel, play):
    report = evokernel("doctor", "--target", "ascend,cuda")
    found = {(check["subject"].split(": ")[-1], check["item"]): check for check in report["checks"]}
    assert "never run on real hardware" in found["ascend", "record"]["detail"]
    for target in ("ascend", "cuda"):
        assert [found[target, item]["health"] for item in ("device", "Add", "profile")] == ["good"] * 3
    assert "eager 100 us" in found["ascend", "baseline"]["detail"]
    assert "HF32 off for products" in found["ascend", "baseline"]["detail"]
    transcript = Path(report["transcript"]).read_text()
    for words in (
        "bin/bisheng kernel.asc",
        "bin/msprof op",
        "bin/ncu --csv",
        "910B3   | OK",
        "/dev/davinci0",
    ):
        assert words in transcript
    assert "/dev/davinci1" not in transcript


def test_a_thorough_doctor_tries_unsafe_kernels_a_baseline_and_an_export(evokernel, play):
    report = evokernel("doctor", "--target", "ascend", "--thorough", "--minutes", 0, status=3)
    checks = [check for check in report["checks"] if check["subject"] == "this machine: ascend"]
    assert [check["health"] for check in checks if check["item"] == "unsafe"] == ["good"] * 4
    # The stand-in for torch_npu has no tensors of its own, so a package cannot pass there.
    found = [(check["item"], check["health"]) for check in checks[-3:]]
    assert found == [("baseline", "good"), ("export", "failed"), ("sample", "warning")]
    assert "no time for adam_step, add_rms_norm" in Path(report["transcript"]).read_text()


def test_doctor_fails_only_for_what_was_asked_for(evokernel, monkeypatch, tmp_path):
    monkeypatch.setitem(ENVIRONMENT, "ASCEND_HOME_PATH", str(tmp_path / "none"))
    assert "Install CANN" in evokernel.text("doctor", "--target", "ascend", status=3)
    monkeypatch.setitem(ENVIRONMENT, "CUDA_VISIBLE_DEVICES", "")
    checks = evokernel("doctor", "--host", "local")["checks"]
    assert [check["health"] for check in checks if check["item"] == "Add"] == ["good", "good"]
    assert sum(check["health"] == "missing" for check in checks) == 2


IN_TWO_PARTS = """// Written by the built-in generator. Schedule: none.
#ifndef READING_HELPERS
#define READING_HELPERS
#include __FILE_NAME__  // for the helpers, at its end
//// PART sum: add
__global__ void add(const float* x, const float* y, float* sum) { sum[place()] = x[place()] + y[place()]; }
void part_sum(const float* x, const float* y, float* sum) { add<<<64, 256>>>(x, y, sum); }
//// PART negate: neg
__global__ void negate(const float* sum, float* result) { result[place()] = -sum[place()]; }
void part_negate(const float* sum, float* result) { negate<<<64, 256>>>(sum, result); }
//// RUN
// After sum, add is float32[16384] with strides [1] at workspace + 0.
// After negate, neg is out[0].
extern "C" size_t workspace_bytes(const int64_t*) { return 4 * 16384; }
extern "C" void run_part(int part, void* const* in, void* const* out, const int64_t*, void* work, void*) {
    if (part == 0) part_sum((const float*)in[0], (const float*)in[1], (float*)work);
    if (part == 1) part_negate((const float*)work, (float*)out[0]);
}
extern "C" void run(void* const* in, void* const* out, const int64_t* sizes, void* work, void* stream) {
    for (int part = 0; part < 2; ++part) run_part(part, in, out, sizes, work, stream);
}
#else  // READING_HELPERS
//// HELPER place
#include "task.h"
#define place() (blockIdx.x * blockDim.x + threadIdx.x)
#endif  // READING_HELPERS
"""


def test_a_device_times_and_checks_each_part(evokernel, play, tmp_path):
    (tmp_path / "task.py").write_text(ADD.read_text().replace("x + y", "-(x + y)"))

    def verify(source, status=0):
        (tmp_path / "kernel.cu").write_text(source)
        files = tmp_path / "task.py", tmp_path / "kernel.cu"
        return evokernel("verify", *files, "--target", "cuda", status=status)

    parts = verify(IN_TWO_PARTS)["latency"]["profile"]["parts"]
    assert [part["name"] for part in parts] == ["sum", "negate"]
    assert sum(part["share"] for part in parts) == pytest.approx(1)
    assert sum(part["microseconds"] for part in parts) == pytest.approx(40)
    assert verify(IN_TWO_PARTS.replace("] + y", "] - y"), 1)["wrong_part"] == "sum"
    assert verify(IN_TWO_PARTS.replace("-sum", "sum"), 1)["wrong_part"] == "negate"
