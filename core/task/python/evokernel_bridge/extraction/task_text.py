"""Writes one call of a submodule as a task file."""

import dataclasses
import enum
import inspect
import math
import sys
import types
from typing import Any

import torch
from torch import nn
from torch.utils import _pytree as pytree

from ..formulas import symbol_of
from ..instance import Instance, weight_slots
from .calls import Arguments, Call, Given

_TEMPLATE = """\
{imports}

{sizes}class Model({base}):
    def __init__(self):
        {constructor}

    def forward({parameters}):
        return {call}


def get_inputs():
    return [{inputs}]


def get_init_inputs():
    return []
"""


class UnwritableError(Exception):
    """A value has no form in Python's source."""


def fingerprint(module: nn.Module) -> str:
    """Equal for modules that compute the same function of their weights."""
    plain = (bool, int, float, str, tuple, type(None))
    settings = [
        (
            type(part).__qualname__,
            [(k, v) for k, v in vars(part).items() if isinstance(v, plain) and k != "training"],
        )
        for part in module.modules()
    ]
    return repr((module, settings, [(s.name, s.store[s.key].shape) for s in weight_slots(module)]))


class Writer:
    def __init__(self, instance: Instance, home: str, made: dict[type, list[Arguments]], call: Call) -> None:
        """`home` is the name under which the model's own file can be imported."""
        self.instance, self.home, self.made, self.call = instance, home, made, call
        self.imports = {"torch"}
        self.sizes: dict[str, int] = {}

    def text(self) -> str:
        parameters, inputs, passed = self._forward()
        try:
            base, constructor = self._name(type(self.call.module)), self._constructor(self.call.module)
            lines, callee = [f"super().__init__({constructor})"], "super().forward"
        except UnwritableError:
            self.imports.add(self.home)
            arguments = (
                f"*{self.home}.get_init_inputs()" if hasattr(self.instance.module, "get_init_inputs") else ""
            )
            part = f"self.part = {self.home}.Model({arguments}).get_submodule({self.call.path!r})"
            base, lines, callee = "torch.nn.Module", ["super().__init__()", part], "self.part"
        if len(self.call.weight_types) == 1 and torch.float32 not in self.call.weight_types:
            lines.append(f"self.to({next(iter(self.call.weight_types))})")
        return _TEMPLATE.format(
            imports="\n".join(f"import {name}" for name in sorted(self.imports)),
            sizes="".join(f"{name} = {value}\n" for name, value in self.sizes.items())
            + "\n" * (1 + bool(self.sizes)),
            base=base,
            constructor="\n        ".join(lines),
            parameters=", ".join(["self", *parameters]),
            call=f"{callee}({passed})",
            inputs=", ".join(inputs),
        )

    def _forward(self) -> tuple[list[str], list[str], str]:
        """The task's parameters, what is drawn for each, and the arguments of the submodule's call."""
        args, kwargs = self.call.arguments
        declared = inspect.signature(self.call.module.forward).parameters.values()
        names = [p.name for p in declared if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        names += [f"argument{position}" for position in range(len(names), len(args))]
        parameters: dict[int, str] = {}  # by identity, since attention is often given one tensor thrice
        inputs, passed = [], []
        for name, value in [*zip(names, args, strict=False), *kwargs.items()]:
            has_tensors = any(isinstance(leaf, Given) for leaf in pytree.tree_leaves(value))
            if has_tensors and id(value) not in parameters:
                parameters[id(value)] = name
                inputs.append(self._source(value))
            source = parameters[id(value)] if has_tensors else self._source(value)
            passed.append(f"{name}={source}" if name in kwargs else source)
        if not inputs:
            raise UnwritableError("it is given no tensor")
        return list(parameters.values()), inputs, ", ".join(passed)

    def _name(self, named: Any) -> str:
        name = named.__name__
        for module in (nn, nn.functional, torch):
            if getattr(module, name, None) is named:
                return f"{module.__name__}.{name}"
        if "<" in named.__qualname__:
            raise UnwritableError(f"`{named.__qualname__}` cannot be imported")
        home = self.home if named.__module__ == self.instance.module.__name__ else named.__module__
        self.imports.add(home)
        return f"{home}.{named.__qualname__}"

    def _arguments(self, arguments: Arguments) -> str:
        keywords = [f"{name}={self._source(value)}" for name, value in arguments[1].items()]
        return ", ".join([*map(self._source, arguments[0]), *keywords])

    def _constructor(self, module: nn.Module) -> str:
        """Arguments that its class has been given, and that make a module like this one."""
        wanted, tried = fingerprint(module), set()
        for arguments in self.made.get(type(module), []):
            try:
                source = self._arguments(arguments)
                if source in tried:
                    continue
                tried.add(source)
                tops = {name.partition(".")[0] for name in self.imports} - {self.home}
                names = {top: sys.modules[top] for top in tops} | {self.home: self.instance.module}
                with torch.device("meta"):
                    if fingerprint(eval(f"{self._name(type(module))}({source})", {**names})) == wanted:
                        return source
            except Exception:  # these were another module's arguments, or have no source
                continue
        raise UnwritableError(f"it is given a {type(module).__name__} that cannot be made again")

    def _source(self, value: Any) -> str:
        match value:
            case Given():
                return self._drawn(value)
            case enum.Enum():
                return f"{self._name(type(value))}.{value.name}"
            case float() if not math.isfinite(value):
                return f"float('{value}')"
            case None | bool() | int() | float() | str() | torch.dtype():
                return repr(value)
            case torch.device():
                return "'cpu'"
            case list():
                return f"[{', '.join(map(self._source, value))}]"
            case tuple():
                return f"({', '.join(map(self._source, value))}{',' * (len(value) == 1)})"
            case dict():
                return (
                    "{" + ", ".join(f"{self._source(k)}: {self._source(v)}" for k, v in value.items()) + "}"
                )
            case type() | types.FunctionType() | types.BuiltinFunctionType():
                return self._name(value)
            case nn.Module():
                return f"{self._name(type(value))}({self._constructor(value)})"
        if dataclasses.is_dataclass(value):
            fields = {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
            return f"{self._name(type(value))}({self._arguments(((), fields))})"
        raise UnwritableError(f"it is given a value of type {type(value).__name__}, which has no source")

    def _extent(self, extent: int, sizes: list[str]) -> str:
        values = {symbol_of(name).name: self.instance.task.sizes[name] for name in sizes}
        factor, remainder = divmod(extent, math.prod(values.values()))
        if remainder or not values:
            return str(extent)
        self.sizes |= values
        return " * ".join([*values] if factor == 1 else [str(factor), *values])

    def _drawn(self, given: Given) -> str:
        extents = [self._extent(extent, given.sizes.get(axis, [])) for axis, extent in enumerate(given.shape)]
        shape = f"[{', '.join(extents)}]"
        dtype = "" if given.dtype == torch.float32 else f", dtype={given.dtype}"
        if given.triangle:
            value = self._source(given.least or given.greatest)
            return (
                f"torch.full({shape}, {value}{dtype}).{'triu(1)' if given.triangle == 'triu' else 'tril()'}"
            )
        if given.dtype.is_floating_point or given.dtype.is_complex:
            return f"torch.{'rand' if 0 <= given.least < given.greatest else 'randn'}({shape}{dtype})"
        return f"torch.randint({int(given.least)}, {int(given.greatest) + 1}, {shape}{dtype})"
