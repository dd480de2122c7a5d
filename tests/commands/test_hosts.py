"""Runs through a real sshd and a real Slurm give the verdicts of a run on this machine."""

import json
import os
import shlex
import signal
from pathlib import Path

import daemons
import pytest
from conftest import BUILD, ENVIRONMENT
from daemons import output_of, wait_for

ADD = Path(__file__).parents[2] / "resources/doctor/add.py"
SQUARE = Path(__file__).parent / "workspaces/square.py"
SUITE = ("run", ADD, SQUARE, "--budget", 3)
DATA = Path(os.environ.get("XDG_DATA_HOME", Path.home() / ".local/share"))
OWN_PYTHON = DATA / "evokernel/python/bin/python"
PYTHON = os.environ.get("EVOKERNEL_PYTHON") or (str(OWN_PYTHON) if OWN_PYTHON.exists() else "python3")
# A shell would make mischief of this name, if it were not quoted.
FOLDER = BUILD.resolve() / "test-home/far host's $(false) folder"


@pytest.fixture
def set_hosts(tmp_path, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "evokernel").mkdir()

    def write(text="", **settings):
        settings = {"python": PYTHON, "folder": str(FOLDER)} | settings
        lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
        (tmp_path / "evokernel/hosts.toml").write_text("\n".join(["[rack]", *lines, text]))

    return write


def history(program):
    attempts = program("log")["attempts"]
    return [[a[field] for field in ("task", "number", "outcome", "latency_us", "reward")] for a in attempts]


@pytest.fixture(scope="module")
def local_history(new_program):
    program = new_program()
    program(*SUITE)
    assert len(history(program)) >= 4
    return history(program)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with daemons.sshd(tmp_path_factory.mktemp("sshd")) as configuration:
        yield {"ssh": "far", "ssh_options": ["-F", str(configuration)]}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slurm")
    with daemons.slurm(folder) as inside, daemons.sshd(folder, inside, inside[-1]) as configuration:
        yield inside, {"ssh": "far", "ssh_options": ["-F", str(configuration)]}


@pytest.fixture
def in_cluster(cluster, tmp_path, monkeypatch):
    """Puts the clients in the cluster's network. Gives a way to list its jobs."""
    (tmp_path / "bin").mkdir()
    for name in ("ssh", "salloc", "srun", "squeue", "scancel"):
        wrapper = tmp_path / "bin" / name
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.join(cluster[0])} /usr/bin/{name} "$@"\n')
        wrapper.chmod(0o755)
    monkeypatch.setitem(ENVIRONMENT, "PATH", f"{tmp_path}/bin:{ENVIRONMENT['PATH']}")
    return lambda columns="%i": output_of(*cluster[0], "squeue", "-h", "-o", columns).split()


def disturbed_run(evokernel, disturb):
    """Calls `disturb` after the first attempt, and gives all that the run then says."""
    run = evokernel.start(*SUITE)
    said = ""
    while " #1 " not in said and (line := run.stderr.readline()):
        said += line
    assert " #1 " in said, said
    disturb()
    said += run.stderr.read()
    run.communicate()
    assert run.returncode == 0, said
    return said


def test_a_dropped_connection_loses_and_repeats_nothing(
    evokernel, set_hosts, server, local_history, tmp_path
):
    sessions = tmp_path / "sessions"
    setup = f"echo a banner; echo $PPID >> {sessions}"
    set_hosts(**server, targets=["ascend-emu"], devices=[0, 1], setup=setup)

    def drop():
        (session,) = set(sessions.read_text().split())  # both workers share one connection
        os.kill(int(session), signal.SIGKILL)

    assert "will be tried again" in disturbed_run(evokernel, drop)
    assert history(evokernel) == local_history
    assert {a["host"].split(",")[0] for a in evokernel("log")["attempts"]} == {"rack"}


@pytest.mark.timed
def test_a_host_measures_and_compares_with_pytorch(evokernel, set_hosts, server):
    set_hosts(**server, container=["env", "IN_CONTAINER=1"], setup='test "$IN_CONTAINER" = 1')
    report = evokernel("run", ADD, "--budget", 2, "--target", "cpu", "--host", "rack")["tasks"][0]
    assert report["latency_kind"] == "measured" and report["baseline_us"] > 0
    assert {a["host"] for a in evokernel("log")["attempts"]} == {"rack"}


def test_an_unknown_host_key_is_refused(evokernel, set_hosts, server):
    set_hosts(ssh="far", ssh_options=["-o", "UserKnownHostsFile=/dev/null", *server["ssh_options"]])
    assert "Host key verification failed" in evokernel.text("doctor", "--host", "rack", status=3)
    error = evokernel("verify", ADD, ADD.with_suffix(".asc"), "--host", "rack", status=3)["error"]
    assert "Host key verification failed" in error
    assert evokernel("log")["attempts"] == []


def test_a_failing_set_up_script_is_named(evokernel, set_hosts):
    set_hosts(setup="echo no such module; false")
    assert "no such module" in evokernel.text("doctor", "--host", "rack", status=3)


def test_a_set_up_script_does_not_go_on_without_module(evokernel, set_hosts):
    set_hosts(setup="module load no-such-compiler || echo not loaded; echo went on; false")
    said = evokernel.text("doctor", "--host", "rack", status=3)
    # Where this machine has modules, it is the load that fails.
    assert "not loaded" in said or ("uses module" in said and "went on" not in said)
    assert "command not found" not in said


def test_a_set_up_script_arrives_whole_on_one_line(evokernel, set_hosts, server, tmp_path):
    (tmp_path / "init").mkdir()
    (tmp_path / "init/bash").write_text('module() { printf "%s\\n" "$@"; }')
    script = f"MODULESHOME={tmp_path}\nmodule 'a\\n\\c!b' \\\n  100% >{tmp_path}/loaded\nfalse\n"
    strict = ["sh", "-c", 'test "$(printf %s "$*" | wc -l)" = 0 && exec "$@"', "sh"]
    set_hosts(**server, container=strict, setup=script)
    assert "failed with status 1" in evokernel.text("doctor", "--host", "rack", status=3)
    assert (tmp_path / "loaded").read_text() == "a\\n\\c!b\n100%\n"


def test_a_host_compiles_the_worker_from_source(evokernel, set_hosts):
    set_hosts(build=True)
    verdict = evokernel("verify", ADD, ADD.with_suffix(".cpp"), "--target", "cpu", "--host", "rack")
    assert verdict["outcome"] == "feasible" and verdict["sandbox"] != "none"


SLURM = '[rack.slurm]\npartition = "{}"\ntime = "30:00"\njobs = {}'


def test_a_suite_runs_in_one_allocation(evokernel, set_hosts, in_cluster, local_history):
    set_hosts(SLURM.format("kernels", 1), targets=["ascend-emu"])
    evokernel(*SUITE)
    assert evokernel.errors.count("has started") == 1
    assert history(evokernel) == local_history
    wait_for(lambda: not in_cluster())


def test_a_killed_job_loses_and_repeats_nothing(evokernel, set_hosts, cluster, in_cluster, local_history):
    set_hosts(SLURM.format("kernels", 2), targets=["ascend-emu"], **cluster[1])
    said = disturbed_run(evokernel, lambda: output_of(*cluster[0], "scancel", *in_cluster()))
    assert "will be tried again" in said
    assert history(evokernel) == local_history
    wait_for(lambda: not in_cluster())


def test_stopping_a_run_cancels_its_queued_job(evokernel, set_hosts, cluster, in_cluster):
    set_hosts(SLURM.format("closed", 1), targets=["ascend-emu"], **cluster[1])
    run = evokernel.start(*SUITE)
    wait_for(lambda: in_cluster("%T %l") == ["PENDING", "30:00"])
    run.send_signal(signal.SIGINT)
    run.communicate()
    wait_for(lambda: not in_cluster(), 30)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"sh": "far"}, "hosts.toml:4: `sh`: there is no such setting"),
        ({"ssh": "-v"}, "Use ssh_options"),
        ({"devices": 0}, "must be a list"),
        ({"devices": [1, 1]}, "names a device twice"),
        ({"targets": ["tpu"]}, "lists 'tpu'"),
        ({"text": "[rack.slurm]\njobs = 0"}, "from 1 to 256"),
        ({"text": "ssh ="}, "hosts.toml:4"),
    ],
)
def test_unsound_settings_are_refused(evokernel, set_hosts, settings, words):
    set_hosts(**settings)
    assert words in evokernel("run", ADD, status=2)["error"]


def test_an_unknown_host_is_refused(evokernel, set_hosts):
    set_hosts()
    assert "the hosts are: rack, local" in evokernel("run", ADD, "--host", "shelf", status=2)["error"]
