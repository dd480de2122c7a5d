"""Compiles for this machine on first use, and keeps the result in the user's cache."""

import ctypes
import functools
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from . import devices
from .manifest import DEVICE, FOLDER, MANIFEST

_BUILD = MANIFEST["build"]
_CALLER_FLAGS = ["-std=c++17", "-O2", "-fPIC", "-shared", "-fno-exceptions"]
_OMP_PAUSE_SOFT = 1

# Kernels that are built already, by their folder in the package.
PREBUILT: dict[str, str] = {}


class BuildError(RuntimeError):
    """The kernel cannot be had on this machine."""


def _compiler(usual: str, variable: str) -> list[str]:
    if sys.platform != "linux":
        raise BuildError("the kernel can be built only on Linux")
    name, *options = shlex.split(os.environ.get(variable) or usual)
    compiler = shutil.which(name)
    if compiler is None:
        raise BuildError(
            f"the kernel is compiled on first use, and there is no {name}; put it on PATH, or name the "
            f"compiler in {variable}"
        )
    return [compiler, *options]


def _hardware() -> str:
    """What "native" means here. Machines of several kinds may share a home folder."""
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    kinds = {line for line in lines if line.startswith(("model name", "flags", "Features", "CPU part"))}
    return str(sorted(kinds))


def _compile(command: list[str], source: Path, library: Path) -> None:
    done = subprocess.run(
        [*command, str(source), "-o", str(library)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if done.returncode != 0:
        raise BuildError(f"{command[0]} could not build {source.name}:\n{done.stdout[-4000:]}")


def _built(name: str, command: list[str], sources: list[Path], load: Callable[[str], Any]) -> Any:
    identity = hashlib.sha256(str((command, os.stat(command[0]).st_mtime, _hardware())).encode())
    for source in sources:
        identity.update(source.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "evokernel-kernels"
    kept = cache / f"{name}-{identity.hexdigest()[:24]}.so"
    try:
        if not kept.exists():
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as folder:
                _compile(command, sources[0], Path(folder) / kept.name)
                os.replace(Path(folder) / kept.name, kept)
        return load(str(kept))
    except OSError:  # a server's home is often read-only, or mounted noexec
        with tempfile.TemporaryDirectory() as folder:
            _compile(command, sources[0], Path(folder) / kept.name)
            return load(str(Path(folder) / kept.name))


def _kernel_compiler() -> list[str]:
    native = devices.native_flags(DEVICE)
    flags = [flag for flag in _BUILD["flags"] if not (native and flag.startswith(("-arch=", "-gencode=")))]
    return _compiler(_BUILD["compiler"], _BUILD["variable"]) + flags + native


@functools.cache
def library(folder: str = "") -> ctypes.CDLL:
    """The kernel in this folder of the package."""
    if folder in PREBUILT:
        return ctypes.CDLL(PREBUILT[folder])
    command = _kernel_compiler()
    if DEVICE == "cuda":
        command += ["--pre-include", str(Path(__file__).with_name("launch_error.cuh"))]
    sources = [FOLDER / folder / name for name in (_BUILD["source"], "task.h")]
    loaded: ctypes.CDLL = _built(MANIFEST["package"], command, sources, ctypes.CDLL)
    if hasattr(loaded, "omp_pause_resource_all"):
        # A forked child would wait for ever for threads that only its parent has.
        os.register_at_fork(before=lambda: loaded.omp_pause_resource_all(_OMP_PAUSE_SOFT))
    return loaded


@functools.cache
def caller() -> ctypes.PyDLL:
    """call.cc."""
    command = _compiler("g++", "CXX") + _CALLER_FLAGS
    loaded: ctypes.PyDLL = _built("call", command, [Path(__file__).with_name("call.cc")], ctypes.PyDLL)
    return loaded


@functools.cache
def index_guard() -> Callable[..., None] | None:
    """index_guard.cu, if it can be built."""
    try:
        source = Path(__file__).with_name("index_guard.cu")
        guard: Any = _built("index_guard", _kernel_compiler(), [source], ctypes.CDLL).guard
    except (BuildError, OSError):
        return None
    guard.argtypes, guard.restype = [ctypes.c_void_p, *[ctypes.c_int64] * 5, ctypes.c_void_p], None
    return cast(Callable[..., None], guard)


def launch_error(folder: str) -> str:
    """Why the device has refused one of this thread's launches of the kernel, or nothing."""
    ask = getattr(library(folder), "evokernel_launch_error", None)
    if ask is None:
        return ""
    ask.restype = ctypes.c_char_p
    return (ask() or b"").decode()


@functools.cache
def obstacle(folder: str | None) -> str:
    """Why call.cc, or else the kernel in `folder`, cannot be built here; or nothing."""
    try:
        caller()
        if folder is not None:
            library(folder)
    except (BuildError, OSError) as error:
        return f"this machine: {error}"
    return ""
