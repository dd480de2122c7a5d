"""Reads a task's text from the engine, asks it for each module that is imported, and answers with the cut."""

import json
import sys
import warnings
from typing import Any

from .liveness import Liveness
from .modules import Program
from .rewrite import rewrite

DESCRIPTOR = 3
MOST_FRAMES = 4000


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(MOST_FRAMES)
    with (
        open(DESCRIPTOR, encoding="utf-8", closefd=False) as answers,
        open(DESCRIPTOR, "w", encoding="ascii", closefd=False) as questions,
    ):

        def send(**message: Any) -> None:
            print(json.dumps(message), file=questions, flush=True)

        def read(path: str) -> str | None:
            send(read=path)
            text: str | None = json.loads(answers.readline())
            return text

        try:
            task = json.loads(answers.readline())
            liveness = Liveness(Program(task["file"], task["text"], read))
            liveness.settle()
            send(modules={each.file: rewrite(each, liveness) for each in liveness.imported if each.file})
        except SyntaxError as error:
            send(error=f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}")
        except (RecursionError, MemoryError):
            send(error=f"{task['file']}: it, or a module beside it, is nested too deeply to be read")


main()
