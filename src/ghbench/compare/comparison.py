"""What became of a whole run, and whether that passes the gate."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from pydantic import Field

from ghbench.compare.baseline import Baseline
from ghbench.compare.environments import differences
from ghbench.compare.outcome import (
    Outcome,
    Reference,
    Verdict,
    outcome_of,
    paired_reference,
    run_reference,
)
from ghbench.errors import counted
from ghbench.model.base import Model
from ghbench.model.result import Result, SeriesKey
from ghbench.model.run import DEFAULT_MARGIN, CaseRecord, Pairing, Run, RunHeader
from ghbench.stats.paired import error_share

FailOn = Literal["never", "error", "regression", "suspect"]


class MetricMean(Model):
    metric: str
    change: float = Field(description="The geometric mean of new / old, less 1.")
    series: int


class Comparison(Model):
    run: RunHeader
    series: list[Outcome]
    failed_cases: list[CaseRecord]
    shortfalls: list[str]
    means: list[MetricMean]
    pairing: Pairing | None = None
    environment_changes: list[str]
    warnings: list[str]
    accepted_by: str | None = Field(None, description="The label that accepts its regressions.")

    def having(self, *verdicts: Verdict) -> list[Outcome]:
        return [outcome for outcome in self.series if outcome.verdict in verdicts]

    @property
    def regressions(self) -> list[Outcome]:
        return [outcome for outcome in self.having("regressed") if not outcome.is_suspect]

    @property
    def suspects(self) -> list[Outcome]:
        return [outcome for outcome in self.series if outcome.is_suspect]

    @property
    def undecided(self) -> list[Outcome]:
        """What a paired run left open."""
        return [o for o in self.having("inconclusive") if o.gate and o.evidence == "paired"]

    @property
    def judged_nothing(self) -> bool:
        """A series that had the rounds to show a large change was judged, even if left open."""
        tested = [o for o in self.series if o.verdict != "inconclusive" or o.threshold]
        is_judged = any(o.gate and o.evidence in ("paired", "exact", "budget") for o in tested)
        return bool(self.pairing and self.pairing.has_suite) and not is_judged

    def fails(self, level: FailOn) -> bool:
        stands = not self.accepted_by
        faults = {
            "never": False,
            "error": self.failed_cases or self.shortfalls or self.having("missing"),
            "regression": (stands and self.regressions) or self.judged_nothing,
            "suspect": stands and (self.suspects or self.undecided),
        }
        return any(list(faults.values())[: list(faults).index(level) + 1])


def compare(run: Run, baseline: Baseline, max_change: float | None = None) -> Comparison:
    pairings = {shard.name: shard.pairing for shard in run.shards if shard.pairing}
    levels, shares = _history_references(run, baseline), _error_shares(run)
    outcomes = []
    for result in run.results:
        key, share = baseline.key_for(result), shares[result.key]
        if result.base_values:
            margin = pairings[result.shard].margin if result.shard in pairings else DEFAULT_MARGIN
            reference = paired_reference(result, share, margin)
        elif result.shard in pairings and result.case in pairings[result.shard].base_failures:
            reference = Reference(note="it fails on the base")
        elif other := baseline.results.get(key):
            reference = run_reference(result, other, share, DEFAULT_MARGIN)
        else:
            reference = levels.get(result.key, Reference())
        outcomes.append(outcome_of(result, reference, max_change))
    return Comparison(
        run=RunHeader(**run.header_fields()),
        series=[*outcomes, *_gone(run, baseline)],
        failed_cases=run.failed_cases,
        shortfalls=run.shortfalls,
        means=metric_means((each.metric, each.change) for each in outcomes if each.gate),
        pairing=next(iter(pairings.values()), None),
        environment_changes=list(dict.fromkeys(_environment_changes(run, baseline))),
        warnings=[*baseline.notes, *run.warnings],
    )


def _error_shares(run: Run) -> dict[SeriesKey, float]:
    """As each shard shared the error rate out, but now over all the shards."""

    def case(result: Result) -> object:
        return result.shard, result.case or result.name

    is_paired = any(result.base_values for result in run.results)
    sizes = Counter(case(r) for r in run.results if r.is_gated and (r.base_values or not is_paired))
    return {result.key: error_share(len(sizes), sizes[case(result)]) for result in run.results}


def _history_references(run: Run, baseline: Baseline) -> dict[SeriesKey, Reference]:
    """A run's launches share its disturbances, so they count as one new value."""
    found = (
        (r, baseline.trends.get(baseline.key_for(r))) for r in run.results if not r.base_values
    )
    known = [(result, trend.values) for result, trend in found if trend and trend.values]
    if not known:
        return {}
    from ghbench.stats.history import judge_level  # numpy is slow to import
    from ghbench.stats.steps import SHORTEST_LEVEL, change_points_of_each

    references = {}
    steps = change_points_of_each([values for _, values in known])
    for (result, values), own in zip(known, steps, strict=True):
        new = [] if result.value is None else [result.value]
        judgement = judge_level(values[max(own, default=0) :], new, result.better)
        is_exact = result.rule and result.rule.exact
        old = values[-1] if is_exact or judgement.old is None else judgement.old
        note = f"{counted(len(values), 'earlier run')} of the {SHORTEST_LEVEL} that it takes"
        is_short = len(values) < SHORTEST_LEVEL
        references[result.key] = Reference(old, "history", judgement, note if is_short else "")
    return references


def _gone(run: Run, baseline: Baseline) -> Iterator[Outcome]:
    statuses = {case.name: case.status for case in run.cases}
    for trend in baseline.gone:
        series = trend.series
        status = statuses.get(series.name) or statuses.get(series.case)
        is_missed = run.shortfalls if status is None else status != "ok"
        if status != "skipped":
            verdict: Verdict = "missing" if is_missed else "removed"
            yield Outcome(**series.series_fields(), verdict=verdict, old=trend.values[-1])


def metric_means(changes: Iterable[tuple[str, float | None]]) -> list[MetricMean]:
    """Each change comes with its metric."""
    logs = defaultdict(list)
    for metric, change in changes:
        if change is not None and change > -1:
            logs[metric].append(math.log1p(change))
    return [
        MetricMean(metric=metric, change=math.expm1(statistics.fmean(own)), series=len(own))
        for metric, own in logs.items()
    ]


def _environment_changes(run: Run, baseline: Baseline) -> Iterator[str]:
    testbeds = {result.shard: baseline.key_for(result).testbed for result in run.results}
    for shard in run.shards:
        testbed = testbeds.get(shard.name, "")
        old = shard.pairing.environment if shard.pairing else baseline.environments.get(testbed)
        where = f"{testbed}: " if len(set(testbeds.values())) > 1 else ""
        yield from (where + each for each in (differences(old, shard.environment) if old else ()))
