"""What each of PyTorch's functions does where a length or a number depends on data. Any other is refused."""

import functools
import math
import string
from collections.abc import Callable, Sequence
from typing import Any

import torch
from evokernel_runtime.tensors import tensors_in
from torch import Tensor
from torch.nn import functional
from torch.utils import _pytree as pytree

from . import masked_indexing as indexing
from . import masked_shapes as shapes
from .data_numbers import Number, as_scalar_beside, operand
from .paths import Untraceable
from .selections import (
    Selections,
    aligned,
    along,
    by_labels,
    filled,
    from_the_right,
    length_along,
    marked,
    packed,
    ranks_along,
    selections_of,
    without_axes,
)

Rule = Callable[..., Any]

# Beside those that ATen tags as pointwise.
_POINTWISE = {
    *("to", "type", "float", "double", "half", "bfloat16", "long", "int", "bool", "detach", "data", "cpu"),
    *("zeros_like", "ones_like", "empty_like", "full_like", "where", "masked_fill", "isfinite", "isclose"),
    *("gelu", "silu", "elu", "selu", "mish", "softplus", "leaky_relu", "hardtanh", "relu6", "log_sigmoid"),
    *("hardswish", "hardsigmoid", "floor_divide", "true_divide", "multiply", "divide", "subtract", "square"),
    *("greater", "greater_equal", "less", "less_equal", "not_equal", "clip", "dropout"),
    *(f"__{side}{name}__" for side in ("", "r") for name in ("and", "or", "xor", "floordiv", "mod", "pow")),
    *("__rsub__", "__rdiv__", "__rtruediv__", "__invert__", "__eq__", "__lshift__", "__rshift__"),
}
# They ask nothing that depends on a length.
UNAFFECTED = {
    *("dtype", "device", "dim", "ndim", "ndimension", "is_floating_point", "is_complex", "element_size"),
    *("requires_grad", "layout", "is_cuda", "is_meta", "is_nested", "is_sparse", "_version", "__hash__"),
}


@functools.cache
def _is_pointwise(name: str) -> bool:
    packet = None if name.startswith("_") else getattr(torch.ops.aten, name, None)
    overloads = [getattr(packet, each) for each in packet.overloads()] if packet else []
    return name in _POINTWISE or any(torch.Tag.pointwise in each.tags for each in overloads)


def _pointwise(func: Any, *args: Any, **kwargs: Any) -> Any:
    leaves, structure = pytree.tree_flatten((args, kwargs))
    tensors, found = aligned(*map(from_the_right, tensors_in(leaves)))
    supply = iter(tensors)
    widest = max(tensors, key=Tensor.dim, default=None)

    def given(leaf: Any) -> Any:
        if isinstance(leaf, Number):
            return (
                leaf.tensor
                if widest is None or widest.dtype == torch.bool
                else as_scalar_beside(leaf, widest)
            )
        return next(supply) if isinstance(leaf, Tensor) else leaf

    args, kwargs = pytree.tree_unflatten(list(map(given, leaves)), structure)
    result = func(*args, **kwargs)
    return marked(result, by_labels(found, range(-result.dim(), 0))) if isinstance(result, Tensor) else result


def _clamp(tensor: Tensor, min: Any = None, max: Any = None) -> Any:
    """PyTorch takes two numbers or two tensors."""
    tensor = tensor if min is None else _pointwise(torch.clamp_min, tensor, min)
    return tensor if max is None else _pointwise(torch.clamp_max, tensor, max)


def _axes(tensor: Tensor, dim: Any) -> list[int]:
    given = dim if isinstance(dim, list | tuple) else () if dim is None else [dim]
    return sorted(axis % tensor.dim() for axis in given) or list(range(tensor.dim()))


def _each_marked(result: Any, selections: Selections) -> Any:
    if isinstance(result, Tensor):
        return marked(result, selections)
    return type(result)([marked(each, selections) for each in result])


def _reduced(result: Any, source: Tensor, axes: Sequence[int], keepdim: bool) -> Any:
    own = selections_of(source)
    return _each_marked(
        result, {a: s for a, s in own.items() if a not in axes} if keepdim else without_axes(own, axes)
    )


def _limit(tensor: Tensor, is_least: bool) -> float:
    if tensor.is_floating_point():
        return -math.inf if is_least else math.inf
    if tensor.dtype == torch.bool:
        return not is_least
    return torch.iinfo(tensor.dtype).min if is_least else torch.iinfo(tensor.dtype).max


def _reduction(function: Any, neutral: Callable[[Tensor], float]) -> Rule:
    def rule(tensor: Tensor, dim: Any = None, keepdim: bool = False, **options: Any) -> Any:
        axes = _axes(tensor, dim)
        result = filled(tensor, axes, neutral(tensor))
        if function is not torch.prod:
            return _reduced(function(result, axes, keepdim, **options), tensor, axes, keepdim)
        for axis in reversed(axes):
            result = result.prod(axis, keepdim, **options)
        return _reduced(result, tensor, axes, keepdim)

    return rule


_sum = _reduction(torch.sum, lambda _: 0)


def _count(tensor: Tensor, dim: Any) -> Any:
    return math.prod(length_along(tensor, axis) for axis in _axes(tensor, dim))


def _mean(tensor: Tensor, dim: Any = None, keepdim: bool = False, dtype: torch.dtype | None = None) -> Any:
    total = _sum(tensor, dim, keepdim, dtype=torch.promote_types(dtype or tensor.dtype, torch.float32))
    return marked((total / operand(_count(tensor, dim))).to(dtype or tensor.dtype), selections_of(total))


def _variance(
    tensor: Tensor,
    dim: Any = None,
    unbiased: bool = True,
    keepdim: bool = False,
    correction: float | None = None,
) -> Any:
    dim, unbiased = (None, dim) if isinstance(dim, bool) else (dim, unbiased)
    wide = marked(tensor.to(torch.promote_types(tensor.dtype, torch.float32)), selections_of(tensor))
    squares = _sum(marked((wide - _mean(wide, dim, True)).square(), selections_of(tensor)), dim, keepdim)
    freedom = torch.as_tensor(operand(_count(tensor, dim))) - (
        int(unbiased) if correction is None else correction
    )
    return marked((squares / freedom.clamp(min=0)).to(tensor.dtype), selections_of(squares))


def _norm(
    tensor: Tensor, p: Any = 2, dim: Any = None, keepdim: bool = False, dtype: Any = None, out: None = None
) -> Any:
    order, axes = 2 if p in ("fro", None) else p, _axes(tensor, dim)
    norms = torch.linalg.vector_norm(
        filled(tensor, axes, 0 if order >= 0 else math.inf), order, axes, keepdim, dtype=dtype
    )
    return _reduced(norms, tensor, axes, keepdim)


def _extreme(name: str) -> Rule:
    """`max`, `argmax` and their opposites."""
    is_greatest = name.endswith("max")

    def rule(tensor: Tensor, dim: Any = None, keepdim: bool = False) -> Any:
        if isinstance(dim, Tensor):
            return _pointwise(torch.maximum if is_greatest else torch.minimum, tensor, dim)
        source = shapes.flatten(tensor) if dim is None else tensor
        axis = (dim or 0) % source.dim()
        if source.shape[axis] == 0:
            raise indexing.OutOfRange(f"`{name}` of no elements")
        selection = selections_of(source).get(axis)
        if selection is None:
            return _reduced(getattr(torch, name)(source, axis, keepdim), source, [axis], keepdim)
        padded = filled(source, [axis], _limit(source, is_greatest))
        values, places = (torch.max if is_greatest else torch.min)(padded, axis, keepdim)
        # If every element is the fill, a place that does not count may come first.
        ranks = selection.ranks[places.reshape(-1)].reshape(places.shape).clamp(min=0)
        result = (
            ranks
            if name.startswith("arg")
            else values
            if dim is None
            else torch.return_types.max((values, ranks))
        )
        return _reduced(result, source, [axis], keepdim)

    return rule


def _scan(function: Any, neutral: float) -> Rule:
    def rule(tensor: Tensor, dim: int, dtype: torch.dtype | None = None, _stacklevel: int = 0) -> Tensor:
        result = function(filled(tensor, [dim % tensor.dim()], neutral), dim, dtype=dtype)
        return marked(result, selections_of(tensor))

    return rule


def _across(function: Any, axes_of: Callable[..., Any], drops_axis: bool = False) -> Rule:
    """For a function that works along some axes of its first argument, which must be fixed."""

    def rule(tensor: Tensor, *args: Any, **kwargs: Any) -> Any:
        axes = _axes(tensor, axes_of(*args, **kwargs))
        others = pytree.tree_leaves((args, kwargs))
        if selections_of(tensor).keys() & axes or any(
            isinstance(o, Number) or selections_of(o) for o in others
        ):
            raise Untraceable(f"`{function.__name__}` works along an axis whose length depends on data")
        return _reduced(function(tensor, *args, **kwargs), tensor, axes if drops_axis else [], not drops_axis)

    return rule


def _last_axes(normalized_shape: Sequence[int], *_: Any, **__: Any) -> list[int]:
    return list(range(-len(normalized_shape), 0))


def _split(tensor: Tensor, split_size_or_sections: Any, dim: int = 0) -> Any:
    if isinstance(split_size_or_sections, list | tuple):
        return indexing.split(tensor, split_size_or_sections, dim)
    return _across(torch.split, lambda _, dim: dim)(tensor, split_size_or_sections, dim)


def _gather(tensor: Tensor, dim: int, index: Tensor) -> Tensor:
    axis = dim % tensor.dim()
    layouts = [{a: each.key for a, each in selections_of(t).items() if a != axis} for t in (tensor, index)]
    if layouts[0] != layouts[1]:
        raise Untraceable("`gather` has other lengths from data in its tensor and its index")
    selections = selections_of(index)
    index = filled(index, range(index.dim()), 0)
    return marked(
        (packed(tensor, axis) if axis in selections_of(tensor) else tensor).gather(axis, index), selections
    )


def _triangle(is_lower: bool) -> Rule:
    def rule(tensor: Tensor, diagonal: Any = 0) -> Tensor:
        distance = ranks_along(tensor, tensor.dim() - 1) - ranks_along(tensor, tensor.dim() - 2)
        is_kept = distance <= operand(diagonal) if is_lower else distance >= operand(diagonal)
        return marked(torch.where(is_kept, tensor, tensor.new_zeros(())), selections_of(tensor))

    return rule


def _contracted(
    function: Any, operands: Sequence[tuple[Tensor, Sequence[Any]]], result: Sequence[Any]
) -> Tensor:
    tensors, found = aligned(*operands)
    summed = [[axis for axis, label in enumerate(labels) if label not in result] for _, labels in operands]
    # Both sides are filled, since zero times NaN is NaN.
    product = function(*(filled(tensor, axes, 0) for tensor, axes in zip(tensors, summed, strict=True)))
    return marked(product, by_labels(found, result))


def _matmul(left: Tensor, right: Tensor) -> Tensor:
    def labels(tensor: Tensor, last: list[Any]) -> list[Any]:
        return [*range(2 - tensor.dim(), 0), *last] if tensor.dim() > 1 else ["depth"]

    batch = range(2 - max(left.dim(), right.dim(), 2), 0)
    result = [*batch, *["row"][: left.dim() - 1], *["column"][: right.dim() - 1]]
    operands = [(left, labels(left, ["row", "depth"])), (right, labels(right, ["depth", "column"]))]
    return _contracted(torch.matmul, operands, result)


def _linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Any:
    has_fixed_weights = weight.dim() == 2 and not selections_of(weight) and not selections_of(bias)
    if has_fixed_weights and input.dim() - 1 not in selections_of(input):
        return marked(functional.linear(input, weight, bias), selections_of(input))
    product = _matmul(input, shapes.transpose(weight, 0, -1))
    return product if bias is None else _pointwise(torch.add, product, bias)


def _einsum(equation: str, *given: Any) -> Tensor:
    tensors = given[0] if isinstance(given[0], list | tuple) else given
    terms, arrow, written = equation.replace(" ", "").partition("->")

    def labels(term: str, rank: int) -> list[Any]:
        before, dots, after = term.partition("...")
        return [*before, *range(len(before + after) - rank if dots else 0, 0), *after]

    operands = [(t, labels(term, t.dim())) for t, term in zip(tensors, terms.split(","), strict=True)]
    unnamed = max(sum(isinstance(label, int) for label in own) for _, own in operands)
    if not arrow:
        written = "..." + "".join(
            sorted(letter for letter in string.ascii_letters if terms.count(letter) == 1)
        )
    result = labels(written, len(written.replace("...", "")) + unnamed)
    return _contracted(functools.partial(torch.einsum, equation), operands, result)


def _attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    **options: Any,
) -> Tensor:
    given = [(query, "qd"), (key, "kd"), (value, "ke")]
    operands = [(tensor, [*range(2 - tensor.dim(), 0), *last]) for tensor, last in given]
    if attn_mask is not None:
        operands.append((attn_mask, [*range(2 - attn_mask.dim(), 0), *"qk"[-attn_mask.dim() :]]))
    (query, key, value, *masks), found = aligned(*operands)
    if found.keys() - {"q", "k"} or isinstance(options.get("scale"), Number):
        raise Untraceable("attention's heads, their size or its scale depend on data")
    mask, is_seen = masks[0] if masks else None, None
    if "k" in found:
        is_seen = along(found["k"].mask, 1, 2)
        key, value = (filled(each, [each.dim() - 2], 0) for each in (key, value))
    if is_causal:
        rows, columns = (ranks_along(each, each.dim() - 2).flatten() for each in (query, key))
        is_earlier = columns <= rows[:, None]
        is_seen = is_earlier if is_seen is None else is_seen & is_earlier
    if mask is not None and is_seen is not None:
        mask = mask & is_seen if mask.dtype == torch.bool else torch.where(is_seen, mask, -math.inf)
    mask = is_seen if mask is None else mask
    result = functional.scaled_dot_product_attention(query, key, value, mask, dropout_p, **options)
    return marked(result, {result.dim() - 2: found["q"]} if "q" in found else {})


def _where(condition: Tensor, *args: Any, **kwargs: Any) -> Any:
    if args or kwargs:
        return _pointwise(torch.where, condition, *args, **kwargs)
    return indexing.nonzero(condition, as_tuple=True)


def _embedding(
    input: Tensor, weight: Tensor, padding_idx: Any = None, max_norm: Any = None, **_: Any
) -> Tensor:
    if max_norm is not None:
        raise Untraceable("an embedding with `max_norm` has a length that depends on data")
    return indexing.get_item(weight, input)


def _made(value: float) -> Rule:
    def rule(*sizes: Any, size: Any = None, dtype: torch.dtype | None = None, **options: Any) -> Tensor:
        given = size or (sizes[0] if isinstance(sizes[0], list | tuple) else sizes)
        return shapes.full(given, value, dtype=dtype or torch.get_default_dtype(), **options)

    return rule


def _made_like(rule: Rule) -> Rule:
    return lambda tensor, *args, dtype=None, **options: rule(*args, dtype=dtype or tensor.dtype, **options)


def _narrow(tensor: Tensor, dim: int, start: Any, length: Any) -> Tensor:
    rest = indexing.get_item(tensor, indexing.at_axis(tensor, dim, slice(start, None)))
    return indexing.get_item(rest, indexing.at_axis(tensor, dim, slice(length)))


def _index_copy(tensor: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    result = marked(tensor.clone(), selections_of(tensor))
    indexing.set_item(result, indexing.at_axis(tensor, dim, index), source)
    return result


# They take sizes, which may be tensors without axes.
SIZED: dict[str, Rule] = {
    **{name: _made(value) for name, value in (("zeros", 0), ("empty", 0), ("ones", 1))},
    **{f"new_{name}": _made_like(_made(value)) for name, value in (("zeros", 0), ("empty", 0), ("ones", 1))},
    "full": shapes.full,
    "new_full": _made_like(shapes.full),
    "arange": shapes.arange,
    "view": shapes.reshape,
    "reshape": shapes.reshape,
    "expand": shapes.expand,
    "narrow": _narrow,
}
_RULES: dict[str, Rule] = SIZED | {
    "shape": shapes.shape_of,
    "size": shapes.shape_of,
    "numel": lambda tensor: shapes.shape_of(tensor).numel(),
    "tensor": shapes.tensor_of,
    "as_tensor": shapes.tensor_of,
    "contiguous": lambda tensor: shapes.perhaps_a_view(tensor, tensor, selections_of(tensor)),
    "view_as": lambda tensor, other: shapes.reshape(tensor, shapes.shape_of(other)),
    "reshape_as": lambda tensor, other: shapes.reshape(tensor, shapes.shape_of(other)),
    "expand_as": lambda tensor, other: shapes.expand(tensor, shapes.shape_of(other)),
    "type_as": lambda tensor, other: marked(tensor.to(other.dtype), selections_of(tensor)),
    "to": lambda tensor, *args, **options: marked(tensor.to(*args, **options), selections_of(tensor)),
    "t": lambda tensor: shapes.transpose(tensor, 0, -1),
    "T": lambda tensor: shapes.permute(tensor, [*range(tensor.dim())][::-1]),
    "mT": lambda tensor: shapes.transpose(tensor, -2, -1),
    **{rule.__name__: rule for rule in (shapes.permute, shapes.transpose, shapes.movedim, shapes.repeat)},
    **{rule.__name__: rule for rule in (shapes.squeeze, shapes.unsqueeze, shapes.flatten, shapes.unflatten)},
    **dict.fromkeys(("cat", "concat", "concatenate"), shapes.cat),
    "stack": shapes.stack,
    "split": _split,
    "__getitem__": indexing.get_item,
    "__setitem__": indexing.set_item,
    "select": lambda tensor, dim, index: indexing.get_item(tensor, indexing.at_axis(tensor, dim, index)),
    "index_select": lambda tensor, dim, index: indexing.get_item(
        tensor, indexing.at_axis(tensor, dim, index if index.dim() else index.reshape(1))
    ),
    "masked_select": lambda tensor, mask: indexing.get_item(
        tensor, shapes.expand(mask, shapes.shape_of(tensor))
    ),
    "embedding": _embedding,
    "gather": _gather,
    "nonzero": indexing.nonzero,
    "argwhere": indexing.nonzero,
    "where": _where,
    "index_add": indexing.index_add,
    "index_copy": _index_copy,
    "scatter_add": indexing.scatter_add,
    "scatter_reduce": indexing.scatter_add,
    "copy": lambda _, source, non_blocking=False: source,
    "fill": lambda _, value: value,
    "zero": lambda _: 0,
    "clamp": _clamp,
    "clip": _clamp,
    "tril": _triangle(is_lower=True),
    "triu": _triangle(is_lower=False),
    "sum": _sum,
    "mean": _mean,
    "var": _variance,
    "std": lambda *args, **kwargs: _pointwise(torch.sqrt, _variance(*args, **kwargs)),
    "norm": _norm,
    "prod": _reduction(torch.prod, lambda _: 1),
    "any": _reduction(torch.any, lambda _: 0),
    "all": _reduction(torch.all, lambda _: 1),
    "amax": _reduction(torch.amax, lambda tensor: _limit(tensor, is_least=True)),
    "amin": _reduction(torch.amin, lambda tensor: _limit(tensor, is_least=False)),
    "logsumexp": _reduction(torch.logsumexp, lambda _: -math.inf),
    **{name: _extreme(name) for name in ("max", "min", "argmax", "argmin")},
    "softmax": _scan(torch.softmax, -math.inf),
    "log_softmax": _scan(torch.log_softmax, -math.inf),
    "cumsum": _scan(torch.cumsum, 0),
    "cumprod": _scan(torch.cumprod, 1),
    "layer_norm": _across(functional.layer_norm, _last_axes),
    "rms_norm": _across(functional.rms_norm, _last_axes),
    "normalize": _across(functional.normalize, lambda p=2, dim=1, *_, **__: dim),
    "glu": _across(functional.glu, lambda dim=-1: dim),
    "chunk": _across(torch.chunk, lambda chunks, dim=0: dim),
    "unbind": _across(torch.unbind, lambda dim=0: dim, drops_axis=True),
    "topk": _across(torch.topk, lambda k, dim=-1, *_, **__: dim),
    "sort": _across(torch.sort, lambda dim=-1, *_, **__: dim),
    "repeat_interleave": _across(torch.repeat_interleave, lambda repeats, dim=None, **_: dim),
    **dict.fromkeys(("matmul", "mm", "bmm", "mv", "dot", "__matmul__"), _matmul),
    "outer": lambda left, right: _einsum("i,j->ij", left, right),
    "linear": _linear,
    "einsum": _einsum,
    "scaled_dot_product_attention": _attention,
}


def _rule_for(func: Any, name: str) -> Rule:
    if func is Tensor.where:
        return lambda tensor, condition, other: _where(condition, tensor, other)
    if name in _RULES:
        return _RULES[name]
    if _is_pointwise(name):
        return functools.partial(_pointwise, func)
    raise Untraceable(f"`{name}` cannot take a length or a number that is read from data")


def name_out_of_place(name: str) -> str | None:
    """If `name` is that of a method that writes to its tensor."""
    if name.startswith("__i") and hasattr(Tensor, plain := "__" + name[3:]):
        return plain
    return name[:-1] if name.endswith("_") and not name.endswith("__") else None


def apply(func: Any, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
    kwargs = {key: value for key, value in kwargs.items() if key != "out" or value is not None}
    if "out" in kwargs:
        raise Untraceable(f"`{name}` has `out=` and a length that depends on data")
    try:
        if plain := name_out_of_place(name):
            return indexing.assign(args[0], _rule_for(getattr(Tensor, plain, None), plain)(*args, **kwargs))
        if kwargs.get("inplace"):
            return indexing.assign(args[0], _rule_for(func, name)(*args, **kwargs | {"inplace": False}))
        return _rule_for(func, name)(*args, **kwargs)
    except indexing.OutOfRange:
        raise
    except (IndexError, TypeError, AttributeError) as error:  # which must not pass for the task's own
        raise Untraceable(
            f"this form of `{name}` cannot take a length that depends on data ({error})"
        ) from error
