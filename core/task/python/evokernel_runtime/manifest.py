"""What kernel.json says."""

import contextlib
import importlib
import json
from pathlib import Path
from typing import Any

Entry = dict[str, Any]

FOLDER = Path(__file__).resolve().parents[1]
MANIFEST: Entry = json.loads((FOLDER / "kernel.json").read_text(encoding="utf-8"))
DEVICE: str = MANIFEST["device_type"]

# The kernel that was found, and then the one for evaluation, if the modes differ.
ENTRIES: list[Entry] = [MANIFEST, *filter(None, [MANIFEST["evaluation"]])]

if DEVICE == "npu":
    with contextlib.suppress(ImportError):  # then no tensor is on an NPU, and every call falls back
        importlib.import_module("torch_npu")
