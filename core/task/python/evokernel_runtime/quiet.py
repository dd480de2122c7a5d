"""Takes chance and bookkeeping out of a model, as they are out of the function that a kernel computes."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

DROPOUT_LAYERS = (nn.modules.dropout._DropoutNd, nn.RReLU)
LAYERS_WITH_DROPOUT = (nn.MultiheadAttention, nn.RNNBase)
BATCH_NORM, INSTANCE_NORM = nn.modules.batchnorm._BatchNorm, nn.modules.instancenorm._InstanceNorm
_FUNCTIONS = ("dropout", "dropout1d", "dropout2d", "dropout3d", "alpha_dropout", "feature_alpha_dropout")
_OPERATORS = ("dropout", "feature_dropout", "alpha_dropout", "feature_alpha_dropout")
_attention: Callable[..., Tensor] = nn.functional.scaled_dot_product_attention


def switch_off_dropout_layers(model: nn.Module) -> None:
    for module in model.modules():
        if isinstance(module, DROPOUT_LAYERS):
            module.eval()
        if isinstance(module, LAYERS_WITH_DROPOUT):
            module.dropout = 0.0


def _unchanged(input: Tensor, *_: object, **__: object) -> Tensor:
    return input


def _attention_without_dropout(*args: Any, **kwargs: Any) -> Tensor:
    if len(args) > 4:
        return _attention(*args[:4], 0.0, *args[5:], **kwargs)
    return _attention(*args, **kwargs | {"dropout_p": 0.0})


def functions_without_dropout() -> list[tuple[Any, str, Callable[..., Tensor]]]:
    """Each function of PyTorch's that drops out, as its module, its name and what to put in its place."""
    return [
        *((nn.functional, name, _unchanged) for name in _FUNCTIONS),
        *((torch, name, _unchanged) for name in _OPERATORS),
        (nn.functional, "scaled_dot_product_attention", _attention_without_dropout),
    ]


def freeze_statistics(model: nn.Module) -> bool:
    """Norms in training go on using the batch's statistics, and stop recording them. Whether any did."""
    norms: list[Any] = [
        module
        for module in model.modules()
        if isinstance(module, BATCH_NORM | INSTANCE_NORM) and module.training and module.track_running_stats
    ]
    for norm in norms:
        if isinstance(norm, BATCH_NORM):
            norm.track_running_stats = False
        else:
            norm.momentum = 0.0
    return bool(norms)


def set_mode(model: nn.Module, setting: str) -> None:
    """Under "layers", only PyTorch's own layers train, for a model that passes its mode on to dropout."""
    model.train(setting != "evaluation")
    for module in model.modules() if setting == "layers" else ():
        module.training = any(kind.__module__.startswith("torch.") for kind in type(module).__mro__[:-2])
    if setting != "evaluation":
        switch_off_dropout_layers(model)
        freeze_statistics(model)
