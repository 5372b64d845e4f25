"""The seam: `execute(plan, folder)` runs where the GPUs are, and returns the shard."""

import contextlib
import tempfile
from pathlib import Path

from ghbench import console
from ghbench.errors import GhbenchError, MachineError
from ghbench.github.environment import environment_for_benchmarks
from ghbench.machine.gpus.detect import find_gpus
from ghbench.machine.gpus.occupancy import Tolerance
from ghbench.machine.host import describe_environment, detect_testbed
from ghbench.machine.leases import Lease, Lessor, NoGpus
from ghbench.machine.python_env import activated, build_python_env
from ghbench.machine.stopping import Stop, Stopped
from ghbench.measure.container import remove_leftovers
from ghbench.measure.failure import CaseFailed
from ghbench.measure.ledger import Ledger
from ghbench.measure.repeats import measure_repeats
from ghbench.measure.station import Station
from ghbench.measure.workspace import Workspace
from ghbench.model.run import Run
from ghbench.suite.cases import Case
from ghbench.suite.plan import Plan, Side
from ghbench.suite.sharing import GpuNeed, by_gpus, by_station

_LOG_NAMES = ("setup", "container", "server", "reset", "warm-up-[0-9]", "launch-[0-9]")


def execute(plan: Plan, folder: Path, stop: Stop) -> Run:
    """Rewrites `folder`/run.json after every launch, and keeps a log for each in `folder`/logs."""
    inventory = find_gpus()
    ledger = Ledger(plan, folder, detect_testbed(inventory))
    ledger.shard.environment = describe_environment(inventory, plan.record_env)
    ledger.save()
    logs = folder / "logs"
    _remove_earlier_logs(logs)
    logs.mkdir(exist_ok=True)
    leasing = plan.leasing
    tolerance = Tolerance(leasing.ignore_process)
    lessor = Lessor(inventory, leasing.folder, leasing.holder, leasing.wait, stop, tolerance)
    # Beside the results, since a container engine may not see our temporary folder.
    place = folder if any(case.settings.container for case in plan.cases) else None
    with tempfile.TemporaryDirectory("", "ghbench-", place, ignore_cleanup_errors=True) as scratch:
        try:
            _check_driver(plan, lessor, ledger)
            remove_leftovers(leasing.folder)
            workspace = _prepare(plan, plan.sides[0], Path(scratch), logs, stop)
            for need, cases in by_gpus(plan.cases).items():
                _measure_on_gpus(need, cases, workspace, lessor, ledger, logs)
        except Stopped as reason:
            console.say(f"Stopping: {reason}")
            ledger.stop(str(reason))
        except GhbenchError as error:
            ledger.stop(str(error))
            ledger.save()
            raise
    return ledger.save()


def _check_driver(plan: Plan, lessor: Lessor, ledger: Ledger) -> None:
    if not lessor.inventory.is_broken:
        return
    if any(need and need.count for need in by_gpus(plan.cases)):
        raise MachineError(lessor.inventory.absence)
    for case in plan.cases:
        ledger.warn(case, f"it ran without a GPU: {lessor.inventory.absence}")


def _prepare(plan: Plan, side: Side, scratch: Path, logs: Path, stop: Stop) -> Workspace:
    env = environment_for_benchmarks()
    if plan.python:
        venv = scratch / "python"
        build_python_env(plan.python, venv, side.folder, env, logs / "python.log", stop.check)
        env = activated(env, venv)
    return Workspace(side, scratch, env, plan.shard.split.index if plan.shard.split else 1)


def _measure_on_gpus(
    need: GpuNeed | None,
    cases: list[Case],
    workspace: Workspace,
    lessor: Lessor,
    ledger: Ledger,
    logs: Path,
) -> None:
    try:
        lease = _lease(need, lessor)
    except NoGpus as error:
        for case in cases:
            ledger.fail(case, CaseFailed(str(error), status="not-run"))
        return
    with lease or contextlib.nullcontext():
        if lease and need and need.count == "all":
            ledger.add_params(cases, {"gpus": len(lease.gpus)})
        for group in by_station(cases):
            with Station(workspace, lessor, lease, ledger.shard.environment, logs) as station:
                measure_repeats(group, station, ledger)


def _lease(need: GpuNeed | None, lessor: Lessor) -> Lease | None:
    if need and not need.count:
        return Lease(vendor, {}) if (vendor := lessor.inventory.vendor) else None
    return lessor.acquire(need.count, need.memory) if need else None


def _remove_earlier_logs(logs: Path) -> None:
    """Only ours: with `--output .`, the folder may hold a user's logs too."""
    for pattern in ("python*.log", *(f"*/{name}*" for name in _LOG_NAMES)):
        for path in list(logs.glob(pattern)):
            with contextlib.suppress(OSError):
                path.unlink()
                path.parent.rmdir()
