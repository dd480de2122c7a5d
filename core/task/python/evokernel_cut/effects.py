"""What running a statement may change, other than the names that it binds."""

import ast
import functools
from dataclasses import dataclass, field

from .modules import FUNCTIONS, IMPORTS, Module, Program, Unit, Variable, dotted, is_library, names_bound

# Where an answer can be changed from afar: by seeds, defaults, registered operators and patches.
_SHARED_STATE = (
    *("torch.", "numpy.", "random.", "decimal.", "ctypes.", "importlib.", "runpy.", "site.", "os.chdir"),
    *("sys.path", "sys.modules", "sys.meta_path", "sys.set"),
    *(f"builtins.{name}" for name in ("exec", "eval", "globals", "locals", "vars", "__import__")),
)
_HARMLESS = (
    *("torch.load", "torch.device", "torch.tensor", "torch.no_grad", "torch.inference_mode", "torch.cuda."),
    *("torch.hub.", "torch.jit.script", "torch.compile", "numpy.load", "numpy.array"),
    *("os.getenv", "os.environ.get", "os.path.", "pathlib.", "math.", "json.", "base64.", "re.", "pprint."),
    *("logging.", "warnings.", "dataclasses.", "functools.", "typing.", "types.SimpleNamespace"),
    *("argparse.Namespace", "collections.", "contextlib.", "abc.", "copy."),
)
_CHANGES_ITS_ARGUMENT = ("builtins.setattr", "builtins.delattr", "builtins.next")
_READING_METHODS = {
    *("get", "keys", "values", "items", "copy", "format", "join", "split", "strip", "lower", "upper"),
    *("replace", "encode", "decode", "startswith", "endswith", "read_text", "resolve", "expanduser"),
}
_GIVES_A_PLAIN_VALUE = ("os.getenv", "os.environ.get", "os.path.", "math.", "torch.device")
_BINDERS = (ast.Assign, ast.AnnAssign, ast.NamedExpr, ast.withitem, ast.alias, ast.ClassDef, *FUNCTIONS)
_PLAIN_TYPES = {f"builtins.{name}" for name in ("int", "float", "str", "bool", "len", "min", "max")}


def _is_harmless(name: str) -> bool:
    if name.startswith("builtins."):
        return not name.startswith(_SHARED_STATE + _CHANGES_ITS_ARGUMENT)
    return name.startswith(_HARMLESS)


def is_inert(program: Program, module: Module, expression: ast.AST) -> bool:
    """Whether nothing but its value is lost if it is not evaluated."""
    if isinstance(expression, ast.NamedExpr | ast.Yield | ast.YieldFrom | ast.Await):
        return False
    if isinstance(expression, ast.Call | ast.Attribute | ast.Subscript) and expression in module.tried:
        return False  # its failure may choose the branch
    if isinstance(expression, ast.Call):
        name = program.foreign_name(module, expression.func)
        reads = isinstance(expression.func, ast.Attribute) and expression.func.attr in _READING_METHODS
        if not (_is_harmless(name) or reads):
            return False
    parts = () if isinstance(expression, ast.Lambda) else ast.iter_child_nodes(expression)
    return all(is_inert(program, module, part) for part in parts)


def is_plain(program: Program, variable: Variable, seen: tuple[Variable, ...] = ()) -> bool:
    """Whether it only ever holds what cannot be changed in place: numbers, text, functions."""

    def holds(node: ast.AST) -> bool:
        if dotted(node):
            meaning, rest = program.resolve(variable.module, dotted(node))
            if isinstance(meaning, Variable):
                return not rest and (meaning in seen or is_plain(program, meaning, (*seen, variable)))
            return isinstance(meaning, str)
        if isinstance(node, ast.Call):
            name = program.foreign_name(variable.module, node.func)
            return name in _PLAIN_TYPES or name.startswith(_GIVES_A_PLAIN_VALUE)
        if isinstance(node, ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.IfExp | ast.Tuple):
            return all(holds(part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr))
        return isinstance(node, ast.Constant | ast.JoinedStr | ast.Lambda)

    statements = variable.module.statements_binding(variable.name)
    return bool(statements) and all(
        isinstance(each, FUNCTIONS)
        or (isinstance(each, ast.Assign | ast.AnnAssign | ast.AugAssign) and holds(each.value or each))
        for each in statements
    )


@dataclass
class Effects:
    on_shared_state: bool = False
    assigned: set[Variable] = field(default_factory=set)  # bound anew, or given an item or an attribute
    changed: set[Variable] = field(default_factory=set)  # perhaps in place; "*" is any of its module
    libraries: set[str] = field(default_factory=set)
    environment: set[str] = field(default_factory=set)  # "*" is a name that is computed


@dataclass(frozen=True)
class _Place:
    module: Module
    function: ast.FunctionDef | ast.AsyncFunctionDef | None = None

    def locals(self) -> dict[str, list[ast.AST]]:
        return _locals_of(self.function) if self.function else {}


@functools.cache
def _locals_of(function: ast.AST) -> dict[str, list[ast.AST]]:
    """What binds each of its own names, or those of the functions in it."""
    found: dict[str, list[ast.AST]] = {}
    outside: set[str] = set()
    for node in ast.walk(function):
        if isinstance(node, ast.Global):
            outside.update(node.names)
        elif isinstance(node, ast.arg):
            found.setdefault(node.arg, []).append(node)
        elif isinstance(node, ast.For | ast.comprehension):
            for name in names_bound(node.target):
                found.setdefault(name, []).append(node.iter)
        elif isinstance(node, _BINDERS) and node is not function:
            for name in names_bound(node):
                found.setdefault(name, []).append(node)
    return {name: nodes for name, nodes in found.items() if name not in outside}


@functools.cache
def _chains(node: ast.AST) -> list[list[str]]:
    """The dotted names in it."""
    if parts := dotted(node):
        return [parts]
    return [chain for child in ast.iter_child_nodes(node) for chain in _chains(child)]


def _owner(node: ast.expr) -> ast.expr:
    return _owner(node.value) if isinstance(node, ast.Subscript) else node


class _Scan:
    """Follows calls into the functions and classes beside the task, and changes back through aliases."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.effects = Effects()
        self.changes_parameters = False
        self.arguments: list[tuple[ast.AST, _Place]] = []
        self._seen: set[tuple[object, ...]] = set()

    def _is_new(self, *key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def statement(self, node: ast.AST, place: _Place) -> None:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            for decorator in node.decorator_list:
                callee = decorator.func if isinstance(decorator, ast.Call) else decorator
                self._call(ast.Call(callee, [], []), place, for_effect=True)
            if not isinstance(node, ast.ClassDef) and place.function is None:
                return self.statement(node.args, place)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            self._call(node.value, place, for_effect=True)
        elif isinstance(node, ast.Call):
            self._call(node, place, for_effect=False)
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            self._store(node, place)
        elif isinstance(node, ast.AugAssign):
            self.change(node.target, place)
        elif isinstance(node, ast.Global):
            self.effects.assigned.update(Variable(place.module, name) for name in node.names)
        elif isinstance(node, IMPORTS):
            # What a function imports is not among its module's names, so its use cannot be followed.
            for alias in node.names:
                source = self.program.imported_as(place.module, node, alias)
                if not isinstance(source, str) or f"{source}.".startswith(_SHARED_STATE):
                    self.effects.on_shared_state = True
        for child in ast.iter_child_nodes(node):
            self.statement(child, place)
        return None

    def _foreign(self, node: ast.AST, place: _Place) -> str:
        parts = dotted(node)
        is_global = parts and place.locals().get(parts[0]) is None
        return self.program.foreign_name(place.module, node) if is_global else ""

    def _write_variable(self, key: ast.AST | None) -> None:
        self.effects.environment.add(str(key.value) if isinstance(key, ast.Constant) else "*")

    def _store(self, target: ast.Attribute | ast.Subscript, place: _Place) -> None:
        owner = _owner(target.value)
        name = self._foreign(owner, place)
        if name == "os.environ" and isinstance(target, ast.Subscript):
            self._write_variable(target.slice)
        elif name:
            self.effects.on_shared_state |= f"{name}.".startswith((*_SHARED_STATE, "builtins."))
            self.effects.libraries.add(name.partition(".")[0])
        else:
            if (parts := dotted(_owner(target))) and place.locals().get(parts[0]) is None:
                meaning = self.program.resolve(place.module, parts)[0]
                if isinstance(meaning, Variable):
                    self.effects.assigned.add(meaning)
                if dotted(owner):
                    holder = self.program.resolve(place.module, dotted(owner))[0]
                    if isinstance(holder, Module) and isinstance(target, ast.Attribute):
                        self.effects.assigned.add(Variable(holder, target.attr))
                        return
            self.change(owner, place)

    def _call(self, call: ast.Call, place: _Place, for_effect: bool) -> None:
        arguments: list[ast.AST] = [*call.args, *call.keywords]
        for argument in arguments:
            self._enter(argument, place, only_functions=True)
        name = self._foreign(call.func, place)
        if not name:
            self._enter(call.func, place)
            self.arguments += [(argument, place) for argument in arguments]
            if isinstance(call.func, ast.Attribute) and call.func.attr not in _READING_METHODS:
                parts = dotted(call.func)
                is_method = not parts or self.program.resolve(place.module, parts)[1]
                if is_method:
                    self.change(call.func.value, place)
        elif _is_harmless(name):
            pass
        elif name in ("os.environ.setdefault", "os.environ.pop", "os.environ.update", "os.putenv"):
            given = call.args[0] if call.args else None
            keys = given.keys if isinstance(given, ast.Dict) else call.args[:1]
            for key in [*keys, *(each.arg and ast.Constant(each.arg) for each in call.keywords)]:
                self._write_variable(key or None)
        elif name.startswith(_SHARED_STATE) or (for_effect and is_library(name)):
            self.effects.on_shared_state = True
        else:
            self.effects.libraries.add(name.partition(".")[0])
            if name in _CHANGES_ITS_ARGUMENT and call.args:
                self._store(ast.Subscript(call.args[0], call, ast.Store()), place)
            for argument in arguments if for_effect else ():
                self.change(argument, place)

    def _enter(self, node: ast.AST, place: _Place, only_functions: bool = False) -> None:
        """Scans the code that calling `node`, or a method of it, may run."""
        for parts in _chains(node):
            if (bindings := place.locals().get(parts[0])) is not None:
                for statement in bindings if self._is_new("entered", place, parts[0]) else ():
                    self._enter(statement, place, only_functions)
                continue
            meaning = self.program.resolve(place.module, parts)[0]
            if not isinstance(meaning, Variable) or not self._is_new("entered", meaning, only_functions):
                continue
            home = _Place(meaning.module)
            for statement in meaning.module.statements_binding(meaning.name):
                if isinstance(statement, FUNCTIONS):
                    self._body(statement, meaning.module)
                elif only_functions:
                    pass
                elif isinstance(statement, ast.ClassDef):
                    for member in [*statement.bases, *statement.body]:
                        if isinstance(member, FUNCTIONS):
                            self._body(member, meaning.module)
                        elif isinstance(member, ast.expr):
                            self._enter(member, home)
                else:
                    self._enter(statement, home)
                    # A method of what PyTorch or a library made, such as `library.define(...)`.
                    for call in (each for each in ast.walk(statement) if isinstance(each, ast.Call)):
                        self._call(call, home, for_effect=False)

    def _body(self, function: ast.FunctionDef | ast.AsyncFunctionDef, module: Module) -> None:
        for statement in function.body if self._is_new(function) else ():
            self.statement(statement, _Place(module, function))

    def change(self, node: ast.AST, place: _Place, is_direct: bool = True) -> None:
        for parts in _chains(node):
            bindings = place.locals().get(parts[0])
            if bindings is not None:
                if parts != ["self"] and any(isinstance(each, ast.arg) for each in bindings):
                    self.changes_parameters = True
                for statement in bindings if self._is_new("changed", place, parts[0]) else ():
                    self.change(statement, place, False)
                continue
            meaning, rest = self.program.resolve(place.module, parts)
            if isinstance(meaning, Module):
                self.effects.changed.add(Variable(meaning, "*"))
            elif isinstance(meaning, Variable):
                statements = meaning.module.statements_binding(meaning.name)
                if not (is_direct or rest) and any(isinstance(each, ast.ClassDef) for each in statements):
                    continue  # an instance is not its class
                self.effects.changed.add(meaning)
                for statement in statements if self._is_new("changed", meaning) else ():
                    if not isinstance(statement, ast.ClassDef):
                        self.change(statement, _Place(meaning.module), False)


def effects_of(program: Program, unit: Unit) -> Effects:
    scan = _Scan(program)
    scan.statement(unit.statement, _Place(unit.module))
    for argument, place in scan.arguments if scan.changes_parameters else ():
        scan.change(argument, place)
    return scan.effects
