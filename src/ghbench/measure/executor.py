"""The seam: `execute(plan, folder)` runs where the GPUs are, and returns the shard."""

import contextlib
import math
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ghbench import console
from ghbench.errors import GhbenchError, MachineError
from ghbench.machine.gpus.detect import find_gpus
from ghbench.machine.gpus.occupancy import Tolerance
from ghbench.machine.guardian import start_guardian
from ghbench.machine.host import describe_environment, detect_testbed
from ghbench.machine.job_folders import job_folder, remove_abandoned
from ghbench.machine.leases import GpuPool, NoGpus
from ghbench.machine.stopping import Stop, Stopped
from ghbench.measure.joining import allocation
from ghbench.measure.launcher import ProcessLauncher
from ghbench.measure.outcomes import CaseFailed
from ghbench.measure.outputs import remove_earlier_outputs
from ghbench.measure.profiling import profile_regressions
from ghbench.measure.runners.container import remove_leftovers
from ghbench.measure.shard_file import ShardFile
from ghbench.measure.shared_builds import Ledger
from ghbench.measure.sides import prepare_side
from ghbench.measure.stage import Stage, first_line
from ghbench.measure.workspace import Workspace
from ghbench.model.run import Run, SideName
from ghbench.schedule.calibration import run_calibration
from ghbench.schedule.paired import NO_LIMIT, PairedSchedule, TimeLimit
from ghbench.schedule.plain import run_plain
from ghbench.suite.cases import Case
from ghbench.suite.plan import Leasing, Plan
from ghbench.suite.selection import bundles
from ghbench.suite.sharing import by_container, by_gpus, by_setups

_LOG_NAMES = (
    "setup",
    "toolchain",
    "container",
    "server",
    "reset",
    "warm-up-[0-9]",
    "launch-[0-9u]",
    "profile-",
)


def execute(
    plan: Plan, folder: Path, stop: Stop, owns_file: Callable[[], bool] = lambda: True
) -> Run:
    """Measures a plan. It rewrites `folder`/run.json as it goes, and logs to `folder`/logs."""
    inventory = find_gpus()
    shard = ShardFile(plan, folder, detect_testbed(inventory), owns_file)
    shard.shard.environment = describe_environment(inventory, plan.record_env)
    earlier = plan.earlier.shards[0].environment.definitions if plan.earlier else {}
    shard.shard.environment.definitions = earlier | {c.name: c.definition for c in plan.cases}
    shard.save_or_fail()
    logs = folder / "logs"
    if not plan.earlier:
        _remove_earlier_logs(logs)
        remove_earlier_outputs(folder)
    logs.mkdir(exist_ok=True)
    start_guardian()
    remove_leftovers(plan.leasing.folder)  # first, since they hand their folders back
    remove_abandoned(folder)
    # Beside the results, since a container engine or another node may not see our temporary folder.
    with job_folder(folder if plan.has_container or plan.node_count > 1 else None) as scratch:
        try:
            with shard.meter("launches"), contextlib.ExitStack() as cleanup:
                nodes = cleanup.enter_context(allocation(plan, shard, stop))
                stage = Stage(plan, gpu_pool(plan.leasing, stop), shard, cleanup, nodes)
                stage.check_driver()
                if plan.race:
                    from ghbench.measure.race import execute_race  # NumPy is slow to import

                    execute_race(stage, plan.race, scratch, folder)
                else:
                    _Execution(stage).run(scratch, logs)
        except Stopped as reason:
            console.say(f"Stopping: {reason}")
            shard.stop_reason, shard.is_late = str(reason), not stop.signal
            shard.finish_outputs(() if stop.signal else plan.cases)
        except (GhbenchError, OSError) as error:
            shard.stop_reason = str(error)
            shard.save_or_fail()
            raise
    return shard.save_or_fail()


def gpu_pool(leasing: Leasing, stop: Stop) -> GpuPool:
    tolerance = Tolerance(leasing.ignore_process)
    return GpuPool(find_gpus(), leasing.folder, leasing.holder, leasing.wait, stop, tolerance)


class _Execution:
    def __init__(self, stage: Stage):
        self._stage, self.plan, self.pool, self.shard = stage, stage.plan, stage.pool, stage.shard
        self._workspaces: dict[SideName, Workspace] = {}
        measures_on = bool(self.plan.paired and self.plan.paired.measures_on)
        self._schedule = PairedSchedule(time.time, lambda: random.random() < 0.5, measures_on)

    def run(self, scratch: Path, logs: Path) -> None:
        if not self.plan.cases:
            return
        (head, *others), ledger = self.plan.sides, Ledger(self.plan, scratch)
        try:
            self._workspaces["head"] = prepare_side(self._stage, ledger, head, logs)
        except MachineError as error:
            if not self.plan.checkout:
                raise
            for case in self.plan.cases:  # a bisection goes round what does not build
                self.shard.records.fail(case, CaseFailed(first_line(error)))
            return
        for base in others:
            try:
                self._workspaces["base"] = prepare_side(self._stage, ledger, base, logs)
            except MachineError as error:
                reason = first_line(error)
                console.say(f"The base cannot be measured: {reason}")
                for log in self.shard.logs.values():
                    log.fail("base", reason)
        for need, cases in by_gpus(self.plan.cases).items():
            try:
                lease = self._stage.lease(need, cases)
            except NoGpus as error:
                for case in cases:
                    console.say(f"{case.name} failed: {error}")
                    self.shard.records.fail(case, CaseFailed(str(error), status="not-run"))
                continue
            with lease or contextlib.nullcontext():
                for group in by_container(cases, self.plan.sides):
                    with contextlib.ExitStack() as cleanup:
                        self._measure(group, self._stage.launcher(self._workspaces, lease, cleanup))

    def _measure(self, cases: list[Case], launcher: ProcessLauncher) -> None:
        if "base" not in launcher.sides and not self.plan.calibration:
            run_plain([self.shard.logs[case.name] for case in cases], launcher)
            return
        for group in by_setups(bundles(cases), self.plan.sides):
            limit = self._time_limit(sum(map(len, group)))
            for case in (case for bundle in group for case in bundle):
                launcher.prepare(case)
            logs = [self.shard.logs_with_ratios(bundle) for bundle in group]
            if calibration := self.plan.calibration:
                share = sum(map(len, group)) / len(self.plan.cases)
                end = time.time() + (calibration.seconds or math.inf) * share
                run_calibration(logs, launcher, partial(_is_before, min(end, limit.fair)))
            else:
                self._schedule.run(logs, launcher, limit)
                self.shard.finish_outputs(case for bundle in group for case in bundle)
                profile_regressions([case for bundle in group for case in bundle], launcher)

    def _time_limit(self, cases: int) -> TimeLimit:
        """The share of --max-time for so many cases, who may borrow half of what comes later."""
        if (deadline := self.pool.stop.deadline) is None:
            return NO_LIMIT
        unstarted = max(len(self.plan.cases) - len(self._stage.started), cases)
        of_others = (deadline - time.time()) * (1 - cases / unstarted)
        return TimeLimit(deadline - of_others, deadline - of_others / 2)


def _is_before(moment: float) -> bool:
    return time.time() < moment


def _remove_earlier_logs(logs: Path) -> None:
    # Only ours: with `--output .`, the folder may hold a user's logs too.
    for pattern in ("python-head.log", "python-base.log", *(f"*/{name}*" for name in _LOG_NAMES)):
        for path in list(logs.glob(pattern)):
            with contextlib.suppress(OSError):
                path.unlink()
                path.parent.rmdir()
