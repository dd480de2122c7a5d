"""Functions and classes: which of their parts can run."""

import ast
import functools
import re
from abc import ABC
from collections.abc import Hashable

from .effects import is_inert
from .flow import Flow, constant_key, set_on_self, tells_something
from .modules import FUNCTIONS, Program, dotted, names_bound, parameters_of
from .values import UNKNOWN, Class, Function, Maker, Scope, Table, Value, Values, as_instances

_PLAIN_BASES = {"builtins.object", "abc.ABC"}
_LAYER_BASES = {"torch.nn.Module", "torch.nn.modules.Module", "torch.nn.modules.module.Module"}
_TRANSPARENT = {"builtins.staticmethod", "builtins.classmethod", "functools.lru_cache", "functools.cache"}
# What PyTorch itself may ask of a layer.
_LAYER_INTERFACE = """forward train eval training to type float double half bfloat16 cpu cuda to_empty apply
_apply _call_impl _wrapped_call_impl _get_name _version _named_members extra_repr state_dict load_state_dict
_save_to_state_dict _load_from_state_dict get_extra_state set_extra_state parameters named_parameters buffers
named_buffers children named_children modules named_modules add_module register_module register_buffer
register_parameter get_submodule get_parameter get_buffer requires_grad_ zero_grad share_memory compile
call_super_init dump_patches reset_parameters _reset_parameters right_inverse weight bias batch_first"""
_LAYER_NAMES = set(_LAYER_INTERFACE.split())
_SEE_ALL_LOCALS = {"locals", "vars", "eval", "exec", "currentframe", "_getframe"}

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def _declared_outside(block: list[ast.stmt]) -> set[str]:
    found: set[str] = set()
    pending: list[ast.AST] = list(block)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Global | ast.Nonlocal):
            found.update(node.names)
        elif not isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.expr)):
            pending += ast.iter_child_nodes(node)
    return found


def _names_of(block: list[ast.stmt]) -> set[str]:
    return {name for statement in block for name in names_bound(statement)} - _declared_outside(block)


def _shapes_constructor(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and any(each.arg in ("init", "kw_only", None) for each in node.keywords)


@functools.cache
def _only_stored_as(function: ast.AST, parameter: str) -> list[str] | None:
    """The attributes of `self` that are set to a parameter; None if anything else is done with it."""
    uses = 0
    for node in ast.walk(function):
        if _SEE_ALL_LOCALS.intersection(dotted(node)):
            return None
        if isinstance(node, ast.Name):
            if node.id == "self" and not isinstance(node.ctx, ast.Load):
                return None
            uses += node.id == parameter
    settings = filter(None, map(set_on_self, getattr(function, "body", [])))
    attributes = [name for name, value in settings if dotted(value) == [parameter]]
    return attributes if len(attributes) == uses else None


class Definitions(Flow, ABC):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.functions: dict[ast.AST, Function] = {}
        self.classes: dict[ast.AST, Class] = {}
        self.idle: set[ast.AST] = set()  # definitions in the task that nothing has named
        self.entered: list[Function] = []

    def wants(self, owner: Value, key: Hashable) -> bool:
        if isinstance(owner, Table):
            return owner in self.escaped or (owner, key) in self.keys
        if not isinstance(owner, Class) or key in self.attributes or str(key).startswith("__"):
            return True
        # A library may look for anything in a layer that it is given.
        return any(
            each in self.exposed
            or each.has_foreign_base
            or (each.is_layer and (key in _LAYER_NAMES or self.libraries))
            for each in owner.family()
        )

    def _fields(self, made: Class) -> list[str]:
        """Those of a dataclass or a named tuple, in the order of its arguments; none if that is in doubt."""
        node = made.node
        callees = [each.func if isinstance(each, ast.Call) else each for each in node.decorator_list]
        decorators = [self.program.foreign_name(made.scope.module, each) for each in callees]
        fields = [each for each in node.body if isinstance(each, ast.AnnAssign)]
        names = [name for each in fields for name in dotted(each.target)]
        is_in_doubt = (
            made.bases
            or decorators != ([] if made.is_tuple else ["dataclasses.dataclass"])
            or any(map(_shapes_constructor, [*node.decorator_list, *(each.value for each in fields)]))
            or not all(
                isinstance(each, (ast.AnnAssign, ast.Assign, ast.Expr, *FUNCTIONS)) for each in node.body
            )
            or len(set(names)) < len(fields)
            # A default that is made by a call may be a descriptor, which sees what is set.
            or not all(is_inert(self.program, made.scope.module, each) for each in fields)
            or re.search("ClassVar|KW_ONLY", made.scope.module.text)  # under whatever name
        )
        return [] if is_in_doubt else names

    def is_idle_argument(self, made: Class, place: int | str, value: ast.expr, scope: Scope) -> bool:
        """Whether a class only keeps an argument, given by position or by name, where nothing reads it."""
        if self.members(made, "__new__") or self.members(made, "__setattr__"):
            return False
        if constructors := self.members(made, "__init__"):
            # A dataclass in the family has a constructor that is not written out.
            return not any(each.node.decorator_list for each in made.family()) and all(
                isinstance(each, Function) and self._is_idle_parameter(each, place, value, scope)
                for each in constructors
            )
        field = place if isinstance(place, str) else dict(enumerate(self._fields(made))).get(place)
        return field is not None and self.may_leave_out(made, field, value, scope)

    def _is_idle_parameter(self, function: Function, place: int | str, value: ast.expr, scope: Scope) -> bool:
        """`key`, where a constructor only has `self.key = key` and nothing reads that."""
        node, owner = function.node, function.owner
        ordered = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
        name = place if isinstance(place, str) else dict(enumerate(ordered[1:])).get(place)
        is_plain = node.name == "__init__" and ordered[:1] == ["self"] and not node.decorator_list
        if not (owner and name and is_plain) or function in self.escaped or "f_locals" in self.attributes:
            return False
        if name not in [*ordered, *(each.arg for each in node.args.kwonlyargs)]:
            return False
        family, attributes = owner.family(), _only_stored_as(node, name)
        if attributes is None or any(each.has_foreign_base for each in family):
            return False
        # A hook or a descriptor sees what is set, and a layer registers tensors and other layers.
        if any(each.scope.names.intersection(["__setattr__", *attributes]) for each in family):
            return False
        if any(each.is_layer for each in family) and constant_key(value) is None:
            return False
        return (
            not scope.module.is_task
            and tells_something(value, scope)
            and is_inert(self.program, scope.module, value)
            and not any(self.wants(owner, each) for each in attributes)
        )

    def define(self, node: Definition, scope: Scope) -> None:
        value: Value = (
            self._class(node, scope) if isinstance(node, ast.ClassDef) else self._function(node, scope)
        )
        values: Values = {Maker(value) if isinstance(value, Class) else value}
        for decorator in node.decorator_list:
            callee = decorator.func if isinstance(decorator, ast.Call) else decorator
            self.escape(self.value_of(decorator, scope))
            name = self.program.foreign_name(scope.module, callee)
            if isinstance(value, Function) and name == "builtins.staticmethod":
                value.is_static = True
            if name not in _TRANSPARENT and name != "dataclasses.dataclass":
                values |= self.escape([value])
        self.put(self.home_of(node.name, scope), node.name, values)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, scope: Scope) -> Function:
        parameters = parameters_of(node.args)
        if node not in self.functions:
            inner = Scope(scope.module, scope, _names_of(node.body) | {each.arg for each in parameters})
            inner.function = self.functions[node] = Function(node, inner, scope.owner)
            self.entered.append(inner.function)
            self.additions += 1
        function = self.functions[node]
        for annotation in [node.returns, *(each.annotation for each in parameters)]:
            self.value_of(annotation, scope)
        ordered = [*node.args.posonlyargs, *node.args.args]
        defaults = [
            *zip(reversed(ordered), reversed(node.args.defaults), strict=False),
            *zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True),
        ]
        for parameter, default in defaults:
            if default and self._is_idle_parameter(function, parameter.arg, default, scope):
                self.blanked.add(default)
            else:
                self.put(function.scope, parameter.arg, self.value_of(default, scope))
        for rest in filter(None, (node.args.vararg, node.args.kwarg)):
            self.put(function.scope, rest.arg, [UNKNOWN])
        return function

    def run_body(self, function: Function) -> None:
        node, owner = function.node, function.owner
        if node in self.idle or (owner and owner.node in self.idle):
            return
        ordered = [*node.args.posonlyargs, *node.args.args]
        receiver = ordered[0] if owner and ordered and not function.is_static else None
        if owner and receiver:
            is_of_class = node.name == "__new__" or ["classmethod"] in map(dotted, node.decorator_list)
            self.put(function.scope, receiver.arg, map(Maker, owner.family()) if is_of_class else [owner])
        is_hook = owner and node.name != "__init__" and (node.name.startswith("__") or owner in self.layers)
        if function in self.escaped or is_hook:
            for parameter in parameters_of(node.args):
                self.put(function.scope, parameter.arg, [] if parameter is receiver else [UNKNOWN])
            self.escape(self.cell(function, "return"))
        self.run(node.body, function.scope)

    def _class(self, node: ast.ClassDef, scope: Scope) -> Class:
        if node not in self.classes:
            inner = Scope(scope.module, scope, _names_of(node.body))
            stores = [each for each in ast.walk(node) if isinstance(each, ast.Attribute)]
            own = inner.names | {each.attr for each in stores if isinstance(each.ctx, ast.Store)}
            inner.owner = self.classes[node] = Class(node, inner, own_names=own)
        found = self.classes[node]
        for base in as_instances(value for each in node.bases for value in self.value_of(each, scope)):
            self._inherit(found, base)
        if node.keywords:
            self.run(node.keywords, scope)
            self._inherit(found, UNKNOWN)
        if any(each.is_layer for each in found.ancestry()):
            self.note(self.layers, found)
        for member in node.body:
            self._member(member, found)
        return found

    def _inherit(self, heir: Class, base: Value) -> None:
        if isinstance(base, Class):
            self.note(heir.bases, base)
            base.heirs.add(heir)
        elif base == "typing.NamedTuple":
            heir.is_tuple = True
        elif base not in _PLAIN_BASES:
            heir.is_layer |= isinstance(base, str) and base.startswith("torch.nn.")
            heir.has_foreign_base |= base not in _LAYER_BASES
            if not heir.is_layer:
                self.note(self.exposed, heir)

    def _member(self, node: ast.stmt, owner: Class) -> None:
        scope, names = owner.scope, list(names_bound(node))
        parts: list[ast.AST] = [node]
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            parts = [ast.Call(each, [], []) for each in node.decorator_list if not isinstance(each, ast.Call)]
            parts += node.decorator_list
        is_idle = names and all(
            self.may_leave_out(owner, name, part, scope) for name in names for part in [ast.Pass(), *parts]
        )
        if isinstance(node, ast.AnnAssign) and names:
            self.put(owner, names[0], [UNKNOWN])  # a dataclass's constructor may fill it
            # The field stays, since the order of a dataclass's fields is that of its arguments.
            if "InitVar" in ast.unparse(node.annotation):  # `__post_init__` is given it
                self.note(self.attributes, names[0])
            elif is_idle and node.value and not _shapes_constructor(node.value):
                self.value_of(node.annotation, scope)
                self.blanked.add(node.value)
                return
        elif is_idle and isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Assign)):
            self.skipped.add(node)
            return
        self.run([node], scope)

    def spread_escape(self, value: Value) -> None:
        """What has escaped takes along all that it holds. PyTorch does not look into a layer's attributes."""
        if isinstance(value, Class):
            family = value.family()
            is_open = any(each in self.exposed for each in family) or value not in self.layers
            for each in family:
                if is_open:
                    self.note(self.exposed, each)
                self.escape(part for part in self.held_by(each) if is_open or isinstance(part, Function))
        elif not isinstance(value, Function):
            for key, held in list(self.cells.get(value, {}).items()):
                self.escape(list(held))
                self.put(value, key, [UNKNOWN])
