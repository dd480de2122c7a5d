"""Watches the original at work, once, when it is exported. study.json keeps what is learned."""

import contextlib
import json
import random
import sys
from typing import Any
from unittest import mock

import torch
from torch import Tensor, nn

from . import forms, quiet
from .dry_run import DryRun
from .errors import Unverified
from .facts import HOOKS, Comparison, Slot, find_slots
from .layouts import dense_layouts, holds_at_any_size, observed_layouts
from .manifest import ENTRIES, Entry
from .native import Watch
from .original import Model
from .reading import Description, Reads
from .samples import arguments_at, made
from .signature import Signature, listed_sizes
from .sizes import Sizes
from .tensors import is_derived, stores_of, tensors_in
from .tracing import trace_of

_RANDOM = "a `forward` that draws random numbers, as dropout does"


def _chance() -> list[Any]:
    numpy = sys.modules.get("numpy")
    its_state = numpy.random.get_state() if numpy else ("", "", 0)
    return [torch.get_rng_state().tolist(), random.getstate(), list(its_state[1]), its_state[2]]


class _Study:
    """Of one kernel, with the model in one setting."""

    def __init__(self, entry: Entry, setting: str) -> None:
        self.entry, self.setting, self.signature = entry, setting, Signature(entry)
        self.obstacle = ""
        self.model = made(Model, setting)
        self.settles = any(isinstance(m, nn.modules.lazy.LazyModuleMixin) for m in self.model.modules())
        if self.settles:
            self.model = made(Model, setting, settles=True)
        slots = find_slots(self.model, self.signature.weight_paths, Watch())
        if isinstance(slots, str):
            raise Unverified(slots)
        self.slots: list[Slot] = slots
        self.arguments = forms.form_of(arguments_at({}), [])
        forms.find_classes(self.arguments)
        self.dry_run = DryRun(self.model, self.signature, self.arguments)
        self.reads = Reads()
        self.results: list[forms.Form] = []
        self._watch_calls()

    def _object_to(self, obstacle: str) -> None:
        self.obstacle = self.obstacle or obstacle

    def _inputs(self, arguments: list[Any]) -> list[Tensor]:
        return tensors_in(arguments) + [store[key] for store, key in self.slots]

    def _whole(self) -> Description:
        return Description(self.model, self.slots, None, is_whole=True)

    def _call(self, sizes: Sizes, kinds: set[type]) -> None:
        arguments = arguments_at(sizes)
        form, inputs = forms.form_of(arguments, []), self._inputs(arguments)
        changed = set(self.signature.changed.values())
        values = [None if isinstance(tensor, nn.Parameter) else tensor.clone() for tensor in inputs]
        values = [inputs[place].clone() if place in changed else kept for place, kept in enumerate(values)]
        shapes, chance = [tensor.shape for tensor in inputs], _chance()
        with self.reads.recording(kinds):
            returned = self.model.forward(*arguments)
        self.results.append(forms.form_of(returned, []))
        if _chance() != chance:
            self._object_to(_RANDOM)
        if forms.form_of(arguments, []) != form or shapes != [tensor.shape for tensor in inputs]:
            self._object_to("a `forward` that changes the form of its arguments")
        derived = {
            (id(store), key)
            for module in self.model.modules()
            for store in stores_of(module)
            for key in store
            if is_derived(module, key)
        }
        for place, (store, key) in enumerate(self.slots, self.signature.argument_count):
            now, value = store.get(key), values[place]
            is_same = now is inputs[place] and (value is None or torch.allclose(now, value, 0, 0, True))
            if not is_same and place not in changed and (id(store), key) not in derived:
                self._object_to(f"a `forward` that changes `{self.signature.inputs[place].name}`")
            # The next call starts from the same state, as a cache may be full after a few.
            store[key] = inputs[place] if is_same or value is None else inputs[place].copy_(value)

    def _watch_calls(self) -> None:
        if any(getattr(self.model, name) for name in HOOKS) or Model.__call__ is not nn.Module.__call__:
            self._object_to("hooks or a `__call__` of its own")
        first = self._whole()
        self._call({}, first.kinds)
        settled = self._whole()
        self.settles |= bool(first.first_change(settled))
        for sizes in listed_sizes():
            self._call(sizes, settled.kinds)
        if name := settled.first_change(self._whole()):
            self._object_to(f"a `forward` that changes `{name}`")

    def does_as(self, other: "_Study") -> bool:
        """Whether the two run the same operators on the same tensors, dropout aside."""
        with contextlib.ExitStack() as undo:
            for module, name, replacement in quiet.functions_without_dropout():
                undo.enter_context(mock.patch.object(module, name, replacement))
            samples = (self._inputs(arguments_at(sizes)) for sizes in listed_sizes())
            traces = ((trace_of(self.dry_run, each), trace_of(other.dry_run, each)) for each in samples)
            return all(own.steps == its.steps for own, its in traces)

    def _result_form(self) -> forms.Form:
        form, count = self.results[0], self.signature.result_count
        stand_ins = [torch.empty(0) for _ in range(count)]
        with contextlib.suppress(Exception):  # whatever a class of the user's raises
            forms.find_classes(form)
            rebuilt = None if "'drawn'" in str(form) else forms.filled(form, stand_ins)
            is_same = forms.form_of(rebuilt, []) == form and len(tensors_in(rebuilt)) == count
            if is_same and all(other == form for other in self.results):
                return form
        self._object_to("a `forward` that returns more than tensors and constants")
        return forms.form_of(tuple(stand_ins), [])

    def _layouts(self, samples: list[list[Tensor]]) -> Any:
        """If they are the same at every size."""
        found = set()
        try:
            for inputs in samples:
                copies = self.dry_run.copies_of(inputs)
                found.add(observed_layouts(self.signature, copies, self.dry_run.outputs(copies)))
        except Unverified as error:
            self._object_to(error.args[0])
            return dense_layouts(self.signature)
        layouts = found.pop()
        return layouts if not found and (len(samples) == 1 or holds_at_any_size(layouts)) else None

    def _serves_evaluation(self, description: Description) -> bool:
        model = made(Model, "evaluation", self.settles)
        comparison = Comparison(tuple(description.objects), None, None, Watch())
        return not self.obstacle and not comparison.difference(model, ("object", 0), "")

    def _switched_off(self) -> str:
        plain = made(Model, "evaluation").train(self.setting != "evaluation")
        layers: list[Any] = [module for module in plain.modules() if module.training]
        drops = self.setting == "layers" or any(
            isinstance(layer, quiet.DROPOUT_LAYERS)
            or (isinstance(layer, quiet.LAYERS_WITH_DROPOUT) and layer.dropout)
            for layer in layers
        )
        parts = ["dropout off"] * drops + ["running statistics not updated"] * quiet.freeze_statistics(plain)
        return " and ".join(parts)

    def findings(self) -> dict[str, Any]:
        samples = [self._inputs(arguments_at(sizes)) for sizes in listed_sizes()]
        samples = [[tensor.detach().contiguous() for tensor in inputs] for inputs in samples]
        checks, reads_values = set(), not self.entry["has_graph"]
        for trace in (trace_of(self.dry_run, sample) for sample in samples):
            checks.add(trace.index_checks())
            reads_values |= trace.reads_values
        description = Description(self.model, self.slots, self.reads, is_whole=reads_values)
        inputs = self._inputs(arguments_at({}))
        firsts = {id(tensor): place for place, tensor in reversed(list(enumerate(inputs)))}
        found = {
            "setting": self.setting,
            "settles": self.settles,
            "objects": description.objects,
            "modules": description.modules,
            "variables": sorted(self.reads.variables.items()),
            "arguments": self.arguments,
            "results": self._result_form(),
            "layouts": self._layouts(samples),
            "default_dtype": str(torch.get_default_dtype()),
            "index_checks": checks.pop() if len(checks) == 1 else None,
            "functions": self.reads.functions(),
            "reads_values": reads_values,
            "signed": [
                place for place, tensor in enumerate(inputs) if tensor.is_signed() and (tensor < 0).any()
            ],
            "ties": [(p, firsts[id(t)]) for p, t in enumerate(inputs) if firsts[id(t)] != p],
            "switched_off": self._switched_off(),
        }
        return found | {"obstacle": self.obstacle, "serves_evaluation": self._serves_evaluation(description)}


def _findings(entry: Entry) -> dict[str, Any]:
    study = _Study(entry, "evaluation" if entry["eval"] else "training")
    if study.obstacle == _RANDOM and not entry["eval"]:
        other = _Study(entry, "layers")
        if not other.obstacle and other.does_as(study):
            return other.findings()
    return study.findings()


def study() -> dict[str, Any]:
    """The text of study.json, and for each kernel what the exporter has to know."""
    with torch.no_grad():
        kernels = [_findings(entry) for entry in ENTRIES]
    told = ("obstacle", "switched_off", "serves_evaluation")
    return {"text": json.dumps(kernels) + "\n", "kernels": [{k: each[k] for k in told} for each in kernels]}
