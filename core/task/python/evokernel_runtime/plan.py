"""One call of the kernel's `run`. What depends only on shapes and strides is worked out once, in a `Plan`."""

import copy
import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from . import build, devices
from .errors import Unverified
from .frozen import Frozen
from .indices import AcceptedRanges, Indices
from .layouts import Layout, laid_out, strides_for
from .manifest import DEVICE
from .native import Structure, address_of
from .signature import RANGES, shape_of
from .tensors import dense_copy
from .variant import Variant

_ALIGNMENT = 64
_MOST_PLANS = 1 << 14
_increment_version = torch.autograd.graph.increment_version


def _is_in_reach(tensor: Tensor) -> bool:
    address = tensor.data_ptr()
    return address % _ALIGNMENT == 0 and (address != 0 or tensor.numel() == 0) and not tensor.is_neg()


def _is_capturing() -> bool:
    return DEVICE != "cpu" and getattr(getattr(torch, DEVICE), "is_current_stream_capturing", bool)()


def _span_bytes(tensor: Tensor) -> int:
    last = sum((extent - 1) * stride for extent, stride in zip(tensor.shape, tensor.stride(), strict=True))
    return (last + 1) * tensor.element_size() if tensor.numel() else 0


def _allocation(shape: list[int], dtype: torch.dtype, layout: Layout) -> tuple[Any, ...]:
    """With the layout's strides, if they differ from the kernel's only on axes of one element."""
    dense = strides_for(shape, range(len(shape)))
    wanted = strides_for(shape, layout[1]) if layout[0] == "new" else dense
    is_alike = all(extent == 1 or a == b for extent, a, b in zip(shape, dense, wanted, strict=True))
    return tuple(shape), wanted if is_alike else dense, dtype


class Plan:
    def __init__(
        self, variant: Variant, model: nn.Module | None, tensors: list[Tensor], layouts: Sequence[Layout]
    ) -> None:
        self.variant, self.layouts = variant, layouts
        signature = variant.signature
        self._device = tensors[0].device if tensors else torch.device(DEVICE)
        self._sizes = signature.sizes_of(tensors)
        changed = signature.changed.items()
        self._kept = [(output, position) for output, position in changed if layouts[output] == ("kept",)]
        # The buffers to whose names `forward` binds new tensors. Whoever holds the old ones sees no change.
        self.rebound = [
            (o, p) for o, p in changed if p >= signature.argument_count and (o, p) not in self._kept
        ]
        self._copied = [position for position, tensor in enumerate(tensors) if not tensor.is_contiguous()]
        self._copied += [position for _, position in self.rebound if position not in self._copied]
        for _, position in self._kept:
            if _span_bytes(tensors[position]) < tensors[position].nbytes:
                raise Unverified("writing to a tensor whose elements share memory")

        self._indices = Indices(variant.index_checks(model, tensors), tensors, variant.entry["is_built_in"])
        accepted = AcceptedRanges(self._indices, tensors, variant.study["signed"])
        self._accepted = accepted if variant.study["reads_values"] and accepted.is_needed else None
        self._scans = DEVICE == "cpu" and not self._accepted  # call.cc checks the inputs that are indices
        self._checks = bool(self._accepted) or self._indices.are_computed
        # A generated kernel stays within its tensors, so a GPU can check its indices behind the host's back.
        is_safe = DEVICE == "cuda" and variant.entry["is_built_in"] and self._indices.exist
        self._guard = build.index_guard() if is_safe and not self._checks else None
        self._checks |= self._indices.exist and not self._scans and not self._guard

        self._allocations = [
            _allocation(shape_of(spec, self._sizes), spec.dtype, layout)
            for spec, layout in zip(signature.outputs, layouts, strict=True)
        ]
        self._is_laid_out = all(
            layout == ("kept",) or (layout[0] == "new" and strides == strides_for(shape, layout[1]))
            for layout, (shape, strides, _) in zip(layouts, self._allocations, strict=True)
        )
        self._inputs = [(t.shape, t.stride(), t.dtype, _span_bytes(t)) for t in tensors]
        self._bounds = [
            (place, tensor.numel(), tensor.element_size() * (-1 if tensor.dtype.is_signed else 1), *limits)
            for place, *limits in (self._indices.bounds() if self._scans or self._guard else ())
            for tensor in [tensors[place]]
        ]
        self._allocate = devices.allocator(self._device)
        self._has_launched = False
        self._prepared_bytes: int | None = None
        if variant.prepares:
            ask = address_of(build.library(variant.folder).prepared_bytes)
            self._prepared_bytes = ctypes.CFUNCTYPE(ctypes.c_size_t)(ask)()
        structure = self._structure()
        self.address, self.memory = structure.handle
        self._run: Callable[..., list[Tensor] | None] = structure.method("run")
        self._has_wrong_sharing = structure.method("has_wrong_sharing")

    def _structure(self, microseconds: int = 0) -> Structure:
        signature, structure = self.variant.signature, Structure()
        library, pointer = build.library(self.variant.folder), structure.pointer
        sizes = structure.array([self._sizes[name] for name in RANGES])
        workspace_bytes = getattr(library, "workspace_bytes", None)
        if DEVICE != "cpu":
            ask = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_void_p)
            self._workspace_bytes = ask(address_of(workspace_bytes))(sizes) if workspace_bytes else 0
        ties = dict(self.variant.study["ties"])
        written = set(signature.changed.values()) - {position for _, position in self.rebound}
        inputs = [
            (pointer(shape), pointer(strides), pointer(dtype), span, place in written, ties.get(place, -1))
            for place, (shape, strides, dtype, span) in enumerate(self._inputs)
        ]
        outputs = [
            (pointer(self._allocations[n]), signature.changed[n] if spec.role == "changed buffer" else -1)
            for n, spec in enumerate(signature.outputs)
        ]
        needs_python = self._copied or self._checks or signature.changed or not self._is_laid_out
        on_cpu = DEVICE == "cpu"
        structure.finish(
            address_of(library.run),
            address_of(workspace_bytes),
            0 if self._prepared_bytes is None else address_of(library.prepare),
            self._prepared_bytes or 0,
            sizes,
            *structure.span(inputs),
            *structure.span(outputs),
            *structure.span(self._bounds if self._scans else []),
            signature.argument_count,
            on_cpu and not needs_python,
            pointer(self._allocate),
            pointer("is_cpu" if on_cpu else "device"),
            pointer(on_cpu or self._device),
            microseconds,
        )
        return structure

    def timing_into(self, microseconds: ctypes.c_double) -> "Plan":
        """One like this, which keeps the time of `run` alone."""
        timed = copy.copy(self)
        timed._run = self._structure(ctypes.addressof(microseconds)).method("run")
        return timed

    def check_sharing(self, tensors: list[Tensor]) -> None:
        """Weights that were tied may have memory of their own, if their values are still the same."""
        if not self._has_wrong_sharing(tensors):
            return
        tied = list(tensors)
        for position, first in self.variant.study["ties"]:
            if tensors[position].data_ptr() != tensors[first].data_ptr():
                if not torch.equal(tensors[position], tensors[first]):
                    raise Unverified("weights that are no longer tied")
                tied[position] = tensors[first]
        if self._has_wrong_sharing(tied):
            raise Unverified("a tensor that is changed and shares memory with another")

    def _memory(self, size: int) -> Tensor:
        return self._allocate((max(size, _ALIGNMENT),), (1,), torch.uint8)

    def _run_prepared(
        self, inputs: list[Tensor], workspace: int, stream: int, frozen: Frozen | None
    ) -> list[Tensor] | None:
        if self._prepared_bytes is None or (frozen is None and DEVICE == "cpu"):
            return self._run(inputs, workspace, stream, 0, False)
        # A captured graph is replayed without us, so it prepares for itself.
        frozen = None if _is_capturing() else frozen
        if frozen is not None and (kept := frozen.prepared) is not None:
            return self._run(inputs, workspace, stream, kept.data_ptr(), True)
        prepared = self._memory(self._prepared_bytes)
        outputs = self._run(inputs, workspace, stream, prepared.data_ptr(), False)
        if frozen is not None and outputs is not None:
            if DEVICE != "cpu":
                getattr(torch, DEVICE).current_stream().synchronize()  # the next call may be on another
            frozen.prepared = prepared
        return outputs

    def _launch(self, inputs: list[Tensor], frozen: Frozen | None) -> list[Tensor] | None:
        if DEVICE == "cpu":
            return self._run_prepared(inputs, 0, 0, frozen)
        backend = getattr(torch, DEVICE)
        if self._device.index not in (None, backend.current_device()):
            with backend.device(self._device):
                return self._launch_here(inputs, frozen)
        return self._launch_here(inputs, frozen)

    def _launch_here(self, inputs: list[Tensor], frozen: Frozen | None) -> list[Tensor] | None:
        stream = devices.current_stream(self._device)
        if self._guard:
            for place, *bounds in self._bounds:
                self._guard(inputs[place].data_ptr(), *bounds, stream)
        # PyTorch reuses a freed block only in the order of its stream, so nothing here has to wait.
        workspace = self._memory(self._workspace_bytes) if self._workspace_bytes else None
        address = _ALIGNMENT if workspace is None else workspace.data_ptr()  # null would mean the host's
        outputs = self._run_prepared(inputs, address, stream, frozen)
        if not self._has_launched and outputs is not None:
            if error := build.launch_error(self.variant.folder):
                raise Unverified(f"this device, which cannot run the kernel ({error})")
            self._has_launched = True
        return outputs

    def _check_indices(self, model: nn.Module | None, inputs: list[Tensor]) -> None:
        if _is_capturing():
            raise Unverified("the capture of a graph, in which no index can be checked")
        if self._accepted is None:
            return self._indices.check(inputs, direct_too=not self._scans)
        return self._accepted.check(inputs, functools.partial(self.variant.dry_run, model))

    def outputs(
        self, model: nn.Module | None, tensors: list[Tensor], frozen: Frozen | None = None
    ) -> list[Tensor]:
        """As the kernel leaves them, with what changes in place written back."""
        for _, position in self._kept:
            if tensors[position].is_inference() and not torch.is_inference_mode_enabled():
                raise Unverified("changing an inference tensor outside torch.inference_mode()")
        inputs = tensors.copy() if self._copied else tensors
        for position in self._copied:
            inputs[position] = dense_copy(inputs[position])
        if self._checks:
            self._check_indices(model, inputs)
        outputs = self._launch(inputs, frozen)
        if outputs is None:
            inputs = [tensor if _is_in_reach(tensor) else dense_copy(tensor) for tensor in inputs]
            if self._scans and self._indices.exist:
                self._indices.check(inputs)
            outputs = self._launch(inputs, frozen)
            assert outputs is not None
        for output, position in self._kept:
            tensor = tensors[position]
            if outputs[output] is not tensor:
                outputs[output] = tensor.copy_(outputs[output])
            elif not tensor.is_inference():
                _increment_version(tensor)
        return outputs

    def perform(self, model: Any, tensors: list[Tensor], frozen: Frozen | None = None) -> list[Tensor]:
        """Does all that `forward` would, and gives the outputs."""
        outputs = self.outputs(model, tensors, frozen)
        if not self._is_laid_out:
            outputs = laid_out(self.layouts, tensors, outputs)
        for output, position in self.rebound:
            store, key = model._route.slots[position - self.variant.signature.argument_count]
            old, new = tensors[position], outputs[output]
            is_parameter = type(old) is nn.Parameter and old is not new
            store[key] = nn.Parameter(new, old.requires_grad) if is_parameter else new
        return outputs


_plans: dict[Any, Plan] = {}


def plan_for(
    variant: Variant,
    model: nn.Module | None,
    tensors: list[Tensor],
    layouts: tuple[Layout, ...] | None = None,
) -> Plan:
    """With no `layouts`, those of the original. Raises Unverified."""
    for tensor in tensors:
        if type(tensor) not in (Tensor, nn.Parameter) or tensor.layout != torch.strided or tensor.is_nested:
            raise Unverified("other kinds of tensor")
    kinds = [(tensor.shape, tensor.stride(), tensor.dtype, tensor.device) for tensor in tensors]
    key = variant.number, layouts, torch.get_default_dtype(), *kinds
    plan = _plans.get(key)
    if plan is None:
        if cause := variant.signature.mismatch(tensors) or build.obstacle(variant.folder):
            raise Unverified(cause)
        if len(_plans) >= _MOST_PLANS:
            _plans.clear()
        plan = _plans[key] = Plan(variant, model, tensors, layouts or variant.layouts(model, tensors)[0])
    plan.check_sharing(tensors)
    return plan
