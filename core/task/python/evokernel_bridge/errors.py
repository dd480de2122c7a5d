"""Turns what a task raises into one line that names the file, the line and the cause."""

import errno
import re
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager

_SHORTAGES = {errno.ENOMEM, errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.EIO}
# PyTorch and its libraries report these as a plain RuntimeError.
_SHORTAGE_WORDS = re.compile(
    "allocate memory|bad_alloc|out of memory|not enough memory|start new thread|temporarily unavailable"
)


class TaskError(Exception):
    """The task, or what was asked of it, is wrong."""


class PassingFault(Exception):
    """The machine failed, and the same request may well succeed later. Nothing may be kept of this one."""


def raise_if_passing(error: BaseException) -> None:
    """For code that takes an exception as an answer."""
    cause: BaseException | None = error
    while cause is not None:
        is_of_machine = isinstance(cause, OSError) and cause.errno in _SHORTAGES
        if (
            is_of_machine
            or isinstance(cause, MemoryError | PassingFault)
            or _SHORTAGE_WORDS.search(str(cause))
        ):
            raise PassingFault(cause_of(cause)) from None
        cause = cause.__cause__


def cause_of(error: BaseException) -> str:
    lines = str(error).strip().splitlines()
    return f"{type(error).__name__}: {lines[0]}" if lines else type(error).__name__


def locate(error: BaseException, files: Collection[str]) -> str | None:
    """Describes `error` by its innermost frame in one of `files`; None if it has none."""
    if isinstance(error, SyntaxError) and error.filename in files:
        return f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    return f"{frames[-1].filename}:{frames[-1].lineno}: {cause_of(error)}" if frames else None


@contextmanager
def blaming_task(doing: str, files: Collection[str]) -> Iterator[None]:
    """A call into the task can fail outside any of its lines, as when it is given too few arguments."""
    try:
        yield
    except Exception as error:
        if locate(error, files):
            raise
        raise TaskError(f"{doing}: {cause_of(error)}") from error
