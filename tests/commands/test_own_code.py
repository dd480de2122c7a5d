"""run --from, and export --as patch."""

import shutil
import subprocess
import sys
from pathlib import Path

import operator_project
import pytest

PROJECT = Path(__file__).parents[2] / "resources/examples/slow_softmax"
SOFTMAX = ("softmax", "--set", "queries=48,keys=64")

# Gives the replies in the file beside it, one for each call.
MODEL = """
import pathlib, sys
sys.stdin.read()
file = pathlib.Path(sys.argv[0]).with_suffix(".replies")
reply, _, rest = file.read_text().partition("\\f")
file.write_text(rest)
print(reply)
"""


def edit(path, old, new):
    return f"{path}\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


def answering(folder, *replies):
    (folder / "model.py").write_text(MODEL)
    (folder / "model.replies").write_text("\f".join(replies))
    return "--generator", f"command:{sys.executable} {folder / 'model.py'}", "--budget", len(replies)


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_project_is_repaired_refined_and_patched_in_its_own_repository(new_program, tmp_path):
    evokernel, repository = new_program(), tmp_path / "repository"
    project = shutil.copytree(PROJECT, repository / "ops/my softmax")
    git(repository, "init")
    host, kernel = project / "op_host/row_softmax.cpp", project / "op_kernel/row_softmax.cpp"
    host.write_bytes(("// 按行计算\n" + host.read_text()).replace("\n", "\r\n").encode("gb18030"))
    kernel.write_text(kernel.read_text().replace("1.0f / sum", "sum").rstrip())
    before = contents(project)

    include = '#include "kernel_operator.h"'  # which two files have
    replies = answering(
        tmp_path,
        edit("op_host/row_softmax.cpp", 'Input("x")', 'Input("logits")'),
        edit("op_kernel/row_softmax.cpp", "row, sum,", "row, 1.0f / sum,")
        + edit("op_kernel/row_steps.h", include, include + "  // for LocalTensor"),
        "```cpp\n//// FILE op_host/cores.h\nconstexpr int kCores = 1;\n"
        "//// FILE op_host/row_softmax.cpp\n"
        + host.read_text("gb18030")
        .replace("Dim(8)", "Dim(kCores)")
        .replace("\n\n", '\n#include "cores.h"\n\n', 1)
        + "```\n"
        + edit("op_host/cores.h", "= 1;", "= 48;"),
    )
    result = evokernel("run", *SOFTMAX, "--from", project, *replies)["tasks"][0]
    attempts = evokernel("log")["attempts"]
    assert [a["outcome"] for a in attempts] == ["infeasible", "infeasible", "feasible", "feasible"]
    assert "signature must stay" in evokernel("show", attempts[1]["commit"])["gates"]["compile"]["message"]
    assert "repair it first" in evokernel("show", attempts[2]["commit"])["prompt"]
    assert "row_steps.h:7: const float value" in evokernel("show", attempts[3]["commit"])["prompt"]
    assert result["best_commit"] == attempts[3]["commit"]
    assert result["imported_us"] is None
    assert contents(project) == before

    exported = evokernel("export", "softmax", "--as", "patch", "-o", tmp_path / "out")
    assert exported["apply_in"] == str(repository)
    git(repository, "apply", *exported["files"])
    assert host.read_bytes().startswith("// 按行计算\r\n".encode("gb18030"))
    assert host.read_bytes().count(b"\n") == host.read_bytes().count(b"\r\n")
    assert new_program()("verify", *SOFTMAX, project)["latency_us"] == pytest.approx(result["best_us"])


def test_a_six_string_file_is_patched_in_its_strings(evokernel, tmp_path):
    task, file = tmp_path / "shift.py", tmp_path / "mine.py"
    task.write_text(operator_project.TASK)
    waste = "Muls(row, row, 1.0f, count); PipeBarrier<PIPE_ALL>(); " * 8
    file.write_text(operator_project.SIX_STRINGS.replace("DataCopy(to,", waste + "DataCopy(to,"))
    result = evokernel("run", task, "--from", file, *answering(tmp_path, edit("", waste, "")))["tasks"][0]
    assert result["speedup_over_imported"] == pytest.approx(result["imported_us"] / result["best_us"])
    assert result["speedup_over_imported"] > 1

    git(tmp_path, "apply", *evokernel("export", task, "--as", "patch", "-o", tmp_path / "out")["files"])
    assert file.read_text() == operator_project.SIX_STRINGS


def test_there_is_no_patch_without_a_change_of_an_import(evokernel, tmp_path):
    export = ("export", "softmax", "--as", "patch", "-o", tmp_path / "out")
    evokernel("verify", *SOFTMAX, PROJECT)
    assert "use run --from" in evokernel(*export, status=2)["error"]
    evokernel("run", *SOFTMAX, "--from", PROJECT, "--budget", 1)
    assert "cannot change your code" in evokernel.errors
    assert "nothing to patch" in evokernel(*export, status=1)["error"]
    assert not (tmp_path / "out").exists()
