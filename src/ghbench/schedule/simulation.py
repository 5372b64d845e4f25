"""Runs the product's own schedule on drawn values, to see what a verdict would cost."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ghbench.model.result import Result
from ghbench.model.run import LaunchRecord, SideName
from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.launches import Launch
from ghbench.schedule.paired import PairedSchedule
from ghbench.suite.plan import PairedRun

# From a case and a side to a launch's time by benchmark, or to the reason why it failed.
Draw = Callable[[str, SideName], Mapping[str, float] | str]


@dataclass
class SimulatedLauncher:
    """A launcher that starts no process. Each launch takes a second on its own clock."""

    draw: Draw
    starts: int = 0
    calls: list[tuple[str, SideName, int, Sequence[str]]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def clock(self) -> float:
        return len(self.calls)

    def launch(self, case: str, side: SideName, number: int, only: Sequence[str]) -> Launch:
        self.calls.append((case, side, number, only))
        record = LaunchRecord(side=side, start=self.starts, seconds=1)
        if isinstance(values := self.draw(case, side), str):
            return Launch(record, failure=values)
        return Launch(record, [timing(name, value, case) for name, value in values.items()])

    def launch_in_turns(
        self, case: str, order: Sequence[SideName], number: int, only: Sequence[str]
    ) -> list[Launch]:
        launches = [self.launch(case, side, number, only) for side in order]
        for launch in launches:
            launch.record.in_turns = True
        return launches

    def end_start(self, side: SideName) -> None:
        self.starts += 1

    def progress(self, case: str, news: str = "") -> None:
        """Shows nothing."""

    def warn(self, case: str, warning: str) -> None:
        self.warnings.append(warning)


def timing(benchmark: str, seconds: float, case: str = "") -> Result:
    return Result(
        benchmark=benchmark, metric="time", unit="s", better="lower", case=case, values=[seconds]
    )


def simulate(
    draw: Draw, paired: PairedRun, dice: random.Random, takes_turns: bool = False
) -> CaseLog:
    """One paired run of one case."""
    launcher, log = SimulatedLauncher(draw), CaseLog("case", paired=paired, turns=takes_turns)
    PairedSchedule(launcher.clock, lambda: dice.random() < 0.5).run([[log]], launcher)
    return log
