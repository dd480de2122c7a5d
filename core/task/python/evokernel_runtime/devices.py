"""What differs between the devices that PyTorch runs on."""

import importlib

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


def architectures(name: str) -> set[str]:
    """What a build for "native" depends on, besides the processor."""
    count = torch.cuda.device_count() if name == "cuda" else 0
    return {str(torch.cuda.get_device_capability(index)) for index in range(count)}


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
