"""A real sshd and a real Slurm on loopback, with throw-away keys and settings."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"


def need(*programs):
    for program in programs:
        if not shutil.which(program, path=PATH):
            pytest.skip(f"{program} is not installed")


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


@contextmanager
def daemon(log, *command):
    with log.open("w") as file:
        process = subprocess.Popen(command, env=os.environ | {"PATH": PATH}, stdout=file, stderr=file)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


SERVER_SETTINGS = """ListenAddress 127.0.0.1:{1}
HostKey {0}/host_key
AuthorizedKeysFile {0}/user_key.pub
PidFile none
UsePAM no
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
SetEnv HOME={0} {2}
"""
CLIENT_SETTINGS = """Host far
HostName 127.0.0.1
Port {1}
User {2}
IdentityFile {0}/user_key
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile {0}/known_hosts
StrictHostKeyChecking yes
"""


@contextmanager
def sshd(folder, inside=(), environment="UNUSED=1"):
    """Gives a client's configuration, in which the server is `far`."""
    need("sshd", "ssh", "ssh-keygen")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    for key in ("host_key", "user_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host_key.pub').read_text()}")
    (folder / "sshd_config").write_text(SERVER_SETTINGS.format(folder, port, environment))
    (folder / "ssh_config").write_text(CLIENT_SETTINGS.format(folder, port, getpass.getuser()))
    log = folder / "sshd.log"
    with daemon(log, *inside, shutil.which("sshd", path=PATH), "-D", "-e", "-f", folder / "sshd_config"):
        wait_for(lambda: "Server listening" in log.read_text())
        yield folder / "ssh_config"


SLURM_SETTINGS = """ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={0}/munge.socket
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
PartitionName=kernels Nodes=localhost State=UP
PartitionName=closed Nodes=localhost State=DOWN
"""
NAMESPACE = (
    "ip link set lo up && ip addr add 127.0.0.2/8 dev lo && hostname localhost && echo up && exec sleep 1d"
)


@contextmanager
def slurm(folder):
    """In a network of its own. Gives what to put before a command to run it there."""
    need("slurmctld", "slurmd", "salloc", "munged", "ip", "nsenter")
    if os.geteuid() != 0 or output_of("unshare", "--net", "--uts", "echo", "yes") != "yes":
        pytest.skip("Slurm's daemons need root, and a network namespace")
    for name in ("state", "spool"):
        (folder / name).mkdir()
    (folder / "slurm.conf").write_text(SLURM_SETTINGS.format(folder))
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    munge = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
    with daemon(folder / "namespace.log", "unshare", "--net", "--uts", "sh", "-c", NAMESPACE) as holder:
        wait_for(lambda: "up" in (folder / "namespace.log").read_text())
        inside = [
            "nsenter",
            f"--target={holder.pid}",
            "--net",
            "--uts",
            "env",
            f"SLURM_CONF={folder}/slurm.conf",
        ]
        # The test's folder is private, which munged accepts only when told to.
        with daemon(
            folder / "munged.log",
            *inside,
            "munged",
            "-F",
            "--force",
            f"--socket={folder}/munge.socket",
            *munge,
        ):
            wait_for((folder / "munge.socket").exists)
            with (
                daemon(folder / "slurmctld.log", *inside, "slurmctld", "-D"),
                daemon(folder / "slurmd.log", *inside, "slurmd", "-D", "-N", "localhost"),
            ):
                wait_for(lambda: output_of(*inside, "sinfo", "-h", "-p", "kernels", "-o", "%t") == "idle")
                try:
                    yield inside
                finally:
                    output_of(*inside, "scancel", "--user=root")
                    wait_for(lambda: not output_of(*inside, "squeue", "-h"))
