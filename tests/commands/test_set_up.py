"""packaging/setup.sh on systems that are not this one, with stand-ins for their package tools."""

import subprocess
from pathlib import Path

import pytest

SETUP = Path(__file__).parents[2] / "packaging/setup.sh"
UBUNTU_22_LACKS = "clang-19 libqscintilla2-qt6-dev"
STAND_INS = {
    "dpkg-query": 'sed "s/^/installed /" "$HOME/installed"',
    "apt-get": """
        for word; do case " $LACKS " in *" $word "*) exit 100;; esac; done
        case "$*" in *--simulate*) exit 0;; esac
        echo "$1" >> "$HOME/apt"
        printf '%s\\n' "$@" >> "$HOME/installed"
        """,
    "sudo": 'exec "$@"',
    "g++": 'echo "$GCC"',
    "cmake": 'echo "$*" >> "$HOME/cmake"',
    "python3": "exit 0",
}


@pytest.fixture
def set_up(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "installed").touch()
    for name, script in STAND_INS.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    (tmp_path / "packaging").symlink_to(SETUP.parent)
    (tmp_path / "core").symlink_to(SETUP.parents[1] / "core")

    def run(**variables):
        usual = {"HOME": tmp_path, "PATH": f"{tmp_path}/bin:/usr/bin:/bin", "EVOKERNEL_EMBEDDER": "none"}
        script = 'set -euo pipefail; source "$HOME/packaging/setup.sh"; set_up build'
        environment = usual | {"GCC": "12", "LACKS": ""} | variables
        done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True)
        done.installed = set((tmp_path / "installed").read_text().split())
        return done

    return run


def test_debian_gets_all_and_its_own_compiler(set_up, tmp_path):
    done = set_up()
    assert done.returncode == 0, done.stderr
    assert {"python3-venv", "libfmt-dev", "clang-19", "qt6-base-dev"} <= done.installed
    assert "g++-12" not in done.installed and "g++-12" not in (tmp_path / "cmake").read_text()
    assert (tmp_path / "apt").read_text().split().count("update") == 1


def test_ubuntu_22_gets_gcc_12_and_goes_without_what_it_lacks(set_up, tmp_path):
    done = set_up(GCC="11", LACKS=UBUNTU_22_LACKS)
    assert done.returncode == 0, done.stderr
    assert {"g++-12", "libfmt-dev"} <= done.installed and "qt6-base-dev" not in done.installed
    assert "without the clang packages" in done.stderr and "without the window packages" in done.stderr
    assert "-DCMAKE_CXX_COMPILER=g++-12" in (tmp_path / "cmake").read_text()

    (tmp_path / "apt").unlink()
    assert set_up(GCC="11", LACKS=UBUNTU_22_LACKS).returncode == 0
    assert not (tmp_path / "apt").exists()


def test_a_needed_package_that_apt_lacks_can_be_provided_another_way(set_up, tmp_path):
    done = set_up(LACKS="libtomlplusplus-dev")
    assert done.returncode == 3 and "EVOKERNEL_APT=OFF" in done.stderr and not (tmp_path / "cmake").exists()
    assert set_up(LACKS="libtomlplusplus-dev", EVOKERNEL_APT="OFF").returncode == 0
    assert "--build" in (tmp_path / "cmake").read_text()
