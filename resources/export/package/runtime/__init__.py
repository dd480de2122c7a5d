"""Builds the kernel and calls it. It needs PyTorch and a compiler, and nothing of EvoKernel."""

from .bare_operator import Unverified, kernel
from .model import KernelModel
from .original import Model, get_init_inputs, get_inputs

__all__ = ["KernelModel", "Model", "Unverified", "get_init_inputs", "get_inputs", "kernel"]
