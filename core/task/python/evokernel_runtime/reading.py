"""Finds what a model's `forward` reads besides its tensors, and writes it down as facts.py wants it."""

import collections
import contextlib
import enum
import logging
import os
import sys
import types
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import nn

from . import facts
from .facts import CALLABLES, HOOKS, LAYERS_WITH_SWITCHES, SWITCHES, Fact, Slot, name_of, text_of
from .forms import is_plain
from .manifest import MANIFEST
from .native import ABSENT, inherited
from .original import ROOT
from .tensors import stores_of

_BOOKKEEPING = {*vars(nn.Module()), *dir(nn.Module), "_flat_weights", "_flat_weight_refs"}
_BOOKKEEPING -= {"training", "forward", *facts.STORES}
_OPAQUE = (enum.Enum, os.PathLike, torch._ops.OperatorBase)


def _is_own(kind: Any) -> bool:
    return str(getattr(kind, "__module__", "")).startswith(ROOT)


def _is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


class Reads:
    """The attributes that were read or set while `recording`, and the names that the task's code has."""

    def __init__(self) -> None:
        self.attributes: dict[int, set[str]] = collections.defaultdict(set)
        self.switched: set[int] = set()  # PyTorch's layers that looked at their own switches
        self.unwatched: set[type] = set()
        self.names: set[str] = set()
        self.layers_names: set[str] = set()  # those that the code of PyTorch's layers has
        self.variables: dict[str, str | None] = {}

    def _note(self, owner: Any, name: str, reader: types.FrameType) -> None:
        is_pytorch = reader.f_globals.get("__name__", "").startswith("torch.")
        if is_pytorch and name in SWITCHES and issubclass(type(owner), LAYERS_WITH_SWITCHES):
            self.switched.add(id(owner))
        elif not is_pytorch or name != "__dict__":
            self.attributes[id(owner)].add(name)

    def _noting(self, method: Any) -> Any:
        def noting(owner: Any, name: str, *value: Any) -> Any:
            self._note(owner, name, sys._getframe(1))
            return method(owner, name, *value)

        return noting

    def _note_code(self, frame: types.FrameType, event: str, _: Any) -> None:
        if event == "call" and frame.f_globals.get("__name__", "").startswith(ROOT):
            self.names.update(frame.f_code.co_names)
        elif event == "call" and frame.f_globals.get("__name__", "").startswith("torch.nn.modules."):
            self.layers_names.update(frame.f_code.co_names)
        elif event == "call" and frame.f_code is type(os.environ).__getitem__.__code__:
            self.variables[frame.f_locals["key"]] = None

    def functions(self) -> list[tuple[str, str, str]]:
        """Those of PyTorch's that may have been called: the module, the name there, and their own."""
        return [
            (module.__name__, name, own)
            for module in (torch, nn.functional)
            for name in sorted(self.names | self.layers_names)
            if (own := facts.name_in_pytorch(vars(module).get(name))) is not None
        ]

    @contextlib.contextmanager
    def recording(self, kinds: set[type]) -> Iterator[None]:
        methods = [(k, name, getattr(k, name)) for k in kinds for name in ("__getattribute__", "__setattr__")]
        with contextlib.ExitStack() as undo:
            for kind, name, method in methods:
                own = vars(kind).get(name)
                try:
                    setattr(kind, name, self._noting(method))
                except TypeError:  # a class that is written in C
                    self.unwatched.add(kind)
                    continue
                undo.callback(setattr, kind, name, own) if own else undo.callback(delattr, kind, name)
            # The fused layers would go round the submodules that the general ones call.
            undo.callback(torch.backends.mha.set_fastpath_enabled, torch.backends.mha.get_fastpath_enabled())
            torch.backends.mha.set_fastpath_enabled(False)
            undo.callback(sys.setprofile, sys.getprofile())
            sys.setprofile(self._note_code)
            yield
        asked = MANIFEST["original"]["asked_variables"]
        self.variables = {name: os.environ.get(name) for name in self.variables if name in asked}


class Description:
    """The facts of a model and of the task's modules: those in `reads`, and all others if `is_whole`."""

    def __init__(self, model: nn.Module, slots: Sequence[Slot], reads: Reads | None, is_whole: bool) -> None:
        self._model, self._reads, self._is_whole = model, reads, is_whole
        self._places = {(id(store), key): number for number, (store, key) in enumerate(slots)}
        self._weights = {id(store[key]): number for number, (store, key) in enumerate(slots)}
        self._numbers: dict[int, int] = {}
        self._open: set[int] = set()
        self.kinds: set[type] = set()
        self.objects: list[Fact] = []
        self._object(model)
        own = [module for name, module in sorted(sys.modules.items()) if name.startswith(f"{ROOT}.")]
        self.modules = [(module.__name__.removeprefix(ROOT), self._object(module)) for module in own]

    def _fact(self, value: Any) -> Fact:
        if value is ABSENT:
            return ("absent",)
        if id(value) in self._weights:
            return "weight", self._weights[id(value)]
        if isinstance(value, logging.Logger | torch.device) or id(value) in self._open:
            return ("any",)
        if is_plain(value):
            return ("any",) if value == "cpu" else ("is", value)  # the export puts its own device there
        if isinstance(value, types.ModuleType):
            return ("any",)  # the task's own are described anyway
        if isinstance(value, (list, tuple, collections.deque, dict, *CALLABLES)):
            self._open.add(id(value))
            fact = self._callable(value) if isinstance(value, CALLABLES) else self._container(value)
            self._open.remove(id(value))
            return fact
        has_attributes = hasattr(value, "__dict__") or hasattr(value, "__slots__")
        is_opaque = isinstance(value, _OPAQUE) or facts.is_array(value)
        if _is_own(value) if isinstance(value, type) else has_attributes and not is_opaque:
            return self._object(value)
        return "text", text_of(value)

    def _container(self, value: Any) -> Fact:
        if not isinstance(value, dict):
            return "sequence", name_of(type(value)), tuple(range(len(value))), tuple(map(self._fact, value))
        keys = tuple(key if isinstance(key, str | int) else text_of(key) for key in value)
        return "dict", "", keys, tuple(map(self._fact, value.values()))

    def _callable(self, value: Any) -> Fact:
        parts = map(facts.value_of, facts.parts_of(value))
        described = tuple(map(self._fact, parts))
        name = name_of(value if isinstance(value, types.FunctionType) else type(value))
        return "callable", name, described, "'object'" in str(described)

    def _method(self, value: Any) -> Fact:
        """A class's function is known by its name alone."""
        if isinstance(value, property | staticmethod | classmethod):
            return "callable", name_of(type(value)), (self._method(facts.parts_of(value)[0]),), False
        return "text", text_of(value)

    def _names(self, owner: Any) -> set[str]:
        held = set(getattr(owner, "__dict__", ()))
        if isinstance(owner, type | types.ModuleType):
            for base in owner.__mro__ if isinstance(owner, type) else ():
                held |= vars(base).keys() if _is_own(base) else set()
            return held & self._reads.names if self._reads else held
        read = set(self._reads.attributes[id(owner)]) if self._reads else set()
        is_switched = isinstance(owner, LAYERS_WITH_SWITCHES) and self._reads is not None
        if self._is_whole or "__dict__" in read or (self._reads and type(owner) in self._reads.unwatched):
            held |= set(getattr(type(owner), "__slots__", ()))
            if isinstance(owner, nn.Module):
                held = (held | {*owner._parameters, *owner._buffers, *owner._modules}) - {*facts.STORES}
                # The mode of one of PyTorch's layers matters only if it was seen to.
                held -= set() if _is_own(type(owner)) or not self._reads else {"training"}
            read |= held - (set(SWITCHES) if is_switched else set())
        if not isinstance(owner, nn.Module):
            return read
        for store in read & {"_parameters", "_buffers"}:
            read |= set(getattr(owner, store))
        return read - _BOOKKEEPING - ({"forward"} if owner is self._model else set())

    def _attribute(self, owner: Any, name: str) -> Fact | None:
        for store in stores_of(owner):
            if (id(store), name) in self._places:
                return "own weight", self._places[id(store), name]
        if isinstance(owner, nn.Module) and name in ("_parameters", "_buffers"):
            return "keys", "", tuple(getattr(owner, name)), ()
        is_class = isinstance(owner, type)
        of_class = inherited(owner if is_class else type(owner), name)
        is_computed = hasattr(of_class, "__get__") and not isinstance(of_class, types.MemberDescriptorType)
        if not is_computed or (not is_class and name in getattr(owner, "__dict__", ())):
            return self._fact(getattr(owner, name, ABSENT))
        # PyTorch's private methods come and go with its releases.
        is_private = name != "forward" and type(owner).__module__.startswith("torch.")
        return None if is_private else ("inherited", self._method(of_class))

    def _object(self, owner: Any) -> Fact:
        if id(owner) in self._numbers:
            return "object", self._numbers[id(owner)]
        number = self._numbers[id(owner)] = len(self.objects)
        self.objects.append(())
        is_root = owner is self._model or isinstance(owner, types.ModuleType)
        if not isinstance(owner, type | types.ModuleType):
            self.kinds.add(type(owner))
        names = sorted(name for name in self._names(owner) if not _is_dunder(name))
        attributes = tuple((name, fact) for name in names if (fact := self._attribute(owner, name)))
        is_called = isinstance(owner, nn.Module) and not is_root
        hooks = tuple(tuple(map(self._fact, getattr(owner, name).values())) for name in HOOKS * is_called)
        behaviour = facts.behaviour_of(owner) if self._reads and id(owner) in self._reads.switched else ""
        type_name = "" if is_root else name_of(owner if isinstance(owner, type) else type(owner))
        self.objects[number] = type_name, attributes, hooks, behaviour
        return "object", number

    def first_change(self, later: "Description") -> str:
        """The name of an attribute that is not as it was, or nothing."""
        for before, after in zip(self.objects, later.objects, strict=False):
            old, new = dict(before[1]), dict(after[1])
            for name in sorted(old.keys() | new.keys()):
                if old.get(name) != new.get(name):
                    return str(name)
        return "" if self.objects == later.objects else "_modules"
