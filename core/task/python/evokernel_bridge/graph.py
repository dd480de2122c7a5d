"""Exports a task as a graph of core ATen operators."""

import contextlib
import functools
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

import torch
from evokernel_runtime.tensors import dtype_name
from torch import Tensor, fx, nn
from torch.overrides import TorchFunctionMode

from .branches import Branches
from .channel import Message
from .cost import measure
from .instance import Instance
from .paths import MOST_OPERATORS, TooLong, Untraceable
from .pooling import SymbolicPooling
from .recording import recorded
from .reference import in_plain_operators
from .symbols import SYMBOLIC, Symbols
from .tidying import merge_repeats, tidy_loops
from .traced import Traced, core_decompositions
from .varying import Variation

MOST_OPERATORS_IF_SIZES_VARY = 2_000
# Past this many operators, the quicker tracer takes over.
MOST_OPERATORS_TO_EXPORT = 600
_LONGEST_LITERAL = 64
_CASTS = ("aten::to", "aten::_to_copy", "aten::type_as", "aten::copy", "aten::copy_")


def tensor_spec(name: str, tensor: Tensor, role: str = "result") -> Message:
    return {"name": name, "dtype": dtype_name(tensor.dtype), "shape": list(tensor.shape), "role": role}


def _result(name: str, tensor: Tensor, symbols: Symbols) -> Message:
    shape = [symbols.value(extent) for extent in tensor.shape]
    return tensor_spec(name, tensor) | {"shape": shape, "formulas": symbols.formulas(tensor.shape)}


def _computes_size(node: Any) -> bool:
    return isinstance(node, fx.Node) and isinstance(node.meta.get("val"), SYMBOLIC)


def _is_alias(node: fx.Node) -> bool:
    """Values never change in the graph, so a copy is just another name."""
    return node.target in (torch.ops.aten.clone.default, torch.ops.aten.alias.default)


def _is_implied_cast(node: fx.Node) -> bool:
    """It comes from another operator's decomposition, so the task did not write it."""
    origin: Any = node.meta.get("original_aten", node.target)
    return node.target is torch.ops.aten._to_copy.default and origin._schema.name not in _CASTS


def _value_name(node: fx.Node) -> str:
    if _is_alias(node):
        return _value_name(node.all_input_nodes[0])
    if node.target is operator.getitem:
        source, index = node.args
        return f"{source}_{index}th"
    return node.name


def _integers(values: list[Any]) -> list[int]:
    """As int64, into which PyTorch wraps them too. None if there is a float among them."""
    if not all(isinstance(value, int) for value in values):
        return []
    return [(value + 2**63) % 2**64 - 2**63 for value in values]


def _operand(value: Any, symbols: Symbols) -> Message:
    given = value if isinstance(value, list | tuple) else [value]
    elements = [element.meta["val"] if _computes_size(element) else element for element in given]
    numbers = [element for element in elements if isinstance(element, int | float | SYMBOLIC)]
    tensors = [element for element in elements if isinstance(element, fx.Node)]
    word = dtype_name(value) if isinstance(value, torch.dtype) else value if isinstance(value, str) else ""
    # A mask is told from other tensors by its word, and a list of indices keeps its gaps.
    if any(tensor.meta["val"].dtype == torch.bool for tensor in tensors):
        word = "bool"
    return {
        "tensors": ["" if element is None else _value_name(element) for element in elements if tensors],
        "numbers": [repr(float(symbols.value(number))) for number in numbers],
        "integers": _integers([symbols.value(number) for number in numbers]),
        "formulas": symbols.formulas(numbers),
        "word": word,
    }


def named_results(node: fx.Node, value: Any) -> dict[str, Tensor]:
    """The tensors in a node's `value`, by their names in the graph."""
    if not isinstance(value, list | tuple):
        return {node.name: value} if isinstance(value, Tensor) else {}
    return {f"{node.name}_{i}th": part for i, part in enumerate(value) if isinstance(part, Tensor)}


def _line_in(file: str, node: fx.Node) -> int:
    """The innermost line of that file which led to the node, or 0."""
    lines = re.findall(rf'File "{re.escape(file)}", line (\d+)', node.meta.get("stack_trace") or "")
    return int(lines[-1]) if lines else 0


def _call(node: fx.Node, symbols: Symbols) -> Message:
    schema = getattr(node.target, "_schema", None)
    if schema is None:
        raise NotImplementedError(f"the graph calls {node.target}, which is no ATen operator")
    operands = {}
    for position, formal in enumerate(schema.arguments):
        given = node.args[position] if position < len(node.args) else None
        value = node.kwargs.get(formal.name, given)
        operands[formal.name] = _operand(formal.default_value if value is None else value, symbols)
    if _is_implied_cast(node):
        operands["is_implied"] = _operand(True, symbols)
    results = [_result(name, each, symbols) for name, each in named_results(node, node.meta["val"]).items()]
    return {"op": schema.name.removeprefix("aten::"), "operands": operands, "results": results}


def _literal(name: str, tensor: Tensor, symbols: Symbols) -> Message:
    """A tensor that `forward` writes out in its text."""
    uniform = tensor.numel() > 0 and bool((tensor == tensor.flatten()[0]).all())
    operands = {"fill_value": _operand(tensor.flatten()[0].item(), symbols)} if uniform else {}
    if not uniform and tensor.numel() <= _LONGEST_LITERAL:
        operands["values"] = _operand(tensor.flatten().tolist(), symbols)
    op = "full" if uniform else "tensor_literal"
    return {"op": op, "operands": operands, "results": [tensor_spec(name, tensor)]}


class _KeepingLiterals(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.tensor:
            return func(*args, **(kwargs or {}) | {"device": "cpu"}).to("meta")
        return func(*args, **kwargs or {})


def _without_values(
    run: Callable[[Sequence[Tensor]], list[Tensor]], tensors: Sequence[Tensor]
) -> list[Tensor]:
    """What `forward` makes must be on the device of its arguments."""
    with torch.device("meta"), _KeepingLiterals():
        return run(tensors)


def _by_export(
    run: Callable[[Sequence[Tensor]], list[Tensor]], instance: Instance, varying_axes: list[list[int]]
) -> Traced:
    class Flat(nn.Module):
        def forward(self, *tensors: Tensor) -> list[Tensor]:
            with SymbolicPooling() if varying_axes else contextlib.nullcontext():
                return run(tensors)

    distinct = tuple(tensor.clone() for tensor in instance.tensors)
    dynamic: Any = torch.export.ShapesCollection()  # export takes one, though its annotation does not say so
    for tensor, axes in zip(distinct, varying_axes, strict=False):
        dynamic[tensor] = dict.fromkeys(axes, torch.export.Dim.AUTO)
    program = torch.export.export(
        Flat(), distinct, dynamic_shapes=dynamic if varying_axes else None, strict=False
    ).run_decompositions(core_decompositions())
    signature, nodes = program.graph_signature, {node.name: node for node in program.graph.nodes}
    for node in nodes.values():
        node.meta["line"] = _line_in(instance.task.file, node)
    constants = {
        name: constant
        for name, target in signature.inputs_to_lifted_tensor_constants.items()
        if isinstance(constant := program.constants[target], Tensor)
    }
    outputs = [nodes[str(name)] for name in signature.user_outputs]
    return Traced(program.graph, list(map(str, signature.user_inputs)), constants, outputs)


def _traced(instance: Instance, varying_axes: list[list[int]]) -> Traced:
    cost = measure(instance.task)
    branches = None if cost and cost.complete else Branches(instance)
    operators = branches.survey() if branches and not varying_axes else cost.operators if cost else 0
    run = branches.run if branches else functools.partial(instance.run, looks_at_values=False)
    if instance.device == "meta":
        run = functools.partial(_without_values, run)
    if operators > MOST_OPERATORS:
        raise TooLong
    if varying_axes and operators > MOST_OPERATORS_IF_SIZES_VARY:
        raise Untraceable(
            f"it runs over {MOST_OPERATORS_IF_SIZES_VARY:,} operators, too many for sizes that vary"
        )
    if varying_axes and instance.takes_gradients:
        raise Untraceable("it takes gradients, which are traced only at fixed sizes")
    is_recorded = not varying_axes and (instance.takes_gradients or operators > MOST_OPERATORS_TO_EXPORT)
    if is_recorded:
        with in_plain_operators(instance.model):
            traced = recorded(run, instance.tensors, instance.task.file, instance.takes_gradients)
    else:
        traced = _by_export(run, instance, varying_axes)
    if is_recorded or (branches and not varying_axes):
        tidy_loops(traced.graph)
    if branches:
        merge_repeats(traced.graph)
    return traced


def exported(instance: Instance, varying_axes: list[list[int]]) -> Traced:
    try:
        return _traced(instance, varying_axes)
    except Untraceable as error:
        raise NotImplementedError(error).with_traceback(error.__traceback__) from None


def export_graph(instance: Instance, variation: Variation | None = None) -> Message:
    shapes = variation.shapes if variation else []
    traced = exported(instance, [[axis for axis, e in enumerate(each) if e.free_symbols] for each in shapes])
    symbols = Symbols(instance.task.sizes)
    if variation:
        values = {node.name: node.meta.get("val") for node in traced.graph.nodes}
        symbols.learn(values, traced.inputs, variation)
    nodes = [_literal(name, constant, symbols) for name, constant in traced.constants.items()]
    nodes += [
        _call(node, symbols) | {"line": node.meta["line"]}
        for node in traced.graph.nodes
        if node.op == "call_function"
        and node.target is not operator.getitem
        and node.users
        and not _is_alias(node)
        and not _computes_size(node)
    ]
    return {"inputs": traced.inputs, "nodes": nodes, "outputs": list(map(_value_name, traced.outputs))}
