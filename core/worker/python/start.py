"""Runs first on a host, from standard input: installs the worker there if need be, and then becomes it.

It uses only the standard library.
"""

import fcntl
import json
import os
import platform
import runpy
import shutil
import sys
import threading
import time
from pathlib import Path
from typing import Any

LEAST_PYTHON = (3, 10)
UNUSED_SECONDS = 30 * 24 * 3600
BEAT_SECONDS = 10
speaking = threading.Lock()


def say(key: str, value: Any) -> None:
    with speaking:
        print(json.dumps({"evokernel": {key: value}}, separators=(",", ":")), flush=True)


def beat() -> None:
    while True:
        time.sleep(BEAT_SECONDS)
        say("alive", True)


def receive_kit(kit: Path) -> None:
    """A line that lists the files, and then their bytes."""
    say("send_kit", platform.machine())
    for name, size, is_program in json.loads(sys.stdin.buffer.readline()):
        data = sys.stdin.buffer.read(size)
        if len(data) != size:
            raise OSError("the connection closed while the worker was being sent")
        file = kit / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        file.chmod(0o700 if is_program else 0o600)
    sys.stdin.buffer.readline()
    (kit / "received").touch()


def remove_unused(kits: Path) -> None:
    for mark in kits.glob("*/received"):
        if time.time() - mark.stat().st_mtime > UNUSED_SECONDS:
            shutil.rmtree(mark.parent, ignore_errors=True)


def install(folder: Path, request: Any) -> Path:
    # Nodes of several kinds may share a home folder.
    kit = folder / "kits" / "-".join([request["kit"], platform.machine(), *platform.libc_ver()])
    kit.mkdir(parents=True, exist_ok=True)
    with (kit / "lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        if not (kit / "received").exists():
            receive_kit(kit)
        (kit / "received").touch()
        remove_unused(kit.parent)
        builder = runpy.run_path(str(kit / "share/evokernel/worker/python/build.py"))
        builder["provide"](kit, request["with_emulator"], lambda text: say("note", text))
    return kit


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "evokernel-worker"
    folder = Path.home() / Path(request["folder"] or usual).expanduser()
    threading.Thread(target=beat, daemon=True).start()
    try:
        if sys.version_info[:2] < LEAST_PYTHON:
            raise OSError(f"{sys.executable} is older than Python 3.10. Name another as the host's `python`")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        worker = install(folder, request) / "bin/evokernel-worker"
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        os.environ.setdefault("EVOKERNEL_PYTHON", sys.executable)
        with speaking:
            os.execv(worker, [str(worker), *request["arguments"]])
    except OSError as error:
        say("fault", str(error))


main()
