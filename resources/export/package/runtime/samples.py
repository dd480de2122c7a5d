"""Models and inputs for the check and the benchmark."""

import itertools
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils import _pytree as pytree

from .manifest import DEVICE, MANIFEST
from .model import KernelModel
from .original import Model, get_init_inputs, get_inputs, with_verified_numbers
from .signature import INPUTS, RANGES, Sizes, shape_of


def timed_sizes() -> list[Sizes]:
    values = [size["values"] for size in MANIFEST["varying"]]
    return [dict(zip(RANGES, chosen, strict=True)) for chosen in itertools.product(*values)]


def label(sizes: Sizes) -> str:
    return ", ".join(f"{name}={value}" for name, value in (MANIFEST["sizes"] | sizes).items()) or "as written"


def converted(model: nn.Module, device: str, dtype: torch.dtype | None) -> nn.Module:
    """Like `to`, which passes over the tensors that are plain attributes."""
    for module in model.modules():
        for name, value in vars(module).items():
            if isinstance(value, Tensor):
                vars(module)[name] = value.to(device, dtype if value.is_floating_point() else None)
    return model.to(device, dtype)


def _made(kind: Any) -> nn.Module:
    torch.manual_seed(0)
    model = kind(*get_init_inputs() or ()).train(not MANIFEST["eval"])
    for module in model.modules():
        if isinstance(module, nn.modules.dropout._DropoutNd | nn.RReLU | nn.MultiheadAttention | nn.RNNBase):
            module.eval()
    return converted(model, DEVICE, getattr(torch, MANIFEST["dtype"]) if MANIFEST["dtype"] else None)


def model_pair() -> tuple[nn.Module, nn.Module]:
    """The original, and one with its weights that can only use the kernel."""
    original, fast = _made(Model), _made(KernelModel)
    for parameter in original.parameters():
        if parameter.is_floating_point():  # a norm's ones and zeros would hide a weight that is not read
            parameter.mul_(1 + torch.randn_like(parameter) / 8).add_(torch.randn_like(parameter) / 256)
    fast.load_state_dict(original.state_dict())
    vars(fast)["fallback"] = False
    return original, fast


def arguments_at(sizes: Sizes) -> list[Any]:
    """The task draws them at its greatest sizes, and they are cut down."""
    specs = iter(INPUTS)

    def cut(tensor: Tensor) -> Tensor:
        spec = next(specs)
        part = tensor[tuple(slice(extent) for extent in shape_of(spec, sizes))]
        return part.to(DEVICE, spec.dtype).clone(memory_format=torch.contiguous_format)

    return list(pytree.tree_map_only(Tensor, cut, with_verified_numbers(get_inputs())))


def tensors_in(value: Any) -> list[Tensor]:
    return [leaf for leaf in pytree.tree_leaves(value) if isinstance(leaf, Tensor)]
