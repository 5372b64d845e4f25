"""What the Latest page draws: the state that stands, around its newest commit."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ghbench.model.params import Params
from ghbench.model.result import Series, SeriesKey
from ghbench.model.run import Run
from ghbench.standing.facts import Fact
from ghbench.standing.fold import CheckState, SeriesState, Standing


@dataclass
class Latest:
    standing: Standing
    newest: Fact
    before: dict[SeriesKey, float] = field(default_factory=dict)  # on trunk, by a row's own key

    @property
    def run(self) -> Run:
        return self.newest.run

    @property
    def rows(self) -> list[SeriesState]:
        """The newest check's series first."""
        rows = self.standing.series.values()
        return sorted(
            rows, key=lambda row: (row.fact is self.newest, row.fact.check.date), reverse=True
        )

    def is_old(self, fact: Fact) -> bool:
        return fact.commit != self.newest.commit

    @property
    def own_checks(self) -> list[CheckState]:
        return [check for check in self.standing.checks if not self.is_old(check.fact)]

    @property
    def left_out(self) -> list[str]:
        """The cases of its suites that no run of the commit planned."""
        parts = [part for check in self.own_checks for part in check.fact.parts]
        names = {name for part in parts for name in part.shard.left_out}
        return sorted(
            names.difference(*(p.endings for p in parts), *(p.shard.unaffected for p in parts))
        )

    def rows_without_series(self) -> Iterator[SeriesState]:
        """A row with no metric for each missing shard, and each failed case that has no series."""
        rows = (row for row in self.rows if row.status != "ok")
        known = {(row.fact, name) for row in rows for name in (row.series.case, row.series.name)}
        for fact, part, case in self.standing.failures:
            if (fact, case.name) not in known:
                where = part.shard.suite, min(part.place.testbeds, default="")
                yield SeriesState(
                    _stand_in(case.benchmark, case.params, *where), fact, part, case.status
                )
        for check in self.standing.checks:
            for shortfall in check.shortfalls:
                yield SeriesState(_stand_in(shortfall, {}, "", ""), check.fact, None, "missing")


def _stand_in(name: str, params: Params, suite: str, testbed: str) -> Series:
    return Series.model_construct(
        suite=suite, benchmark=name, params=params, metric="", testbed=testbed
    )
