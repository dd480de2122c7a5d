"""What else may be watching a call. All of it works in PyTorch's dispatcher, which the kernel goes round."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.nn.modules import module as module_globals
from torch.utils._device import DeviceContext

from .facts import HOOKS
from .manifest import DEVICE
from .native import Watch

_GLOBAL_HOOKS = [getattr(module_globals, f"_global{name}") for name in HOOKS]
_HAS_AUTOCAST = torch.amp.is_autocast_available(DEVICE) if hasattr(torch, DEVICE) else False


def usual_context(has_submodules: bool) -> Watch:
    """One in which `obstacle` surely finds nothing."""
    watch = Watch()
    watch.answer(torch._C._is_tracing, False)
    watch.answer(torch._C._len_torch_dispatch_stack, 0)
    watch.answer(torch._C._is_torch_function_mode_enabled, False)
    watch.answer(torch._C._are_functorch_transforms_active, False)
    watch.answer(torch._C._is_any_autocast_enabled, False)
    watch.entry(vars(forward_ad), "_current_level", -1)
    for hooks in _GLOBAL_HOOKS if has_submodules else ():
        watch.contents(hooks, ())
    return watch


def obstacle_when_compiled(has_submodules: bool) -> str:
    if torch._C._are_functorch_transforms_active():
        return "vmap, or another transform of torch.func"
    if forward_ad._current_level >= 0:
        return "forward-mode gradients"
    if _HAS_AUTOCAST and torch.is_autocast_enabled(DEVICE):
        return "autocast"
    if has_submodules and [hooks for hooks in _GLOBAL_HOOKS if len(hooks)]:
        return "a hook on all modules"
    return ""


def obstacle(has_submodules: bool) -> str:
    if torch._C._is_tracing():
        return "torch.jit.trace"
    modes = torch.overrides._get_current_function_mode_stack()
    if torch._C._len_torch_dispatch_stack() or any(type(mode) is not DeviceContext for mode in modes):
        return "tracing, or another mode that watches each operator"
    return obstacle_when_compiled(has_submodules)


def wants_gradients(tensors: Sequence[Tensor]) -> bool:
    return torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)


GRADIENTS = "gradients; call it under torch.no_grad()"
