"""What differs between the devices that PyTorch runs on."""

import importlib
from collections.abc import Callable

import torch


def load_plugin(name: str) -> str:
    """Why the package that teaches PyTorch the device does not load, or nothing."""
    try:
        if name == "npu":
            importlib.import_module("torch_npu")
    except ImportError as error:
        return f"torch_npu does not load ({error}). Install the one that matches this PyTorch and CANN"
    return ""


def open_device(name: str) -> str:
    """Why PyTorch cannot use it, or nothing."""
    if cause := load_plugin(name):
        return cause
    if not getattr(torch, name).is_available():
        return f"PyTorch {torch.__version__} sees no {name} device. Install a build that does"
    return ""


def starts_idle(name: str) -> bool:
    """A GPU's launches queue up behind earlier work, and an NPU's are timed from rest."""
    return name == "npu"


def native_flags(name: str) -> list[str]:
    """What builds for the devices here. nvcc's own "native" leaves out Hopper's instructions."""
    count = torch.cuda.device_count() if name == "cuda" else 0
    numbers = sorted({"{}{}".format(*torch.cuda.get_device_capability(index)) for index in range(count)})
    variants = [number + "a" * (number == "90") for number in numbers]
    return [f"-gencode=arch=compute_{variant},code=sm_{variant}" for variant in variants]


def allocator(device: torch.device) -> Callable[..., torch.Tensor]:
    """Takes a shape, strides and a type, on the current device. torch.compile's own is quickest."""
    quick = getattr(torch._C._dynamo.guards, f"_empty_strided_{device.type}", None)
    return quick or (
        lambda shape, strides, dtype: torch.empty_strided(shape, strides, dtype=dtype, device=device)
    )


def current_stream(device: torch.device) -> int:
    if device.type == "cuda":  # without making an object of it
        return torch._C._cuda_getCurrentRawStream(device.index)
    return int(getattr(getattr(torch, device.type).current_stream(), f"{device.type}_stream"))


def precision(name: str) -> str:
    """PyTorch's own defaults are kept, since they are what its users get."""
    if name == "cpu":
        return ""
    if name == "cuda":
        form, allowed = "TF32", (torch.backends.cuda.matmul.allow_tf32, torch.backends.cudnn.allow_tf32)
    else:
        npu = getattr(torch, name)
        form, allowed = "HF32", (npu.matmul.allow_hf32, npu.conv.allow_hf32)
    states = ["on" if is_allowed else "off" for is_allowed in allowed]
    return f"{form} {states[0]} for products and {states[1]} for convolutions"
