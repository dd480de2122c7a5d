"""Takes out of a graph the work that tracing its paths and its loops has added."""

import torch
from torch import fx

aten = torch.ops.aten


def _calls(graph: fx.Graph, target: object) -> list[fx.Node]:
    return [node for node in graph.nodes if node.target is target]


def _drop_unread(graph: fx.Graph) -> None:
    for node in reversed(graph.nodes):
        if node.op == "call_function" and not node.users:
            graph.erase_node(node)


def merge_repeats(graph: fx.Graph) -> None:
    """Each path of a branch has computed all that comes before it."""
    first: dict[str, fx.Node] = {}
    output = graph.output_node()
    for node in list(graph.nodes):
        if node.op != "call_function" or output in node.users:
            continue
        if (earlier := first.setdefault(repr((node.target, node.args, node.kwargs)), node)) is not node:
            node.replace_all_uses_with(earlier)
            graph.erase_node(node)


def _skip_copies(graph: fx.Graph) -> None:
    """So that what a copy overwrites is no longer read."""
    output = graph.output_node()
    for node in graph.nodes:
        if (
            node.target in (aten.copy.default, aten.clone.default, aten.alias.default)
            and output not in node.users
        ):
            source = node.args[node.target is aten.copy.default]
            given, made = source.meta["val"], node.meta["val"]
            if (given.shape, given.dtype) == (made.shape, made.dtype):
                node.replace_all_uses_with(source)


def _place(node: fx.Node) -> tuple[int, int]:
    """The axis and the index of a `select` or a `select_scatter`."""
    whole, *_, axis, index = node.args
    assert isinstance(whole, fx.Node) and isinstance(axis, int) and isinstance(index, int)
    shape = whole.meta["val"].shape
    return axis % len(shape), index % shape[axis]


def _read_rows_where_written(graph: fx.Graph) -> None:
    """A row of `out` does not wait for the writes to other rows."""
    places = {node: _place(node) for node in _calls(graph, aten.select_scatter.default)}
    for node in _calls(graph, aten.select.int):
        (axis, index), whole = _place(node), node.all_input_nodes[0]
        while whole in places and places[whole][0] == axis and places[whole][1] != index:
            whole = whole.all_input_nodes[0]
        if places.get(whole) == (axis, index) and graph.output_node() not in node.users:
            node.replace_all_uses_with(whole.all_input_nodes[1])
        else:
            node.update_arg(0, whole)


def _stack_rows(graph: fx.Graph) -> None:
    """`out[t] = row` for every `t` would copy all of `out` each time."""
    passed: set[fx.Node] = set()
    for last in reversed(_calls(graph, aten.select_scatter.default)):
        if last in passed:
            continue
        axis, whole, rows = _place(last)[0], last, dict[int, fx.Node]()
        while whole.target is aten.select_scatter.default and _place(whole)[0] == axis:
            rows.setdefault(_place(whole)[1], whole.all_input_nodes[1])
            passed.add(whole)
            if len((whole := whole.all_input_nodes[0]).users) > 1:
                break
        value = last.meta["val"]
        if len(rows) < value.shape[axis] or any(
            row.meta["val"].dtype != value.dtype for row in rows.values()
        ):
            continue
        with graph.inserting_before(last):
            parts = [graph.call_function(aten.unsqueeze.default, (rows[i], axis)) for i in sorted(rows)]
        for part in parts:
            part.meta = last.meta | {"val": value.narrow(axis, 0, 1)}
        last.target, last.args = aten.cat.default, (parts, axis)


def tidy_loops(graph: fx.Graph) -> None:
    """For a graph of fixed sizes."""
    _skip_copies(graph)
    _read_rows_where_written(graph)
    _drop_unread(graph)
    _stack_rows(graph)
    _drop_unread(graph)
