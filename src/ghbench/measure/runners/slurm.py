"""Runs the executor in one Slurm allocation, and follows it from the runner."""

import contextlib
import math
import os
import re
import shlex
import shutil
import sys
import time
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
from ghbench.programs import Reply, call_users
from ghbench.suite.plan import Plan
from ghbench.suite.schema import SlurmSettings
from ghbench.suite.sharing import by_gpus

_FINAL = {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL"}
_FINAL |= {"OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "SPECIAL_EXIT", "TIMEOUT", "FORGOTTEN"}
_SLOWEST_POLL = 15.0
_CANCEL_SECONDS = 5.0
_SHARED_FILES_SECONDS = 60.0  # NFS may hide a new file for this long
_UNSEEN = "ghbench: the node cannot see"


class JobRecord(Model):
    """The executor's own word that it came to an end."""

    exit_status: int = 0
    error: str | None = None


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
    run = _shard(folder, reason, job.queued)
    if reason:
        is_input = job.record and job.record.exit_status == BadInput.exit_status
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
        *("--parsable", "--no-requeue", "--export=ALL", "--nodes=1", "--job-name=ghbench"),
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
    checks = [
        f"[ -e {shlex.quote(str(path))} ] || "
        f"{{ echo {shlex.quote(f'{_UNSEEN} {what}: {path}')}; exit 3; }}"
        for what, paths in needed.items()
        for path in paths
    ]
    command = shlex.join([*our_python("ghbench.measure.slurm_job"), str(files.folder)])
    return "\n".join(["#!/bin/sh", *checks, f"exec {command}", ""])


class _Job:
    def __init__(self, number: str, files: JobFiles):
        self._number, self._files = number, files
        self._state, self._reason, self._nodes = "PENDING", "", ""
        self._shown, self._tail, self.queued = 0, b"", 0.0

    @property
    def record(self) -> JobRecord | None:
        with contextlib.suppress(FileNotFoundError):
            return JobRecord.model_validate_json(self._files.record.read_bytes())
        return None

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
        _call("scancel", self._number)
        while self._state not in _FINAL and time.monotonic() < until:
            time.sleep(2 * POLL_SECONDS)
            self._poll()
        self._stream_log()

    def fault(self) -> str | None:
        """Why the job failed, or None if both its state and its record say that it succeeded."""
        # `sbatch --wait` and even the state can hide a cancellation.
        job, record = f"Slurm job {self._number}", self.record
        said = self._tail.decode(errors="replace").strip().rpartition("\n")[2]
        if self._state in ("COMPLETED", "FAILED") and record:
            return record.error or (None if self._state == "COMPLETED" else f"{job} failed")
        if self._state in ("COMPLETED", "FAILED") and not self._files.log.exists():
            return (
                f"{job} left no log, so {self._nodes or 'its node'} cannot see the working folder "
                f"{self._files.folder}. Put the runner's work folder on a shared file system"
            )
        if said.startswith(_UNSEEN):
            return f"{job}: {said.removeprefix('ghbench: ')}. Put it on a shared file system"
        if self._state in ("COMPLETED", "FAILED"):
            return f"{job} ended as {self._state} before ghbench was done: {said}"
        return f"{job} ended as {self._state}"

    def _poll(self) -> None:
        shown = _call("scontrol", "--oneliner", "show", "job", self._number)
        fields = dict(reversed(re.findall(r"\b(JobState|Reason|NodeList)=(\S+)", shown.text)))
        if "Invalid job id" in shown.complaint:  # finished jobs are kept for MinJobAge only
            options = ("--allocations", "--noheader", "--parsable2", "--format=State")
            stored = _call("sacct", *options, "--jobs", self._number).text.split()
            fields = {"JobState": stored[0] if stored else "FORGOTTEN"}
        if "JobState" not in fields:  # a controller that is away does not end its jobs
            return
        state, reason = fields["JobState"], fields.get("Reason", "None")
        self._nodes = fields.get("NodeList", self._nodes).replace("(null)", "")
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


def _call(*arguments: str, script: str = "") -> Reply:
    """Runs one of Slurm's commands. `sbatch` hands its environment on to the benchmarks."""
    return call_users(arguments, stdin=script.encode())
