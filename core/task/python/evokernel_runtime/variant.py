"""A kernel, with all that was learned of the original that it stands for."""

import functools
import importlib
import json
import sys
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from . import build, forms
from .dry_run import DryRun
from .facts import Comparison, Slot, changed_variable, replaced_function
from .layouts import Layout, holds_at_any_size, is_row_major, observed_layouts, order_of
from .manifest import ENTRIES, FOLDER, Entry
from .native import Watch
from .original import ROOT, Model
from .samples import made
from .signature import Signature


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


class Variant:
    def __init__(self, number: int, entry: Entry, study: dict[str, Any]) -> None:
        self.number, self.entry, self.signature = number, entry, Signature(entry)
        self.study = {key: _frozen(value) for key, value in study.items()}
        self.folder: str = entry["folder"]
        self.obstacle: str = study["obstacle"]
        self.arguments: forms.Form = self.study["arguments"]
        self.results: forms.Form = self.study["results"]
        self.all_floating = all(spec.dtype.is_floating_point for spec in self.signature.inputs)
        self._modules = [(importlib.import_module(ROOT + name), fact) for name, fact in self.study["modules"]]
        self._layouts: dict[Any, tuple[tuple[Layout, ...], tuple[bool, ...]]] = {}
        forms.find_classes(self.arguments)
        forms.find_classes(self.results)

    def mismatch(
        self, model: nn.Module, weights: Sequence[Tensor], slots: Sequence[Slot] | None, watch: Watch | None
    ) -> str:
        """What about the model's state was not verified, or nothing."""
        comparison = Comparison(self.study["objects"], weights, slots, watch)
        cause = comparison.difference(model, ("object", 0), "")
        for module, fact in self._modules:
            cause = cause or comparison.difference(module, fact, "")
        variables, functions = self.study["variables"], self.study["functions"]
        if watch is not None:
            if variables:
                watch.answer(functools.partial(changed_variable, variables))
            for module_name, name, _ in functions:
                watch.entry(vars(sys.modules[module_name]), name)
        return cause or changed_variable(variables) or replaced_function(functions)

    @property
    def prepares(self) -> bool:
        """Whether the kernel prepares its weights. It is built to find out."""
        return hasattr(build.library(self.folder), "prepared_bytes")

    def made(self, kind: Any) -> Any:
        return made(kind, self.study["setting"], self.study["settles"])

    @functools.cached_property
    def _reference(self) -> Any:
        with torch.inference_mode(False):
            return self.made(Model)

    def dry_run(self, model: nn.Module | None) -> DryRun:
        """The bare operator has no model, so one is made."""
        return DryRun(self._reference if model is None else model, self.signature, self.arguments)

    def layouts(
        self, model: nn.Module | None, tensors: Sequence[Tensor], wants_gradients: bool = False
    ) -> tuple[tuple[Layout, ...], tuple[bool, ...]]:
        """Also whether each output has a gradient. Only the original knows, so it runs once a case."""
        default_dtype = str(torch.get_default_dtype())
        is_usual = default_dtype == self.study["default_dtype"] and all(map(is_row_major, tensors))
        if is_usual and not wants_gradients and self.study["layouts"]:
            return self.study["layouts"], ()
        forms_of_memory = [(order_of(t), t.is_contiguous(), *(n == 1 for n in t.shape)) for t in tensors]
        case = default_dtype, *forms_of_memory, *(t.requires_grad for t in tensors if wants_gradients)
        if case in self._layouts:
            return self._layouts[case]
        dry_run = self.dry_run(model)
        copies = dry_run.copies_of(tensors)
        with torch.set_grad_enabled(wants_gradients):
            outputs = dry_run.outputs(copies)
        found = observed_layouts(self.signature, copies, outputs), tuple(o.requires_grad for o in outputs)
        if holds_at_any_size(found[0]):
            self._layouts[case] = found
        return found

    def index_checks(self, model: nn.Module | None, tensors: Sequence[Tensor]) -> tuple[Any, ...]:
        if (checks := self.study["index_checks"]) is not None:
            return tuple(checks)
        from .tracing import trace_of  # they differ from size to size

        return trace_of(self.dry_run(model), [t.contiguous() for t in tensors]).index_checks()


_STUDIES = json.loads((FOLDER / "study.json").read_text(encoding="utf-8"))
VARIANTS = [Variant(number, entry, _STUDIES[number]) for number, entry in enumerate(ENTRIES)]
