"""Lists the slowest and the skipped tests, and fails on a skip that is not expected: reports.py FOLDER...

The folders hold the JUnit reports of GoogleTest, which also runs the window's tests, and of pytest.
"""

import sys
from pathlib import Path
from xml.etree import ElementTree

# The words that a test skips with, and why a sound machine may give them.
EXPECTED = {
    "nvcc is not on PATH": "the CUDA Toolkit is optional, and no script installs it",
    "clangd is not installed": "the editor can do without it, and no script installs it",
    "this user may not mount a file system": "filling a disk takes a small one, which only root can mount",
    "Slurm's daemons need root, and a network namespace": "they run in a network of their own",
}
SLOWEST = 15


def reason_for_skip(case: ElementTree.Element) -> str | None:
    if case.get("status") == "notrun":
        return "it is disabled"
    skip = case.find("skipped")
    return None if skip is None else " ".join(skip.get("message", "").split())


def main(folders: list[Path]) -> int:
    cases = [
        (f"{case.get('classname')}.{case.get('name')}", case)
        for folder in folders
        for report in sorted(folder.glob("*.xml"))
        for case in ElementTree.parse(report).iter("testcase")
    ]
    print(f"The slowest of {len(cases)} tests:")
    for seconds, name in sorted((-float(case.get("time", 0)), name) for name, case in cases)[:SLOWEST]:
        print(f"{-seconds:5.0f} s  {name}")

    unexpected = 0
    for name, case in cases:
        if (reason := reason_for_skip(case)) is not None:
            excuse = next((why for words, why in EXPECTED.items() if words in reason), None)
            unexpected += excuse is None
            print(f"Skipped {name}: {reason} ({excuse or 'NOT EXPECTED'})")
    return 1 if unexpected or not cases else 0


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]]))
