"""The launches of one case, in order, and the results that they add up to."""

from collections import Counter
from dataclasses import dataclass, field

from ghbench.compare.paired import Terms
from ghbench.model.result import Result, SeriesKey
from ghbench.model.run import SideName
from ghbench.schedule.launches import Launch
from ghbench.schedule.series_log import SeriesLog
from ghbench.stats.paired import error_share
from ghbench.suite.plan import PairedRun


@dataclass
class CaseLog:
    name: str
    repeat: int = 1
    paired: PairedRun | None = None
    launches: list[Launch] = field(default_factory=list)
    series: dict[SeriesKey, SeriesLog] = field(default_factory=dict)
    delivered: Counter[SideName] = field(default_factory=Counter)  # launches with results
    failures: dict[SideName, str] = field(default_factory=dict)
    cut: str = ""  # why it gets no more launches, and what would give it more

    def add(self, launch: Launch, round: int = 0) -> None:
        side = launch.record.side
        self.launches.append(launch)
        self.delivered[side] += bool(launch.results) or not launch.failure
        for result in launch.results:
            self.series.setdefault(result.key, SeriesLog()).add(result, side, round)
        if launch.failure:
            self.fail(side, launch.failure)

    def fail(self, side: SideName, reason: str) -> None:
        self.failures[side] = reason
        if side == "base":
            remedy = "Mend that or, if this change is the fix, accept it with the label"
            self.cut = f"on the base, {reason}. {remedy}"

    def terms(self, cut: str = "") -> Terms | None:
        """What its series are judged under, in a paired run. `cut` is why the whole run ended."""
        if not self.paired:
            return None
        gated = sum(log.first.is_gated and log.is_on_both_sides for log in self.series.values())
        return Terms(
            error_share(self.paired.cases, gated),
            self.paired.margin,
            (self.delivered["base"], self.delivered["head"]),
            self.cut or cut,
            is_added="base" in self.failures and self.name in self.paired.added,
        )

    def results(self, cut: str = "") -> list[Result]:
        terms = self.terms(cut)
        return [log.result(self.delivered["head"], terms) for log in self.series.values()]

    def close_settled(self) -> list[Result]:
        """Closes each settled series to more values, and returns the others."""
        for result, log in zip(self.results(), self.series.values(), strict=True):
            log.is_closed = result.is_gated and log.is_settled
        pairs = zip(self.results(), self.series.values(), strict=True)
        return [result for result, log in pairs if not log.is_settled]
