"""Takes what is not used out of a module's text. What stays keeps its spelling and its line."""

import ast
import copy
import io
import itertools
import tokenize

from .liveness import Liveness
from .modules import IMPORTS, TRIES, Module, Unit, Variable


def _without_comments(text: str) -> str:
    lines = text.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(text + "\n").readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column].rstrip()
    return "\n".join(lines) + "\n"


class _Rewriter:
    def __init__(self, module: Module, liveness: Liveness) -> None:
        self.module, self.liveness = module, liveness
        self.text = _without_comments(module.text).encode()  # columns count bytes
        self.starts = [0, *itertools.accumulate(len(line) + 1 for line in self.text.split(b"\n"))]
        self.edits: list[tuple[int, int, bytes]] = []
        self.units: dict[ast.AST, list[Unit]] = {}
        for unit in module.units:
            if unit in liveness.kept:
                for statement in (*unit.within, unit.statement):
                    self.units.setdefault(statement, []).append(unit)

    def _span(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        assert node.end_lineno and node.end_col_offset is not None
        start = self.starts[node.lineno - 1] + node.col_offset
        if decorators := getattr(node, "decorator_list", None):
            start = self.text.rindex(b"@", 0, self._span(decorators[0])[0])
        return start, self.starts[node.end_lineno - 1] + node.end_col_offset

    def _replace(self, statement: ast.stmt, text: str) -> None:
        start, end = self._span(statement)
        line_start, line_end = self.text.rfind(b"\n", 0, start) + 1, self.text.index(b"\n", end)
        breaks = self.text.count(b"\n", start, end)
        if self.text[line_start:start].strip() or self.text[end:line_end].strip():
            self.edits.append((start, end, (text or "pass").encode() + b" \\\n" * breaks * (end < line_end)))
        else:
            self.edits.append((start if text else line_start, line_end, text.encode() + b"\n" * breaks))

    def _is_dropped(self, statement: ast.stmt, at_top: bool) -> bool:
        if at_top:
            return statement not in self.units
        is_remark = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        return statement in self.liveness.skipped or (is_remark and "__doc__" not in self.liveness.attributes)

    def block(self, statements: list[ast.stmt], at_top: bool, may_be_empty: bool = False) -> None:
        dropped = [each for each in statements if self._is_dropped(each, at_top)]
        for statement in dropped:
            is_elif = self.text.startswith(b"elif", self._span(statement)[0]) and isinstance(
                statement, ast.If
            )
            needs_filler = statement is statements[0] and len(dropped) == len(statements)
            self._replace(statement, "pass" if needs_filler and not (may_be_empty or is_elif) else "")
        for statement in statements:
            if self._is_dropped(statement, at_top):
                continue
            if at_top and isinstance(statement, IMPORTS):
                self._import(statement)
            else:
                self._inside(statement, at_top and isinstance(statement, (ast.If, *TRIES)))

    def _import(self, statement: ast.Import | ast.ImportFrom) -> None:
        shorter = copy.copy(statement)
        units = [unit for unit in self.units[statement] if not self.liveness.is_needless_name(unit)]
        shorter.names = [unit.alias for unit in units if unit.alias] or [ast.alias("__name__", "_imported")]
        if shorter.names != statement.names:
            self._replace(statement, ast.unparse(shorter))

    def _inside(self, node: ast.AST, at_top: bool = False) -> None:
        if isinstance(node, ast.expr) and node in self.liveness.blanked:
            start, end = self._span(node)
            breaks = b"\n" * self.text.count(b"\n", start, end)
            self.edits.append((start, end, b"(None" + breaks + b")" if breaks else b"None"))
        elif isinstance(node, ast.Dict) and self.liveness.skipped.intersection(node.values):
            self._entries(node, self._span(node)[0], node.values)
        elif isinstance(node, ast.Call) and any(
            each.value in self.liveness.skipped for each in node.keywords
        ):
            opening = self.text.index(b"(", self._span(node.func)[1])
            self._entries(node, opening, [*node.args, *(each.value for each in node.keywords)])
        else:
            for _, part in ast.iter_fields(node):
                parts = part if isinstance(part, list) else [part]
                if parts and isinstance(parts[0], ast.stmt):
                    self.block(parts, at_top)
                    continue
                for each in parts:
                    if isinstance(each, ast.AST):
                        self._inside(each, at_top)

    def _entries(self, table: ast.expr, opening: int, values: list[ast.expr]) -> None:
        start, closing = opening + 1, self._span(table)[1] - 1
        for value in values:
            end = self.text.find(b",", self._span(value)[1], closing) + 1 or closing
            if value in self.liveness.skipped:
                self.edits.append((start, end, b"\n" * self.text.count(b"\n", start, end)))
            else:
                self._inside(value)
            start = end

    def result(self) -> str:
        pieces, done = [], 0
        for start, end, text in sorted(self.edits):
            pieces += [self.text[done:start], text]
            done = end
        return b"".join([*pieces, self.text[done:]]).decode().rstrip()


def rewrite(module: Module, liveness: Liveness) -> str:
    rewriter = _Rewriter(module, liveness)
    rewriter.block(module.tree.body, at_top=True, may_be_empty=True)
    unread = liveness.named - liveness.used
    stand_ins = sorted(f"{each.name} = None" for each in unread if each == Variable(module, each.name))
    return "".join(f"{line}\n" for line in [rewriter.result(), *stand_ins] if line)
