"""Operator projects as real repositories have them: lists, template keys, caches and shared headers."""

import csv
import subprocess

import pytest
from operator_project import BARE_FILES, HOST, KERNEL, TASK

LIST_TASK = """
import torch
class Model(torch.nn.Module):
    def forward(self, a, b):
        return a * 2, b * 2
def get_inputs(): return [torch.randn(2, 32), torch.randn(128)]
def get_init_inputs(): return []
"""

CACHE_TASK = """
import torch
class Model(torch.nn.Module):
    def forward(self, x, cache):
        cache.copy_(x)
        return x * 2
def get_inputs(): return [torch.randn(64), torch.randn(64)]
def get_init_inputs(): return []
"""

SMALL_HOST = """
#include "register/op_def_registry.h"
static ge::graphStatus Tile(gert::TilingContext* context) { return context->SetBlockDim(%d); }
namespace ops {
struct Twice : OpDef {
    explicit Twice(const char* name) : OpDef(name) {
        %s
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Twice);
}
"""

SMALL_KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;
__aicore__ inline void scale(__gm__ float* from, __gm__ float* to, int count, float factor,
                            LocalTensor<float> row) {
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer(from), y.SetGlobalBuffer(to);
    DataCopy(row, x, count);
    PipeBarrier<PIPE_ALL>();
    Muls(row, row, factor, count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(y, row, count);
    PipeBarrier<PIPE_ALL>();
}
extern "C" __global__ __aicore__ void twice(%s, GM_ADDR workspace, GM_ADDR tiling) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 1024);
    %s
}
"""

FLOATS = ".DataType({ge::DT_FLOAT});"
LISTS = {
    "op_host/twice.cpp": SMALL_HOST
    % (2, f'Input("x").ParamType(DYNAMIC){FLOATS} Output("y").ParamType(DYNAMIC){FLOATS}'),
    "op_kernel/twice.cpp": SMALL_KERNEL
    % (
        "GM_ADDR x, GM_ADDR y",
        """ListTensorDesc from(x), to(y);
        TensorDesc<float> described;
        uint64_t shape[8];
        described.SetShapeAddr(shape);
        from.GetDesc(described, GetBlockIdx());
        const int count = shape[0] * (described.GetDim() == 2 ? shape[1] : 1);
        scale(described.GetDataPtr(), to.GetDataPtr<float>(GetBlockIdx()), count, 2, buffer.Get<float>());""",
    ),
    "binding.cpp": """#include <torch/extension.h>
        std::vector<at::Tensor> twice(std::vector<at::Tensor> x) {
            std::vector<at::Tensor> y{at::empty_like(x[0]), at::empty_like(x[1])};
            EXEC_NPU_CMD(aclnnTwice, at::TensorList(x), at::TensorList(y));
            return y;
        }
        PYBIND11_MODULE(custom_ops_lib, m) { m.def("twice", &twice); }""",
    "model.py": "import torch, custom_ops_lib\n"
    "class ModelNew(torch.nn.Module):\n    def forward(self, a, b): return custom_ops_lib.twice([a, b])\n",
}

CACHE = {
    "op_host/twice.cpp": SMALL_HOST % (1, f'Input("x"){FLOATS} Input("cache"){FLOATS} Output("y"){FLOATS}'),
    "op_kernel/twice.cpp": SMALL_KERNEL
    % (
        "GM_ADDR x, GM_ADDR cache, GM_ADDR y",
        "scale((__gm__ float*)x, (__gm__ float*)cache, 64, 1, buffer.Get<float>());"
        "scale((__gm__ float*)x, (__gm__ float*)y, 64, 2, buffer.Get<float>());",
    ),
}

KEYS = """
#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(ScaleShift, ASCENDC_TPL_UINT_DECL(MODE, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_LIST, 3, 5, 7),
                      ASCENDC_TPL_BOOL_DECL(WORKS, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(MODE, ASCENDC_TPL_UI_LIST, 3, 5),
                                     ASCENDC_TPL_BOOL_SEL(WORKS, 0, 1)));
"""


def with_key(arguments):
    return BARE_FILES | {
        "op_kernel/keys.h": KEYS,
        "op_host/scale_shift.cpp": '#include "../op_kernel/keys.h"\n'
        + HOST.replace("SetTilingKey(1)", f"SetTilingKey(GET_TPL_TILING_KEY({arguments}))"),
        "op_kernel/scale_shift.cpp": '#include "keys.h"\n'
        + KERNEL.replace('extern "C"', "template <int kMode, bool kWorks>").replace(
            "TILING_KEY_IS(1)", "kMode == 5 && kWorks"
        ),
    }


def with_change(files, old, new):
    return {path: text.replace(old, new) for path, text in files.items()}


SPARSE_TASK = TASK.replace("[torch.randn(rows, columns)]", "[torch.randn(rows, columns).to_sparse()]")

# The files, the task, the verdict, and some of the message.
CASES = {
    "bad_task": (BARE_FILES, SPARSE_TASK, "unusable", "layout"),
    "with_its_own_tests": (BARE_FILES | {"tests/op_host/check.cpp": "#error"}, TASK, "passed", ""),
    "lists": (LISTS, LIST_TASK, "passed", ""),
    "list_overrun": (with_change(LISTS, "count, 2,", "count + 128, 2,"), LIST_TASK, "run_failed", "bounds"),
    "cache": (CACHE, CACHE_TASK, "passed", ""),
    "input_written": (CACHE, CACHE_TASK.replace("cache.copy_(x)", "pass"), "run_failed", "read-only"),
    "template_key": (with_key("5, 1"), TASK, "passed", ""),
    "other_key": (with_key("3, 1"), TASK, "run_failed", "numeric failure"),
    "unlisted_key": (with_key("7, 1"), TASK, "run_failed", "ASCENDC_TPL_SEL"),
}


def write_files(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


@pytest.fixture(scope="module")
def rows(new_program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("experts")
    with (folder / "list.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["candidate", "task"])
        for name, (files, task, _, _) in CASES.items():
            write_files(folder / name, files)
            (folder / f"{name}.py").write_text(task)
            table.writerow([name, f"{name}.py"])
    report = new_program()(
        "verify", "--batch", folder / "list.csv", "--check", "paper", "--trials", 1, status=1
    )
    return {row["candidate"]: row for row in report["rows"]}


@pytest.mark.parametrize("name", CASES)
def test_each_project_gets_its_verdict(rows, name):
    *_, verdict, words = CASES[name]
    assert rows[name]["verdict"] == verdict, rows[name]["message"]
    assert words in rows[name]["message"]


def test_an_operator_shares_headers_with_its_repository_and_is_patched_there(evokernel, tmp_path):
    repository, task = tmp_path / "repository", tmp_path / "shift.py"
    task.write_text(TASK)
    waste = "Muls(row, row, 1.0f, count); PipeBarrier<PIPE_ALL>();" * 8
    own = BARE_FILES | {
        "op_host/scale_shift.cpp": '#include "checks/rank.h"\n'
        + HOST.replace("ShiftTiling tiling;", "ShiftTiling tiling; REQUIRE_RANK(shape, 2);"),
        "op_kernel/scale_shift.cpp": KERNEL.replace("DataCopy(to,", f"{waste}\nDataCopy(to,"),
    }
    write_files(repository / "ops/shift", own)
    write_files(
        repository,
        {
            "common/include/checks/rank.h": '#include "log/log.h"\n#define REQUIRE_RANK(shape, rank) '
            'OP_CHECK_IF(shape.GetDimNum() != rank, OP_LOGE("", "rank"), return ge::GRAPH_FAILED)\n',
            "ops/other/checks/rank.h": "#error another operator's\n",
            "ops/other/op_host/other.cpp": "",
        },
    )
    subprocess.run(["git", "init", "-q"], cwd=repository, check=True)
    reply = tmp_path / "reply.txt"
    reply.write_text(
        f"ops/shift/op_kernel/scale_shift.cpp\n<<<<<<< SEARCH\n{waste}\n=======\n>>>>>>> REPLACE\n"
    )
    model = tmp_path / "model.sh"
    model.write_text(f"cat >/dev/null; cat '{reply}'")

    evokernel(
        "run", task, "--from", repository / "ops/shift", "--generator", f"command:sh {model}", "--budget", 1
    )
    exported = evokernel("export", "shift", "--as", "patch", "-o", tmp_path / "out")
    assert exported["apply_in"] == str(repository)
    subprocess.run(["git", "apply", *exported["files"]], cwd=repository, check=True)
    assert waste not in (repository / "ops/shift/op_kernel/scale_shift.cpp").read_text()
