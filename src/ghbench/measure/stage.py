"""What every way of measuring a plan needs: its leases, and launchers on those."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ghbench.errors import MachineError
from ghbench.machine.leases import GpuPool, Lease
from ghbench.measure.launcher import ProcessLauncher
from ghbench.measure.preparation import Preparation
from ghbench.measure.retries import Retries
from ghbench.measure.runners.nodes.allocation import Allocation
from ghbench.measure.shard_file import ShardFile
from ghbench.measure.side_runner import SideRunner
from ghbench.measure.workspace import Workspace
from ghbench.model.run import SideName
from ghbench.suite.cases import Case
from ghbench.suite.plan import Plan
from ghbench.suite.sharing import GpuNeed, by_gpus


@dataclass
class Stage:
    plan: Plan
    pool: GpuPool
    shard: ShardFile
    cleanup: contextlib.ExitStack  # until the plan has been measured
    allocation: Allocation
    started: dict[str, int] = field(default_factory=dict)

    def check_driver(self) -> None:
        if not (inventory := self.pool.inventory).is_broken:
            return
        if any(need and need.count for need in by_gpus(self.plan.cases)):
            raise MachineError(inventory.absence)
        for case in self.plan.cases:
            self.shard.records.warn(case, f"it ran without a GPU: {inventory.absence}")

    def lease(self, need: GpuNeed | None, cases: list[Case]) -> Lease | None:
        if not (need and need.count):
            vendor = self.pool.inventory.vendor
            return Lease(vendor, {}) if need and vendor else None
        with self.shard.meter("waiting"):
            lease = self.pool.acquire(need.count, need.memory)
        if need.count == "all":
            self.shard.series.add_params(cases, {"gpus": len(lease.gpus)})
        return lease

    def launcher(
        self,
        workspaces: Mapping[SideName, Workspace],
        lease: Lease | None,
        cleanup: contextlib.ExitStack,
    ) -> ProcessLauncher:
        sides, shard = {}, self.shard.shard
        for side, workspace in workspaces.items():
            if lease:
                workspace = replace(workspace, env=lease.pinned(workspace.env, self.plan.pin_by))
            described = shard.pairing if side == "base" and shard.pairing else shard
            own = cleanup.enter_context(contextlib.ExitStack())
            sides[side] = SideRunner(
                Preparation(workspace, self.pool, lease, described.environment, own)
            )
            cleanup.callback(sides[side].stop_server)
        retries = Retries(
            self.shard.records.warn,
            self.pool.stop,
            self.plan.paired,
            self.shard.seed,
            self.shard.capacities,
        )
        cases = {case.name: case for case in self.plan.cases}
        return ProcessLauncher(cases, sides, self.shard, retries, self.started)


def first_line(error: MachineError) -> str:
    return str(error).partition("\n")[0].removesuffix(":")
