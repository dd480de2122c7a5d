"""Finds and replaces a task's module-level sizes: the whole numbers that its constants are set to."""

import ast
from collections.abc import Iterator

Sizes = dict[str, int]


def _whole_number(node: ast.expr) -> int | None:
    """The value of `512` or `2048 * 2`. A size made from other names follows them, and is not one itself."""
    arithmetic = (ast.Constant, ast.BinOp, ast.operator)
    if not all(isinstance(part, arithmetic) for part in ast.walk(node)):
        return None
    try:
        value = eval(compile(ast.Expression(node), "<size>", "eval"))
    except (ArithmeticError, TypeError):
        return None
    return value if type(value) is int and 0 <= value < 2**63 else None


def _named_values(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(value, ast.Tuple | ast.List):
        if isinstance(target, ast.Name):
            yield from ((f"{target.id}[{i}]", element) for i, element in enumerate(value.elts))
        elif isinstance(target, ast.Tuple | ast.List):
            for inner_target, element in zip(target.elts, value.elts, strict=False):
                yield from _named_values(inner_target, element)
    elif isinstance(target, ast.Name):
        yield target.id, value


def _size_nodes(module: ast.Module) -> dict[str, ast.expr]:
    nodes: dict[str, ast.expr] = {}
    for statement in module.body:
        if isinstance(statement, ast.Assign):
            nodes.update(_named_values(statement.targets[0], statement.value))
        elif isinstance(statement, ast.AnnAssign) and statement.value:
            nodes.update(_named_values(statement.target, statement.value))
    return nodes


def written_sizes(module: ast.Module) -> Sizes:
    values = {name: _whole_number(node) for name, node in _size_nodes(module).items()}
    return {name: value for name, value in values.items() if value is not None}


def set_sizes(module: ast.Module, sizes: Sizes) -> None:
    replacements = {node: sizes[name] for name, node in _size_nodes(module).items() if name in sizes}

    class Replace(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if isinstance(node, ast.expr) and node in replacements:
                return ast.copy_location(ast.Constant(replacements[node]), node)
            return self.generic_visit(node)

    Replace().visit(module)
