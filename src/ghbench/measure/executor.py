"""The seam: `execute(plan, folder)` runs where the GPUs are, and returns the shard."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ghbench import console
from ghbench.errors import GhbenchError
from ghbench.github.environment import environment_for_benchmarks
from ghbench.machine.gpus.nvidia import find_gpus
from ghbench.machine.host import describe_environment, detect_testbed
from ghbench.machine.python_env import activated, build_python_env
from ghbench.machine.stopping import Stop, Stopped
from ghbench.measure.launch import CaseFailed, launch, run_setup
from ghbench.measure.ledger import Ledger
from ghbench.measure.workspace import Workspace
from ghbench.model.base import slug
from ghbench.model.run import Run
from ghbench.suite.cases import Case
from ghbench.suite.plan import Plan, Side


def execute(plan: Plan, folder: Path, stop: Stop) -> Run:
    """Rewrites `folder`/run.json after every launch, and keeps a log for each in `folder`/logs."""
    inventory = find_gpus()
    ledger = Ledger(plan, folder, detect_testbed(inventory))
    ledger.shard.environment = describe_environment(inventory)
    ledger.save()
    logs = folder / "logs"
    _remove_earlier_logs(logs)
    logs.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="ghbench-", ignore_cleanup_errors=True) as scratch:
        try:
            workspace = _prepare(plan, plan.sides[0], Path(scratch), logs, stop)
            for number, case in enumerate(plan.cases, 1):
                heading = f"[{number}/{len(plan.cases)}] {case.name}"
                _measure(case, workspace, ledger, logs / slug(case.name), heading, stop)
        except Stopped as reason:
            console.say(f"Stopping: {reason}")
            ledger.stop(str(reason))
        except GhbenchError as error:
            ledger.stop(str(error))
            ledger.save()
            raise
    return ledger.save()


def _prepare(plan: Plan, side: Side, scratch: Path, logs: Path, stop: Stop) -> Workspace:
    env = environment_for_benchmarks()
    if plan.python:
        venv = scratch / "python"
        build_python_env(plan.python, venv, side.folder, env, logs / "python.log", stop.check)
        env = activated(env, venv)
    return Workspace(side, scratch, env, plan.shard.split.index if plan.shard.split else 1)


def _measure(
    case: Case, workspace: Workspace, ledger: Ledger, logs: Path, heading: str, stop: Stop
) -> None:
    def announced(kind: str, count: int) -> Iterator[Path]:
        for number in range(1, count + 1):
            stop.check()
            console.say(f"{heading}: {kind} {number} of {count}")
            yield logs / f"{kind}-{number}.log"

    try:
        stop.check()
        run_setup(case, workspace, logs / "setup.log", stop.check)
        for log in announced("warm-up", case.settings.warmup):
            launch(case, workspace, log, stop.check)
        for log in announced("launch", case.settings.repeat):
            _record_launch(case, workspace, ledger, log, stop)
    except CaseFailed as failure:
        console.say(f"{heading} failed: {failure}")
        ledger.fail(case, failure)
        ledger.save()


def _record_launch(case: Case, workspace: Workspace, ledger: Ledger, log: Path, stop: Stop) -> None:
    try:
        readings = launch(case, workspace, log, stop.check)
    except CaseFailed as failure:
        if failure.readings:
            with contextlib.suppress(CaseFailed):
                ledger.add_launch(case, failure.readings)
        raise
    ledger.add_launch(case, readings)
    ledger.save()


def _remove_earlier_logs(logs: Path) -> None:
    """Only ours: with `--output .`, the folder may hold a user's logs too."""
    for pattern in ("python.log", "*/setup.log", "*/warm-up-[0-9]*", "*/launch-[0-9]*"):
        for path in list(logs.glob(pattern)):
            with contextlib.suppress(OSError):
                path.unlink()
                path.parent.rmdir()
