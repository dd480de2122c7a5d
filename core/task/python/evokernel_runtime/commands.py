"""The export's own command line."""

import argparse
import json
import sys
from typing import Any

import torch

from . import build
from .benchmark import adopt_workbench_settings, benchmark
from .check import check
from .errors import Unverified
from .manifest import DEVICE, ENTRIES, MANIFEST


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python -m {MANIFEST['package']}")
    commands = parser.add_subparsers(dest="command", required=True)
    building = commands.add_parser("build", help="compile the kernel now, and not on first use")
    checking = commands.add_parser("check", help="compare the kernel with the original model")
    timing = commands.add_parser("benchmark", help="time the kernel against the original model")
    timing.add_argument("--seconds", type=float, default=3, help="for each size (default: 3)")
    timing.add_argument("--compile", action="store_true", help="time torch.compile too")
    timing.add_argument(
        "--as-is", action="store_true", help="leave the threads and the allocator as they are"
    )
    for command in (building, checking, timing):
        command.add_argument("--json", action="store_true", help="print one object")
    return parser.parse_args()


def _rows(options: argparse.Namespace) -> list[dict[str, Any]]:
    if options.command == "build":
        build.caller()
        for entry in ENTRIES:
            build.library(entry["folder"])
        return [{"text": "The kernel is built."}]
    if DEVICE != "cpu" and not (hasattr(torch, DEVICE) and getattr(torch, DEVICE).is_available()):
        raise RuntimeError(f"this PyTorch finds no {DEVICE} device")
    if options.command == "check":
        return check()
    if not options.as_is:
        adopt_workbench_settings()
    return benchmark(options.seconds, options.compile)


def main() -> int:
    options = _parse()
    try:
        with torch.no_grad():
            rows = _rows(options)
    except (RuntimeError, Unverified) as error:
        print(f"error: {error}", file=sys.stderr)
        return 3
    print(json.dumps({"rows": rows}) if options.json else "\n".join(row["text"] for row in rows))
    return 0 if all(row.get("passed", True) for row in rows) else 1
