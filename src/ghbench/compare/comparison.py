"""What became of each series, and whether that passes the gate."""

from typing import Literal

from pydantic import Field

from ghbench.compare.baseline import Baseline
from ghbench.model.base import Model
from ghbench.model.result import Result, Series
from ghbench.model.run import CaseRecord, Run, RunHeader
from ghbench.model.trend import Trend

Verdict = Literal["regressed", "improved", "unchanged", "inconclusive", "new", "removed", "missing"]
Evidence = Literal["paired", "repeats", "exact", "budget", "history"]
FailOn = Literal["never", "error", "regression", "suspect"]


class Outcome(Series):
    verdict: Verdict
    evidence: Evidence | None = None
    change: float | None = Field(None, description="new / old - 1")
    old: float | None = None
    new: float | None = None
    spread: float | None = None


class Comparison(Model):
    run: RunHeader
    series: list[Outcome]
    failed_cases: list[CaseRecord]
    shortfalls: list[str]
    notes: list[str]

    def having(self, *verdicts: Verdict) -> list[Outcome]:
        return [outcome for outcome in self.series if outcome.verdict in verdicts]

    def fails(self, level: FailOn) -> bool:
        return level != "never" and bool(self.failed_cases or self.shortfalls)


def compare(run: Run, baseline: Baseline) -> Comparison:
    outcomes = [_outcome(result, baseline.trends.get(result.key)) for result in run.results]
    gone: Verdict = "missing" if run.shortfalls else "removed"
    outcomes += [
        Outcome(**trend.series.series_fields(), verdict=gone, old=trend.values[-1])
        for trend in baseline.removed
    ]
    return Comparison(
        run=RunHeader(**run.header_fields()),
        series=outcomes,
        failed_cases=run.failed_cases,
        shortfalls=run.shortfalls,
        notes=baseline.notes,
    )


def run_as_baseline(other: Run, run: Run) -> Baseline:
    units = {result.key: result.unit for result in run.results}
    left_out = {name for shard in run.shards for name in shard.left_out}
    trends = {
        result.key: Trend(result, [other], [result.value], [result.deviation])
        for result in other.results
        if result.value is not None
    }
    return Baseline(
        trends={key: t for key, t in trends.items() if units.get(key) == t.series.unit},
        removed=[
            t for key, t in trends.items() if key not in units and t.series.case not in left_out
        ],
        notes=[],
    )


def _outcome(result: Result, trend: Trend | None) -> Outcome:
    old, new = trend.values[-1] if trend and trend.values else None, result.value
    return Outcome(
        **result.series_fields(),
        verdict="missing" if new is None else "new" if old is None else "inconclusive",
        change=new / old - 1 if old and new is not None else None,
        old=old,
        new=new,
        spread=result.deviation,
    )
