"""Whole runs by a user who is not root, under each kind of sandbox."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import BUILD, ENVIRONMENT, python_with_torch

NOBODY = 65534
PROJECT = "share/evokernel/resources/examples/slow_softmax"


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


class User:
    """Root's own folders may be closed to others, so root hands over a copy of the program and its Python."""

    def __init__(self, folder):
        self.folder, self.prefix, self.python, self.identity = (
            folder,
            BUILD,
            Path(shutil.which(python_with_torch())),
            {},
        )
        (folder / "home").mkdir()
        (folder / "broken").mkdir()
        (folder / "broken/bwrap").symlink_to(shutil.which("false"))
        if os.geteuid() != 0:
            return
        self.prefix, self.identity = folder, {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        folder.chmod(0o755)
        os.chown(folder / "home", NOBODY, NOBODY)
        (folder / "bin").mkdir()
        link_or_copy(BUILD / "bin/evokernel", folder / "bin/evokernel")
        for part in ("libexec", "share"):
            shutil.copytree(BUILD / part, folder / part)
        if (self.python.parents[1] / "pyvenv.cfg").exists():
            shutil.copytree(
                self.python.parents[1], folder / "python", symlinks=True, copy_function=link_or_copy
            )
            self.python = folder / "python/bin/python"

    def __call__(self, sandbox, *arguments):
        path = f"{self.folder / 'broken'}:" * (sandbox == "landlock") + ENVIRONMENT["PATH"]
        environment = {"PATH": path, "HOME": self.folder / "home", "EVOKERNEL_PYTHON": self.python}
        done = subprocess.run(
            [self.prefix / "bin/evokernel", *arguments, "--json", "--workspace", sandbox],
            env=environment | {"EVOKERNEL_EMBEDDER": "none"},
            cwd=self.folder / "home",
            capture_output=True,
            text=True,
            **self.identity,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)


@pytest.fixture(scope="module")
def user():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        yield User(Path(folder))


@pytest.mark.timed
def test_a_whole_run_works_under_landlock(user):
    task = ("softmax", "--set", "queries=8,keys=64")
    on_cpu, emulated = user("landlock", "run", *task, "--budget", "2", "-t", "cpu,ascend-emu")["tasks"]
    assert on_cpu["solved"] and emulated["solved"]
    assert on_cpu["baseline"]["compiled_us"], on_cpu["baseline"]["compiled_note"]
    assert user("landlock", "verify", *task, user.prefix / PROJECT)["outcome"] == "feasible"
    assert {attempt["sandbox"] for attempt in user("landlock", "log")["attempts"]} == {"landlock"}


def test_a_whole_run_works_under_bubblewrap(user):
    result = user("bubblewrap", "run", "softmax", "--set", "queries=16,keys=64", "--budget", "2")["tasks"][0]
    assert result["solved"]
    assert {attempt["sandbox"] for attempt in user("bubblewrap", "log")["attempts"]} == {"bubblewrap"}
