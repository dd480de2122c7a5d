"""A native kernel whose sizes vary, as an operator project."""

import re
import shutil

import prepared_kernels
import pytest

TASK = """
import torch
batch, rows, columns = 2, 8, 64
class Model(torch.nn.Module):
    def forward(self, x):
        return x[:, ::2] * 1.5
def get_inputs(): return [torch.randn(batch, 2 * rows + 1, columns)]
"""
# It makes more launches as `batch` grows, and its host code shares names and macros with the device's.
KERNEL = """
#include "kernel_operator.h"
#include "task.h"
using namespace AscendC;
#define ON_DEVICE __aicore__ inline
#define BYTES(rows) ((rows) * kColumns * sizeof(float))
constexpr int32_t kColumns = task::in_x::max_shape[2];
struct Walk { int32_t first; int16_t step; int32_t unused[2]; };
enum class Tile { kOne = 1 };
namespace device {
using Row = LocalTensor<float>;
constexpr TPosition kPlace = TPosition::VECCALC;
ON_DEVICE void settle() { PipeBarrier<PIPE_ALL>(); }
template <int kStep> class Pace {
    int first_, last_;
public:
    ON_DEVICE Pace() : first_{0}, last_{kStep} { settle(); }
    static constexpr int16_t kRows = kStep;
};
template <bool kScales>
__global__ __vector__ __aicore__ void row(__gm__ float* x, GM_ADDR y, Walk walk, float scale, GM_ADDR none) {
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer(x + (walk.first + GetBlockIdx() * walk.step) * kColumns);
    to.SetGlobalBuffer((__gm__ float*)y + GetBlockIdx() * kColumns);
    TPipe pipe;
    TBuf<kPlace> buffer;
    pipe.InitBuffer(buffer, BYTES(1));
    Row tile = buffer.Get<float>();
    DataCopy(tile, from, kColumns);
    settle();
    if (kScales) Muls(tile, tile, scale, kColumns);
    settle();
    if (none == nullptr) DataCopy(to, tile, kColumns);
}
}
namespace {
struct Call {
    const int64_t* sizes;
    int64_t kept() const;
};
int64_t Call::kept() const { return task::out_result::extent(sizes, 1); }
constexpr int kPlace = static_cast<int>(Tile::kOne);
}
extern "C" {
size_t workspace_bytes(const int64_t* sizes) { return task::out_result::count(sizes) * sizeof(float); }
}
extern "C" void run(void* const* in, void* const* out, const int64_t* sizes, void* work, void* stream) {
    const int64_t batch = sizes[task::vary_batch::index], kept = Call{sizes}.kept();
    for (int32_t i = 0; i < batch; ++i) {
        const Walk walk{int32_t(i * task::in_x::extent(sizes, 1)), device::Pace<2>::kRows};
        GM_ADDR to = (GM_ADDR)work + BYTES(i * kept);
        device::row<true><<<kept, nullptr, stream>>>((float*)in[0], to, walk, 1.5f, nullptr);
    }
    const Walk all{0, kPlace};
    device::row<false><<<batch * kept, nullptr, stream>>>((float*)work, (GM_ADDR)out[0], all, 0, (GM_ADDR)0);
}
"""
ROW_BY_ROW = """
extern "C" void run(void* const* in, void* const* out, const int64_t* sizes, void*, void* stream) {
    for (int64_t at = 0; at < 4 * task::in_x::count(sizes); at += 4 * task::in_w::count)
        add<<<kBlocks, nullptr, stream>>>((GM_ADDR)in[0] + at, (GM_ADDR)in[2], (GM_ADDR)out[0] + at);
}
"""
VARY = ("--vary", "batch=1,3", "--vary", "rows=2,4")


def export(evokernel, folder, kernel, status=0):
    (folder / "halve.py").write_text(TASK)
    (folder / "halve.asc").write_text(kernel)
    evokernel("verify", folder / "halve.py", folder / "halve.asc", *VARY)
    arguments = (folder / "halve.py", *VARY, "--as", "ascend-project", "-o", folder / "project")
    return evokernel("export", *arguments, status=status)


@pytest.fixture(scope="module")
def exported(new_program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("varying")
    export(new_program(), folder, KERNEL)
    return folder


def test_both_forms_pass_at_all_sizes(evokernel, exported):
    for candidate in (exported / "project", exported / "project/halve_custom.txt"):
        verdict = evokernel("verify", exported / "halve.py", candidate, *VARY)
        assert "at 4 listed sizes and" in verdict["gates"]["correctness"]["message"]


def test_the_binding_refuses_a_size_outside_the_range(evokernel, exported):
    verdict = evokernel("verify", exported / "halve.py", exported / "project", "--set", "rows=5", status=1)
    assert "verified for rows from 2 to 4" in verdict["gates"]["correctness"]["message"]


def test_the_operator_alone_infers_shapes_and_refuses_other_sizes(evokernel, exported, tmp_path):
    bare = shutil.copytree(exported / "project", tmp_path / "bare", ignore=shutil.ignore_patterns("Cpp*"))
    model = bare / "model_new.py"
    call = "results = custom_ops_lib.halve_custom(tensors[0], 0)"
    raising = f"{call}; raise ValueError([list(result.shape) for result in results])"
    model.write_text(re.sub(r"results = .*", raising, model.read_text()))

    def message(*sizes):
        verdict = evokernel("verify", exported / "halve.py", bare, *sizes, status=1)
        return verdict["gates"]["correctness"]["message"]

    assert f"[[2, 4, 64], [{2 * 4 * 64 * 4}]]" in message("--set", "rows=3")
    assert "did not return GRAPH_SUCCESS" in message("--set", "rows=1")
    assert "did not return GRAPH_SUCCESS" in message("--set", "rows=3", "--set", "columns=32")


def test_host_code_that_needs_the_devices_headers_is_refused(evokernel, tmp_path):
    kernel = KERNEL.replace("static_cast<int>(Tile::kOne)", "AscendC::DEFAULT_BLK_STRIDE")
    error = export(evokernel, tmp_path, kernel, status=2)["error"]
    assert "cannot be made into an operator project" in error and "DEFAULT_BLK_STRIDE" in error


def test_the_launches_of_prepare_come_first_at_every_size(evokernel, tmp_path):
    task, kernel, flags = tmp_path / "shift.py", tmp_path / "shift.asc", ("--eval", "--vary", "rows=1,3")
    task.write_text(prepared_kernels.TASK)
    start = prepared_kernels.for_device(".asc").partition('extern "C" void run')[0]
    kernel.write_text(start.replace("in_x::count", "in_w::count") + ROW_BY_ROW)
    evokernel("verify", task, kernel, *flags)
    exported = evokernel("export", task, *flags, "--as", "ascend-project", "-o", tmp_path / "project")
    assert "prepares its weights in each" in exported["notes"][0]


def test_a_generated_strided_convolution_gets_a_tiling_for_each_call(evokernel, tmp_path):
    task = tmp_path / "down.py"
    task.write_text("""
import torch
steps = 16
class Model(torch.nn.Conv1d):
    def __init__(self): super().__init__(32, 32, 3, stride=2, padding=1)
def get_inputs(): return [torch.randn(1, 32, steps)]
""")
    vary = ("--vary", "steps=62,66")
    schedule = tmp_path / "matmul.schedule"
    schedule.write_text("inline *; fuse *; tensorise *; vectorise *; bind *")
    evokernel("verify", task, schedule, *vary)
    evokernel("export", task, *vary, "--as", "ascend-project", "-o", tmp_path / "project")
    assert "STRUCT(TCubeTiling" in (tmp_path / "project/op_host/down_custom_tiling.h").read_text()
    verdict = evokernel("verify", task, tmp_path / "project", *vary)
    assert "2 listed sizes and 3 others" in verdict["gates"]["correctness"]["message"]


def test_a_mixed_launch_and_a_vector_one_share_an_operator(evokernel, tmp_path):
    schedule = tmp_path / "mixed.schedule"
    schedule.write_text("inline *\nfuse *\nvectorise *\nbind *\ntensorise * fractals\n")
    task = ("feed_forward", "--vary", "tokens=1,3", "--set", "features=32")
    evokernel("verify", task[0], schedule, *task[1:])
    evokernel("export", *task, "--as", "ascend-project", "-o", tmp_path / "project")
    kernel = (tmp_path / "project/op_kernel/feed_forward_custom.cpp").read_text()
    assert re.findall(r"KERNEL_TASK_TYPE\(\d, KERNEL_TYPE_(\w+)", kernel) == ["AIV_ONLY", "MIX_AIC_1_2"]
