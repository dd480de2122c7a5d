"""Notices when other work on the machine has delayed a timed call, by the rules for a kernel's calls."""

import contextlib
import os
import resource
import time
from typing import NamedTuple

HARMLESS_SHARE = 0.1
HARMLESS_MICROSECONDS = 5
# A thread that has waited this long for its core finds other work in the cache, and must refill it.
EVICTING_WAIT_MICROSECONDS = 1000
REFILL_MICROSECONDS = 50


class Moment(NamedTuple):
    figures: list[bytes]  # of each thread, not parsed until the call is over
    sleeps: int
    running_ns: int
    wall_ns: int


def _longest_wait(before: Moment, after: Moment) -> float:
    pairs = zip(before.figures, after.figures, strict=True)
    return (
        max((int(new.split()[1]) - int(old.split()[1]) for old, new in pairs if old and new), default=0) / 1e3
    )


def was_delayed(microseconds: float, prepared_from: Moment, start: Moment, end: Moment) -> bool:
    lost = _longest_wait(start, end)
    # Unless this thread slept, all of its absence was forced on it. Some systems count only in ticks.
    if end.sleeps == start.sleeps and end.running_ns > start.running_ns:
        lost = max(lost, (end.wall_ns - start.wall_ns - end.running_ns + start.running_ns) / 1e3)
    if _longest_wait(prepared_from, start) > EVICTING_WAIT_MICROSECONDS:
        lost += REFILL_MICROSECONDS
    return lost > HARMLESS_SHARE * microseconds + HARMLESS_MICROSECONDS


class Threads:
    """The scheduler's figures for the threads that this process has now."""

    def __enter__(self) -> "Threads":
        self._files: list[int] = []
        with contextlib.suppress(OSError):  # a system may keep none
            for thread in os.listdir("/proc/self/task"):
                self._files.append(os.open(f"/proc/self/task/{thread}/schedstat", os.O_RDONLY))
        return self

    def __exit__(self, *_: object) -> None:
        for file in self._files:
            os.close(file)

    def now(self) -> Moment:
        figures = [self._read(file) for file in self._files]
        sleeps = resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw
        return Moment(figures, sleeps, time.thread_time_ns(), time.perf_counter_ns())

    @staticmethod
    def _read(file: int) -> bytes:
        try:
            return os.pread(file, 96, 0)
        except ProcessLookupError:
            return b""
