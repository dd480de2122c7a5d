"""Decides which statements of each module are kept."""

import ast
import re

from .definitions import Definitions
from .effects import Effects, effects_of, is_inert, is_plain
from .flow import constant_key, has_starred
from .modules import (
    FUNCTIONS,
    IMPORTS,
    TRIES,
    Meaning,
    Module,
    Program,
    Unit,
    Variable,
    dotted,
    is_library,
    names_bound,
)
from .values import UNKNOWN, Arguments, Class, Scope, Table, Values, as_instances

_CREDENTIAL = re.compile("TOKEN|KEY|SECRET|PASSW|CREDENTIAL|PROXY", re.IGNORECASE)


class Liveness(Definitions):
    """A statement is kept if it binds a name that is read, or may change something that is."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.kept: dict[Unit, None] = {}
        self.used: set[Variable] = set()
        self.named: set[Variable] = set()  # they must exist, and are never read
        self._reached: list[Module] = []  # imported before the cut
        self._module_scopes: dict[Module, Scope] = {}
        self._effects: dict[Unit, Effects] = {}
        self._reading: set[Variable] = set()

    def _scope(self, module: Module) -> Scope:
        return self._module_scopes.setdefault(module, Scope(module))

    def settle(self) -> None:
        task = self.program.task
        self._reach(task)
        self.idle = {
            unit.statement for unit in task.units if not getattr(unit.statement, "decorator_list", 1)
        }
        known = -1
        while known != self.additions:
            while known != self.additions:
                known = self.additions
                self._pass_over_all()
            # Only now is it known which entries nothing reads.
            for module in self._reached[1:]:
                for unit in module.units:
                    if unit not in self.kept and self._matters(unit):
                        self._keep(unit)

    def _pass_over_all(self) -> None:
        self.skipped.clear()
        self.blanked.clear()
        task = self.program.task
        for unit in task.units:
            self._run_in_task(unit)
        for model in self._called(self.read(task, "Model"), "get_init_inputs"):
            self.escape(self._called({model}, "get_inputs") | {model})
        for unit in list(self.kept):
            self._run_unit(unit)
        for function in self.entered:
            self.run_body(function)
        for value in [*self.escaped, *self.exposed]:
            self.spread_escape(value)
            if isinstance(value, Module):
                for name in value.bindings:
                    self.read(value, name)
                self.escape(self.program.star_sources(value))
                self.escape(
                    [each for each in self._reached if value.name and each.name.startswith(f"{value.name}.")]
                )

    def _called(self, callees: Values, supplier: str) -> Values:
        """What they give for the arguments that one of the task's functions supplies."""
        suppliers, nothing = self.read(self.program.task, supplier), Arguments([], {}, False)
        lists = [each for function in suppliers for each in self.call(function, nothing)]
        calls = [self.spread(each) for each in lists] or [nothing]
        return set().union(*(self.call(callee, given) for callee in callees for given in calls))

    def _run_in_task(self, unit: Unit) -> None:
        """All of the task runs, but merely to import, copy or print a value is not to use it."""
        node = unit.statement
        mentioned: list[ast.expr] = []
        if isinstance(node, ast.Assign) and all(isinstance(target, ast.Name) for target in node.targets):
            mentioned = [node.value]
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call) and not call.keywords:
            prints = self.program.foreign_name(unit.module, call.func) == "builtins.print"
            mentioned = [each for each in call.args if prints and not isinstance(each, ast.Constant)]
        self._enclose(unit)
        if unit.alias:
            if isinstance(meaning := self._run_import(unit), Variable):
                self._must_exist(meaning.module, meaning.name)
        elif not mentioned or not all(self._mention(each, unit.module) for each in mentioned):
            self._keep(unit)

    def _mention(self, node: ast.expr, task: Module) -> bool:
        """Provides a name, or a module's name, without its value."""
        if isinstance(node, ast.Name):
            if node.id not in task.bindings:
                for source in self.program.star_sources(task):
                    self._must_exist(source, node.id)
            return True
        if not isinstance(node, ast.Attribute) or not dotted(node):
            return False
        owner = self.program.resolve(task, dotted(node.value))[0]
        if isinstance(owner, Module):
            self.value_of(node.value, self._scope(task))
            self._must_exist(owner, node.attr)
        return isinstance(owner, Module)

    def _must_exist(self, module: Module, name: str) -> None:
        if self.program.provides(module, name):
            self.note(self.named, Variable(module, name))
        else:
            self.read(module, name)

    def _keep_list_of_names(self, module: Module) -> None:
        """`import *` fails if a name in `__all__` is missing."""
        for statement in module.statements_binding("__all__"):
            listed = getattr(statement, "value", None)
            for name in (
                map(constant_key, listed.elts) if isinstance(listed, ast.List | ast.Tuple) else [None]
            ):
                if isinstance(name, str):
                    self._must_exist(module, name)
                else:
                    self.escape([module])
            self.read(module, "__all__")

    def _reach(self, module: Module) -> None:
        if module in self._reached:
            return
        self._reached.append(module)
        self.additions += 1
        for unit in module.units:
            for each in self.program.imported_by(unit):
                self._reach(each)

    def load(self, module: Module) -> None:
        if module not in self.imported:
            self.imported.append(module)
            self.additions += 1
            self._reach(module)

    def read(self, module: Module, name: str) -> Values:
        variable = Variable(module, name)
        if variable in self._reading:
            return self.cell(module, name)
        self.note(self.used, variable)
        self._reading.add(variable)
        for unit in module.bindings.get(name, []):
            self.idle.discard(unit.statement)
            self._keep(unit)
        values = self.cell(module, name)
        is_bound = name in module.bindings
        for unit in module.stars:
            source = self.program.meaning_of(unit)
            if isinstance(source, str):
                self._keep(unit)
            elif isinstance(source, Variable) and self._may_give(source.module, name):
                self._keep(unit)
                values |= self.read(source.module, name)
                is_bound |= self.program.provides(source.module, name)
        if child := self.program.child(module, name):
            listed = (part for each in module.statements_binding("__all__") for part in ast.walk(each))
            if child in self._reached or name in map(constant_key, listed):
                self.load(child)
            values.add(child)
        elif not is_bound:
            meaning = self.program.resolve(module, [name])[0]
            values.add(meaning if isinstance(meaning, str) else UNKNOWN)
            if "__getattr__" in module.bindings:
                self.escape(self.read(module, "__getattr__"))
        self._reading.discard(variable)
        return values

    def _may_give(self, module: Module, name: str) -> bool:
        sets_globals = any(word in module.text for word in ("global ", "globals("))
        return bool(
            self.program.provides(module, name)
            or module.stars
            or sets_globals
            or self.program.child(module, name)
        )

    def _keep(self, unit: Unit) -> None:
        if unit not in self.kept:
            self.kept[unit] = None
            self.additions += 1
            self._run_unit(unit)

    def _enclose(self, unit: Unit) -> None:
        scope = self._scope(unit.module)
        for around in unit.within:
            if isinstance(around, ast.If):
                self.test(around.test, scope)
            elif isinstance(around, TRIES):
                for handler in around.handlers:
                    self.value_of(handler.type, scope)

    def _run_unit(self, unit: Unit) -> None:
        node, scope = unit.statement, self._scope(unit.module)
        self._enclose(unit)
        if not (unit.alias and isinstance(node, IMPORTS)):
            self._blank_unread_parts(unit)
            self.run([node], scope)
        elif self._run_import(unit) is not None and self.is_read(unit):
            self.bind_import(node, unit.alias, scope)

    def _run_import(self, unit: Unit) -> Meaning | None:
        """What it binds; None if that is all of a module beside the task."""
        for module in self.program.imported_by(unit):
            self.load(module)
        meaning = self.program.meaning_of(unit)
        if isinstance(meaning, Variable) and meaning.name == "*":
            self._keep_list_of_names(meaning.module)
            return None
        return meaning

    def _blank_unread_parts(self, unit: Unit) -> None:
        """`ROWS, TOKEN = 64, "..."`, where nothing reads one of the names."""
        module, node = unit.module, unit.statement
        if module.is_task or not isinstance(node, ast.Assign) or len(node.targets) > 1:
            return
        target, given = node.targets[0], node.value
        if not (isinstance(target, ast.Tuple | ast.List) and isinstance(given, ast.Tuple | ast.List)):
            return
        if has_starred([*target.elts, *given.elts]):
            return
        for name, value in zip(target.elts, given.elts, strict=False):
            is_unread = isinstance(name, ast.Name) and Variable(module, name.id) not in self.used
            may_divert = unit.is_tried and not isinstance(value, ast.Constant)
            if is_unread and not may_divert and is_inert(self.program, module, value):
                self.blanked.add(value)

    def is_read(self, unit: Unit) -> bool:
        return any(
            Variable(unit.module, name) in self.used for name in names_bound(unit.alias or unit.statement)
        )

    def is_needless_name(self, unit: Unit) -> bool:
        """A kept `from module import name` that is only there to run the module."""
        meaning = self.program.meaning_of(unit)
        return (
            isinstance(meaning, Variable)
            and meaning.name != "*"
            and not self.is_read(unit)
            and self.program.provides(meaning.module, meaning.name)
            and not self.program.child(meaning.module, meaning.name)
        )

    def _matters(self, unit: Unit) -> bool:
        module, node = unit.module, unit.statement
        if unit.is_tried and self._may_divert(unit):
            return True
        if unit.alias:
            meaning = self.program.meaning_of(unit)
            if isinstance(meaning, str):  # importing a library may register operators
                return is_library(meaning) or meaning.startswith("__future__.")
            others = [each for each in self.program.imported_by(unit) if each is not module]
            return any(map(self._does_something, others))
        if isinstance(node, ast.Raise):
            return node.exc is None or bool(re.search("Import|ModuleNotFound|Syntax", ast.unparse(node.exc)))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return "__doc__" in self.attributes or Variable(module, "__doc__") in self.used
        if isinstance(node, ast.ClassDef) and self._is_registered(node, module):
            return True
        if self._is_idle_entry(unit):
            return False
        if unit not in self._effects:
            self._effects[unit] = effects_of(self.program, unit)
        return self._reaches_the_answer(self._effects[unit])

    def _does_something(self, module: Module) -> bool:
        kept = [unit for unit in module.units if unit in self.kept]
        return any(getattr(unit.statement, "module", "") != "__future__" for unit in kept)

    def _may_divert(self, unit: Unit) -> bool:
        """Whether it may raise, in a `try` whose outcome counts."""
        node = unit.statement
        tries = [each for each in unit.within if isinstance(each, TRIES)]
        if not any(other in self.kept and tries[0] in other.within for other in unit.module.units):
            return False
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr):
            can_fail = (ast.Call, ast.Attribute, ast.Subscript, ast.BinOp)
            return any(isinstance(part, can_fail) for part in ast.walk(node)) or isinstance(
                node.value, ast.Name
            )
        return not isinstance(node, FUNCTIONS)

    def _is_registered(self, node: ast.ClassDef, module: Module) -> bool:
        """Whether merely defining the class may tell its base of it."""
        if all(
            self.program.foreign_name(module, each)
            for each in [*node.bases, *(k.value for k in node.keywords)]
        ):
            return False
        hooks = ("__init_subclass__", "metaclass")
        return "__subclasses__" in self.attributes or any(
            hook in each.text for each in self._reached for hook in hooks
        )

    def _is_idle_entry(self, unit: Unit) -> bool:
        """`SETTINGS["token"] = "..."`, where nothing reads that entry."""
        node = unit.statement
        if not isinstance(node, ast.Assign) or len(node.targets) > 1:
            return False
        target = node.targets[0]
        if not isinstance(target, ast.Attribute | ast.Subscript) or not isinstance(target.value, ast.Name):
            return False
        key = target.attr if isinstance(target, ast.Attribute) else constant_key(target.slice)
        owners = as_instances(self.cell(unit.module, target.value.id))
        kind = Table | Class if isinstance(target, ast.Attribute) else Table
        is_unread = all(isinstance(each, kind) and not self.wants(each, key) for each in owners)
        return (
            key is not None and bool(owners) and is_unread and is_inert(self.program, unit.module, node.value)
        )

    def _reaches_the_answer(self, effects: Effects) -> bool:
        if effects.on_shared_state or effects.assigned & self.used or effects.libraries & self.libraries:
            return True
        for variable in effects.changed:
            if variable.name == "*" and any(each.module is variable.module for each in self.used):
                return True
            if variable in self.used and not is_plain(self.program, variable):
                return True
        # A library may read any variable, though with no network it has no use for a credential.
        return any(
            name == "*" or name in self.strings or (self.libraries and not _CREDENTIAL.search(name))
            for name in effects.environment
        )
