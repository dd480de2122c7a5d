"""x + 2w, with 2w prepared, for each kind of target. The kernels are model-written."""

from pathlib import Path

DOCTOR = Path(__file__).parents[2] / "resources/doctor"

TASK = """
import torch
rows = 1
class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.w = torch.nn.Parameter(torch.randn(2048))
    def forward(self, x): return x + 2 * self.w
def get_inputs(): return [torch.randn(rows, 2048)]
"""

CPU = """
#include "task.h"
extern "C" {
int preparations;
size_t prepared_bytes() { return 4 * task::in_w::count; }
void prepare(void* const* in, void* prepared, void*) {
    ++preparations;
    for (int i = 0; i < 2048; ++i) ((float*)prepared)[i] = 2 * ((float*)in[1])[i];
}
void run(void* const* in, void* const* out, const int64_t* sizes, void*, void*) {
    for (int i = 0; i < task::in_x::count(sizes); ++i)
        ((float*)out[0])[i] = ((float*)in[0])[i] + ((float*)in[task::inputs])[i % 2048];
}
}
"""


def for_device(suffix):
    """The doctor's Add, launched once by each entry point."""
    kernel = (DOCTOR / f"add{suffix}").read_text().partition('extern "C" void run')[0]
    launch = (
        "add<<<8, 256, 0, (cudaStream_t)stream>>>((float*){}, (float*){}, (float*){});"
        if suffix == ".cu"
        else "add<<<kBlocks, nullptr, stream>>>((GM_ADDR){}, (GM_ADDR){}, (GM_ADDR){});"
    )
    return f"""{kernel}
extern "C" size_t prepared_bytes() {{ return 4 * task::in_w::count; }}
extern "C" void prepare(void* const* in, void* prepared, void* stream) {{
    {launch.format("in[1]", "in[1]", "prepared")}
}}
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void* stream) {{
    {launch.format("in[0]", "in[2]", "out[0]")}
}}
"""


def verify(program, folder, target, old="", new="", *more, status=0):
    """With one change to the kernel."""
    suffix = {"cpu": ".cpp", "cuda": ".cu"}.get(target, ".asc")
    source = CPU if target == "cpu" else for_device(suffix)
    assert old in source
    (folder / "shift.py").write_text(TASK)
    (kernel := folder / f"kernel{suffix}").write_text(source.replace(old, new, 1))
    return program("verify", folder / "shift.py", kernel, "-t", target, "--eval", *more, status=status)
