import gzip
import json
import os
import pty
import re
import subprocess

import pytest
from conftest import BUILD, ENVIRONMENT


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(
        ["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True, capture_output=True
    )
    return (folder / "first").rename(folder / "moved here")


def files_under(folder):
    return {
        os.path.relpath(os.path.join(place, name), folder)
        for place, _, names in os.walk(folder, followlinks=True)
        for name in names
        if not name.startswith(".") and "__pycache__" not in place
    }


def test_it_has_all_that_the_build_has_and_no_link_back(prefix):
    for part in ("libexec/evokernel", "share/evokernel"):
        assert files_under(prefix / part) == files_under(BUILD / part)
    assert not [path for path in prefix.rglob("*") if path.is_symlink()]
    programs = files_under(prefix / "bin")
    assert not [name for name in programs if re.search("-(tests|bench)$", name)]
    assert ("evokernel-workbench" in programs) == (prefix / "share/applications").exists()


def test_the_man_page_has_every_command(prefix):
    page = gzip.decompress((prefix / "share/man/man1/evokernel.1.gz").read_bytes()).decode()
    for words in (".SS run\n", ".SS memory export\n", ".SS setup\n", r"\-\-budget"):
        assert words in page
    assert str(BUILD) not in page.replace("\\-", "-")


def test_a_moved_installation_does_the_job(prefix, tmp_path):
    command = [
        prefix / "bin/evokernel",
        "run",
        "softmax",
        "--fit",
        "tiny",
        "--budget",
        "1",
        "-w",
        "work",
        "--json",
    ]
    (task,) = json.loads(subprocess.check_output(command, cwd=tmp_path, env=ENVIRONMENT))["tasks"]
    assert task["solved"]


@pytest.fixture
def newcomer(tmp_path):
    """The settings of a user who has no PyTorch, and whose pip finds none."""
    (tmp_path / "python3").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "python3").chmod(0o755)
    path = f"{tmp_path}:/usr/bin:/bin"
    return {
        "HOME": str(tmp_path),
        "XDG_DATA_HOME": str(tmp_path / "data"),
        "PATH": path,
        "PIP_NO_INDEX": "1",
        "PIP_CONFIG_FILE": os.devnull,
    }


def answered(answer, environment):
    ours, theirs = pty.openpty()
    os.write(ours, answer.encode())
    status = subprocess.call(
        [BUILD / "bin/evokernel", "inspect", "softmax"], env=environment, stdin=theirs, stderr=theirs
    )
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        return status, terminal.read(1 << 16).decode()


def test_only_a_terminal_is_offered_the_set_up(newcomer, tmp_path):
    done = subprocess.run(
        [BUILD / "bin/evokernel", "inspect", "softmax"], env=newcomer, text=True, capture_output=True
    )
    assert done.returncode == 3 and "evokernel setup" in done.stderr and "[Y/n]" not in done.stderr

    status, said = answered("n\n", newcomer)
    assert status == 3 and "[Y/n]" in said and not (tmp_path / "data/evokernel/python").exists()

    status, said = answered("\n", newcomer)
    assert status == 3 and "pip could not install PyTorch" in said
    assert (tmp_path / "data/evokernel/python/bin/python").exists()
