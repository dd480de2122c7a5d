from pathlib import Path

import pytest
from conftest import Program

TASK = """import torch

size = 1 << 29

class Model(torch.nn.Module):
    def forward(self, x):
        return x.clone()

def get_inputs():
    return [torch.rand(size)]
"""

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void copy(GM_ADDR from, GM_ADDR to) {
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float*)from);
    y.SetGlobalBuffer((__gm__ float*)to);
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 2, 65536);
    for (int at = GetBlockIdx() * 16384; at < 1 << 29; at += GetBlockNum() * 16384) {
        LocalTensor<float> tile = queue.AllocTensor<float>();
        DataCopy(tile, x[at], 16384);
        queue.EnQue(tile);
        tile = queue.DeQue<float>();
        DataCopy(y[at], tile, 16384);
        queue.FreeTensor(tile);
    }
}
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void* stream) {
    copy<<<40, nullptr, stream>>>((uint8_t*)in[0], (uint8_t*)out[0]);
}
"""


def test_estimate_runs_at_the_written_sizes(evokernel: Program, tmp_path: Path) -> None:
    task, kernel = tmp_path / "clone.py", tmp_path / "copy.asc"
    task.write_text(TASK)
    kernel.write_text(KERNEL)
    result = evokernel("estimate", task, kernel, "--chip", "910B4")
    terabytes_per_second = 2**32 / result["latency_us"] / 1e6
    assert 0.6 < terabytes_per_second < 0.8
    assert "3 of 40 blocks" in result["latency"]["profile"]["diagnosis"]

    smaller = evokernel("estimate", task, kernel, "--set", "size=1024", status=1)
    assert "kernel.asc:15: DataCopy is out of bounds" in smaller["failure"]

    evokernel.text("estimate", task, kernel, "--chip", "310P", status=2)
    assert "the chips are: 910B1" in evokernel.errors


def test_a_task_too_large_to_allocate_may_make_tensors_of_its_own(evokernel, tmp_path):
    task, schedule = tmp_path / "masked.py", tmp_path / "usual.schedule"
    made = "x.view(-1, 4096) * torch.arange(4096) * torch.tensor([0.5]) + torch.ones(4096)"
    task.write_text(TASK.replace("x.clone()", made).replace("1 << 29", "1 << 33"))
    schedule.write_text("inline *; fuse *; vectorise *; bind *; pipeline *; split * 100%")
    assert 2**36 / evokernel("estimate", task, schedule)["latency_us"] / 1e6 == pytest.approx(1.4, rel=0.3)


def test_a_kernel_from_shrunken_sizes_keeps_the_steps_that_the_written_ones_need(evokernel, tmp_path):
    task = tmp_path / "long_rows.py"
    task.write_text(
        TASK.replace("x.clone()", "x.softmax(-1)").replace("(size)", "(size, size)").replace("29", "16")
    )
    best = evokernel("run", task, "--fit", "tiny", "--budget", 1)["tasks"][0]["best_commit"]
    assert "stream *" in evokernel("show", best)["schedule"]


def test_a_draft_drops_no_usual_step_on_a_guess(evokernel, tmp_path):
    task = tmp_path / "positions.py"
    task.write_text(TASK.replace("x.clone()", "x.argmax(-1)").replace("(size)", "(2048, 2048)"))
    best = evokernel("run", task, "--budget", 1, "--check", "paper")["tasks"][0]["best_commit"]
    assert "narrow *" in evokernel("show", best)["schedule"]
