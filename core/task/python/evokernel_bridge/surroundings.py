"""Gives a task the files and variables that the user has passed, and notes what else it reaches for."""

import base64
import builtins
import contextlib
import functools
import importlib
import io
import os
import pathlib
import re
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from .channel import Message
from .errors import TaskError

_OURS = {"torch", "functorch", "torchgen", "torch_npu", "numpy", __package__}
# They read a file or a variable for whoever calls them.
_FILE_READERS = (
    "torch.serialization",
    "torch.jit._serialization",
    "torch.export",
    "numpy.lib.",
    "numpy.core.memmap",
    "numpy._core.memmap",
)
_VARIABLE_READERS = ("os", "collections.abc", "_collections_abc", "posixpath", __name__)
# Python's own modules read files for their callers too, except these.
_READ_FOR_THEMSELVES = {"importlib", "linecache", "inspect", "tempfile", "platform", "mimetypes"}
# What installed libraries ask about the machine and the account, rather than about the task.
_HOUSEKEEPING = re.compile(
    "^(CI|TZ|PWD|SHELL|EDITOR|PAGER|DISPLAY|COLUMNS|LINES|TE?MP)$|^(_|LC_|LANG|XDG_|HF_|SSH_|SSL_|SLURM_|PYT)|"
    "^(CUDA|CONDA|VIRTUAL_ENV|MPL|OMP_|MKL_|ASCEND_|GITHUB_)|"
    "HOME|PATH|_DIR|CACHE|USER|TERM|COLOR|PROXY|TOKEN|KEY|SECRET|LOG|VERBOS|OFFLINE|CA_BUNDLE",
    re.IGNORECASE,
)
_PATH_FUNCTIONS = [(builtins, "open"), (io, "open")]
_PATH_FUNCTIONS += [(os, name) for name in ("open", "stat", "lstat", "access", "listdir", "scandir")]
_SYSTEM = ("/proc/", "/sys/", "/dev/")
_open, _stat = os.open, os.stat


def _exists(path: str) -> bool:
    try:
        _stat(path)
    except (OSError, ValueError):
        return False
    return True


def _is_forbidden(path: str) -> bool:
    """Landlock lets a hidden file be seen, and not opened."""
    try:
        os.close(_open(path, os.O_RDONLY | os.O_NONBLOCK))
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _is_under(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if _module_of(frame) != __name__:
            yield frame
        frame = frame.f_back


class Surroundings:
    """The task's folder is the working directory. Files from elsewhere are kept aside."""

    def __init__(self, request: Message) -> None:
        self.task = request["task"]
        self.root, self.folder, self.packages = request["root"], request["folder"], request["packages"]
        self.home, self.scratch = os.environ["HOME"], os.environ["TMPDIR"]
        self.own = {"evokernel_task", *(re.split("[/.]", file)[0] for file in self.task["modules"])}
        self.sources = {f"{self.task['name']}.py", *self.task["modules"]}
        self.places: dict[str, str] = {}
        self.is_watching = False
        self.libraries: set[str] = set()
        self.files_read: set[str] = set()
        self.passed_and_used: set[str] = set()
        self.missing_files: dict[str, None] = {}
        self.missing_variables: dict[str, None] = {}

    @contextlib.contextmanager
    def given(self, watch: bool) -> Iterator[None]:
        os.environ.update(self.task["variables"])
        for file in self.task["files"]:
            for name in file["names"]:
                place = self.places[name] = self._aside(name) or os.path.normpath(f"{self.folder}/{name}")
                os.makedirs(os.path.dirname(place), exist_ok=True)
                pathlib.Path(place).write_bytes(base64.b64decode(file["base64"]))
        if watch or any(map(self._aside, self.places)):
            self._intercept_files()
        if watch:
            self._watch_variables()
            self._watch_imports()
        self.is_watching = watch
        try:
            yield
        finally:
            self.is_watching = False
            for place in self.places.values():  # the folder goes to the cache
                pathlib.Path(place).unlink(missing_ok=True)

    def _aside(self, name: str) -> str | None:
        return f"{self.root}/elsewhere/{name}" if name.startswith(("/", "~/")) else None

    def _name_of(self, path: str) -> str:
        if _is_under(path, self.root):
            return os.path.relpath(path, self.folder)
        return f"~/{os.path.relpath(path, self.home)}" if _is_under(path, self.home) else path

    def _asker(self, is_go_between: Callable[[str], bool]) -> str:
        """Gives "own" for the user's code, "installed" for a library's, and nothing for PyTorch's or ours."""
        frame = next((each for each in _callers() if not is_go_between(_module_of(each))), None)
        top = _module_of(frame).partition(".")[0] if frame else ""
        if frame is None or top not in self.own | self.libraries:
            return ""
        return "installed" if re.search("/(site|dist)-packages/", frame.f_code.co_filename) else "own"

    def _intercept_files(self) -> None:
        def intercepted(function: Callable[..., Any], action: str) -> Callable[..., Any]:
            @functools.wraps(function)
            def call(*arguments: Any, **keywords: Any) -> Any:
                if not arguments and (named := keywords.keys() & {"file", "path"}):
                    arguments = (keywords.pop(named.pop()),)
                path, *rest = arguments or ["."]
                if isinstance(path, str | bytes | os.PathLike) and keywords.get("dir_fd") is None:
                    mode = rest[0] if rest else keywords.get("mode", "r")
                    writes = action == "open" and (
                        mode & os.O_CREAT if isinstance(mode, int) else "r" not in mode
                    )
                    path = path if writes else self._reach(path, action)
                return function(path, *rest, **keywords)

            return call

        # Python 3.10's pathlib has its own references to them.
        accessor = getattr(pathlib, "_NormalAccessor", None)
        for owner, action in _PATH_FUNCTIONS:
            function = intercepted(getattr(owner, action), action)
            if getattr(accessor, action, None) is getattr(owner, action):
                setattr(accessor, action, staticmethod(function))
            setattr(owner, action, function)

    def _reach(self, given: Any, action: str) -> Any:
        """Notes that the path is asked for, and gives the one to use."""
        path = os.path.abspath(os.fsdecode(given))
        name = self._name_of(path)
        if name in self.places:
            self.passed_and_used.add(name)
            return self.places[name]
        aside, lists = self._aside(name), action in ("listdir", "scandir")
        if aside and _exists(aside) and not _exists(path):
            return aside
        if self.is_watching and not _is_under(path, self.scratch):
            self._note_file(path, name, action == "open", lists)
        return given

    def _note_file(self, path: str, name: str, reads: bool, lists: bool) -> None:
        def is_go_between(module: str) -> bool:
            top = module.partition(".")[0]
            is_pythons = top in sys.stdlib_module_names and top not in self.own | _READ_FOR_THEMSELVES
            return is_pythons or module.startswith((*_FILE_READERS, "importlib.resources"))

        asker, is_beside = self._asker(is_go_between), not self._aside(name)
        is_ours = _is_under(path, self.home)
        if not asker or (name in self.sources and not reads):
            return
        is_in_library = any(_is_under(path, folder) for folder in self.packages)
        is_users = asker == "own" and not f"{path}/".startswith(_SYSTEM)
        if lists and (is_beside or (is_users and not is_in_library and not path.startswith("/usr/"))):
            self.missing_files[f"{name}/"] = None
        elif not _exists(path) or (reads and _is_forbidden(path)):
            is_resolving = any(each.f_code.co_name == "realpath" for each in _callers())
            if (asker == "own" or is_beside) and not is_resolving:
                self.missing_files[name] = None
        elif reads and not is_ours and (is_in_library or is_users):
            self.files_read.add(path)

    def _watch_variables(self) -> None:
        kind: Any = type(os.environ)
        get, walk = kind.__getitem__, kind.__iter__

        def note(name: str) -> None:
            asker = self._asker(_VARIABLE_READERS.__contains__)
            if asker == "own" or (asker and not _HOUSEKEEPING.search(name)):
                self.missing_variables[name] = None

        def noting_get(environment: Any, name: Any) -> Any:
            try:
                return get(environment, name)
            except KeyError:
                note(os.fsdecode(name))
                raise

        def noting_walk(environment: Any) -> Any:
            # What is looked up in a copy cannot be seen, so any name that the task spells may be.
            if self._asker(_VARIABLE_READERS.__contains__) == "own":
                texts = "\n".join([self.task["text"], *self.task["modules"].values()])
                for name in set(re.findall(r"""["'](\w+)["']""", texts)) - set(walk(os.environ)):
                    note(name)
            return walk(environment)

        kind.__getitem__, kind.__iter__ = noting_get, noting_walk

    def _watch_imports(self) -> None:
        def noting(function: Callable[..., Any]) -> Callable[..., Any]:
            def call(name: str, *arguments: Any, **keywords: Any) -> Any:
                top, importer = name.partition(".")[0], _module_of(sys._getframe(1)).partition(".")[0]
                is_relative = keywords.get("level", arguments[3] if len(arguments) > 3 else 0)
                is_known = top in self.own or top in _OURS or top in sys.stdlib_module_names
                if (
                    top
                    and not (is_relative or is_known)
                    and (importer in self.own or importer in self.libraries)
                ):
                    self.libraries.add(top)
                return function(name, *arguments, **keywords)

            return call

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            is_by_path = event == "ctypes.dlopen" and self.is_watching and "/" in str(arguments[0])
            if is_by_path and self._asker(lambda module: module in ("ctypes", "torch._ops")):
                self.files_read.add(os.path.abspath(arguments[0]))

        builtins.__import__ = noting(builtins.__import__)
        importlib.import_module = noting(importlib.import_module)
        sys.addaudithook(audit)

    def _on_search_path(self, path: str) -> str:
        """Its name as Python would find it again, wherever the library is installed."""
        for folder in sorted(self.packages, key=len, reverse=True):
            name = os.path.relpath(path, folder)
            found = next(filter(_exists, (f"{each}/{name}" for each in self.packages)), "")
            if _is_under(path, folder) and os.path.normpath(found) == path:
                return name
        return path

    def report(self) -> Message:
        files = set(self.files_read)
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in self.libraries:
                file = getattr(module, "__dict__", {}).get("__file__")
                archive = getattr(getattr(module, "__dict__", {}).get("__loader__"), "archive", None)
                files.update(os.path.abspath(each) for each in (file, archive) if isinstance(each, str))
        kept = [file for file in files if os.path.isfile(file) and not _is_under(file, self.home)]
        return {
            "needs": {
                "libraries": dict.fromkeys(map(self._on_search_path, kept), ""),
                "missing_files": sorted(self.missing_files),
                "missing_variables": sorted(self.missing_variables),
            },
            "used_files": sorted(self.passed_and_used),
        }

    def remedy(self, error: BaseException) -> str:
        """What to add to the message of a task that has failed."""
        if isinstance(error, TaskError) and not error.__cause__:
            return ""
        flags = [f"--file {name}" for name in self.missing_files if name not in self.task["hidden"]][-3:]
        flags += [f"--env {name}" for name in self.missing_variables if name not in self.task["hidden"]][-3:]
        if not flags and isinstance(error, FileNotFoundError | PermissionError):
            flags = ["--file PATH"]
        advice = f". The sandbox hides your files and variables; pass what it asks for with {' '.join(flags)}"
        return advice if flags else ""
