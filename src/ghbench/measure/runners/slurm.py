"""Runs the executor in one Slurm allocation, and follows it from the runner."""

import contextlib
import math
import os
import re
import shlex
import shutil
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import ghbench
from ghbench import console
from ghbench.errors import BadInput, MachineError
from ghbench.files import write_atomically
from ghbench.machine.guardian import guarded, our_python, start_guardian
from ghbench.machine.stopping import POLL_SECONDS, Stop, Stopped
from ghbench.measure.case_records import explain_unreached
from ghbench.model.base import Model
from ghbench.model.run import RUN_FILE, Run
from ghbench.programs import Reply, call_users, start_talking, users_environment
from ghbench.suite.plan import Plan
from ghbench.suite.schema import SlurmSettings
from ghbench.suite.sharing import by_gpus

_FINAL = {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL"}
_FINAL |= {"OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "SPECIAL_EXIT", "TIMEOUT", "FORGOTTEN"}
_SLOWEST_POLL = 15.0
_CANCEL_SECONDS = 5.0
_SHARED_FILES_SECONDS = 60.0  # NFS may hide a new file for this long
ENDS_WITH_STDIN = "GHBENCH_ENDS_WITH_STDIN"  # a signal to srun would kill the step outright
UNSEEN = "ghbench: the node cannot see"


class JobRecord(Model):
    """The executor's own word that it came to an end."""

    exit_status: int = 0
    error: str | None = None

    @staticmethod
    def of(files: "JobFiles") -> "JobRecord | None":
        with contextlib.suppress(FileNotFoundError):
            return JobRecord.model_validate_json(files.record.read_bytes())
        return None


@dataclass
class JobFiles:
    folder: Path

    @property
    def plan(self) -> Path:
        return self.folder / ".slurm-plan.json"

    @property
    def record(self) -> Path:
        return self.folder / ".slurm-record.json"

    @property
    def log(self) -> Path:
        return self.folder / "logs" / "slurm.log"

    def clear(self) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.log.unlink(missing_ok=True)
        self.record.unlink(missing_ok=True)


def in_allocation() -> bool:
    return "SLURM_JOB_ID" in os.environ


def execute_in_slurm(plan: Plan, settings: SlurmSettings, folder: Path, stop: Stop) -> Run:
    """Runs the plan as a Slurm job. However that ends, `folder`/run.json keeps what it measured."""
    files = JobFiles(folder)
    files.clear()
    write_atomically(files.plan, plan.model_dump_json())
    start_guardian()
    job = _Job(number := _submit(plan, settings, files), files)
    try:
        with guarded(("slurm", number)):
            job.follow(stop)
        reason = job.fault()
    except Stopped as stopped:
        job.cancel()
        files.plan.unlink(missing_ok=True)
        return _shard(folder, str(stopped), job.queued)
    except BaseException:
        job.cancel()
        raise
    finally:
        files.plan.unlink(missing_ok=True)
    return _ended(folder, reason, job.record, job.queued)


def _ended(folder: Path, reason: str | None, record: JobRecord | None, queued: float) -> Run:
    run = _shard(folder, reason, queued)
    if reason:
        is_input = record and record.exit_status == BadInput.exit_status
        raise (BadInput if is_input else MachineError)(reason)
    return run


def _shard(folder: Path, reason: str | None, queued: float) -> Run:
    run = ghbench.load(folder / RUN_FILE)
    spent = run.shards[0].spent
    spent["waiting"] = round(spent.get("waiting", 0) + queued, 3)
    if reason:
        explain_unreached(run, reason)
    write_atomically(folder / RUN_FILE, run.to_json())
    return run


def _submit(plan: Plan, settings: SlurmSettings, files: JobFiles) -> str:
    if not shutil.which("sbatch"):
        raise MachineError(
            "sbatch is not on PATH. Use a runner on a login node, or give --no-slurm"
        )
    counts = [need.count for need in by_gpus(plan.cases) if need]
    gpus = settings.gpus or max((1 if count == "all" else count for count in counts), default=0)
    arguments = [
        *("--parsable", "--no-requeue", "--export=ALL", "--job-name=ghbench"),
        *(f"--nodes={plan.node_count}", *["--ntasks-per-node=1"] * (plan.node_count > 1)),
        f"--output={str(files.log).replace('%', '%%')}",
        *([f"--gres=gpu:{gpus}"] if gpus else []),
        *(["--exclusive"] if "all" in counts and not settings.gpus else []),
        *([f"--cpus-per-task={settings.cpus}"] if settings.cpus else []),
        *([f"--mem={math.ceil(settings.memory / 2**20)}M"] if settings.memory else []),
        *([f"--time={math.ceil(settings.time / 60)}"] if settings.time else []),
        *([f"--partition={settings.partition}"] if settings.partition else []),
        *([f"--account={settings.account}"] if settings.account else []),
        *settings.options,
    ]
    done = _call("sbatch", *arguments, script=_script(plan, files))
    if not done.ok or not (found := re.search(r"^\d+", done.text, re.MULTILINE)):
        raise MachineError(f"Slurm refused the job: {done.complaint}. Check the `slurm` key")
    console.say(f"Submitted Slurm job {found[0]}")
    return found[0]


def _script(plan: Plan, files: JobFiles) -> str:
    source = Path(ghbench.__file__).parent
    needed = {
        "the working folder": [files.plan, *(side.folder for side in plan.sides)],
        "ghbench's environment (set GHBENCH_CACHE to a shared folder)": [Path(sys.executable)],
        "ghbench's code": [source],
    }
    command = shlex.join([*our_python("ghbench.measure.slurm_job"), str(files.folder)])
    return f"#!/bin/sh\n{unless_unseen(needed, command)}\n"


def unless_unseen(needed: Mapping[str, Sequence[Path]], command: str) -> str:
    """A script that runs the command, or else says which of these the node lacks."""
    checks = [
        f"[ -e {shlex.quote(str(path))} ] || "
        f"{{ echo {shlex.quote(f'{UNSEEN} {what}: {path}')}; exit 3; }}"
        for what, paths in needed.items()
        for path in paths
    ]
    return "\n".join([*checks, f"exec {command}"])


def unseen_by(node: str, said: str) -> str:
    return f"{node} cannot see{said.partition(UNSEEN)[2].rstrip()}. Put it on a shared file system"


def allocated_nodes(count: int) -> list[str]:
    """So many nodes of the allocation that we are in, with our own first."""
    listed = _call("scontrol", "show", "hostnames", os.environ.get("SLURM_JOB_NODELIST", ""))
    names = listed.text.split() if listed.ok else []
    if len(names) < count:
        raise BadInput(
            f"`nodes` asks for {count}, and this Slurm allocation has {len(names)}. "
            f"Ask Slurm for --nodes={count}, or leave that to ghbench"
        )
    return sorted(names, key=lambda name: name != os.environ.get("SLURMD_NODENAME"))[:count]


def one_task_on(node: str) -> list[str]:
    """A step with all that the job has on a node. Without --overlap, it would wait for others."""
    alone = ["--nodes=1", "--ntasks=1", "--ntasks-per-node=1", f"--nodelist={node}"]
    return ["srun", "--overlap", "--cpu-bind=none", "--mpi=none", "--export=ALL", *alone]


def execute_on_the_first_node(plan: Plan, folder: Path, stop: Stop) -> Run:
    """From the shell that `salloc` gives, which is on none of the allocation's nodes."""
    (files := JobFiles(folder)).clear()
    write_atomically(files.plan, plan.model_dump_json())
    first = allocated_nodes(plan.node_count)[0]
    command = [*one_task_on(first), "sh", "-c", _script(plan, files)]
    step = start_talking(command, users_environment() | {ENDS_WITH_STDIN: "1"})
    assert step.stdin
    assert step.stdout
    said = [b""]

    def show(lines: Iterable[bytes]) -> None:
        for said[0] in lines:
            console.echo(said[0])

    (showing := threading.Thread(target=show, args=[step.stdout])).start()
    while step.poll() is None and not stop.signal:
        time.sleep(POLL_SECONDS)
    step.stdin.close()
    step.wait()
    showing.join()
    files.plan.unlink(missing_ok=True)
    record = JobRecord.of(files)
    reason = record.error if record else f"on {first}, {said[0].decode(errors='replace').strip()}"
    return _ended(folder, None if stop.signal else reason, record, 0)


class _Job:
    def __init__(self, number: str, files: JobFiles):
        self._number, self._files = number, files
        self._state, self._reason, self._first_node = "PENDING", "", ""
        self._shown, self._tail, self.queued = 0, b"", 0.0

    @property
    def record(self) -> JobRecord | None:
        return JobRecord.of(self._files)

    def follow(self, stop: Stop) -> None:
        start = polled = time.monotonic()
        while self._state not in _FINAL:
            stop.sleep(2 * POLL_SECONDS)
            self._stream_log()
            now = time.monotonic()
            # The controller is shared, so a long job is asked about less often.
            pause = 0.5 if self.record else min(0.5 + (now - start) / 20, _SLOWEST_POLL)
            if now - polled >= pause:
                self._poll()
                polled, self.queued = now, now - start if self._state == "PENDING" else self.queued
        until = time.monotonic() + _SHARED_FILES_SECONDS
        while self._state == "COMPLETED" and not self.record and time.monotonic() < until:
            stop.sleep(1)
        self._stream_log()

    def cancel(self) -> None:
        console.say(f"Cancelling Slurm job {self._number}")
        until = time.monotonic() + _CANCEL_SECONDS
        cancel(self._number)
        while self._state not in _FINAL and time.monotonic() < until:
            time.sleep(2 * POLL_SECONDS)
            self._poll()
        self._stream_log()

    def fault(self) -> str | None:
        """Why the job failed, or None if both its state and its record say that it succeeded."""
        # `sbatch --wait` and even the state can hide a cancellation.
        job, record, node = f"Slurm job {self._number}", self.record, self._first_node or "its node"
        said = self._tail.decode(errors="replace").strip().rpartition("\n")[2]
        if self._state in ("COMPLETED", "FAILED") and record:
            return record.error or (None if self._state == "COMPLETED" else f"{job} failed")
        if self._state in ("COMPLETED", "FAILED") and not self._files.log.exists():
            return (
                f"{job} left no log, so {node} cannot see the working folder "
                f"{self._files.folder}. Put the runner's work folder on a shared file system"
            )
        if said.startswith(UNSEEN):
            return f"{job}: {unseen_by(node, said)}"
        if self._state in ("COMPLETED", "FAILED"):
            return f"{job} ended as {self._state} before ghbench was done: {said}"
        return f"{job} ended as {self._state}"

    def _poll(self) -> None:
        shown = _call("scontrol", "--oneliner", "show", "job", self._number)
        fields = dict(reversed(re.findall(r"\b(JobState|Reason|BatchHost)=(\S+)", shown.text)))
        if "Invalid job id" in shown.complaint:  # finished jobs are kept for MinJobAge only
            options = ("--allocations", "--noheader", "--parsable2", "--format=State")
            stored = _call("sacct", *options, "--jobs", self._number).text.split()
            fields = {"JobState": stored[0] if stored else "FORGOTTEN"}
        if "JobState" not in fields:  # a controller that is away does not end its jobs
            return
        state, reason = fields["JobState"], fields.get("Reason", "None")
        self._first_node = fields.get("BatchHost", self._first_node)
        if state != self._state or (state == "PENDING" and reason != self._reason):
            why = f": {reason}" if state == "PENDING" and reason != "None" else ""
            console.say(f"Slurm job {self._number} is {state.lower()}{why}")
        self._state, self._reason = state, reason

    def _stream_log(self) -> None:
        with contextlib.suppress(OSError), self._files.log.open("rb") as log:
            log.seek(self._shown)
            while chunk := log.read(1 << 20):
                self._shown += len(chunk)
                self._tail = (self._tail + chunk)[-2000:]
                console.echo(chunk)


def cancel(job: str) -> None:
    """On several nodes, the executor is told first. Slurm would kill the other nodes' agents."""

    def running_nodes() -> int:
        return int(_call("squeue", "-h", "-t", "R", "-o", "%D", "-j", job).text or 0)

    if running_nodes() > 1:
        _call("scancel", "--batch", "--signal=TERM", job)
        until = time.monotonic() + _CANCEL_SECONDS
        while running_nodes() and time.monotonic() < until:
            time.sleep(2 * POLL_SECONDS)
    _call("scancel", job)


def _call(*arguments: str, script: str = "") -> Reply:
    """Runs one of Slurm's commands. `sbatch` hands its environment on to the benchmarks."""
    return call_users(arguments, stdin=script.encode())
