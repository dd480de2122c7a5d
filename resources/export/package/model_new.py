"""`ModelNew` is the original model on a verified kernel, and `kernel` the bare operator.

kernel.json says which attempt this is, at which sizes, and how it was checked.
"""

import hashlib
import importlib.util
import sys
from pathlib import Path
from typing import Any


def _load_runtime() -> Any:
    """Under a name of its own, so that this file can be imported by any route, and beside other exports."""
    folder = Path(__file__).resolve().parent
    identity = hashlib.sha256(bytes(folder) + (folder / "kernel.json").read_bytes())
    name = f"evokernel_export_{identity.hexdigest()[:12]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, folder / "runtime" / "__init__.py")
        assert spec
        sys.modules[name] = importlib.util.module_from_spec(spec)
    for part in ("model", "bare_operator"):
        importlib.import_module(f"{name}.{part}")
    return sys.modules[name]


runtime = _load_runtime()
Model, get_inputs = runtime.original.Model, runtime.original.get_inputs
get_init_inputs = runtime.original.get_init_inputs
kernel, Unverified = runtime.bare_operator.kernel, runtime.errors.Unverified


class ModelNew(runtime.model.KernelModel):  # type: ignore[misc, name-defined]
    """Takes the arguments of `Model`, and loads its `state_dict`.

    A call that the kernel was not verified for goes to the original model, with one warning. With `fallback`
    set to False, on an instance or on the class, it raises `Unverified`.
    """
