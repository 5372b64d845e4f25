"""The seam: `execute(plan, folder)` runs where the GPUs are, and returns the shard."""

import contextlib
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ghbench import console
from ghbench.errors import GhbenchError, MachineError
from ghbench.machine.gpus.detect import find_gpus
from ghbench.machine.gpus.occupancy import Tolerance
from ghbench.machine.host import describe_environment, detect_testbed
from ghbench.machine.leases import Lease, Lessor, NoGpus
from ghbench.machine.stopping import Stop, Stopped
from ghbench.measure.container import remove_leftovers
from ghbench.measure.failure import CaseFailed
from ghbench.measure.ledger import Ledger
from ghbench.measure.repeats import measure_repeats
from ghbench.measure.rounds import Rounds
from ghbench.measure.sides import prepare_side
from ghbench.measure.station import Station
from ghbench.measure.workspace import Workspace
from ghbench.model.run import Run
from ghbench.suite.cases import Case
from ghbench.suite.plan import Leasing, Plan
from ghbench.suite.sharing import GpuNeed, by_gpus, by_station

_LOG_NAMES = ("setup", "container", "server", "reset", "warm-up-[0-9]", "launch-[0-9u]")


def execute(plan: Plan, folder: Path, stop: Stop) -> Run:
    """Rewrites `folder`/run.json after every launch, and keeps a log for each in `folder`/logs."""
    inventory = find_gpus()
    ledger = Ledger(plan, folder, detect_testbed(inventory))
    ledger.shard.environment = describe_environment(inventory, plan.record_env)
    earlier = plan.earlier.shards[0].environment.definitions if plan.earlier else {}
    ledger.shard.environment.definitions = earlier | {c.name: c.definition for c in plan.cases}
    ledger.save_or_fail()
    logs = folder / "logs"
    if not plan.earlier:
        _remove_earlier_logs(logs)
    logs.mkdir(exist_ok=True)
    # Beside the results, since a container engine may not see our temporary folder.
    place = folder if any(case.settings.container for case in plan.cases) else None
    with tempfile.TemporaryDirectory("", "ghbench-", place, ignore_cleanup_errors=True) as scratch:
        try:
            _Execution(plan, lessor_for(plan.leasing, stop), ledger, logs).run(Path(scratch))
        except Stopped as reason:
            console.say(f"Stopping: {reason}")
            ledger.stop(str(reason))
        except (GhbenchError, OSError) as error:
            ledger.stop(str(error))
            ledger.save_or_fail()
            raise
    return ledger.save_or_fail()


def lessor_for(leasing: Leasing, stop: Stop) -> Lessor:
    tolerance = Tolerance(leasing.ignore_process)
    return Lessor(find_gpus(), leasing.folder, leasing.holder, leasing.wait, stop, tolerance)


@dataclass
class _Execution:
    plan: Plan
    lessor: Lessor
    ledger: Ledger
    logs: Path

    def run(self, scratch: Path) -> None:
        self._check_driver()
        remove_leftovers(self.lessor.folder)
        head = prepare_side(self.plan, self.plan.sides[0], scratch, self.logs, self.lessor.stop)
        base = self._prepare_base(scratch) if self.plan.paired else None
        for need, cases in by_gpus(self.plan.cases).items():
            try:
                lease = self._lease(need, cases)
            except NoGpus as error:
                for case in cases:
                    self.ledger.fail(case, CaseFailed(str(error), status="not-run"))
                continue
            with lease or contextlib.nullcontext():
                for group in by_station(cases):
                    self._measure(group, lease, head, base)

    def _check_driver(self) -> None:
        if not (inventory := self.lessor.inventory).is_broken:
            return
        if any(need and need.count for need in by_gpus(self.plan.cases)):
            raise MachineError(inventory.absence)
        for case in self.plan.cases:
            self.ledger.warn(case, f"it ran without a GPU: {inventory.absence}")

    def _prepare_base(self, scratch: Path) -> Workspace | None:
        side, reason = self.plan.sides[1], "the suite's folder does not exist"
        if side.folder.is_dir():
            try:
                return prepare_side(self.plan, side, scratch, self.logs, self.lessor.stop)
            except MachineError as error:
                reason = str(error).partition("\n")[0].removesuffix(":")
        for case in self.plan.cases:
            self.ledger.fail_on_base(case, reason)
        return None

    def _lease(self, need: GpuNeed | None, cases: list[Case]) -> Lease | None:
        if not (need and need.count):
            vendor = self.lessor.inventory.vendor
            return Lease(vendor, {}, self.plan.pin_by) if need and vendor else None
        lease = self.lessor.acquire(need.count, need.memory)
        lease.pin_by = self.plan.pin_by
        if need.count == "all":
            self.ledger.add_params(cases, {"gpus": len(lease.gpus)})
        return lease

    def _measure(
        self, cases: list[Case], lease: Lease | None, head: Workspace, base: Workspace | None
    ) -> None:
        shard = self.ledger.shard
        with Station(head, self.lessor, lease, shard.environment, self.logs) as ours:
            if not (base and self.plan.paired and shard.pairing):
                measure_repeats(cases, ours, self.ledger)
                return
            with Station(base, self.lessor, lease, shard.pairing.environment, self.logs) as theirs:
                Rounds(self.plan.paired, ours, theirs, self.ledger).measure(cases)


def _remove_earlier_logs(logs: Path) -> None:
    """Only ours: with `--output .`, the folder may hold a user's logs too."""
    for pattern in ("python-head.log", "python-base.log", *(f"*/{name}*" for name in _LOG_NAMES)):
        for path in list(logs.glob(pattern)):
            with contextlib.suppress(OSError):
                path.unlink()
                path.parent.rmdir()
