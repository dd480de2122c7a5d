"""What other systems and other Pythons need of us, with stand-ins for them."""

import os
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import conftest
import pytest

ROOT = Path(__file__).parents[2]
ADD = (ROOT / "resources/doctor/add.py").read_text()


def program(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def test_no_source_needs_a_header_that_some_systems_lack():
    sources = [file for top in ("core", "app", "ui", "tests") for file in (ROOT / top).rglob("*")]
    texts = {file: file.read_text() for file in sources if file.suffix in (".cpp", ".h")}
    lacking = re.compile("<fmt/core.h>|<linux/landlock.h>")
    assert [file for file, text in texts.items() if lacking.search(text)] == []
    assert [
        file for file, text in texts.items() if "fmt::join" in text and "<fmt/ranges.h>" not in text
    ] == []


@pytest.mark.parametrize(("processor", "name"), [("aarch64", "__fp16"), ("x86_64", "_Float16")])
def test_float16_is_a_type_that_gcc_12_has_on_each_processor(processor, name):
    source = f'#include "float16.h"\nstatic_assert(__is_same(Float16, {name}));'
    command = ["clang++-19", f"--target={processor}-linux-gnu", "-fsyntax-only", "-xc++", "-"]
    subprocess.run(command, input=source, text=True, cwd=ROOT / "resources/kernels/cpu", check=True)


def test_a_host_finds_gcc_12_and_needs_no_static_library(tmp_path, monkeypatch):
    program(tmp_path, "g++", "echo 11")
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("CXX", "EVOKERNEL_CXX"):
        monkeypatch.delenv(name, raising=False)
    builder = runpy.run_path(ROOT / "core/worker/python/build.py")["_Builder"]
    with pytest.raises(OSError, match="no GCC 12 or later"):
        builder(tmp_path, tmp_path)

    program(tmp_path, "g++-12", '[ "$1" = -dumpversion ] && echo 12 || echo libstdc++.a')
    found = builder(tmp_path, tmp_path)
    assert found.compiler == ["g++-12"]
    assert found.link_options(["-shared", "-static-libstdc++", "-static-libgcc"]) == ["-shared"]


@pytest.fixture
def claim_version(tmp_path, monkeypatch):
    """Puts a package before PyTorch that claims a version, and hands over to it unless it is `broken`."""
    package = tmp_path / "packages/torch"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(
        f"import os, sys\nassert not os.path.exists({str(package / 'broken')!r}), 'it was started'\n"
        f"sys.path.remove({str(package.parent)!r})\ndel sys.modules['torch']\nimport torch\n"
    )
    monkeypatch.setitem(conftest.ENVIRONMENT, "PYTHONPATH", str(package.parent))
    monkeypatch.setitem(conftest.ENVIRONMENT, "EVOKERNEL_PYTHON", str(conftest.python_with_torch()))
    monkeypatch.setitem(conftest.ENVIRONMENT, "XDG_DATA_HOME", str(tmp_path / "data"))

    def claim(version, broken=True):
        (package / "version.py").write_text(f"__version__ = '{version}'\n")
        if broken:
            (package / "broken").touch()

    return claim


@pytest.mark.parametrize(
    ("version", "health", "detail"),
    [
        ("2.5.1", "failed", "it has PyTorch 2.5.1, and 2.6 is the oldest that works"),
        ("2.6.0+cpu", "good", "2.6.0+cpu in /"),
        ("2.10.0", "good", "2.10.0 in /"),
    ],
)
def test_doctor_and_set_up_take_pytorch_from_2_6(evokernel, claim_version, version, health, detail):
    claim_version(version)
    checks = evokernel("doctor", "--target", "cpu", status=3)["checks"]
    (check,) = (check for check in checks if check["item"] == "PyTorch")
    assert check["health"] == health and detail in check["detail"]
    evokernel.text("setup", status=3 if health == "failed" else 0)
    assert ("Warning" in evokernel.errors) == (health == "failed") and "Installing" not in evokernel.errors


def test_what_one_pytorch_answered_is_not_taken_for_anothers(evokernel, claim_version, tmp_path):
    (tmp_path / "add.py").write_text(ADD)
    claim_version("2.6.0", broken=False)
    first = evokernel("inspect", tmp_path / "add.py")
    claim_version("2.6.0")
    assert evokernel("inspect", tmp_path / "add.py") == first
    claim_version("2.7.0")
    assert "it was started" in evokernel("inspect", tmp_path / "add.py", status=3)["error"]


def test_pytorch_gets_what_conda_and_a_clusters_modules_provide(evokernel, tmp_path, monkeypatch):
    real, prefix, libraries = conftest.python_with_torch(), tmp_path / "conda", tmp_path / "module"
    subprocess.run([real, "-m", "venv", "--without-pip", prefix], check=True)
    (prefix / "conda-meta").mkdir()
    libraries.mkdir()
    shutil.copy(conftest.BUILD / "libexec/evokernel/libevokernel_device.so", libraries / "libmodule.so")
    packages = subprocess.check_output(
        [real, "-c", "import sys; print(*sys.path, sep=':', end='')"], text=True
    )
    for name, value in {
        "EVOKERNEL_PYTHON": prefix / "bin/python",
        "PYTHONPATH": packages,
        "LD_LIBRARY_PATH": f"{libraries}:{os.environ.get('LD_LIBRARY_PATH', '')}",
    }.items():
        monkeypatch.setitem(conftest.ENVIRONMENT, name, str(value))
    needs = (
        f"import ctypes, os\nctypes.CDLL('libmodule.so')\nassert os.environ['CONDA_PREFIX'] == '{prefix}'\n"
    )
    (tmp_path / "add.py").write_text(needs + ADD)
    assert "16384" in evokernel.text("inspect", tmp_path / "add.py")
