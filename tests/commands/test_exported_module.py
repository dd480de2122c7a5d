"""An exported ModelNew gives what its module gives. Each use is a function in exported_uses.py."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from conftest import ENVIRONMENT, python_with_torch

pytestmark = pytest.mark.timed

USES = Path(__file__).with_name("exported_uses.py")

BLOCK = """
import collections, json, torch
import config
from torch import nn
Scores = collections.namedtuple("Scores", "image classes")
class Model(nn.Module):
    def __init__(self, temperature=1.5):
        super().__init__()
        self.conv, self.norm, self.drop = nn.Conv2d(3, 4, 1), nn.BatchNorm2d(4), nn.Dropout(0.5)
        self.table, self.temperature = nn.Embedding(10, 8), temperature
        self.shifts = [json.load(open("shift.json"))]
    def forward(self, x, ids):
        image = self.drop(self.norm(self.conv(x))) * config.SCALE + self.shifts[0]
        logits = self.table(ids) + self.table(ids // 2 + 5) + self.table(ids[:1] + ids[1:2])
        logits = logits + 14 // (7 - ids[-1])
        logits = nn.functional.dropout(logits / self.temperature, 0.25, self.training)
        return Scores(image, logits.softmax(-1))
def get_inputs(): return [torch.randn(2, 3, 4, 5) + 1, torch.randint(5, (6,))]
"""

CACHE = """
import torch
from config import SCALE
class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.terms = torch.nn.ParameterList(torch.randn(4) for _ in range(65))
        self.register_buffer("cache", torch.zeros(8, 4))
        self.register_buffer("total", torch.zeros(4))
    def forward(self, history, newest, position):
        self.cache[position] = newest * SCALE
        self.total = self.total + newest
        history[1:] = history[:-1].clone()
        history[0] = newest
        return history, self.cache.sum(0) + self.total + sum(self.terms)
def get_inputs(): return [torch.randn(3, 4), torch.randn(4), torch.randint(8, (1,))]
"""

# Model-written, and with no thought for a position that is negative or out of range.
CACHE_KERNEL = """
#include "task.h"
using namespace task;
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void*) {
    const auto input = [&](int index) { return static_cast<const float*>(in[index]); };
    const auto output = [&](int index) { return static_cast<float*>(out[index]); };
    const float *history = input(0), *newest = input(1);
    float *cache = output(out_cache::index), *total = output(out_total::index);
    const int64_t position = *static_cast<const int64_t*>(in[2]);
    for (int i = 0; i < 12; ++i) output(0)[i] = output(2)[i] = i < 4 ? newest[i] : history[i - 4];
    for (int i = 0; i < 4; ++i) {
        cache[position * 4 + i] = newest[i] * 7.5f;
        float sum = total[i] += newest[i];
        for (int row = 0; row < 8; ++row) sum += cache[row * 4 + i];
        for (int term = 0; term < 65; ++term) sum += input(in_terms_0::index + term)[i];
        output(1)[i] = sum;
    }
}
"""


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)


@pytest.fixture(scope="module")
def exports(new_program, tmp_path_factory):
    """Two tasks of one name, each with its own config.py."""
    program, root = new_program(), tmp_path_factory.mktemp("modules")
    write(root / "a", {"op.py": BLOCK, "config.py": "SCALE = 2.5\n", "shift.json": "0.25"})
    write(root / "b", {"op.py": CACHE, "config.py": "SCALE = 7.5\n", "kernel.cpp": CACHE_KERNEL})
    passed = ("--file", root / "a/shift.json")
    (program.result,) = program("run", root / "a/op.py", "-t", "cpu", "--budget", 1, *passed)["tasks"]
    program.block = program("export", root / "a/op.py", "--as", "torch", "-o", root / "block", *passed)
    program("verify", root / "b/op.py", root / "b/kernel.cpp", "-t", "cpu")
    program("export", root / "b/op.py", "--as", "torch", "-o", root / "cache")
    program.root, program.passed = root, passed
    return program


@pytest.fixture(scope="module")
def failures(exports):
    """All run in one Python, which is slow to start, beside an application's own config.py."""
    write(exports.root, {"config.py": "SCALE = 100\n"})
    environment = ENVIRONMENT | {"PYTHONPATH": str(exports.root)}
    command = [python_with_torch(), "-B", USES]
    return json.loads(subprocess.check_output(command, cwd=exports.root, env=environment, text=True))


@pytest.mark.parametrize("use", re.findall(r"^def use_(\w+)", USES.read_text(), re.MULTILINE))
def test_it_gives_what_its_module_gives(failures, use):
    assert not failures[use], failures[use]


def test_the_speedup_is_the_modules_in_a_state_that_it_names(exports):
    result, baseline = exports.result, exports.result["baseline"]
    assert result["speedup"] == pytest.approx(result["baseline_us"] / result["module_us"])
    assert result["kernel_speedup"] == pytest.approx(result["baseline_us"] / result["best_us"])
    assert baseline["module_note"] == "dropout off and running statistics not updated"
    assert exports.block["speedup"] == result["speedup"] and "as_verified()" in exports.block["notes"][0]
    assert exports.block["evaluation"]["speedup"] > 0


def test_packages_of_one_name_differ(exports):
    block, cache = (
        json.loads((exports.root / f"{name}/kernel.json").read_text()) for name in ("block", "cache")
    )
    assert block["short_name"] == cache["short_name"] == "op_kernel"
    assert block["package"] != cache["package"]


def test_two_libraries_share_a_program(exports, tmp_path):
    names = []
    for task, flags in (("a", exports.passed), ("b", ())):
        exports("export", exports.root / task / "op.py", "--as", "source", "-o", tmp_path / task, *flags)
        names.append(json.loads((tmp_path / task / "kernel.json").read_text())["package"])
    main = f"""
        #include <stdio.h>
        #include "a/kernel.h"
        #include "b/kernel.h"
        static _Alignas(64) float memory[80][512];
        int main(void) {{
            void *in[70], *out[5] = {{memory[70], memory[71], memory[72], memory[3], memory[4]}};
            for (int i = 0; i < 70; ++i) in[i] = memory[i];
            memory[1][0] = 2;
            {names[1]}_run(in, out, 0, memory[79], 0);
            printf("%g ", memory[71][0]);
            memory[1][0] = memory[3][0] = memory[4][0] = 0;
            {names[0]}_run(in, out, 0, aligned_alloc(64, {names[0]}_workspace_bytes(0) / 64 * 64 + 64), 0);
            printf("%g %g", memory[70][0], memory[71][0]);
        }}"""
    cmake = f"""
        cmake_minimum_required(VERSION 3.18)
        project(both C CXX)
        add_subdirectory(a)
        add_subdirectory(b)
        add_executable(both main.c)
        target_link_libraries(both {" ".join(names)})"""
    write(tmp_path, {"main.c": "#include <stdlib.h>\n" + main, "CMakeLists.txt": cmake})
    for command in (["cmake", "-S.", "-Bbuild", "-GNinja"], ["cmake", "--build", "build"]):
        subprocess.run(command, cwd=tmp_path, check=True)
    assert subprocess.check_output(tmp_path / "build/both", text=True) == "17 0.25 0.125"
