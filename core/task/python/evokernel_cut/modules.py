"""A task and the modules beside it, as statements and the names that they bind."""

from __future__ import annotations

import ast
import functools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)
TRIES = (ast.Try, getattr(ast, "TryStar", ast.Try))
Import = ast.Import | ast.ImportFrom

_NEVER_TRUE = {
    "__name__ == '__main__'",
    "'__main__' == __name__",
    "__name__ in ('__main__',)",
    "TYPE_CHECKING",
    "typing.TYPE_CHECKING",
}


@functools.cache
def never_holds(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return never_holds(test.values[0])
    return ast.unparse(test) in _NEVER_TRUE


def is_library(name: str) -> bool:
    """Neither Python's own, nor one of the two that every task has."""
    top = name.partition(".")[0]
    return top not in sys.stdlib_module_names and top not in ("torch", "numpy", "torch_npu")


def alias_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def names_bound(node: ast.AST) -> Iterator[str]:
    """Those that `node` binds in the scope where it stands."""
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.alias):
        yield alias_name(node)
    elif isinstance(node, ast.Name):
        if not isinstance(node.ctx, ast.Load):
            yield node.id
    elif not isinstance(node, ast.Lambda):
        if isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            yield node.name
        if isinstance(node, ast.MatchMapping) and node.rest:
            yield node.rest
        for child in ast.iter_child_nodes(node):
            if not (isinstance(node, ast.comprehension) and child is node.target):
                yield from names_bound(child)


def parameters_of(arguments: ast.arguments) -> list[ast.arg]:
    rest = [each for each in (arguments.vararg, arguments.kwarg) if each]
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *rest]


def dotted(node: ast.AST) -> list[str]:
    """The parts of `a.b.c`; none for any other expression."""
    if isinstance(node, ast.Attribute):
        owner = dotted(node.value)
        return [*owner, node.attr] if owner else []
    return [node.id] if isinstance(node, ast.Name) else []


@dataclass(eq=False)
class Unit:
    """What is kept or dropped as one: a statement that an import runs, or one name of an import statement."""

    module: Module
    statement: ast.stmt
    within: tuple[ast.stmt, ...]  # the `if` and `try` statements around it
    is_tried: bool
    alias: ast.alias | None = None


@dataclass(eq=False)
class Module:
    name: str
    file: str  # empty for the task, and for a folder with no __init__.py
    text: str
    tree: ast.Module
    units: list[Unit] = field(default_factory=list)
    bindings: dict[str, list[Unit]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._add(self.tree.body, (), False)

    @property
    def is_task(self) -> bool:
        return not self.name

    @property
    def is_package(self) -> bool:
        return not self.is_task and (not self.file or self.file.endswith("/__init__.py"))

    @functools.cached_property
    def tried(self) -> set[ast.AST]:
        """All that stands in the body of a `try`."""
        bodies = [each for node in ast.walk(self.tree) if isinstance(node, TRIES) for each in node.body]
        return {node for statement in bodies for node in ast.walk(statement)}

    @property
    def stars(self) -> list[Unit]:
        return self.bindings.get("*", [])

    def statements_binding(self, name: str) -> list[ast.stmt]:
        return [unit.statement for unit in self.bindings.get(name, [])]

    def _add(self, block: list[ast.stmt], within: tuple[ast.stmt, ...], is_tried: bool) -> None:
        for statement in block:
            inner = (*within, statement)
            if isinstance(statement, ast.If):
                self._add([] if never_holds(statement.test) else statement.body, inner, is_tried)
                self._add(statement.orelse, inner, is_tried)
            elif isinstance(statement, TRIES):
                self._add(statement.body, inner, True)
                for rest in (*(h.body for h in statement.handlers), statement.orelse, statement.finalbody):
                    self._add(rest, inner, is_tried)
            else:
                for alias in statement.names if isinstance(statement, IMPORTS) else [None]:
                    self.units.append(unit := Unit(self, statement, within, is_tried, alias))
                    for name in set(names_bound(alias or statement)):
                        self.bindings.setdefault(name, []).append(unit)


@dataclass(frozen=True)
class Variable:
    module: Module
    name: str


# What a name stands for. A string is the full name of something that is not beside the task.
Meaning = Module | Variable | str


def _parsed(name: str, file: str, text: str) -> Module:
    try:
        return Module(name, file, text, ast.parse(text, file))
    except SyntaxError as error:  # it counts only if the import is reached
        text = "\n" * ((error.lineno or 1) - 1) + f"raise SyntaxError({error.msg!r})"
        return Module(name, file, text, ast.parse(text, file))


class Program:
    def __init__(self, file: str, text: str, read: Callable[[str], str | None]) -> None:
        self._read = read
        self._found: dict[str, Module | None] = {}
        self._folders: dict[str, Module] = {}
        self.task = Module("", "", text, ast.parse(text, file))

    def find(self, name: str) -> Module | None:
        """Only one with a file: as in Python, a mere folder does not hide an installed package."""
        if name not in self._found:
            self._found[name] = None
            stem = name.replace(".", "/")
            for file in (f"{stem}/__init__.py", f"{stem}.py") if name else ():
                if (text := self._read(file)) is not None:
                    self._found[name] = _parsed(name, file, text)
                    break
        return self._found[name]

    def package(self, name: str) -> Module:
        """One that is known to hold a module, whether or not it has a file."""
        return self.find(name) or self._folders.setdefault(name, Module(name, "", "", ast.parse("")))

    def child(self, parent: Module, name: str) -> Module | None:
        full = f"{parent.name}.{name}"
        return (self.find(full) or self._folders.get(full)) if parent.is_package else None

    def lineage(self, name: str) -> list[Module]:
        """The packages above a module and then itself, which is what importing it runs."""
        if not self.find(name):
            return []
        parts = name.split(".")
        return [self.package(".".join(parts[: count + 1])) for count in range(len(parts))]

    @staticmethod
    def source_of(importer: Module, statement: ast.ImportFrom) -> str:
        package = importer.name.split(".") + ["__init__"] * importer.is_package
        above = package[: -statement.level] if statement.level else []
        return ".".join([*above, *filter(None, [statement.module])])

    def run_by(self, importer: Module, statement: Import, alias: ast.alias) -> list[Module]:
        if isinstance(statement, ast.Import):
            return self.lineage(alias.name)
        source = self.source_of(importer, statement)
        found = self.find(source)
        may_be_module = alias.name != "*" and (found is None or found.is_package)
        return (self.lineage(f"{source}.{alias.name}") if may_be_module else []) or self.lineage(source)

    def imported_as(self, importer: Module, statement: Import, alias: ast.alias) -> Meaning:
        run = self.run_by(importer, statement, alias)
        if isinstance(statement, ast.Import):
            if run:
                return run[-1] if alias.asname else run[0]
            return alias.name if alias.asname else alias_name(alias)
        source = self.source_of(importer, statement)
        return Variable(self.package(source), alias.name) if run else f"{source}.{alias.name}"

    def imported_by(self, unit: Unit) -> list[Module]:
        if unit.alias and isinstance(unit.statement, IMPORTS):
            return self.run_by(unit.module, unit.statement, unit.alias)
        return []

    def meaning_of(self, unit: Unit) -> Meaning:
        assert unit.alias and isinstance(unit.statement, IMPORTS)
        return self.imported_as(unit.module, unit.statement, unit.alias)

    def star_sources(self, module: Module) -> list[Module]:
        """The modules beside the task that it imports all of."""
        return [each.module for each in map(self.meaning_of, module.stars) if isinstance(each, Variable)]

    def provides(self, module: Module, name: str, seen: tuple[Module, ...] = ()) -> bool:
        """Whether it, or a module beside the task that it imports all of, binds the name."""
        if name in module.bindings:
            return True
        sources = self.star_sources(module)
        return any(self.provides(each, name, (*seen, module)) for each in sources if each not in seen)

    def resolve(self, module: Module, parts: list[str], depth: int = 0) -> tuple[Meaning, list[str]]:
        """What the start of a dotted name stands for, through imports and plain aliases; and its rest."""
        name, *rest = parts
        found: Meaning = Variable(module, name)
        if depth >= 50:
            return found, rest
        units = module.bindings.get(name, [])
        if imports := [unit for unit in units if unit.alias]:
            found = self.meaning_of(imports[0])
            if found == Variable(module, name):  # a package imports a module of its own
                found = self.child(module, name) or ""
        elif len(units) == 1 and isinstance(only := units[0].statement, ast.Assign) and dotted(only.value):
            return self.resolve(module, dotted(only.value) + rest, depth + 1)
        elif not units:
            found = self._unbound(module, name)
        if isinstance(found, str):
            return ".".join([found, *rest]), []
        if isinstance(found, Module):
            return self.resolve(found, rest, depth + 1) if rest else (found, [])
        if found == Variable(module, name):
            return found, rest
        return self.resolve(found.module, [found.name, *rest], depth + 1)

    def _unbound(self, module: Module, name: str) -> Meaning:
        sources = list(map(self.meaning_of, reversed(module.stars)))
        for source in sources:
            if isinstance(source, Variable) and self.provides(source.module, name):
                return Variable(source.module, name)
        if child := self.child(module, name):
            return child
        if name in dir(sys.modules["builtins"]):
            return f"builtins.{name}"
        foreign = [source[:-1] + name for source in sources if isinstance(source, str)]
        return foreign[0] if foreign else Variable(module, name)  # a function may set it

    def foreign_name(self, module: Module, node: ast.AST) -> str:
        """The full name of what `node` names, if that is not beside the task."""
        meaning = self.resolve(module, dotted(node))[0] if dotted(node) else ""
        return meaning if isinstance(meaning, str) else ""
