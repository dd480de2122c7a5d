"""Rewrites a task for tracing, since Python lets no object stand in for an `int` or steer a `for`."""

import ast
import copy
from collections.abc import Iterable, Iterator
from typing import Any

from . import loop_runtime
from .loops import PREFIX

_RUNTIME = f"{PREFIX}runtime"
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
# With these, a function's variables are not simply its own.
_UNUSUAL = (ast.Global, ast.Nonlocal, ast.Yield, ast.YieldFrom, ast.Await)

_LOOP = """
{loop} = {runtime}.Loop(ITERABLE, {names}, {line})
while {loop}.step(locals()):
    [{variables}] = {loop}.values
    with {loop}:
        if {loop}.enters():
            TARGET = {loop}.element
[{variables}] = {loop}.values
if not {runtime}.settled({loop}.has_broken):
    pass
"""


def _own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """All but those within a function or a class."""
    for node in nodes:
        yield node
        if not isinstance(node, _SCOPES):
            yield from _own_nodes(ast.iter_child_nodes(node))


def _assigned(loop: ast.For | ast.While) -> list[str]:
    nodes = list(_own_nodes([loop]))
    private = {id(n) for node in nodes if isinstance(node, ast.comprehension) for n in ast.walk(node.target)}
    names = {
        n.id
        for n in nodes
        if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load) and id(n) not in private
    }
    return sorted(names | {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)})


def _parsed(text: str, at: ast.AST) -> list[Any]:
    statements = ast.parse(text).body
    for node in (node for statement in statements for node in ast.walk(statement)):
        ast.copy_location(node, at)
        vars(node).update(end_lineno=vars(at)["lineno"], end_col_offset=vars(at)["col_offset"])
    return statements


def _call(name: str, at: ast.AST, *arguments: ast.expr) -> ast.Call:
    call: ast.Call = _parsed(f"{_RUNTIME}.{name}()", at)[0].value
    call.args = list(arguments)
    return call


class _Rewriter(ast.NodeTransformer):
    def __init__(self, tree: ast.Module) -> None:
        loops = [node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)]
        self._variables = {name for loop in loops for name in _assigned(loop)}
        self._rewrites_loops = False
        self._loops: list[str] = []

    def _visit_all(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        block = ast.Module(statements, [])
        self.generic_visit(block)
        return block.body

    def _visit_scope(self, node: Any, rewrites_loops: bool) -> Any:
        outer = self._rewrites_loops, self._loops
        self._rewrites_loops, self._loops = rewrites_loops, []
        self.generic_visit(node)
        self._rewrites_loops, self._loops = outer
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        return self._visit_scope(node, False)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        is_usual = not any(isinstance(each, _UNUSUAL) for each in _own_nodes(node.body))
        return self._visit_scope(node, is_usual)

    def visit_match_case(self, node: ast.match_case) -> Any:
        node.guard, node.body = node.guard and self.visit(node.guard), self._visit_all(node.body)
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return (
            _call("settled", node, node)
            if isinstance(node.ctx, ast.Load) and node.id in self._variables
            else node
        )

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if not isinstance(node.target, ast.Name) or node.target.id not in self._variables:
            return node
        return [*_parsed(f"{node.target.id} = {_RUNTIME}.settled({node.target.id})", node), node]

    def _as_items(self, value: ast.expr) -> ast.expr:
        if isinstance(value, ast.Tuple):
            value.elts = list(map(self._as_items, value.elts))
        return _call("Items", value, value) if isinstance(value, ast.List) else value

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> Any:
        self.generic_visit(node)
        if self._rewrites_loops and node.value:
            node.value = self._as_items(node.value)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        return self.visit_Assign(node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        self.generic_visit(node)
        if name in loop_runtime.COUNTERPARTS:
            node.func = _call("counterpart", node, node.func, ast.Constant(name))
        return node

    def visit_ListComp(self, node: ast.ListComp) -> ast.expr:
        self.generic_visit(node)
        if not self._rewrites_loops or any(isinstance(each, ast.NamedExpr) for each in ast.walk(node)):
            return node
        build, given, line, variables = _parsed(
            f"lambda {PREFIX}all: 0, {PREFIX}all, {node.lineno}, locals()", node
        )[0].value.elts
        iterable, node.generators[0].iter, build.body = node.generators[0].iter, given, node
        return _call("collected", node, iterable, build, line, variables)

    def visit_Try(self, node: ast.Try) -> Any:
        self.generic_visit(node)
        if node.handlers:
            (guarded,) = _parsed(f"with {_RUNTIME}.trying(): pass", node)
            guarded.body, node.body = node.body, [guarded]
        return node

    def visit_Break(self, node: ast.Break) -> Any:
        return _parsed(f"{self._loops[-1]}.leave(True); continue", node) if self._loops else node

    def visit_Return(self, node: ast.Return) -> Any:
        self.generic_visit(node)
        if not self._loops:
            return node
        # The value comes first, since it may branch too.
        checks = "".join(f"; {loop}.before_return()" for loop in self._loops)
        statements = _parsed(f"{PREFIX}result = None{checks}; return {PREFIX}result", node)
        statements[0].value = node.value or statements[0].value
        return statements

    def visit_For(self, node: ast.For | ast.While) -> Any:
        if not self._rewrites_loops:
            return self.generic_visit(node)
        original, names, loop = copy.deepcopy(node), _assigned(node), f"{PREFIX}loop{node.lineno}"
        text = _LOOP.format(
            loop=loop, runtime=_RUNTIME, names=names, variables=", ".join(names), line=node.lineno
        )
        start, turns, _, ending = statements = _parsed(text, node)
        entered = turns.body[1].body[0]
        if isinstance(node, ast.For):
            start.value.args[0], entered.body[0].targets = self.visit(node.iter), [self.visit(node.target)]
        else:
            start.value.args[0] = _call("forever", node)
            entered.body = _parsed(f"if TEST: pass\nelse: {loop}.leave(False); continue", node)
            entered.body[0].test = self.visit(node.test)
        self._loops.append(loop)
        entered.body += self._visit_all(node.body)
        self._loops.pop()
        ending.body = self._visit_all(node.orelse)
        (choice,) = _parsed(f"if {_RUNTIME}.is_tracing(): pass", node)
        choice.body, choice.orelse = statements if ending.body else statements[:-1], [original]
        return choice

    def visit_While(self, node: ast.While) -> Any:
        return self.visit_For(node)


def for_tracing(tree: ast.Module, namespace: dict[str, Any]) -> ast.Module:
    """`namespace` is the one that the result will run in."""
    namespace[_RUNTIME] = loop_runtime
    rewritten: ast.Module = ast.fix_missing_locations(_Rewriter(tree).visit(tree))
    return rewritten
