"""Compares the kernel, as built on this machine, with the original model."""

import functools
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils import _pytree as pytree

from .benchmark import kernel_model, mode_of, usable_variants
from .call_timer import Weights
from .manifest import MANIFEST
from .original import Model
from .samples import arguments_at, converted, label
from .signature import listed_sizes
from .tensors import tensors_in
from .variant import Variant

TRIALS = 3
TOLERANCES = {torch.float64: 1e-7, torch.float32: 1e-4, torch.float16: 2e-3, torch.bfloat16: 1.6e-2}
# A kernel may be this many times as far from the exact answer as PyTorch itself is.
ROOM_OVER_PYTORCH = 4


def _outputs(variant: Variant, model: nn.Module, arguments: list[Any], exactly: bool = False) -> list[Tensor]:
    """The results, and all that the call may have changed."""

    def own_copy(tensor: Tensor) -> Tensor:
        if exactly:
            return tensor.to("cpu", torch.float64 if tensor.is_floating_point() else None, copy=True)
        return tensor.clone()

    arguments = pytree.tree_map_only(Tensor, own_copy, arguments)
    returned, signature = model(*arguments), variant.signature
    paths = [spec.name.split(".") for spec in signature.outputs if spec.role == "changed buffer"]
    buffers = [functools.reduce(getattr, path, model) for path in paths]
    return [tensor.cpu() for tensor in tensors_in((returned, arguments, buffers))]


def _wrong_elements(got: Tensor, pytorch: Tensor, exact: Tensor) -> int:
    if (got.shape, got.dtype) != (pytorch.shape, pytorch.dtype):
        return max(pytorch.numel(), 1)
    if not got.is_floating_point() or got.numel() == 0:
        return int(((got != pytorch) & (got != exact)).sum())
    settings = MANIFEST["verdict"]["settings"]
    magnitude = exact.abs().nan_to_num(0, 0, 0)
    if settings["check"] == "paper":
        allowed = settings["tolerance"] * (magnitude + 1)
    else:
        allowed = TOLERANCES[got.dtype] * (magnitude + magnitude.mean())
    allowed += ROOM_OVER_PYTORCH * (pytorch - exact).abs().nan_to_num(0, 0, 0).max()
    is_right = ((got - exact).abs() <= allowed) | (got == pytorch) | (got.isnan() & pytorch.isnan())
    return int((~is_right).sum())


def _rows(variant: Variant) -> Iterator[dict[str, Any]]:
    original, fast = variant.made(Model), kernel_model(variant)
    for parameter in original.parameters() if not variant.study["settles"] else ():
        if parameter.is_floating_point():  # a norm's ones and zeros would hide a weight that is not read
            parameter.mul_(1 + torch.randn_like(parameter) / 8).add_(torch.randn_like(parameter) / 256)
    fast.load_state_dict(original.state_dict())
    in_float64 = variant.made(Model)
    in_float64.load_state_dict(original.state_dict())
    converted(in_float64, "cpu", torch.float64)
    states = [Weights(model) for model in (original, fast, in_float64)]
    for sizes in listed_sizes():
        wrong, worst_share = 0, 0.0
        for trial in range(TRIALS):
            for state in states:
                state.restore()
            if variant.prepares and trial < 2:  # prepared in the call, then to be kept, then kept
                fast.freeze_prepared_weights(trial == 1)
            arguments = arguments_at(sizes)
            pytorch = _outputs(variant, original, arguments)
            try:
                exact = _outputs(variant, in_float64, arguments, exactly=True)
            except RuntimeError:  # the model names types of its own
                exact = pytorch
            for outputs in zip(_outputs(variant, fast, arguments), pytorch, exact, strict=True):
                count = _wrong_elements(*outputs)
                wrong, worst_share = wrong + count, max(worst_share, count / max(outputs[1].numel(), 1))
        outcome = f"FAILED: {wrong} wrong elements" if wrong else "matches the original"
        text = f"{label(sizes)}{mode_of(variant)}: {outcome} in {TRIALS} trials"
        yield {"passed": wrong == 0, "wrong_share": worst_share, "text": text}


def check() -> list[dict[str, Any]]:
    return [row for variant in usable_variants() for row in _rows(variant)]
