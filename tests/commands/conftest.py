import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("EVOKERNEL_BUILD", Path(__file__).parents[2] / "build"))
ENVIRONMENT = os.environ | {
    "XDG_CACHE_HOME": str(BUILD / "test-home/cache"),
    "XDG_CONFIG_HOME": str(BUILD / "test-home/config"),
    "EVOKERNEL_EMBEDDER": "none",  # a test that wants a model asks for it
}


def pytest_configure(config):
    config.addinivalue_line("markers", "timed: asserts a time measured on the processor, and so runs alone")


def python_with_torch():
    private = (
        Path(os.environ.get("XDG_DATA_HOME", Path.home() / ".local/share")) / "evokernel/python/bin/python"
    )
    return os.environ.get("EVOKERNEL_PYTHON") or (private if private.exists() else sys.executable)


class Program:
    """Runs `evokernel` on one workspace."""

    def __init__(self, workspace):
        self.workspace = workspace

    def start(self, *arguments):
        command = [BUILD / "bin/evokernel", *map(str, arguments), "--workspace", self.workspace]
        return subprocess.Popen(
            command, env=ENVIRONMENT, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )

    def text(self, *arguments, status=0):
        process = self.start(*arguments)
        output, self.errors = process.communicate()
        assert process.returncode == status, self.errors
        return output

    def __call__(self, *arguments, status=0):
        return json.loads(self.text(*arguments, "--json", status=status))

    def with_method(self, *settings):
        self.workspace.mkdir(parents=True, exist_ok=True)
        (self.workspace / "evokernel.toml").write_text("\n".join(["[method]", *settings, ""]))
        return self

    def git(self, *arguments):
        return subprocess.check_output(["git", "-C", self.workspace / "history.git", *arguments], text=True)


@pytest.fixture(scope="session")
def new_program(tmp_path_factory):
    return lambda: Program(tmp_path_factory.mktemp("workspace") / "made on demand")


@pytest.fixture
def evokernel(new_program):
    return new_program()
