"""What kernel.json says."""

import contextlib
import importlib
import json
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parents[1]
MANIFEST: dict[str, Any] = json.loads((FOLDER / "kernel.json").read_text(encoding="utf-8"))
DEVICE: str = MANIFEST["device_type"]

if DEVICE == "npu":
    with contextlib.suppress(ImportError):  # then no tensor is on an NPU, and every call falls back
        importlib.import_module("torch_npu")
