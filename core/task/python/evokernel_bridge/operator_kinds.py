"""How ATen's operators treat rounding and special values. Any that is not listed is taken for arithmetic."""

from typing import Any

import torch

# Their results owe nothing to the values of their operands.
CONSTANTS = {
    *("empty_like", "zeros_like", "ones_like", "full_like", "rand_like", "randn_like", "randint_like"),
    *("new_empty", "new_empty_strided", "new_zeros", "new_ones", "new_full"),
}
# They have no operand, and yet they round.
SEQUENCES = {"arange", "linspace", "logspace", "hann_window", "hamming_window", "blackman_window"}

POOLS = {"max_pool2d_with_indices", "max_pool3d_with_indices", "adaptive_max_pool2d", "adaptive_max_pool3d"}
EXTREMES = {"argmax", "argmin", "max", "min"}
ORDERINGS = {"topk", "sort"}
# They give positions, which jump when two elements are nearly equal.
RANKINGS = {*EXTREMES, *ORDERINGS, *POOLS, "cummax", "cummin", "median", "nanmedian", "kthvalue"}

# They only move values or choose among them, so they round nothing.
SELECTIONS = {
    *("clone", "copy", "_to_copy", "cat", "stack", "repeat", "flip", "roll", "tril", "triu", "fill", "zero"),
    *("index", "_unsafe_index", "index_select", "gather", "embedding", "take", "masked_select", "im2col"),
    *("index_copy", "index_fill", "masked_fill", "masked_scatter", "slice_scatter", "select_scatter"),
    *("scatter", "index_put", "diag_embed", "pixel_shuffle", "pixel_unshuffle", "channel_shuffle"),
    *("constant_pad_nd", "max_unpool2d", "max_unpool3d"),
    *(f"{kind}_pad{rank}d" for kind in ("reflection", "replication") for rank in (1, 2, 3)),
    *(f"{kind}{rank}d" for kind in ("upsample_nearest", "_upsample_nearest_exact") for rank in (1, 2, 3)),
    *("where", "neg", "abs", "relu", "hardtanh", "clamp", "clamp_min", "clamp_max", "nan_to_num"),
    *("maximum", "minimum", "fmax", "fmin", "amax", "amin", "aminmax", "isnan", "isinf", "any", "all"),
    *RANKINGS,
}

COMPARISONS = {"gt", "ge", "lt", "le", "eq", "ne", "bucketize", "searchsorted"}
DIVISIONS = {"fmod", "remainder", "floor_divide"}
SLOPED = {"fmod", "remainder", "frac", "threshold", "hardshrink"}  # between their jumps
# Their results jump when an operand barely moves.
THRESHOLDS = {
    *COMPARISONS,
    *DIVISIONS,
    *SLOPED,
    *("sign", "sgn", "signbit", "heaviside", "floor", "ceil", "round", "trunc"),
}

ATTENTION = "_scaled_dot_product_flash_attention_for_cpu"
PRODUCTS = {
    "mm",
    "_grouped_mm",
    "bmm",
    "addmm",
    "baddbmm",
    "addbmm",
    "mv",
    "addmv",
    "dot",
    "convolution",
    "_trilinear",
    ATTENTION,
}
NORMS = {"native_layer_norm", "native_group_norm", "native_batch_norm"}  # then the means and the scales
SOFTMAXES = {"_softmax", "_safe_softmax", "_log_softmax", "logsumexp", "_logcumsumexp"}


def name_of(func: Any, args: Any, kwargs: dict[str, Any]) -> str:
    """The same for an operator's forms in place, and another where an argument changes its nature."""
    name: str = func.overloadpacket.__name__.removesuffix("_")
    if name == "div" and kwargs.get("rounding_mode"):
        return "floor_divide"
    if (name == "scatter" and "reduce" in kwargs) or (name == "index_put" and args[3:] and args[3]):
        return "scatter_add"
    return name


def is_view(func: Any) -> bool:
    return bool(
        func.is_view or torch.Tag.inplace_view in func.tags or func.__name__.startswith("_unsafe_view")
    )


def is_pointwise(func: Any, name: str) -> bool:
    return torch.Tag.pointwise in func.tags or name in _POINTWISE_WITHOUT_TAG


_POINTWISE_WITHOUT_TAG = {
    *(
        "clone",
        "copy",
        "_to_copy",
        "gelu",
        "silu",
        "elu",
        "celu",
        "mish",
        "softplus",
        "leaky_relu",
        "hardtanh",
    ),
    *("hardswish", "hardsigmoid", "softshrink", "log_sigmoid_forward", "_prelu_kernel", "masked_fill"),
    *THRESHOLDS,
}
