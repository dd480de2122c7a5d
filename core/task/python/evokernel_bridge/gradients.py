"""Lets a `forward` take gradients of its own, though it is called on plain tensors with autograd off."""

import ast
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils import _pytree as pytree

from .errors import raise_if_passing

Place = tuple[dict[str, Any], str]  # where a model keeps a tensor


def _takes_gradient(node: ast.AST) -> bool:
    if isinstance(node, ast.ImportFrom):
        return node.module == "torch.autograd" and any(alias.name == "grad" for alias in node.names)
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute):
        return False
    name = node.func.attr
    return name == "backward" or (name in ("grad", "vjp") and "autograd" in ast.unparse(node.func.value))


@functools.cache
def _has_gradients(text: str) -> bool:
    try:
        return any(map(_takes_gradient, ast.walk(ast.parse(text))))
    except SyntaxError:  # then the task cannot be importing it
        return False


class _Gradient(BaseException):
    pass


class _Probe(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in (torch.autograd.grad, torch.autograd.backward, Tensor.backward):
            raise _Gradient
        return func(*args, **(kwargs or {}))


def takes_gradients(texts: Iterable[str], call: Callable[[], object] | None) -> bool:
    """A task's text may also hold code for training, so a `call` decides, if one can be made."""
    if not any(map(_has_gradients, texts)):
        return False
    if call is None:
        return True
    try:
        with _Probe():
            call()
    except (_Gradient, Exception) as error:  # without autograd it may fail sooner, as in `retain_grad`
        raise_if_passing(error)
        return True
    return False


def _leaf(tensor: Tensor) -> Tensor:
    """It has no `.grad` from an earlier call."""
    return tensor.detach().requires_grad_(tensor.is_floating_point())


def switch_on_gradients(model: nn.Module, arguments: Any, weights: Sequence[Place]) -> None:
    """Each call then sees `requires_grad` where `arguments` and the weights have it now."""
    forward = model.forward
    wanted = [isinstance(leaf, Tensor) and leaf.requires_grad for leaf in pytree.tree_leaves(arguments)]
    places = [(store, key) for store, key in weights if store[key].requires_grad]

    @functools.wraps(forward)
    def with_gradients(*given: Any) -> Any:
        leaves, structure = pytree.tree_flatten(given)
        leaves = [_leaf(leaf) if wants else leaf for leaf, wants in zip(leaves, wanted, strict=True)]
        plain = [store[key] for store, key in places]
        for (store, key), weight in zip(places, plain, strict=True):
            store[key] = _leaf(weight)
        try:
            with torch.enable_grad():
                returned = forward(*pytree.tree_unflatten(leaves, structure))
            return pytree.tree_map_only(Tensor, Tensor.detach, returned)
        finally:
            for (store, key), weight in zip(places, plain, strict=True):
                store[key] = weight

    vars(model)["forward"] = with_gradients
