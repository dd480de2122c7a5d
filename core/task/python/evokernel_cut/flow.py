"""Follows modules, classes and tables through code, whatever its order, to see which parts are read."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from typing import TypeVar

from .effects import is_inert
from .modules import FUNCTIONS, Import, Module, Program, Variable, alias_name, dotted, is_library, never_holds
from .values import (
    UNKNOWN,
    Arguments,
    Class,
    Function,
    Maker,
    Parser,
    Scope,
    Sequence,
    Table,
    Value,
    Values,
    as_instances,
)

_TABLE_MAKERS = {
    "builtins.dict": False,
    "collections.OrderedDict": False,
    "types.SimpleNamespace": True,
    "argparse.Namespace": True,
}
_SEE_ALL_NAMES = {f"builtins.{name}" for name in ("globals", "locals", "vars", "dir", "eval", "exec")}
_REFLECT = {f"builtins.{name}" for name in ("getattr", "hasattr", "setattr", "delattr", "vars", "dir")}
_SEE_ALL_FIELDS = {f"__{name}__" for name in ("repr", "str", "eq", "hash", "getstate", "reduce", "replace")}
_LONGEST_NAME = 6
Item = TypeVar("Item")


def constant_key(node: ast.AST | None) -> Hashable | None:
    return node.value if isinstance(node, ast.Constant) else None


def tells_something(value: ast.AST, scope: Scope) -> bool:
    """Whether it holds text, or names something that may."""
    return any(
        isinstance(constant_key(part), str | bytes)
        or (isinstance(part, ast.Name) and part.id not in scope.names)
        for part in ast.walk(value)
    )


def set_on_self(statement: ast.AST) -> tuple[str, ast.expr] | None:
    """The name and the value in `self.name = value`."""
    match statement:
        case ast.Assign([ast.Attribute(ast.Name("self"), name)], value):
            return name, value
        case ast.AnnAssign(ast.Attribute(ast.Name("self"), name), _, ast.expr() as value):
            return name, value
    return None


def has_starred(nodes: Iterable[ast.AST]) -> bool:
    return any(isinstance(node, ast.Starred) for node in nodes)


def _is_dictionary(value: Value) -> bool:
    return isinstance(value, Table) and not value.is_namespace


def _option_of(call: ast.Call) -> str | None:
    """The attribute that `add_argument` fills, if its default is only ever stored there."""
    keywords = {each.arg: each.value for each in call.keywords}
    flags = [flag for flag in map(constant_key, call.args) if isinstance(flag, str) and flag.startswith("-")]
    is_converted = "type" in keywords and dotted(keywords["type"]) != ["str"]
    if not flags or len(flags) < len(call.args) or is_converted or "action" in keywords:
        return None
    flag = next((each for each in flags if each.startswith("--")), flags[0])
    name = constant_key(keywords["dest"]) if "dest" in keywords else flag.lstrip("-").replace("-", "_")
    return name if isinstance(name, str) else None


class Flow(ABC):
    """Evaluates expressions. What it learns only grows, so code is evaluated again until nothing is new."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.additions = 0  # to all that is known
        self.imported: list[Module] = []  # by code that is kept
        self.cells: dict[object, dict[Hashable, Values]] = {}
        self.escaped: set[Value] = set()
        self.exposed: set[Class] = set()  # any of their attributes may be read
        self.attributes: set[str] = set()  # that are read, of anything
        self.keys: set[tuple[Table, Hashable]] = set()
        self.strings: set[str] = set()
        self.libraries: set[str] = set()
        self.layers: set[Class] = set()
        self.skipped: set[ast.AST] = set()  # entries and statements to leave out
        self.blanked: set[ast.AST] = set()  # values to replace with None
        self._scopes: dict[ast.AST, Scope] = {}

    @abstractmethod
    def read(self, module: Module, name: str) -> Values: ...

    @abstractmethod
    def load(self, module: Module) -> None: ...

    @abstractmethod
    def wants(self, owner: Value, key: Hashable) -> bool: ...

    @abstractmethod
    def is_idle_argument(self, made: Class, place: int | str, value: ast.expr, scope: Scope) -> bool: ...

    def note(self, known: set[Item], item: Item) -> None:
        if item not in known:
            known.add(item)
            self.additions += 1

    def cell(self, owner: object, key: Hashable) -> Values:
        return set(self.cells.get(owner, {}).get(key, ()))

    def held_by(self, owner: object) -> Values:
        return set().union(*self.cells.get(owner, {}).values())

    def put(self, owner: object, key: Hashable, values: Iterable[Value], keeps_names: bool = False) -> None:
        """Foreign names are mostly forgotten, since each attribute that is taken of one makes another."""
        cell = self.cells.setdefault(owner, {}).setdefault(key, set())
        for value in values:
            self.note(cell, UNKNOWN if isinstance(value, str) and not keeps_names else value)

    def escape(self, values: Iterable[Value]) -> Values:
        for value in as_instances(values):
            if not isinstance(value, str):
                self.note(self.escaped, value)
        return {UNKNOWN}

    def _expose(self, values: Values) -> Values:
        for value in as_instances(values) | (self.layers if UNKNOWN in values else set()):
            if isinstance(value, Class):
                self.note(self.exposed, value)
        return self.escape(values)

    @staticmethod
    def home_of(name: str, scope: Scope) -> object:
        """Where a variable lives. A class's body is not seen from its methods."""
        inner: Scope | None = scope
        while inner and inner.parent:
            if name in inner.names and (inner is scope or not inner.owner):
                return inner.owner or inner
            inner = inner.parent
        return scope.module

    def value_of(self, node: ast.AST | None, scope: Scope) -> Values:
        if node is None:
            return set()
        if rule := getattr(self, f"_{type(node).__name__.lower()}", None):
            values: Values = rule(node, scope)
            return values
        return self._opaque(node, scope)

    def _opaque(self, node: ast.AST, scope: Scope) -> Values:
        for child in ast.iter_child_nodes(node):
            self.escape(self.value_of(child, scope))
        return {UNKNOWN}

    def test(self, node: ast.expr, scope: Scope) -> None:
        """Whether a table is true depends on all of its entries."""
        self.escape(value for value in self.value_of(node, scope) if isinstance(value, Table))

    def _constant(self, node: ast.Constant, _: Scope) -> Values:
        if isinstance(node.value, str):
            self.note(self.strings, node.value)
        return {UNKNOWN} if node.value is not None else set()

    def _name(self, node: ast.Name, scope: Scope) -> Values:
        home = self.home_of(node.id, scope)
        if isinstance(home, Class) or node.id == "__doc__":
            self.note(self.attributes, node.id)
        values = set() if isinstance(home, Module) else self.cell(home, node.id)
        if not isinstance(home, Scope):  # a class's body may read a global, and then bind its name
            values |= self.read(scope.module, node.id)
        for value in values:
            if isinstance(value, str) and value and is_library(value):
                self.note(self.libraries, value.partition(".")[0])
        return values

    def _attribute(self, node: ast.Attribute, scope: Scope) -> Values:
        values = self.attribute(self.value_of(node.value, scope), node.attr)
        methods: Values = {value for value in values if isinstance(value, Function) and value.owner}
        return values - methods | self.escape(methods) if methods else values

    def attribute(self, owners: Values, name: str) -> Values:
        if name in ("__dict__", "__getattribute__"):
            return self._expose(owners)
        values: Values = set()
        for owner in as_instances(owners):
            if isinstance(owner, Module):
                values |= self.read(owner, name)
            elif isinstance(owner, Class):
                self.note(self.attributes, name)
                family = owner.family()
                values |= self.members(owner, name)
                is_ours = any(name in each.own_names for each in family)
                if not is_ours or any(each.has_foreign_base or each in self.exposed for each in family):
                    values.add(UNKNOWN)
                if name in ("__class__", "__subclasses__", "__mro__", "__bases__"):
                    self.escape([owner])
                # The methods that a dataclass or a tuple is given read all of its fields.
                if name in _SEE_ALL_FIELDS or (not is_ours and any(each.is_tuple for each in family)):
                    self.escape([owner])
            elif isinstance(owner, Table) and owner.is_namespace:
                if name in _SEE_ALL_FIELDS or name == "_get_kwargs":
                    self.escape([owner])
                values |= self._entry(owner, name)
            elif owner == UNKNOWN:  # perhaps a layer that PyTorch has handed back
                self.note(self.attributes, name)
                values = values.union([UNKNOWN], *(self.cell(layer, name) for layer in self.layers))
            elif isinstance(owner, str):
                values.add(f"{owner}.{name}" if owner.count(".") < _LONGEST_NAME else UNKNOWN)
            else:
                values |= self.escape([owner])
        return values

    def _entry(self, table: Table, key: Hashable) -> Values:
        self.note(self.keys, (table, key))
        return self.cell(table, key) or {UNKNOWN}

    def _item(self, owners: Values, key: ast.expr, scope: Scope) -> Values:
        self.escape(self.value_of(key, scope))
        values: Values = set()
        for owner in owners:
            if isinstance(owner, Table) and constant_key(key) is not None:
                values |= self._entry(owner, constant_key(key))
            elif owner == "sys.modules":
                name = constant_key(key)
                found = self.program.find(name) if isinstance(name, str) else scope.module
                values.add(found or UNKNOWN)
            else:
                values |= self.escape([owner])
        return values

    def _subscript(self, node: ast.Subscript, scope: Scope) -> Values:
        return self._item(self.value_of(node.value, scope), node.slice, scope)

    def _compare(self, node: ast.Compare, scope: Scope) -> Values:
        if len(node.ops) == 1 and isinstance(node.ops[0], ast.In | ast.NotIn):
            self._item(self.value_of(node.comparators[0], scope), node.left, scope)
        elif all(isinstance(each, ast.Is | ast.IsNot) for each in node.ops):
            for side in (node.left, *node.comparators):
                self.value_of(side, scope)
        else:
            self._opaque(node, scope)
        return {UNKNOWN}

    def _boolop(self, node: ast.BoolOp, scope: Scope) -> Values:
        for part in node.values[:-1]:
            self.test(part, scope)
        return set().union(*(self.value_of(part, scope) for part in node.values))

    def _ifexp(self, node: ast.IfExp, scope: Scope) -> Values:
        self.test(node.test, scope)
        return self.value_of(node.body, scope) | self.value_of(node.orelse, scope)

    def _namedexpr(self, node: ast.NamedExpr, scope: Scope) -> Values:
        values = self.value_of(node.value, scope)
        self.assign(node.target, values, scope)
        return values

    def _list(self, node: ast.List | ast.Tuple, scope: Scope) -> Values:
        for position, element in enumerate(node.elts):
            if element not in self.blanked:
                self.put(Sequence(node), position, self.value_of(element, scope))
        return {Sequence(node)}

    _tuple = _list

    def elements(self, values: Values) -> Values:
        found: Values = set()
        for value in values:
            found |= self.held_by(value) if isinstance(value, Sequence) else self.escape([value])
        return found

    def spread(self, value: Value) -> Arguments:
        """Those that `*value` gives."""
        elements = getattr(value.node, "elts", []) if isinstance(value, Sequence) else []
        if not elements or has_starred(elements) or value in self.escaped:
            return Arguments([self.elements({value})], {}, True)
        return Arguments([self.cell(value, position) for position in range(len(elements))], {}, False)

    def _starred(self, node: ast.Starred, scope: Scope) -> Values:
        return self.elements(self.value_of(node.value, scope))

    def may_leave_out(self, owner: Value, key: Hashable, value: ast.AST, scope: Scope) -> bool:
        """The task's own text is never cut."""
        is_idle = not scope.module.is_task and not self.wants(owner, key)
        return is_idle and is_inert(self.program, scope.module, value)

    def _table(self, table: Table, entries: list[tuple[Hashable, ast.expr]], scope: Scope) -> Values:
        """An entry without a key is another table, whose entries are copied."""
        for key, value in entries:
            if key is None:
                self._merge(table, self.value_of(value, scope))
            elif self.may_leave_out(table, key, value, scope):
                self.skipped.add(value)
                self.put(table, key, [UNKNOWN])
            else:
                self.put(table, key, self.value_of(value, scope))
        return {table}

    def _merge(self, table: Table, sources: Values) -> Values:
        """What is read of a copy is read of its sources."""
        keys = [key for owner, key in self.keys if owner == table]
        for source in sources:
            if table in self.escaped or not _is_dictionary(source):
                self.escape([source])
            for key in keys:
                self.put(table, key, self._entry(source, key) if isinstance(source, Table) else [UNKNOWN])
        return {table}

    def _dict(self, node: ast.Dict, scope: Scope) -> Values:
        if any(key and constant_key(key) is None for key in node.keys):
            return self._opaque(node, scope)
        return self._table(
            Table(node, False), list(zip(map(constant_key, node.keys), node.values, strict=True)), scope
        )

    def _binop(self, node: ast.BinOp, scope: Scope) -> Values:
        sides = self.value_of(node.left, scope) | self.value_of(node.right, scope)
        if isinstance(node.op, ast.BitOr) and sides and all(map(_is_dictionary, sides)):
            return self._merge(Table(node, False), sides)
        return self.escape(sides)

    def _inner_scope(self, node: ast.AST, scope: Scope, names: Iterable[str]) -> Scope:
        if node not in self._scopes:
            self._scopes[node] = Scope(scope.module, scope, set(names), scope.function)
        inner = self._scopes[node]
        for name in inner.names:
            self.put(inner, name, [UNKNOWN])
        return inner

    def _lambda(self, node: ast.Lambda, scope: Scope) -> Values:
        self._opaque(node.args, scope)
        names = (each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg))
        return self.escape(self.value_of(node.body, self._inner_scope(node, scope, names)))

    def _listcomp(self, node: ast.ListComp, scope: Scope) -> Values:
        targets = [each for loop in node.generators for each in ast.walk(loop.target)]
        self.escape(self.value_of(node.generators[0].iter, scope))
        names = (each.id for each in targets if isinstance(each, ast.Name))
        return self._opaque(node, self._inner_scope(node, scope, names))

    _setcomp = _dictcomp = _generatorexp = _listcomp

    def _call(self, node: ast.Call, scope: Scope) -> Values:
        if not isinstance(node.func, ast.Attribute):
            return self._call_each(self.value_of(node.func, scope), node, scope)
        owners, method = self.value_of(node.func.value, scope), node.func.attr
        parser = next(iter(owners)) if len(owners) == 1 else None
        if isinstance(parser, Parser) and (parsed := self._call_parser(parser, method, node, scope)):
            return parsed
        tables = set(filter(_is_dictionary, owners))
        if not tables or method not in ("get", "pop", "setdefault") or not node.args:
            return self._call_each(self.attribute(owners, method), node, scope)
        values = self._item(tables, node.args[0], scope)
        for default in node.args[1:]:
            values |= self.escape(self.value_of(default, scope))
        return values | self._call_each(self.attribute(owners - tables, method), node, scope)

    def _call_parser(self, parser: Parser, method: str, node: ast.Call, scope: Scope) -> Values | None:
        """Any other use of a parser lets it escape, and all of its defaults stay."""
        keywords = {each.arg: each.value for each in node.keywords}
        is_spread = None in keywords or has_starred(node.args)
        # An action of one's own is given the whole namespace.
        if is_spread or ("action" in keywords and constant_key(keywords["action"]) is None):
            return None
        if method == "add_argument":
            default, option = keywords.get("default"), _option_of(node)
            is_plain = option and parser not in self.escaped
            if default and is_plain and self.may_leave_out(parser.options, option, default, scope):
                self.blanked.add(keywords.pop("default"))
            self.run([*node.args, *keywords.values()], scope)
            return {parser}  # for the action, which shows its default
        if method not in ("parse_args", "parse_known_args") or node.args[1:] or "namespace" in keywords:
            return None
        self.run([*node.args, *keywords.values()], scope)
        if method == "parse_args":
            return {parser.options}
        self.put(Sequence(node), 0, [parser.options, UNKNOWN])
        return {Sequence(node)}

    def _call_each(self, callees: Values, node: ast.Call, scope: Scope) -> Values:
        classes = [each.made for each in callees if isinstance(each, Maker)]
        known = {each: self._call_known(each, node, scope) for each in callees if isinstance(each, str)}
        values: Values = set().union(*filter(None, known.values()))
        rest = [each for each in callees if not isinstance(each, str) or known[each] is None]
        if callees and not rest:
            return values
        is_spread = has_starred(node.args)

        def given_as(place: int | str | None, value: ast.expr) -> Values:
            if place is None or not classes or len(classes) < len(callees):
                return self.value_of(value, scope)
            if all(self.is_idle_argument(each, place, value, scope) for each in classes):
                self.blanked.add(value)
                return set()
            return self.value_of(value, scope)

        positional = [given_as(None if is_spread else place, each) for place, each in enumerate(node.args)]
        named: dict[str | None, Values] = {}
        for keyword in node.keywords:
            given = given_as(keyword.arg, keyword.value)
            named[keyword.arg] = given if keyword.arg else self.escape(given)
        # In `Base.method(self, x)` the first argument is the instance.
        receiver = dotted(node.func)[-2:-1]
        is_unbound = any(name.lstrip("_")[:1].isupper() for name in receiver)
        is_unbound |= bool(node.args) and dotted(node.args[0]) == ["self"]
        for callee in rest:
            values |= self.call(callee, Arguments(positional, named, is_spread or is_unbound))
        return values

    def _call_known(self, name: str, node: ast.Call, scope: Scope) -> Values | None:
        """The few functions from elsewhere that take only part of what they are given."""
        arguments, keywords = node.args, {each.arg: each.value for each in node.keywords}
        first = constant_key(arguments[0]) if arguments else None
        if name in _TABLE_MAKERS and not has_starred(arguments):
            entries: list[tuple[Hashable, ast.expr]] = [(None, each) for each in arguments]
            entries += [(each.arg, each.value) for each in node.keywords]
            return self._table(Table(node, _TABLE_MAKERS[name]), entries, scope)
        if (
            name == "argparse.ArgumentParser"
            and not arguments[1:]
            and not {None, "parents", "prefix_chars"} & set(keywords)
        ):
            self.run([*arguments, *keywords.values()], scope)
            return {Parser(Table(node, True))}
        if name == "builtins.super" and scope.function and (owner := scope.function.owner):
            return {*owner.bases, *([UNKNOWN] if owner.has_foreign_base or not owner.bases else [])}
        if name == "builtins.isinstance":
            for argument in arguments:
                self.value_of(argument, scope)
            return {UNKNOWN}
        if name == "dataclasses.field" and list(keywords) == ["default_factory"]:
            makers = self.value_of(keywords["default_factory"], scope)
            return {UNKNOWN}.union(*(self.call(maker, Arguments([], {}, False)) for maker in makers))
        if name in ("importlib.import_module", "builtins.__import__"):
            # A computed name is most likely among the strings that the code has.
            names = [first] if isinstance(first, str) else sorted(self.strings)
            self.run([*arguments, *keywords.values()], scope)
            return {UNKNOWN}.union(*(self._import_by_name(each, scope.module) for each in names))
        if name in _SEE_ALL_NAMES and (not arguments or name.endswith(("eval", "exec"))):
            inner: Scope | None = scope
            while inner:
                self.escape(self.held_by(inner))
                inner = inner.parent
            # What is executed may import from any module.
            self.escape([scope.module, *(self.imported if name.endswith("exec") else ())])
        elif name in _REFLECT and arguments:
            owners = self.value_of(arguments[0], scope)
            key = constant_key(arguments[1]) if len(arguments) > 1 else None
            given = set().union(*(self.value_of(each, scope) for each in arguments[1:]))
            if isinstance(key, str) and name.endswith(("getattr", "hasattr")):
                values = self.attribute(owners, key) | given
                self.escape(each for each in values if isinstance(each, Function))
                return values
            self.escape(given)
            return self._expose(owners)
        return None

    def _import_by_name(self, name: str, importer: Module) -> Values:
        if name.startswith("."):
            name = (importer.name if importer.is_package else importer.name.rpartition(".")[0]) + name
        run = self.program.lineage(name) if all(map(str.isidentifier, name.split("."))) else []
        for module in run:
            self.load(module)
        return {*run[:1], *run[-1:]}

    def members(self, owner: Class, name: str) -> Values:
        return set().union(*(self.cell(each, name) for each in owner.family()))

    def call(self, callee: Value, arguments: Arguments) -> Values:
        if isinstance(callee, Function):
            self._pass(callee, arguments)
            return self.cell(callee, "return")
        if isinstance(callee, Maker):
            return self._construct(callee.made, arguments)
        methods: Values = set()
        if isinstance(callee, Class):
            methods = self.members(callee, "__call__") | self.members(callee, "forward")
        results = [self.call(each, arguments) for each in methods if isinstance(each, Function)]
        is_foreign = not isinstance(callee, Class) or any(each.has_foreign_base for each in callee.family())
        if is_foreign or not results or len(results) < len(methods):
            self.escape(set().union([callee], *arguments.positional, *arguments.named.values()))
        return {UNKNOWN}.union(*results)

    def _construct(self, made: Class, arguments: Arguments) -> Values:
        constructors = self.members(made, "__init__") | self.members(made, "__new__")
        for each in constructors:
            self.call(each if isinstance(each, Function) else UNKNOWN, arguments)
        is_foreign = any(each.has_foreign_base and not each.is_layer for each in made.family())
        if is_foreign or not self.cell(made, "__init__"):
            # A dataclass keeps its arguments, and what a foreign base does with them is unknown.
            for key, given in arguments.named.items():
                self.put(made, key, given)
            is_record = not any(each.has_foreign_base for each in made.family())
            if not (is_record and made.bases and constructors and not made.node.decorator_list):
                self.escape(
                    set().union(*arguments.positional, *(() if is_record else arguments.named.values()))
                )
        return {made, *([UNKNOWN] if is_foreign or self.members(made, "__new__") else [])}

    def _pass(self, function: Function, arguments: Arguments) -> None:
        positional, named, is_loose = arguments
        declared = function.node.args
        names = [each.arg for each in (*declared.posonlyargs, *declared.args)]
        names = names[1:] if function.owner and not function.is_static else names
        for position, given in enumerate(positional):
            for name in names if is_loose else names[position : position + 1]:
                if not (is_loose and given == {function.owner}):
                    self.put(function.scope, name, given)
            if declared.vararg and (is_loose or position >= len(names)):
                self.escape(given)
        names += [each.arg for each in declared.kwonlyargs]
        for key, given in named.items():
            for name in [each for each in names if key in (each, None)]:
                self.put(function.scope, name, given)
            if key not in names and declared.kwarg:
                self.escape(given)

    def assign(self, target: ast.expr, values: Values, scope: Scope) -> None:
        if isinstance(target, ast.Name):
            home = self.home_of(target.id, scope)
            self.put(home, target.id, values, keeps_names=scope.parent is None)
        elif isinstance(target, ast.Tuple | ast.List):
            for value in values:
                parts, _, is_loose = self.spread(value)
                for position, element in enumerate(target.elts):
                    is_placed = not (is_loose or has_starred(target.elts)) and position < len(parts)
                    self.assign(element, parts[position] if is_placed else set().union(*parts), scope)
        elif isinstance(target, ast.Starred):
            self.assign(target.value, self.escape(values), scope)
        elif isinstance(target, ast.Attribute | ast.Subscript):
            key = target.attr if isinstance(target, ast.Attribute) else constant_key(target.slice)
            if isinstance(target, ast.Subscript):
                self.escape(self.value_of(target.slice, scope))
            for owner in as_instances(self.value_of(target.value, scope)):
                takes_attributes = isinstance(owner, Module | Class) and isinstance(target, ast.Attribute)
                if takes_attributes or (isinstance(owner, Table) and key is not None):
                    self.put(owner, key, values)
                else:
                    self.escape({owner, *values})

    def bind_import(self, statement: Import, alias: ast.alias, scope: Scope) -> None:
        for module in self.program.run_by(scope.module, statement, alias):
            self.load(module)
        meaning, name = self.program.imported_as(scope.module, statement, alias), alias_name(alias)
        if isinstance(meaning, Variable):
            values = set() if alias.name == "*" else self.read(meaning.module, meaning.name)
        else:
            values = {meaning}
        self.put(self.home_of(name, scope), name, values, keeps_names=True)

    def run(self, block: Iterable[ast.AST], scope: Scope) -> None:
        for node in block:
            self._run(node, scope)

    @abstractmethod
    def define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, scope: Scope) -> None: ...

    def _is_idle_setting(self, node: ast.AST, scope: Scope) -> bool:
        """`self.token = "..."` in a constructor, where nothing reads it."""
        function, setting = scope.function, set_on_self(node)
        if not (setting and function and function.owner and function.node.name == "__init__"):
            return False
        name, value = setting
        return tells_something(value, scope) and self.may_leave_out(function.owner, name, value, scope)

    def _run(self, node: ast.AST, scope: Scope) -> None:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            self.define(node, scope)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                self.bind_import(node, alias, scope)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            if self._is_idle_setting(node, scope):
                self.skipped.add(node)
                return
            self.value_of(getattr(node, "annotation", None), scope)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self.assign(target, self.value_of(node.value, scope), scope)
        elif isinstance(node, ast.Return):
            self.put(scope.function, "return", self.value_of(node.value, scope))
        elif isinstance(node, ast.If | ast.While):
            self.test(node.test, scope)
            if never_holds(node.test):
                self.skipped.update(node.body)
            else:
                self.run(node.body, scope)
            self.run(node.orelse, scope)
        elif isinstance(node, ast.Expr):
            if not isinstance(node.value, ast.Constant):
                self.value_of(node.value, scope)
        elif isinstance(node, ast.expr):
            self.escape(self.value_of(node, scope))
            if isinstance(getattr(node, "ctx", None), ast.Store):
                self.assign(node, {UNKNOWN}, scope)
        else:
            for bound in (getattr(node, "name", None), getattr(node, "rest", None)):
                if isinstance(bound, str):  # caught, or matched
                    self.put(self.home_of(bound, scope), bound, [UNKNOWN])
            self.run(ast.iter_child_nodes(node), scope)
