"""Compiles the worker's programs on a host where the ones that were sent do not run."""

import ctypes.util
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

MOST_JOBS = 16
LEAST_GCC = 12
# Nearly all of the worker's files include these.
COMMON_HEADERS = """algorithm array chrono filesystem functional map mutex optional set span sstream
stop_token string vector fmt/format.h nlohmann/json.hpp tl/expected.hpp"""
# OpenSSL's headers differ between architectures, and this is all of it that is used.
OPENSSL_HEADER = """#include <cstddef>
#define SHA256_DIGEST_LENGTH 32
extern "C" unsigned char* SHA256(const unsigned char*, std::size_t, unsigned char*);
extern "C" int EVP_EncodeBlock(unsigned char*, const unsigned char*, int);
extern "C" int EVP_DecodeBlock(unsigned char*, const unsigned char*, int);
"""


def _runs_here(program: Path) -> bool:
    if not program.exists() or not shutil.which("ldd"):
        return False
    listing = subprocess.run(["ldd", program], capture_output=True, text=True, check=False)
    return listing.returncode == 0 and "not found" not in listing.stdout + listing.stderr


def _answer(command: list[str]) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def _compiler() -> list[str]:
    if named := os.environ.get("CXX") or os.environ.get("EVOKERNEL_CXX"):
        return shlex.split(named)
    for name in filter(shutil.which, ("g++", "g++-12")):
        if int(_answer([name, "-dumpversion"]).partition(".")[0] or 0) >= LEAST_GCC:
            return [name]
    raise OSError(f"the worker must be compiled, and there is no GCC {LEAST_GCC} or later. Set EVOKERNEL_CXX")


class _Builder:
    def __init__(self, kit: Path, objects: Path) -> None:
        self.sources = kit / "share/evokernel/worker"
        self.objects = objects
        self.compiler = _compiler()
        self.common = ["-std=c++20", "-w", "-pipe", "-fPIC", "-pthread", "-I.", "-Iinclude", f"-I{objects}"]
        self.common += ["-DFMT_HEADER_ONLY"]
        if not ctypes.util.find_library("seccomp"):
            self.common.append("-DEVOKERNEL_NO_SECCOMP")
        (objects / "openssl").mkdir()
        for name in ("sha.h", "evp.h"):
            (objects / "openssl" / name).write_text(OPENSSL_HEADER)

    def run(self, arguments: list[str]) -> None:
        command = [*self.compiler, *self.common, *arguments]
        done = subprocess.run(
            command, cwd=self.sources, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        if done.returncode != 0:
            raise OSError(
                "the worker does not build. It needs glibc 2.34, and GCC 12 or later, "
                "which EVOKERNEL_CXX can name.\n"
                f"$ {shlex.join(command)}\n{done.stderr.decode(errors='replace')[:3000]}"
            )

    def precompiled(self) -> list[str]:
        header = self.objects / "common.h"
        header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS.split()))
        self.run(["-x", "c++-header", str(header), "-o", f"{header}.gch"])
        return ["-include", str(header)]

    def link_options(self, options: list[str]) -> list[str]:
        """Fedora and its kin keep the static C++ library in a package of its own."""
        if os.path.isabs(_answer([*self.compiler, "-print-file-name=libstdc++.a"])):
            return options
        return [option for option in options if not option.startswith("-static-lib")]

    def units(self, recipe: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
        """One for each folder's files that share their options, since most of the time goes on headers."""
        groups = defaultdict(list)
        for source, *options in recipe["sources"]:
            groups[(os.path.dirname(source), *options)].append(source)
        for number, ((_, *options), sources) in enumerate(groups.items()):
            unit = self.objects / f"{number}.cpp"
            unit.write_text("".join(f'#include "{source}"\n' for source in sources))
            yield str(unit), options

    def build(self, recipe: dict[str, Any], program: Path) -> None:
        prelude = self.precompiled() if program.name == "evokernel-worker" else []
        commands = [
            [*(options or prelude), "-c", unit, "-o", f"{unit}.o"] for unit, options in self.units(recipe)
        ]
        objects = [command[-1] for command in commands]
        with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), MOST_JOBS)) as pool:
            list(pool.map(self.run, commands))
        # Their run-time packages are on nearly every system, and their development packages are not needed.
        libraries = [f"-l:{found}" for found in map(ctypes.util.find_library, recipe["libraries"]) if found]
        program.parent.mkdir(parents=True, exist_ok=True)
        self.run([*objects, "-o", str(program), *self.link_options(recipe["link"]), *libraries, "-ldl"])


def provide(kit: Path, with_emulator: bool, note: Callable[[str], None]) -> None:
    for recipe in json.loads((kit / "share/evokernel/worker/recipes.json").read_text()):
        program = kit / recipe["file"]
        mark = kit / f"{program.name}.ready"
        if mark.exists() or (recipe["is_emulator"] and not with_emulator):
            continue
        if not _runs_here(program):
            note(f"compiling {program.name}, once for this version")
            with tempfile.TemporaryDirectory(dir=kit) as objects:
                _Builder(kit, Path(objects)).build(recipe, program)
        mark.touch()
