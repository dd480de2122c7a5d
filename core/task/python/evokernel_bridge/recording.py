"""A tracer for fixed sizes that sees autograd's own operators, and is many times quicker than `torch.export`.

It sits below PyTorch's functionalisation, so no operator that it sees changes a tensor. Its tensors are
allocated and never written.
"""

import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from evokernel_runtime.tensors import DispatchMode, tensors_in
from torch import Tensor, fx
from torch._decomp import get_decompositions
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.overrides import TorchFunctionMode

from .paths import line_in
from .plain_operators import attention, one_hot
from .result_shapes import ResultShapes
from .traced import Traced, core_decompositions

aten = torch.ops.aten

# PyTorch takes attention apart before a dispatch mode sees it, so it travels under another name.
_ATTENTION = aten.scaled_dot_product_attention.default
_LIBRARY = torch.library.Library("evokernel", "FRAGMENT")
_LIBRARY.define(str(_ATTENTION._schema).replace("aten::scaled_dot_product_", ""))
_WHOLE_ATTENTION = torch.ops.evokernel.attention.default
# A gradient needs a norm's statistics, which the compiler's own norms do not give.
_NORMS: list[Any] = [aten.native_layer_norm, aten.native_group_norm, aten._native_batch_norm_legit.no_stats]
_BACKWARD: list[Any] = [
    aten.native_layer_norm_backward,
    aten.native_group_norm_backward,
    aten.native_batch_norm_backward,
    aten.embedding_dense_backward,
]
_SAME_VALUES = {aten.detach.default, aten.lift_fresh.default, aten.lift_fresh_copy.default}


def _batch_norm(
    input: Tensor, weight: Any, bias: Any, mean: Any, variance: Any, training: bool, *rest: Any
) -> Any:
    """A kernel does not keep up the running statistics."""
    if training:
        return aten._native_batch_norm_legit.no_stats(input, weight, bias, True, *rest)
    return aten._native_batch_norm_legit_no_training(input, weight, bias, mean, variance, *rest)


@functools.cache
def _is_composite(func: Any) -> bool:
    """Decompositions call these, and no autograd stands between to take them apart."""
    key = torch._C.DispatchKey.CompositeImplicitAutograd
    return func.namespace == "aten" and bool(func.has_kernel_for_dispatch_key(key))


class _Substitutes(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = func.__name__
        if name == "scaled_dot_product_attention":
            needs_gradient = torch.is_grad_enabled() and any(
                t.requires_grad for t in tensors_in((args, kwargs))
            )
            func = attention if needs_gradient else _WHOLE_ATTENTION
        elif name in ("__repr__", "__format__"):
            return "<a tensor>"
        return (one_hot if name == "one_hot" else func)(*args, **(kwargs or {}))


class _Recorder(DispatchMode):
    def __init__(self, file: str, takes_gradients: bool) -> None:
        super().__init__()
        self.graph, self.constants = fx.Graph(), dict[str, Tensor]()
        self._file, self._shapes = file, ResultShapes()
        self._nodes: dict[int, fx.Node] = {}  # by the tensor's id, which its node keeps alive
        self._origin: Any = None
        self._decompositions = dict(core_decompositions().items()) | get_decompositions(
            [aten.upsample_bicubic2d]
        )
        self._decompositions[aten._native_batch_norm_legit.default] = _batch_norm
        if takes_gradients:
            self._decompositions |= get_decompositions(_NORMS + _BACKWARD)

    def add_input(self, name: str, tensor: Tensor) -> fx.Node:
        return self._noted(self.graph.placeholder(name), tensor)

    def _noted(self, node: fx.Node, value: Any) -> fx.Node:
        node.meta["val"] = value
        if isinstance(value, Tensor):
            self._nodes[id(value)] = node
        for place, part in enumerate(value if isinstance(value, list | tuple) else ()):
            self._noted(self.graph.call_function(operator.getitem, (node, place)), part)
        return node

    def operand(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self.operand(each) for each in value]
        if not isinstance(value, Tensor):
            return value
        if id(value) not in self._nodes:
            self.constants[self.add_input(f"constant{len(self.constants)}", value).name] = value
        return self._nodes[id(value)]

    def _decomposed(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        outer, self._origin = self._origin, self._origin or func
        try:
            with self:
                return self._decompositions.get(func, func.decompose)(*args, **kwargs)
        finally:
            self._origin = outer

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        has_parts = (func in self._decompositions or _is_composite(func)) and func not in _SAME_VALUES
        if has_parts and (decomposed := self._decomposed(func, args, kwargs)) is not NotImplemented:
            return decomposed
        if func._schema.is_mutable:
            raise NotImplementedError(f"its graph needs {func}, which changes a tensor")
        if torch.Tag.data_dependent_output in func.tags:
            raise NotImplementedError(f"{func} gives Python a value from a tensor's data")
        func = _ATTENTION if func is _WHOLE_ATTENTION else func
        operands, options = self.operand(args), {name: self.operand(each) for name, each in kwargs.items()}
        if func.is_view:
            result = func(*args, **kwargs)
        else:
            result = self._shapes.unwritten_results(func, args, kwargs, "cpu")
        target = aten.alias.default if func in _SAME_VALUES else func
        node = self.graph.call_function(target, tuple(operands), options)
        node.meta |= {"line": line_in({self._file}), "original_aten": self._origin or func}
        self._noted(node, result)
        return result


@contextmanager
def _functionalised() -> Iterator[None]:
    torch._enable_functionalization(reapply_views=True)
    try:
        yield
    finally:
        torch._disable_functionalization()


def recorded(
    run: Callable[[Sequence[Tensor]], list[Tensor]],
    tensors: Sequence[Tensor],
    file: str,
    takes_gradients: bool,
) -> Traced:
    recorder = _Recorder(file, takes_gradients)
    blanks = [torch.empty(tensor.shape, dtype=tensor.dtype) for tensor in tensors]
    inputs = [recorder.add_input(f"tensors_{place}", blank).name for place, blank in enumerate(blanks)]
    wrapped = [torch._to_functional_tensor(blank) for blank in blanks]
    with sdpa_kernel(SDPBackend.MATH), recorder, _functionalised(), _Substitutes():
        # A copy brings a view up to date, and gives each output a name of its own.
        results = [result.clone() for result in run(wrapped)]
    plain = [torch._from_functional_tensor(t) if torch._is_functional_tensor(t) else t for t in results]
    outputs = recorder.operand(plain)
    recorder.graph.output(outputs)
    return Traced(recorder.graph, inputs, recorder.constants, outputs)
