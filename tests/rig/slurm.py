"""A private Slurm cluster of one node, on loopback, with no accounting and four stand-in GPUs."""

import contextlib
import getpass
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

_CONFIG = """
ClusterName=rig
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
KillWait=5
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=4000 Gres=gpu:4
PartitionName=gpu Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""
# Slurm sets CUDA_VISIBLE_DEVICES only for character devices.
_DEVICES = ("null", "zero", "full", "urandom")


class Cluster:
    def __init__(self, folder: Path):
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}
        self.node = socket.gethostname().partition(".")[0]

    def ask(self, *command: str) -> str:
        env = {"PATH": os.environ["PATH"], **self.env}
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout.strip()

    @property
    def live_jobs(self) -> list[str]:
        return self.ask("squeue", "--noheader", "--format=%i").split()


def unavailable() -> str | None:
    """The daemons listen where the host's name leads."""
    if os.geteuid():
        return "slurmd needs root"
    if socket.gethostbyname(socket.gethostname()) != "127.0.0.1":
        return "the host's name does not resolve to 127.0.0.1"
    return None


@contextlib.contextmanager
def running_cluster(hide: Path | None = None) -> Iterator[Cluster]:
    """`hide` is a folder that the node sees as empty."""
    with tempfile.TemporaryDirectory(prefix="slurm-") as name, contextlib.ExitStack() as daemons:
        folder, cluster = Path(name), Cluster(Path(name))
        _configure(folder, cluster.node)

        def start(*command: str) -> None:
            env = {"PATH": f"{os.environ['PATH']}:/usr/sbin", **cluster.env}
            daemon = daemons.enter_context(subprocess.Popen(command, env=env))
            daemons.callback(daemon.terminate)

        files = (f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed"))
        start("munged", "--foreground", "--force", f"--socket={folder}/munge.sock", *files)
        _until((folder / "munge.sock").exists)
        start("slurmctld", "-D", "-c")
        blind = [
            "unshare",
            "--mount",
            "sh",
            "-c",
            'mount -t tmpfs none "$0" && exec "$@"',
            str(hide),
        ]
        start(*(blind if hide else []), "slurmd", "-D", "-c")
        _until(lambda: cluster.ask("sinfo", "--noheader", "--format=%T") == "idle")
        try:
            yield cluster
        finally:  # a job's slurmstepd would outlive the daemons
            cluster.ask("scancel", "--partition=gpu")
            _until(lambda: not cluster.live_jobs)


def _configure(folder: Path, host: str) -> None:
    folder.chmod(0o755)
    for name in ("state", "spool"):
        (folder / name).mkdir()
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        ports = [a.getsockname()[1], b.getsockname()[1]]
    config = _CONFIG.format(host=host, ports=ports, user=getpass.getuser(), folder=folder)
    (folder / "slurm.conf").write_text(config)
    gpus = (f"Name=gpu File=/dev/{name} Flags=nvidia_gpu_env\n" for name in _DEVICES)
    (folder / "gres.conf").write_text("".join(gpus))


def _until(condition) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the Slurm cluster did not respond"
        time.sleep(0.1)
