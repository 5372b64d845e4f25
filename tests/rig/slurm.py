"""A private Slurm cluster on loopback, with no accounting and four stand-in GPUs a node."""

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
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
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
{nodes}
PartitionName=gpu Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""
_NODE = "NodeName={} NodeHostname={} NodeAddr=127.0.0.1 Port={} CPUs=8 RealMemory=4000 Gres=gpu:4"
# Slurm sets CUDA_VISIBLE_DEVICES only for character devices.
_DEVICES = ("null", "zero", "full", "urandom")


class Cluster:
    def __init__(self, folder: Path, nodes: int):
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}
        self.node = socket.gethostname().partition(".")[0]
        self.nodes = [self.node, *(f"other{number}" for number in range(1, nodes))]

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
def running_cluster(hide: Path | None = None, nodes: int = 1) -> Iterator[Cluster]:
    """`hide` is a folder that the last node sees as empty."""
    with tempfile.TemporaryDirectory(prefix="slurm-") as name, contextlib.ExitStack() as daemons:
        folder, cluster = Path(name), Cluster(Path(name), nodes)
        _configure(folder, cluster.nodes)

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
        for node in cluster.nodes:
            is_blind = hide and node == cluster.nodes[-1]
            start(*(blind if is_blind else []), "slurmd", "-D", "-c", "-N", node)
        _until(lambda: cluster.ask("sinfo", "--noheader", "--format=%T") == "idle")
        try:
            yield cluster
        finally:  # a job's slurmstepd would outlive the daemons
            cluster.ask("scancel", "--partition=gpu")
            _until(lambda: not cluster.live_jobs)


def _configure(folder: Path, names: list[str]) -> None:
    folder.chmod(0o755)
    for name in ("state", "spool", *(f"spool/{node}" for node in names)):
        (folder / name).mkdir()
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    with contextlib.ExitStack() as held:
        servers = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in ["", *names]]
        ports = [server.getsockname()[1] for server in servers]
    lines = (
        _NODE.format(node, names[0], port) for node, port in zip(names, ports[1:], strict=True)
    )
    about = {"host": names[0], "user": getpass.getuser(), "nodes": "\n".join(lines)}
    config = _CONFIG.format(ports=ports, folder=folder, **about)
    (folder / "slurm.conf").write_text(config)
    gpus = (f"Name=gpu File=/dev/{name} Flags=nvidia_gpu_env\n" for name in _DEVICES)
    (folder / "gres.conf").write_text("".join(gpus))


def _until(condition) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the Slurm cluster did not respond"
        time.sleep(0.1)
