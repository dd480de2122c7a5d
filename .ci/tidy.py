"""Runs clang-tidy on each translation unit that has changed since it last passed:
tidy.py BUILD CACHE [FILE...]
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE_FOLDERS = (ROOT, *sorted(ROOT.glob("core/backend/ascend/emulator/**/include")), ROOT / "resources/kernels")
TIDY = "clang-tidy-19"
BATCH = 10


def with_includes(file: Path, found: set[Path]) -> set[Path]:
    """`file` and the project's headers that it reaches."""
    if file not in found:
        found.add(file)
        for name in re.findall(r'^#include "(.+)"', file.read_text(encoding="utf-8"), re.MULTILINE):
            for header in (folder / name for folder in INCLUDE_FOLDERS):
                if header.exists():
                    with_includes(header, found)
    return found


def content_key(unit: dict[str, str], version: str) -> str:
    """The same in a checkout at any path."""
    digest = hashlib.sha256((version + unit["command"].replace(str(ROOT), "")).encode())
    for file in [ROOT / ".clang-tidy", *sorted(with_includes(Path(unit["file"]), set()))]:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def flags_of(unit: dict[str, str]) -> tuple[str, ...]:
    words = shlex.split(unit["command"])
    return tuple(words[1 : words.index("-o")])


def tidy(file: str, flags: tuple[str, ...]) -> subprocess.CompletedProcess[str]:
    command = [TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", file, "--", *flags]
    return subprocess.run(command, capture_output=True, text=True)


def pass_together(files: list[str], flags: tuple[str, ...]) -> list[str]:
    """Those of `files` that pass as one text. Most of a check's time goes on the headers that they share."""
    if len(files) < 2:
        return []
    texts = [Path(file).read_text(encoding="utf-8") for file in files]
    owners = [file for file, text in zip(files, texts, strict=True) for _ in range(text.count("\n"))]
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", encoding="utf-8") as joined:
        joined.write("".join(texts))
        joined.flush()
        result = tidy(joined.name, flags)
    if result.returncode == 0:
        return files
    errors = re.findall(r"^(.+?):(\d+):\d+: error: ", result.stdout, re.MULTILINE)
    blamed = {owners[min(int(line), len(owners)) - 1] for place, line in errors if place == joined.name}
    rest = [file for file in files if file not in blamed]
    if not blamed:
        return []
    # Where two files' private names clash, the checks may not have seen everything.
    is_whole = "clang-diagnostic-error" not in result.stdout and all(
        place == joined.name for place, _ in errors
    )
    return rest if is_whole else pass_together(rest, flags)


def main(build: Path, cache: Path, only: set[Path]) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"], text=True)
    units = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    ours = [unit for unit in units if not Path(unit["file"]).is_relative_to(build)]
    chosen = [unit for unit in ours if not only or Path(unit["file"]) in only]
    stamps = {unit["file"]: cache / content_key(unit, version) for unit in chosen}
    stale = defaultdict(list)
    for unit in chosen:
        if not stamps[unit["file"]].exists():
            stale[flags_of(unit)].append(unit["file"])
    print(f"{sum(map(len, stale.values()))} of {len(chosen)} files to check", flush=True)

    def check(files: list[str], flags: tuple[str, ...]) -> bool:
        passed = pass_together(files, flags)
        for file in files:
            if file not in passed and (result := tidy(file, flags)).returncode != 0:
                print(result.stdout or result.stderr, flush=True)
            else:
                stamps[file].touch()
        return all(stamps[file].exists() for file in files)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        checks = [
            pool.submit(check, files[start : start + BATCH], flags)
            for flags, files in stale.items()
            for start in range(0, len(files), BATCH)
        ]
    return 0 if all(each.result() for each in checks) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), {Path(f).resolve() for f in sys.argv[3:]}))
