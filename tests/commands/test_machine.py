"""What the machine does to a run is never held against a kernel."""

import contextlib
import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import BUILD, ENVIRONMENT

TASK = """
import torch
class Model(torch.nn.Module):
    def forward(self, x):
        return x + x
def get_inputs(): return [torch.randn(4096)]
"""

KERNEL = """
#include <cstdint>
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void*) {
    for (int i = 0; i < 4096; ++i) ((float*)out[0])[i] = 2 * ((float*)in[0])[i];
}
"""


@pytest.fixture
def verify(evokernel, tmp_path):
    """Starts `verify` on a source, in a process that `prepare` has changed."""
    (tmp_path / "twice.py").write_text(TASK)

    def start(source, prepare=None):
        (tmp_path / "kernel.cpp").write_text(source)
        command = [BUILD / "bin/evokernel", "verify", "twice.py", "kernel.cpp", "--target", "cpu", "--json"]
        return subprocess.Popen(
            [*command, "--workspace", evokernel.workspace],
            cwd=tmp_path,
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            preexec_fn=prepare,
        )

    return start


def answer_of(process):
    return json.loads(process.communicate()[0])


def runner_under(ancestor):
    parents, runners = {}, []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            head, _, tail = status.read_text().rpartition(")")
            process = int(status.parent.name)
            parents[process] = int(tail.split()[1])
            if "(evokernel-runne" in head:
                runners.append(process)
    for runner in runners:
        process = runner
        while process in parents and process != ancestor:
            process = parents[process]
        if process == ancestor:
            return runner
    return None


def test_a_kernel_that_is_killed_from_outside_has_no_verdict(evokernel, verify):
    process = verify(KERNEL.replace("for (int i", "for (volatile int spin = 1; spin;) {} for (int i"))
    while not (runner := runner_under(process.pid)):
        assert process.poll() is None
        time.sleep(0.1)
    os.kill(runner, signal.SIGKILL)
    assert "ended it" in answer_of(process)["error"]
    assert process.returncode == 3
    assert evokernel("log")["attempts"] == []


def test_too_few_open_files_leave_the_task_solvable(evokernel, verify, tmp_path):
    # The comment keeps it out of the cache of builds.
    source = f"{KERNEL}// {tmp_path} {time.time()}"
    for files in (20, 26, 32):
        process = verify(
            source, lambda files=files: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
        )
        answer = answer_of(process)
        assert process.returncode in (0, 3), answer
    assert answer_of(verify(source))["outcome"] == "feasible"
    assert {attempt["outcome"] for attempt in evokernel("log")["attempts"]} == {"feasible"}
