"""The rules of docs/architecture.md that a compiler does not check."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORE = ROOT / "core"
BACKENDS = sorted(folder.parent.name for folder in (CORE / "backend").glob("*/dialect"))


def sources(folder):
    return [file for file in folder.rglob("*") if file.suffix in (".cpp", ".h")]


def included(file):
    return re.findall(r'^#include "(core/.+)"', file.read_text(), re.MULTILINE)


def test_a_folder_includes_only_from_the_rows_below_it():
    manual = (ROOT / "docs/architecture.md").read_text()
    rows = re.findall(r"^\| (`.*?) \|", manual.split("## Layers")[1].split("\n## ")[0], re.MULTILINE)
    depth = {name: row for row, cell in enumerate(rows) for name in re.findall(r"`core/(\w+)`", cell)}
    assert set(depth) == {folder.name for folder in CORE.iterdir() if folder.is_dir()}
    upward = [
        (str(file), header)
        for file in sources(CORE)
        for header in included(file)
        if (own := file.relative_to(CORE).parts[0]) != (other := header.split("/")[1])
        and depth[other] <= depth[own]
    ]
    assert upward == []


def test_only_the_list_includes_a_backend():
    assert len(BACKENDS) >= 3
    reaching_in = {
        str(file.relative_to(ROOT))
        for top in ("core", "app", "ui")
        for file in sources(ROOT / top)
        for name in BACKENDS
        if not file.is_relative_to(CORE / "backend" / name)
        and any(header.startswith(f"core/backend/{name}/") for header in included(file))
    }
    assert reaching_in == {"core/backend/backends.h"}


def test_few_files_name_a_target():
    naming = [
        str(file.relative_to(CORE))
        for file in sources(CORE)
        if not file.is_relative_to(CORE / "backend")
        and re.search(r'\bascend(?!ing)|\bcuda|"cpu"', file.read_text(), re.IGNORECASE)
    ]
    assert len(naming) <= 3, naming
