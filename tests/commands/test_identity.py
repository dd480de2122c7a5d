"""A problem is bound to all that its task's answer depends on, and holds nothing else of the user's."""

import contextlib
import json
import os
import sqlite3

import pytest
from conftest import ENVIRONMENT

TASK = """import os, torch
{head}
class Model(torch.nn.Module):
    def forward(self, x): return {result}
def get_inputs(): return [torch.randn(64)]
"""
KERNEL = """#include "task.h"
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void*) {
    for (int i = 0; i < 64; ++i) static_cast<float*>(out[0])[i] = static_cast<const float*>(in[0])[i] * SCALE;
}
"""
PAPER = ("--target", "cpu", "--check", "paper")


def write_task(folder, head, result="x * SCALE", files=()):
    for name, text in {"op.py": TASK.format(head=head, result=result), **dict(files)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "op.py"


def verify(evokernel, task, scale, *flags, status=0):
    kernel = evokernel.workspace.parent / "kernel.cpp"
    kernel.write_text(KERNEL.replace("SCALE", f"{float(scale)}f"))
    return evokernel("verify", task, kernel, *(flags or PAPER), status=status)


def export(evokernel, task, folder, *flags, status=0):
    return evokernel("export", task, "--as", "source", "-o", folder, *flags, status=status)


def problems(evokernel):
    with contextlib.closing(sqlite3.connect(evokernel.workspace / "workspace.db")) as database:
        return [json.loads(row[0]) for row in database.execute("SELECT record FROM problems ORDER BY rowid")]


def stored_text(evokernel):
    return json.dumps(problems(evokernel)) + evokernel.git("log", "--all", "--patch")


def test_only_the_used_part_of_a_neighbour_is_stored_and_counts(evokernel, tmp_path):
    head = "from config import SCALE\nif __name__ == '__main__':\n    import upload"
    files = {"config.py": "SCALE = 2.5\nTOKEN = 'SECRET'\n", "upload.py": "KEY = 'SECRET'\n"}
    task = write_task(tmp_path / "a", head, files=files)
    commit = verify(evokernel, task, 2.5, "--target", "cpu")["commit"]
    assert "SECRET" not in stored_text(evokernel)
    assert problems(evokernel)[0]["task"]["modules"] == {"config.py": "SCALE = 2.5\n"}

    (tmp_path / "a/config.py").write_text("# A new one.\nTOKEN = 'OTHER'\n\nSCALE = 2.5\n")
    assert export(evokernel, task, tmp_path / "out")["commit"] == commit

    other = write_task(tmp_path / "b", head, files={"config.py": "SCALE = 7.5\n"})
    assert "config.py differs" in export(evokernel, other, tmp_path / "no", status=2)["error"]
    assert "another task" in export(evokernel, other, tmp_path / "no", "--attempt", commit, status=2)["error"]
    assert [len(evokernel("log", each)["attempts"]) for each in (task, other)] == [1, 0]


def test_an_edited_library_makes_another_problem(evokernel, tmp_path, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "PYTHONPATH", str(tmp_path / "site"))
    files = {
        "../site/mine/__init__.py": "def f(x):\n    from .deep import K\n    return x * K\n",
        "../site/mine/deep.py": "K = 2\n",
    }
    task = write_task(tmp_path / "task", "import mine", "mine.f(x)", files)
    verify(evokernel, task, 2, "--target", "cpu")
    assert list(problems(evokernel)[0]["task"]["needs"]["libraries"]) == ["mine/__init__.py", "mine/deep.py"]

    (tmp_path / "site/mine/deep.py").write_text("K = 3\n")
    for name in (task, "op"):
        assert "mine/deep.py differs" in export(evokernel, name, tmp_path / "no", status=2)["error"]
    verify(evokernel, task, 3)
    (tmp_path / "site/mine/deep.py").write_text("K = 2\n")
    verify(evokernel, task, 2)
    assert len(problems(evokernel)) == 2


ASKS = """import json, pathlib, numpy
here = pathlib.Path(__file__).resolve().parent
SCALE = json.load(open(here / "cfg.json"))["scale"] if os.path.exists(here / "cfg.json") else 1
with __import__("contextlib").suppress(OSError):
    SCALE *= float(numpy.loadtxt(here.parent / "data/k.txt"))
if pathlib.Path({far!r}).is_file():
    SCALE *= int(pathlib.Path({far!r}).read_text())
os.getenv("NOT_SET_ANYWHERE"), os.path.exists("nowhere.txt")
"""


def test_what_the_sandbox_hides_is_named_and_can_be_passed(evokernel, tmp_path, monkeypatch):
    files = {"cfg.json": '{"scale": 2}', "../far.txt": "5", "../data/k.txt": "3"}
    head = ASKS.format(far=str(tmp_path / "far.txt"))
    task = write_task(tmp_path / "task", head, 'x * SCALE * int(os.environ.get("GAIN", 1))', files)
    monkeypatch.setitem(ENVIRONMENT, "GAIN", "7")
    passed = [tmp_path / name for name in ("task/cfg.json", "data/k.txt", "far.txt")]

    message = verify(evokernel, task, 1, status=2)["error"]
    assert all(f"--file {file}" in message for file in passed) and "--env GAIN" in message
    assert "NOT_SET" not in message and "nowhere" not in message

    flags = [*(f"--file={file}" for file in passed), "--env", "GAIN", "--target", "cpu"]
    commit = verify(evokernel, task, 2 * 3 * 5 * 7, *flags)["commit"]
    assert export(evokernel, task, tmp_path / "out")["commit"] == commit
    assert "--env GAIN=7" in export(evokernel, task, tmp_path / "no", "--env", "GAIN=8", status=2)["error"]
    passed[0].write_text('{"scale": 4}')
    assert "cfg.json differs" in export(evokernel, task, tmp_path / "no", status=2)["error"]

    verify(evokernel, task, 1, *(f"--hide={name}" for name in [*passed, "GAIN"]), *PAPER)


def test_a_task_that_fails_for_want_of_a_file_is_told_how_to_get_it(evokernel, tmp_path):
    task = write_task(tmp_path, "SCALE = torch.load('scale.pt')")
    assert "--file scale.pt" in evokernel("inspect", task, status=2)["error"]
    with open(tmp_path / "scale.pt", "wb") as file:
        os.truncate(file.fileno(), 1 << 30)
    assert "32.0 MiB" in evokernel("inspect", task, "--file", "scale.pt", status=2)["error"]


@pytest.mark.parametrize("library", ["K = 2\n", "K = 3\n"])
def test_a_problem_of_the_first_release_resumes_if_it_is_unchanged(evokernel, tmp_path, monkeypatch, library):
    monkeypatch.setitem(ENVIRONMENT, "PYTHONPATH", str(tmp_path / "site"))
    whole = {"config.py": "SCALE = 2.5\nTOKEN = 'SECRET'\n"}
    head = "from config import SCALE\nfrom mine import K"
    task = write_task(tmp_path / "task", head, "x * SCALE * K", whole | {"../site/mine.py": "K = 2\n"})
    verify(evokernel, task, 5)
    (old,) = problems(evokernel)
    old["id"] = "0" * 32
    for key in ("task", "runnable"):
        old[key] = {"name": "op", "text": old[key]["text"], "modules": whole}
    evokernel.workspace = tmp_path / "old"
    evokernel("memory", "add", "--note", "So that there is a workspace.")
    with contextlib.closing(sqlite3.connect(evokernel.workspace / "workspace.db")) as database, database:
        database.execute("INSERT INTO problems (id, record) VALUES (?, ?)", (old["id"], json.dumps(old)))

    (tmp_path / "site/mine.py").write_text(library)
    verify(evokernel, task, 2.5 * int(library[4]))
    assert ("op-cpu-00000000/" in evokernel.git("branch")) == (library == "K = 2\n")
    assert "SECRET" not in evokernel.git("log", "--all", "--patch")
