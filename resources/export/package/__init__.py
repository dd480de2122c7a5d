"""A verified kernel as a PyTorch module and operator. README.md says how to use it."""

from .model_new import Model, ModelNew, Unverified, get_init_inputs, get_inputs, kernel

__all__ = ["Model", "ModelNew", "Unverified", "get_init_inputs", "get_inputs", "kernel"]
