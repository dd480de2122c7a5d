"""Times PyTorch on a GPU or an NPU, as a candidate is timed there: by events, with the cache flushed."""

import importlib
from collections.abc import Callable
from typing import Any

import torch

from .channel import Message
from .instance import Instance


def open_device(name: str) -> str:
    """Why PyTorch cannot use "cuda" or "npu", or nothing."""
    try:
        if name == "npu":
            importlib.import_module("torch_npu")
    except ImportError as error:
        return f"torch_npu does not load ({error}). Install the one that matches this PyTorch and CANN"
    if not getattr(torch, name).is_available():
        return f"PyTorch {torch.__version__} sees no {name} device. Install a build that does"
    return ""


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


class DeviceBench:
    def __init__(self, instance: Instance, name: str, flush_bytes: int) -> None:
        self.name = name
        self.backend = getattr(torch, name)
        buffers = [tensor.to(name) for tensor in instance.tensors]
        self.arguments = instance.call_arguments(buffers)
        self.weights = buffers[len(instance.arguments) :]
        self.flush = torch.empty(flush_bytes, dtype=torch.uint8).to(name)

    def time(self, model: Callable[..., Any], calls: int) -> Message:
        start, end = (self.backend.Event(enable_timing=True) for _ in "se")
        model(*self.arguments)
        microseconds = []
        for _ in range(calls):
            self.flush.zero_()
            # A GPU's launches queue up behind the flush, and an NPU starts idle.
            if self.name == "npu":
                self.backend.synchronize()
            start.record()
            model(*self.arguments)
            end.record()
            self.backend.synchronize()
            microseconds.append(start.elapsed_time(end) * 1e3)
        return {"microseconds": microseconds, "page_faults": 0}
