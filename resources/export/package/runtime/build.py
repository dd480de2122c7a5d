"""Compiles the kernel for this machine on first use, and keeps the result in the user's cache."""

import ctypes
import functools
import hashlib
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import torch

from .manifest import DEVICE, FOLDER, MANIFEST

_BUILD = MANIFEST["build"]


def _command() -> list[str]:
    name, *options = shlex.split(os.environ.get(_BUILD["variable"]) or _BUILD["compiler"])
    compiler = shutil.which(name)
    if compiler is None:
        raise RuntimeError(
            f"the kernel is compiled on first use, and there is no {name}; put it on PATH, or name the "
            f"compiler in {_BUILD['variable']}"
        )
    return [compiler, *options, *_BUILD["flags"]]


def _hardware() -> str:
    """What "native" means here. Machines of several kinds may share a home folder."""
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    kinds = {line for line in lines if line.startswith(("model name", "flags", "Features", "CPU part"))}
    if DEVICE == "cuda":
        kinds |= {str(torch.cuda.get_device_capability(index)) for index in range(torch.cuda.device_count())}
    return str(sorted(kinds))


def _compile(command: list[str], library: Path) -> None:
    done = subprocess.run(
        [*command, str(FOLDER / _BUILD["source"]), "-o", str(library)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} could not build the kernel:\n{done.stdout[-4000:]}")


def _load() -> ctypes.CDLL:
    command = _command()
    identity = hashlib.sha256(str((command, os.stat(command[0]).st_mtime, _hardware())).encode())
    for name in (_BUILD["source"], "task.h"):
        identity.update((FOLDER / name).read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "evokernel-kernels"
    kept = cache / f"{MANIFEST['package']}-{identity.hexdigest()[:24]}.so"
    if os.path.exists(kept):
        return ctypes.CDLL(str(kept))
    try:
        cache.mkdir(parents=True, exist_ok=True)
        work, keeps = tempfile.TemporaryDirectory(dir=cache), True
    except OSError:  # a server's home is often read-only
        work, keeps = tempfile.TemporaryDirectory(), False
    with work as folder:
        built = Path(folder) / kept.name
        _compile(command, built)
        return ctypes.CDLL(str(built.replace(kept) if keeps else built))


@functools.cache
def library() -> ctypes.CDLL:
    loaded = _load()
    loaded.run.argtypes, loaded.run.restype = [ctypes.c_char_p] * 3 + [ctypes.c_void_p] * 2, None
    if hasattr(loaded, "workspace_bytes"):
        loaded.workspace_bytes.argtypes, loaded.workspace_bytes.restype = [ctypes.c_char_p], ctypes.c_size_t
    return loaded
