"""Compares the kernel, as built on this machine, with the original model."""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils import _pytree as pytree

from .manifest import MANIFEST
from .samples import arguments_at, converted, label, model_pair, tensors_in, timed_sizes

TRIALS = 3
TOLERANCES = {torch.float64: 1e-7, torch.float32: 1e-4, torch.float16: 2e-3, torch.bfloat16: 1.6e-2}
# A kernel may be this many times as far from the exact answer as PyTorch itself is.
ROOM_OVER_PYTORCH = 4


def _outputs(model: nn.Module, arguments: list[Any], exactly: bool = False) -> list[Tensor]:
    def own_copy(tensor: Tensor) -> Tensor:
        if exactly:
            return tensor.to("cpu", torch.float64 if tensor.is_floating_point() else None, copy=True)
        return tensor.clone()

    arguments = pytree.tree_map_only(Tensor, own_copy, arguments)
    return [tensor.cpu() for tensor in tensors_in((model(*arguments), arguments))]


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


def check() -> list[dict[str, Any]]:
    original, fast = model_pair()
    in_float64 = converted(copy.deepcopy(original), "cpu", torch.float64)
    rows = []
    for sizes in timed_sizes():
        wrong = 0
        for _ in range(TRIALS):
            arguments = arguments_at(sizes)
            pytorch = _outputs(original, arguments)
            try:
                exact = _outputs(in_float64, arguments, exactly=True)
            except RuntimeError:  # the model names types of its own
                exact = pytorch
            outputs = zip(_outputs(fast, arguments), pytorch, exact, strict=True)
            wrong += sum(_wrong_elements(*output) for output in outputs)
        outcome = f"FAILED: {wrong} wrong elements" if wrong else "matches the original"
        rows.append({"passed": wrong == 0, "text": f"{label(sizes)}: {outcome} in {TRIALS} trials"})
    return rows
