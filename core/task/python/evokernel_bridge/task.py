"""Runs a task's text as a module."""

import ast
import contextlib
import importlib.abc
import importlib.machinery
import os
import sys
import tokenize
import types
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from evokernel_runtime.sizes import Sizes, set_sizes

from .channel import Message
from .errors import TaskError
from .portable import portable_tree

# Is given a module's tree, and the namespace that it will run in.
Rewrite = Callable[[ast.Module, dict[str, Any]], ast.Module]


def _run(tree: ast.Module, file: str, module: types.ModuleType, rewrite: Rewrite | None) -> None:
    exec(compile(rewrite(tree, vars(module)) if rewrite else tree, file, "exec"), vars(module))


class _Neighbours(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Serves the modules beside the task from their text, since the sandbox does not show their files."""

    def __init__(
        self, modules: dict[str, str], device: str, folder: str = "", rewrite: Rewrite | None = None
    ) -> None:
        self.rewrite = rewrite
        self.modules = modules
        self.folder = folder  # where a package's other modules are, if it can be seen
        self.device = device
        self.loaded: list[str] = []

    def find_spec(self, name: str, *_: object, **__: object) -> importlib.machinery.ModuleSpec | None:
        stem = name.replace(".", "/")
        if f"{stem}.py" in self.modules:
            return importlib.machinery.ModuleSpec(name, self, origin=f"{stem}.py")
        if any(file.startswith(f"{stem}/") for file in self.modules):
            spec = importlib.machinery.ModuleSpec(name, self, origin=f"{stem}/__init__.py", is_package=True)
            spec.submodule_search_locations = [f"{self.folder}/{stem}"] if self.folder else []
            return spec
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        file = module.__spec__.origin
        self.loaded.append(module.__name__)
        module.__file__ = os.path.abspath(file)
        tree = portable_tree(self.modules.get(file, ""), file, self.device)
        _run(tree, file, module, self.rewrite)

    def install(self) -> None:
        for earlier in [finder for finder in sys.meta_path if isinstance(finder, _Neighbours)]:
            sys.meta_path.remove(earlier)
            for name in earlier.loaded:
                sys.modules.pop(name, None)
        sys.meta_path.insert(0, self)


@dataclass(frozen=True)
class Task:
    """A KernelBench file, with the sizes, type and mode to run it in."""

    text: str
    file: str = "task.py"
    modules: dict[str, str] = field(default_factory=dict)
    sizes: Sizes = field(default_factory=dict)
    dtype: torch.dtype | None = None
    evaluation_mode: bool = False
    # The listed values of each size that varies; `sizes` has a call's.
    varying: dict[str, list[int]] = field(default_factory=dict)
    rewrite: Rewrite | None = None

    @staticmethod
    def from_request(request: Message) -> "Task":
        source = request["task"]
        dtype = getattr(torch, request["dtype"]) if request["dtype"] else None
        file = f"{source['name']}.py"
        sizes, varying = request["sizes"], request["varying"]
        return Task(source["text"], file, source["modules"], sizes, dtype, request["eval"], varying)

    @property
    def files(self) -> set[str]:
        return {self.file, *self.modules}

    def at(self, sizes: Sizes) -> "Task":
        return replace(self, sizes=sizes)

    def at_greatest(self) -> "Task":
        return self.at(self.sizes | {name: values[-1] for name, values in self.varying.items()})

    def tree(self, device: str = "cpu") -> ast.Module:
        tree = portable_tree(self.text, self.file, device)
        set_sizes(tree, self.sizes)
        return tree

    def runnable_modules(self) -> dict[str, str]:
        runnable = {}
        for file, text in self.modules.items():
            with contextlib.suppress(SyntaxError):  # then the task cannot be importing it
                runnable[file] = ast.unparse(portable_tree(text, file, "cpu"))
        return runnable

    def offer_whole_modules(self, folder: str, device: str) -> None:
        """Until the next load, for other code of the user's in `folder`, which may need what was cut."""
        whole = dict(self.modules)
        for file in whole:
            with (
                contextlib.suppress(OSError, SyntaxError, ValueError),
                tokenize.open(f"{folder}/{file}") as text,
            ):
                whole[file] = text.read()
        _Neighbours(whole, device, folder).install()

    def load(self, device: str = "cpu") -> types.ModuleType:
        _Neighbours(self.modules, device, rewrite=self.rewrite).install()
        module = sys.modules["evokernel_task"] = types.ModuleType("evokernel_task")
        module.__file__ = os.path.abspath(self.file)
        _run(self.tree(device), self.file, module, self.rewrite)
        for name, kind in (("Model", "class"), ("get_inputs", "function")):
            if not callable(getattr(module, name, None)):
                raise TaskError(f"it defines no {kind} `{name}`")
        return module
