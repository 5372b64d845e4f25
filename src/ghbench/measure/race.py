"""Runs a race's candidates on one lease, each with its own build."""

import contextlib
import math
import random
import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ghbench.errors import MachineError
from ghbench.files import write_atomically
from ghbench.machine.leases import Lease
from ghbench.measure.heats import Heats
from ghbench.measure.launcher import ProcessLauncher
from ghbench.measure.outcomes import CaseFailed
from ghbench.measure.shared_builds import Ledger
from ghbench.measure.sides import prepare_side
from ghbench.measure.stage import Stage, first_line
from ghbench.measure.workspace import Workspace
from ghbench.model.ranking import RANKING_FILE, Rankings
from ghbench.schedule.race import MOST_ROUNDS, Heat, run_race
from ghbench.suite.cases import Case
from ghbench.suite.plan import Entry, Race
from ghbench.suite.sharing import GpuNeed, container_key, gpu_need, grouped, setup_key


def execute_race(stage: Stage, race: Race, scratch: Path, folder: Path) -> None:
    cases = {case.name: case for case in stage.plan.cases}
    settings = grouped(race.entries, lambda entry: (entry.benchmark, str(entry.params)))

    def needs(own: list[Entry]) -> Hashable:  # one setup may undo another's work
        keys = (cases[entry.case] for entry in own)
        return frozenset(
            (c.settings.setup and setup_key(c), gpu_need(c), container_key(c)) for c in keys
        )

    groups = [
        [e for own in alike for e in own] for alike in grouped(settings.values(), needs).values()
    ]
    builds = _Builds(stage, scratch, folder / "logs")
    tracks = [_Track(stage, builds, Heats(race, own, cases, stage.shard), own) for own in groups]
    try:
        for done, track in enumerate(tracks):
            deadline, now = stage.pool.stop.deadline or math.inf, time.time()
            track.run(now + (deadline - now) / (len(tracks) - done))
    finally:
        rankings = [ranking for track in tracks for ranking in track.entered.rankings()]
        launches = sum(len(log.launches) for log in stage.shard.logs.values())
        found = Rankings(rankings=rankings, launches=launches)
        write_atomically(folder / RANKING_FILE, found.model_dump_json(indent=2) + "\n")


@dataclass
class _Builds:
    stage: Stage
    scratch: Path
    logs: Path
    _made: dict[int, Workspace | CaseFailed] = field(default_factory=dict)

    def workspace(self, number: int) -> Workspace:
        if number not in self._made:
            side, own = self.stage.plan.sides[number], self.scratch / str(number)
            own.mkdir()
            self.scratch.chmod(0o711)
            ledger = Ledger(self.stage.plan.model_copy(update={"sides": [side]}), own)
            try:
                self._made[number] = prepare_side(self.stage, ledger, side, self.logs)
            except MachineError as error:
                self._made[number] = CaseFailed(first_line(error))
        if isinstance(made := self._made[number], CaseFailed):
            raise made
        return made


@dataclass
class _Track:
    stage: Stage
    builds: _Builds
    entered: Heats
    entries: list[Entry]
    _cleanup: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    _launchers: dict[Hashable, ProcessLauncher] = field(default_factory=dict)
    _seconds: list[float] = field(default_factory=list)

    def run(self, end: float) -> None:
        def has_time(launches: int) -> bool:
            return time.time() + launches * sum(self._seconds) / max(len(self._seconds), 1) < end

        with self._cleanup:
            for entry in self.entries:  # all are built first, so that the rounds are even
                self._launcher(entry)
            run_race(self, random.Random(), has_time, MOST_ROUNDS if end == math.inf else math.inf)

    def heats(self) -> Mapping[Hashable, Heat]:
        return self.entered.heats()

    def launch(self, who: int, heats: Sequence[Hashable]) -> None:
        start, logs, serving = time.monotonic(), self.stage.shard.logs, None
        for entry in self.entered.entries_of(who, heats):
            if not (launcher := self._launcher(entry)):
                continue
            if serving and serving is not launcher:
                serving.end_start("head")
            log, serving = logs[entry.case], launcher
            launcher.progress(log.name, f"launch {len(log.launches) + 1}")
            log.add(launcher.launch(log.name, "head", len(log.launches) + 1, ()))
            launcher.progress(log.name)
        if serving:
            serving.end_start("head")
        self._seconds.append(time.monotonic() - start)

    def _launcher(self, entry: Entry) -> ProcessLauncher | None:
        """The entry's launcher, with its setup done, unless that has failed."""
        case, log = self.entered.cases[entry.case], self.stage.shard.logs[entry.case]
        key = entry.side, gpu_need(case), container_key(case)
        try:
            if key not in self._launchers and not log.failures:
                lease, workspace = self._share_of(case), self.builds.workspace(entry.side)
                self._launchers[key] = self.stage.launcher(
                    {"head": workspace}, lease, self._cleanup
                )
        except CaseFailed as failure:
            self.stage.shard.records.fail(case, failure)
            log.fail("head", str(failure))
        if not (log.failures or log.launches):
            self._launchers[key].prepare(case)
        return None if log.failures else self._launchers[key]

    @cached_property
    def _lease(self) -> Lease | None:
        """As many GPUs as any candidate needs that this machine could hold."""
        cases, have = (
            [self.entered.cases[e.case] for e in self.entries],
            len(self.stage.pool.inventory.gpus),
        )
        needs = [need for case in cases if (need := gpu_need(case))]
        counts = [have if need.count == "all" else need.count for need in needs]
        most = max((count for count in counts if count <= have), default=0)
        memory = max((need.memory or 0 for need in needs), default=0)
        lease = self.stage.lease(GpuNeed(most, memory or None), cases) if needs else None
        return lease and self._cleanup.enter_context(lease)

    def _share_of(self, case: Case) -> Lease | None:
        if not (need := gpu_need(case)):
            return None
        held = list(self._lease.locks.items()) if self._lease else []
        if (count := max(len(held), 1) if need.count == "all" else need.count) > len(held):
            raise CaseFailed(f"it needs {count} GPUs, and this job has {len(held)}")
        return self._lease and Lease(self._lease.vendor, dict(held[:count]))
