"""The task that the kernel was verified against, with helper modules that no other program shares."""

import ast
import contextlib
import functools
import importlib
import importlib.machinery
import importlib.util
import os
import sys
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .manifest import FOLDER, MANIFEST
from .sizes import Sizes, set_sizes

ROOT = f"{__package__}_original"
HOME = FOLDER / MANIFEST["original"]["folder"]
_OWN_NAMES = {file.relative_to(HOME).parts[0].removesuffix(".py") for file in HOME.rglob("*.py")}


def own_name(name: str) -> str:
    return f"{ROOT}.{name}" if name.partition(".")[0] in _OWN_NAMES else name


def _import_own(name: str, *args: Any, **kwargs: Any) -> Any:
    """`__import__`, which gives the outermost package unless names are wanted from the innermost."""
    module = __import__(own_name(name), *args, **kwargs)
    return sys.modules[own_name(name.partition(".")[0])] if module.__name__ == ROOT else module


class _OwnImports(ast.NodeTransformer):
    """Points a file's imports of its neighbours into `ROOT`."""

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        lines = []
        for alias in node.names:
            name, outermost = own_name(alias.name), alias.name.partition(".")[0]
            if alias.asname or name == alias.name:
                lines.append(ast.unparse(ast.Import([ast.alias(name, alias.asname)])))
            else:
                lines += [f"import {name} as {outermost}", f"from {ROOT} import {outermost}"]
        return [ast.copy_location(ast.parse(line).body[0], node) for line in lines]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if node.module and not node.level:
            node.module = own_name(node.module)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
        if called == "__import__":
            node.func = ast.Name("__import_own__", ast.Load())
        elif called == "import_module" and node.args:
            node.args[0] = ast.Call(ast.Name("__own_name__", ast.Load()), [node.args[0]], [])
        return node


@contextlib.contextmanager
def _surroundings() -> Iterator[None]:
    """The files and variables that the task was given. A variable that the user has set keeps its value."""
    given = MANIFEST["original"]["variables"]
    lacking = {name: value for name, value in given.items() if name not in os.environ}
    with contextlib.ExitStack() as undo:
        if MANIFEST["original"]["has_files"]:
            undo.callback(os.chdir, os.getcwd())
            os.chdir(HOME)
        for name, value in lacking.items():
            os.environ[name] = value
            undo.callback(os.environ.pop, name, None)
        yield


def _surrounded(function: Callable[..., Any]) -> Callable[..., Any]:
    needs_none = not MANIFEST["original"]["has_files"] and not MANIFEST["original"]["variables"]
    return function if needs_none else _surroundings()(function)


def _execute(module: types.ModuleType, file: Path, sizes: Sizes) -> None:
    tree = ast.parse(file.read_bytes(), str(file))
    set_sizes(tree, sizes)
    tree = ast.fix_missing_locations(_OwnImports().visit(tree))
    vars(module).update(__file__=str(file), __own_name__=own_name, __import_own__=_import_own)
    with _surroundings():
        exec(compile(tree, str(file), "exec"), vars(module))
    sys.path[:] = [entry for entry in sys.path if not Path(entry).is_relative_to(FOLDER / "original")]


class _Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: types.ModuleType) -> None:
        _execute(module, Path(self.path), {})


class _Finder:
    def find_spec(self, name: str, path: Any, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name.startswith(f"{ROOT}.") else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


def _load() -> types.ModuleType:
    spec = importlib.machinery.ModuleSpec(ROOT, None, is_package=True)
    spec.submodule_search_locations = [str(HOME)]
    sys.modules[ROOT] = importlib.util.module_from_spec(spec)
    sys.meta_path.insert(0, _Finder())
    return importlib.import_module(f"{ROOT}.evokernel_task")


_task = _load()
Model: Any = _task.Model
if (_constructor := _surrounded(Model.__init__)) is not Model.__init__:
    Model.__init__ = _constructor
get_inputs = _surrounded(_task.get_inputs)
get_init_inputs = _surrounded(getattr(_task, "get_init_inputs", list))


@functools.cache
def _get_inputs_at(*sizes: tuple[str, int]) -> Callable[[], Any]:
    module = types.ModuleType(_task.__name__)
    module.__package__ = ROOT
    _execute(module, HOME / "evokernel_task.py", dict(sizes))
    return _surrounded(module.get_inputs)


def inputs_at(sizes: Sizes) -> list[Any]:
    """What `get_inputs` gives at these values of the sizes that vary."""
    is_usual = sizes.items() <= MANIFEST["sizes"].items()
    arguments = (get_inputs if is_usual else _get_inputs_at(*sizes.items()))()
    return list(arguments) if isinstance(arguments, list | tuple) else [arguments]
