"""Imports PyTorch once, then forks a child for each request, so that no task sees another's state."""

# ruff: noqa: E402
import gc

# A third of the imports' time would go on looking for garbage among objects that are all there to stay.
gc.disable()

import ctypes
import os
import sys
import traceback

import torch

from . import actions, channel
from .channel import Message
from .errors import TaskError, locate
from .surroundings import Surroundings
from .task import Task

PR_SET_CHILD_SUBREAPER = 36


def answer(action: actions.Action, request: Message) -> Message:
    task, surroundings = Task.from_request(request), Surroundings(request)
    watch = request["action"] in actions.FIRST_RUNS
    try:
        os.chdir(request["folder"])
        torch.set_num_threads(request["threads"])
        torch.set_grad_enabled(False)
        with surroundings.given(watch):
            result = action(task, request)
        return {"result": result | surroundings.report() if watch else result}
    except TaskError as error:
        return {"task_error": f"{task.file}: {error}{surroundings.remedy(error)}"}
    except BaseException as error:  # a task may call sys.exit
        if place := locate(error, task.files):
            return {"task_error": place + surroundings.remedy(error)}
        if isinstance(error, RecursionError):
            return {
                "task_error": f"{task.file}: its code is nested too deeply for Python to parse or rewrite"
            }
        return {"fault": traceback.format_exc()}


def has_descendants() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def main() -> None:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    torch.set_num_threads(1)  # a thread pool would not survive the fork
    if sys.argv[1] == "tasks":
        actions.seed_generators()
    channel.send({"ready": True})
    while request := channel.receive():
        action = actions.prepare(request)
        gc.freeze()  # so that a child neither searches nor copies what it inherits
        # CUDA refuses the child of a process that has asked about it, as tracing does.
        # And in a forked child, some of PyTorch's functions, such as log1p, have taken ten times as long.
        is_last = request.get("device", "cpu") != "cpu" or request["action"] in actions.TIMINGS
        child = 0 if is_last else os.fork()
        if child == 0:
            try:
                gc.enable()
                channel.send(answer(action, request))
                if is_last:
                    channel.send({"exit": 0, "reusable": False})
            finally:
                os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        # What a task left running would see the next task; the engine then starts a new bridge.
        channel.send({"exit": status, "reusable": not has_descendants()})


main()
