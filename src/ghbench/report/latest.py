"""What the page says of the latest commit: each series' newest result, and each check's verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ghbench.model.merging import same_commit
from ghbench.model.result import Result, Series
from ghbench.model.run import CaseRecord, Gate, Run
from ghbench.verdict.baseline import Baseline
from ghbench.verdict.comparison import Comparison, compare
from ghbench.verdict.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Check:
    """The shards of one run that were judged together, or that nothing judged."""

    run: Run
    # The reasons for its stored verdict, where they are known.
    comparison: Comparison | None = None
    shortfalls: Sequence[str] = ()

    @property
    def gate(self) -> Gate | None:
        """The newest attempt's, which speaks for the shards that were judged with it."""
        newest = max(self.run.shards, key=lambda shard: shard.attempt, default=None)
        return newest.gate if newest else None

    @property
    def has_failed(self) -> bool:
        return not self.gate.passed if self.gate else bool(self.run.failed_cases or self.shortfalls)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """The comparison's or, without one, those that the run proves or its gate kept."""
        if self.comparison:
            return self.comparison.series
        own = compare(self.run, Baseline(), self.gate.max_change if self.gate else None)
        proven = {outcome.key: outcome for outcome in own.series if outcome.evidence}
        for outcome in self._stored_outcomes():
            if outcome.key not in proven or proven[outcome.key].verdict != outcome.verdict:
                proven[outcome.key] = outcome
        return list(proven.values())

    def _stored_outcomes(self) -> Iterator[Outcome]:
        for shard in self.run.shards:
            results = [result for result in self.run.results if result.shard == shard.name]
            for row, (verdict, change) in (shard.gate.verdicts if shard.gate else {}).items():
                if verdict and row < len(results):
                    value = results[row].value
                    old = value / (1 + change) if value and change and change != -1 else None
                    found = {"verdict": verdict, "change": change, "old": old}
                    yield Outcome(**results[row].series_fields() | found)


@dataclass(frozen=True)
class Row:
    series: Series
    run: Run  # that measured it, or failed to
    status: str  # ok, missing, or how its case ended
    check: Check | None = None
    result: Result | None = None
    outcome: Outcome | None = None
    before: float | None = None  # on trunk, for a series that no check compared


@dataclass
class Latest:
    run: Run  # the newest, whose commit the page is about
    checks: list[Check] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    failures: list[tuple[Check, CaseRecord]] = field(default_factory=list)
    removed: list[Series] = field(default_factory=list)

    def is_old(self, run: Run) -> bool:
        """Whether that run measured an earlier commit."""
        own, other = self.run.commit_sha, run.commit_sha
        return not same_commit(own, other) if own and other else run.run_id != self.run.run_id

    @property
    def own_checks(self) -> list[Check]:
        return [check for check in self.checks if not self.is_old(check.run)]

    @property
    def left_out(self) -> list[str]:
        """The cases of its suites that no run of the commit planned."""
        runs = [check.run for check in self.own_checks]
        names = {name for run in runs for name in run.left_out}
        unaffected = (name for run in runs for shard in run.shards for name in shard.unaffected)
        measured = (result.case or result.name for run in runs for result in run.results)
        ended = (case.name for run in runs for case in run.cases)
        return sorted(names.difference(unaffected, measured, ended))

    def rows_of_cases(self) -> Iterator[Row]:
        """A row with no metric for each case without a result, unless its series are known."""
        known = {
            (row.run.run_id, row.series.case or row.series.name)
            for row in self.rows
            if row.status != "ok"
        }
        for check, case in self.failures:
            if (check.run.run_id, case.name) not in known:
                testbeds = (r.testbed for r in check.run.results if r.shard == case.shard)
                series = Series.model_construct(
                    suite=next(s.suite for s in check.run.shards if s.name == case.shard),
                    benchmark=case.benchmark,
                    params=case.params,
                    metric="",
                    testbed=next(testbeds, ""),
                )
                yield Row(series, check.run, case.status)
