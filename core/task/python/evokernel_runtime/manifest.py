"""What kernel.json says."""

import json
from pathlib import Path
from typing import Any

from . import devices

Entry = dict[str, Any]

FOLDER = Path(__file__).resolve().parents[1]
MANIFEST: Entry = json.loads((FOLDER / "kernel.json").read_text(encoding="utf-8"))
DEVICE: str = MANIFEST["device_type"]

# The kernel that was found, and then the one for evaluation, if the modes differ.
ENTRIES: list[Entry] = [MANIFEST, *filter(None, [MANIFEST["evaluation"]])]

devices.load_plugin(DEVICE)  # without it no tensor is on that device, and every call falls back
