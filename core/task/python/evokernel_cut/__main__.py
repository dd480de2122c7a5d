"""Reads a task's text from the engine, asks it for each module that is imported, and answers with the cut."""

import sys
import warnings
from typing import Any

from evokernel_bridge.channel import receive, send

from .liveness import Liveness
from .modules import Program
from .rewrite import rewrite

MOST_FRAMES = 4000


def read(path: str) -> Any:
    """The file's text, or None."""
    send({"read": path})
    return receive()


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(MOST_FRAMES)
    task: Any = receive()
    try:
        liveness = Liveness(Program(task["file"], task["text"], read))
        liveness.settle()
        send({"modules": {each.file: rewrite(each, liveness) for each in liveness.imported if each.file}})
    except SyntaxError as error:
        send({"error": f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"})
    except (RecursionError, MemoryError):
        send({"error": f"{task['file']}: it, or a module beside it, is nested too deeply to be read"})


main()
