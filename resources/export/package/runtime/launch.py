"""One call of the kernel's `run`. What depends only on the shapes is worked out once, in a `Plan`."""

import functools
import struct
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .build import library
from .manifest import DEVICE
from .signature import INPUTS, OUTPUTS, RANGES, match, shape_of

_ALIGNMENT = 64
_pack_inputs = struct.Struct(f"{len(INPUTS)}P").pack
_pack_outputs = struct.Struct(f"{len(OUTPUTS)}P").pack


class Plan(NamedTuple):
    run: Any
    device: torch.device
    sizes: bytes
    outputs: list[tuple[list[int], torch.dtype]]
    workspace_bytes: int


@functools.lru_cache(maxsize=1 << 14)
def _plan(_threads: int, *kinds: Any) -> Plan | str:
    """The workspace may depend on the number of threads."""
    if any(kind not in (Tensor, torch.nn.Parameter) or layout != torch.strided for *_, kind, layout in kinds):
        return "other kinds of tensor"
    sizes = match([kind[:3] for kind in kinds])
    if isinstance(sizes, str):
        return sizes
    packed = struct.pack(f"{len(RANGES)}q", *(sizes[name] for name in RANGES))
    return Plan(
        library().run,
        kinds[0][2] if kinds else torch.device(DEVICE),
        packed,
        [(shape_of(spec, sizes), spec.dtype) for spec in OUTPUTS],
        library().workspace_bytes(packed) if hasattr(library(), "workspace_bytes") else 0,
    )


def plan_for(tensors: Sequence[Tensor]) -> Plan | str:
    """Or what about the call was not verified."""
    return _plan(torch.get_num_threads(), *[(t.shape, t.dtype, t.device, type(t), t.layout) for t in tensors])


class _Workspace(threading.local):
    """Kept between calls, since the C library hands large blocks back and each page would fault again."""

    size = -1
    address = 0

    def grow(self, size: int) -> None:
        self.tensor = torch.empty(max(size, _ALIGNMENT), dtype=torch.uint8, device="cpu")
        self.size, self.address = size, self.tensor.data_ptr()


_workspace = _Workspace()


def launch(plan: Plan, tensors: Sequence[Tensor]) -> list[Tensor]:
    run, device, sizes, layouts, workspace_bytes = plan
    addresses, copies = [], []
    for tensor in tensors:
        address = tensor.data_ptr()
        if address % _ALIGNMENT or not tensor.is_contiguous():
            copies.append(tensor.clone(memory_format=torch.contiguous_format))
            address = copies[-1].data_ptr()
        addresses.append(address)
    outputs = [torch.empty(shape, dtype=dtype, device=device) for shape, dtype in layouts]
    inputs, results = _pack_inputs(*addresses), _pack_outputs(*[output.data_ptr() for output in outputs])
    if DEVICE == "cpu":
        if workspace_bytes > _workspace.size:
            _workspace.grow(workspace_bytes)
        run(inputs, results, sizes, _workspace.address, None)
        return outputs
    # PyTorch reuses a freed block only in the order of its stream, so nothing here has to wait.
    backend = getattr(torch, DEVICE)
    with backend.device(device):
        workspace = torch.empty(max(workspace_bytes, _ALIGNMENT), dtype=torch.uint8, device=device)
        run(
            inputs,
            results,
            sizes,
            workspace.data_ptr(),
            getattr(backend.current_stream(), f"{DEVICE}_stream"),
        )
    return outputs
