"""Runs clang-tidy on each translation unit that has changed since it last passed:
tidy.py BUILD CACHE [FILE or FOLDER...]
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SETTINGS = ROOT / ".clang-tidy"
TIDY = "clang-tidy-22"  # the first that does not search the system's headers too, which took most of the time


def included_by(file: Path) -> list[str]:
    return re.findall(r'^#include "(.+)"', file.read_text(encoding="utf-8"), re.MULTILINE)


class Unit:
    """Our sources in one compilation. A unity build's own file only includes them."""

    def __init__(self, entry: dict[str, str], build: Path) -> None:
        file, words = Path(entry["file"]), shlex.split(entry["command"])
        sources = map(Path, included_by(file)) if file.is_relative_to(build) else [file]
        self.sources = [each for each in sources if each.is_absolute() and not each.is_relative_to(build)]
        self.flags = words[1 : words.index("-o")]

    def key(self, version: str) -> str:
        """The same in a checkout at any path."""
        folders = [Path(flag[2:]) for flag in self.flags if flag.startswith("-I")]
        files = [*self.sources]
        for file in files:
            headers = {folder / name for name in included_by(file) for folder in folders}
            files += sorted(header for header in headers if header not in files and header.exists())
        digest = hashlib.sha256((version + " ".join(self.flags).replace(str(ROOT), "")).encode())
        for file in (SETTINGS, *files):
            digest.update(file.read_bytes())
        return digest.hexdigest()

    def passes(self) -> bool:
        """The sources are pasted into one file, since some checks look only at the main one."""
        texts = [source.read_text(encoding="utf-8").rstrip("\n") + "\n" for source in self.sources]
        places = [
            f"{source}:{line + 1}"
            for source, text in zip(self.sources, texts, strict=True)
            for line in range(text.count("\n"))
        ]
        with tempfile.NamedTemporaryFile("w", suffix=".cpp", encoding="utf-8") as joined:
            joined.write("".join(texts))
            joined.flush()
            command = [TIDY, "--quiet", f"--config-file={SETTINGS}", joined.name, "--", *self.flags]
            result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            place = re.compile(re.escape(joined.name) + r":(\d+)")
            print(place.sub(lambda at: places[int(at[1]) - 1], result.stdout or result.stderr), flush=True)
        return result.returncode == 0


def main(build: Path, cache: Path, only: list[Path]) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"], text=True)
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    units = {
        cache / unit.key(version): unit
        for unit in (Unit(entry, build) for entry in entries)
        if any(source.is_relative_to(place) for source in unit.sources for place in only or [ROOT])
    }
    stale = [stamp for stamp in units if not stamp.exists()]
    # The largest first, so that no core waits long at the end.
    stale.sort(key=lambda stamp: -sum(source.stat().st_size for source in units[stamp].sources))
    print(f"{len(stale)} of {len(units)} units to check", flush=True)

    def check(stamp: Path) -> None:
        if units[stamp].passes():
            stamp.touch()

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(check, stale))
    return 0 if units and all(stamp.exists() for stamp in stale) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), [Path(f).resolve() for f in sys.argv[3:]]))
