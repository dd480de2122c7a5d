"""Compares a model with what its `forward` read when the kernel was verified. reading.py writes the facts.

A fact is a tuple that starts with its kind. An object's facts are in a table, since objects may be shared.
torch.compile traces this, and so comes to guard all that is compared.
"""

import ctypes
import enum
import functools
import hashlib
import numbers
import os
import re
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from .native import ABSENT, Watch, inherited
from .original import ROOT
from .quiet import BATCH_NORM, INSTANCE_NORM, LAYERS_WITH_DROPOUT
from .tensors import stores_of

Fact = tuple[Any, ...]
Slot = tuple[dict[str, Any], str]
Function = TypeVar("Function", bound=Callable[..., Any])

STORES = ("_parameters", "_buffers", "_modules")
HOOKS = ("_forward_pre_hooks", "_forward_hooks", "_backward_pre_hooks", "_backward_hooks")
# What PyTorch's own layers read in order to decide whether they drop out, or which statistics they use.
SWITCHES = ("training", "p", "inplace", "dropout", "track_running_stats", "momentum")
_UNCHANGING = (numbers.Number, str, bytes, range, slice, frozenset, enum.Enum, os.PathLike, torch.dtype)
LAYERS_WITH_SWITCHES = (nn.modules.dropout._DropoutNd, *LAYERS_WITH_DROPOUT, BATCH_NORM, INSTANCE_NORM)


def constant_when_compiled(function: Function) -> Function:
    """torch.compiler.assume_constant_result, without the seconds that it takes to import the compiler."""
    vars(function)["_dynamo_marked_constant"] = True
    return function


@constant_when_compiled
def name_of(named: Any) -> str:
    """Of a class or a function, and the same in every process."""
    if isinstance(named, types.FunctionType):  # a wrapper takes the name of what it wraps, but not its code
        module, name = named.__globals__.get("__name__", ""), named.__code__.co_name
        name += f":{named.__code__.co_firstlineno}" if module.startswith(ROOT) else ""
    else:
        module, name = getattr(named, "__module__", None) or "", named.__qualname__
    return f"{module.removeprefix(ROOT)} {name}"


def _bytes_of(array: Any) -> bytes:
    if not isinstance(array, Tensor):
        return bytes(array.tobytes())
    dense = array.detach().cpu().contiguous()
    return ctypes.string_at(dense.data_ptr(), dense.nbytes)


def is_array(value: Any) -> bool:
    return isinstance(value, Tensor) or (type(value).__name__, type(value).__module__) == ("ndarray", "numpy")


@constant_when_compiled
def text_of(value: Any) -> str:
    """Stands for a value that has no parts of its own to compare."""
    if isinstance(value, Tensor) and (nn.parameter.is_lazy(value) or value.is_meta):
        return "no values"
    if is_array(value):
        return f"{value.dtype} {list(value.shape)} {hashlib.sha256(_bytes_of(value)).hexdigest()}"
    if isinstance(value, set | frozenset):
        return str(sorted(map(text_of, value)))
    if isinstance(value, type | types.FunctionType | types.BuiltinFunctionType):
        return name_of(value)
    return re.sub(" at 0x[0-9a-f]+", "", repr(value)).replace(ROOT, "")


def _watch_text(value: Any, watch: Watch) -> None:
    if is_array(value) and text_of(value) != "no values":
        watch.answer(lambda: (value.dtype, value.shape, _bytes_of(value)))
    elif not callable(value) and not isinstance(value, _UNCHANGING):
        watch.answer(functools.partial(text_of, value))


def behaviour_of(layer: Any) -> str:
    """What the switches of one of PyTorch's layers come to."""
    if isinstance(layer, BATCH_NORM):
        if layer.running_mean is None or (layer.training and not layer.track_running_stats):
            return "the batch's own statistics"
        return "updating running statistics" if layer.training else "running statistics"
    if isinstance(layer, INSTANCE_NORM):
        if layer.track_running_stats and not layer.training:
            return "running statistics"
        updates = layer.running_mean is not None and layer.momentum
        return "updating running statistics" if updates else "the batch's own statistics"
    rate = layer.dropout if isinstance(layer, LAYERS_WITH_DROPOUT) else layer.p
    return "dropout" if layer.training and rate > 0 else "no dropout"


def parts_of(function: Any) -> list[Any]:
    """What a callable carries with it."""
    if isinstance(function, functools.partial):
        return [function.func, function.args, function.keywords]
    if isinstance(function, types.MethodType):
        return [function.__func__, function.__self__]
    if isinstance(function, property):
        return [function.fget]
    if isinstance(function, staticmethod | classmethod):
        return [function.__func__]
    if function.__globals__.get("__name__", "").startswith("torch."):
        return []
    return [function.__defaults__, function.__kwdefaults__, *(function.__closure__ or ())]


CALLABLES = (functools.partial, types.MethodType, property, staticmethod, classmethod, types.FunctionType)


def watch_attribute(owner: Any, name: str, watch: Watch, weights: set[tuple[int, str]]) -> None:
    """Every place where Python would look for it. A weight's own place is read afresh by each call."""
    if isinstance(owner, type):
        return watch.inherited(owner, name)
    kind, own = type(owner), getattr(owner, "__dict__", None)
    looks_its_own_way = isinstance(inherited(kind, "__getattribute__"), types.FunctionType) or (
        inherited(kind, "__getattr__") not in (ABSENT, nn.Module.__getattr__)
    )
    is_a_slot = isinstance(inherited(kind, name), types.MemberDescriptorType)
    if (own is None or is_a_slot or looks_its_own_way) and not isinstance(inherited(kind, name), CALLABLES):
        if (value := getattr(owner, name, ABSENT)) is ABSENT:
            return watch.answer(functools.partial(hasattr, owner, name))
        return watch.attribute(owner, name, value)
    if own is None:
        return watch.inherited(kind, name)
    if (id(own), name) not in weights:
        watch.entry(own, name)
    if name in own:
        return None
    stores = STORES if isinstance(owner, nn.Module) and inherited(kind, name) is ABSENT else ()
    holding = [store for store in stores if name in own[store]]
    for store in holding or stores:
        watch.entry(own, store)
        if (id(own[store]), name) not in weights:
            watch.entry(own[store], name)
    return None if holding else watch.inherited(kind, name)


def _changed(path: str) -> str:
    owner, _, name = path.rpartition(".")
    if name == "training":
        return "the other of training and evaluation mode" + (f" in `{owner}`" if owner else "")
    return f"another `{path}`, which was changed or comes from other constructor arguments"


@constant_when_compiled
def _callable_differs(function: Any, fact: Fact, objects: tuple[Fact, ...]) -> bool:
    return bool(Comparison(objects, None, None, Watch()).difference(function, fact, "callable"))


@constant_when_compiled
def _inherited_differs(kind: type, name: str, fact: Fact) -> bool:
    return bool(Comparison((), None, None, Watch()).difference(inherited(kind, name), fact, name))


class Comparison:
    """`watch` gets all that the answer depends on; it is None while torch.compile traces."""

    def __init__(
        self,
        objects: tuple[Fact, ...],
        weights: Sequence[Tensor] | None,
        slots: Sequence[Slot] | None,
        watch: Watch | None,
    ) -> None:
        self.objects, self.weights, self.slots, self.watch = objects, weights, slots, watch
        self.places = {(id(store), key) for store, key in slots} if slots else set()
        self.seen: dict[int, list[Any]] = {}

    def difference(self, value: Any, fact: Fact, path: str) -> str:
        """What about `value` was not verified, or nothing."""
        kind = fact[0]
        if kind == "is":
            is_same = type(value) is type(fact[1]) and value == fact[1]
        elif kind == "absent" or value is ABSENT:
            is_same = kind == "absent" and value is ABSENT
        elif kind == "object":
            return self._object(value, fact[1], path)
        elif kind == "weight":
            is_same = self._is_weight(value, fact[1])
        elif kind in ("sequence", "dict", "keys"):
            return self._container(value, fact, path)
        elif kind == "callable":
            is_same = self._is_callable(value, fact, path)
        elif kind == "text":
            is_same = text_of(value) == fact[1]
            if self.watch is not None:
                _watch_text(value, self.watch)
        else:
            is_same = True
        return "" if is_same else _changed(path)

    def _is_weight(self, value: Any, number: int) -> bool:
        """Reached by some other way than its own name, which must go on leading to the same tensor."""
        if self.watch is not None and self.slots is not None:
            self.watch.entry(*self.slots[number])
        return self.weights is None or value is self.weights[number]

    def _is_callable(self, value: Any, fact: Fact, path: str) -> bool:
        if self.watch is None:
            return not _callable_differs(value, fact, self.objects if fact[3] else ())
        if not isinstance(value, CALLABLES):
            return False
        parts = parts_of(value)
        if name_of(value if isinstance(value, types.FunctionType) else type(value)) != fact[1]:
            return False
        for part in parts:
            if isinstance(part, types.CellType) and value_of(part) is not ABSENT:
                self.watch.attribute(part, "cell_contents", part.cell_contents)
        pairs = zip(map(value_of, parts), fact[2], strict=False)
        return len(parts) == len(fact[2]) and not any(self.difference(*pair, path) for pair in pairs)

    def _container(self, value: Any, fact: Fact, path: str) -> str:
        kind, type_name, keys, items = fact
        if name_of(type(value)) != type_name and not (kind != "sequence" and isinstance(value, dict)):
            return _changed(path)
        if self.watch is not None:
            (self.watch.length if kind == "keys" else self.watch.contents)(value)
        if len(value) != len(keys):
            return _changed(path)
        for place, entry in enumerate(value):
            key = entry if kind != "sequence" else place
            if (key if isinstance(key, str | int) else text_of(key)) != keys[place]:
                return _changed(path)
            if kind != "keys":
                inner = path.removesuffix("_modules") + str(key) if path.endswith("_modules") else ""
                inner = inner or f"{path}[{keys[place]}]"
                if cause := self.difference(value[key], items[place], inner):
                    return cause
        return ""

    def _object(self, value: Any, number: int, path: str) -> str:
        for earlier in self.seen.setdefault(number, []):
            if earlier is value:
                return ""
        self.seen[number].append(value)
        type_name, attributes, hooks, behaviour = self.objects[number]
        if type_name:
            if self.watch is not None:
                self.watch.type_of(value)
            if name_of(value if isinstance(value, type) else type(value)) != type_name:
                return f"another kind of `{path}`: it has been replaced or wrapped"
        if hooks and (cause := self._hooks(value, hooks, path)):
            return cause
        if behaviour:
            if self.watch is not None:
                for name in vars(value).keys() & SWITCHES:
                    self.watch.entry(vars(value), name)
            if (now := behaviour_of(value)) != behaviour:
                return f"{now} in `{path}`" if path else now
        for name, fact in attributes:
            if cause := self._attribute(value, name, fact, f"{path}.{name}" if path else name):
                return cause
        return ""

    def _hooks(self, module: Any, facts: tuple[tuple[Fact, ...], ...], path: str) -> str:
        for place, name in enumerate(HOOKS):
            hooks = getattr(module, name)
            if self.watch is not None:
                self.watch.entry(vars(module), name)
                self.watch.contents(hooks)
            if len(hooks) != len(facts[place]):
                return f"a hook on `{path}`"
            for number, hook in enumerate(hooks.values()):
                if self.difference(hook, facts[place][number], path):
                    return f"a hook on `{path}`"
        return ""

    def _attribute(self, owner: Any, name: str, fact: Fact, path: str) -> str:
        if self.watch is not None:
            watch_attribute(owner, name, self.watch, self.places)
        if fact[0] == "own weight":
            if self.slots is None or any(self.slots[fact[1]][0] is store for store in stores_of(owner)):
                return ""
            if self.watch is not None:
                watch_attribute(owner, name, self.watch, set())
            fact = ("weight", fact[1])
        if fact[0] != "inherited":
            return self.difference(getattr(owner, name, ABSENT), fact, path)
        is_class = isinstance(owner, type)
        is_shadowed = not is_class and name in getattr(owner, "__dict__", ())
        if is_shadowed or _inherited_differs(owner if is_class else type(owner), name, fact[1]):
            return _changed(path)
        return ""


def value_of(part: Any) -> Any:
    """A closure's cell stands for what it holds."""
    try:
        return part.cell_contents if isinstance(part, types.CellType) else part
    except ValueError:
        return ABSENT


def find_slots(model: Any, paths: Sequence[Sequence[str]], watch: Watch) -> list[Slot] | str:
    """Where the model keeps each weight, or what about it was not verified."""
    slots = []
    for *layers, key in paths:
        owner = model
        for name in layers:
            if isinstance(owner, nn.Module):
                watch.entry(vars(owner), "_modules")
                watch.entry(owner._modules, name)
                owner = owner._modules.get(name)
        stores = stores_of(owner)
        store = next((store for store in stores if isinstance(store.get(key), Tensor)), None)
        for name in STORES[:2] if stores else ():
            if store is None or store is vars(owner)[name]:
                watch.entry(vars(owner), name)
        if store is None:
            for each in stores:
                watch.entry(each, key)
            return (
                f"a model without its own `{'.'.join([*layers, key])}`: a layer has been replaced or wrapped"
            )
        slots.append((store, sys.intern(key)))
    return slots


def name_in_pytorch(function: Any) -> str | None:
    """None unless it is PyTorch's; empty for one of our own, which switch dropout off."""
    if isinstance(function, types.BuiltinFunctionType):
        return function.__name__
    home = function.__globals__.get("__name__", "") if isinstance(function, types.FunctionType) else ""
    return "" if home.endswith(".quiet") else function.__name__ if home.partition(".")[0] == "torch" else None


@constant_when_compiled
def replaced_function(functions: tuple[tuple[str, str, str], ...]) -> str:
    for module, name, verified in functions:
        function = vars(sys.modules[module]).get(name)
        now = name_in_pytorch(function)
        if function is not None and (now is None or (now and verified and now != verified)):
            return f"another `{module}.{name}`: it has been replaced"
    return ""


@constant_when_compiled
def changed_variable(variables: tuple[tuple[str, str | None], ...]) -> str:
    """Of those that `forward` itself reads."""
    changed = [name for name, value in variables if os.environ.get(name) != value]
    return f"another value of the environment variable {changed[0]}" if changed else ""
