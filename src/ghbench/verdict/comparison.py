"""What became of a whole run, and whether that passes the gate."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import get_args

from pydantic import Field

from ghbench.errors import abridge
from ghbench.model.base import Model
from ghbench.model.environments import differences
from ghbench.model.result import EarlierStep, Result, SeriesKey
from ghbench.model.run import DEFAULT_MARGIN, CaseRecord, Pairing, Run, RunHeader
from ghbench.model.verdict import FailOn, Finding, Verdict
from ghbench.stats.repeats import judge_repeats
from ghbench.stats.verdict import error_share
from ghbench.verdict.against_history import history_view
from ghbench.verdict.baseline import Baseline
from ghbench.verdict.likeness import counterparts, work_difference
from ghbench.verdict.outcome import Evidence, Outcome, outcome_of
from ghbench.verdict.released_rounds import finding_from_rounds
from ghbench.verdict.renames import renames

NO_MEASUREMENT = "a time of zero or less is no measurement"
_TOO_GOOD = 3  # times as fast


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
    unaffected: list[str] = Field(
        default_factory=list, description="Cases whose `paths` the change does not touch."
    )
    earlier_steps: list[EarlierStep] = Field(default_factory=list)
    renames: list[str] = Field(
        default_factory=list, description="Commands that join a new series to one that went."
    )
    store: list[str] = Field(default_factory=list, exclude=True)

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
        """The outcomes that are inconclusive, and fail some level of the gate."""
        return [outcome for outcome in self.having("inconclusive") if outcome.fails_from]

    @property
    def judged_nothing(self) -> bool:
        """Whether a paired run has no gated series on both sides, other than by adding them all."""
        verdicts = {outcome.verdict for outcome in self.series if outcome.gate}
        is_added = verdicts == {"new"} and self.pairing and self.pairing.cases
        is_judged = (
            is_added
            or (self.unaffected and not self.series)
            or verdicts - {"new", "removed", "missing"}
        )
        return bool(self.pairing and self.pairing.has_suite) and not is_judged

    @property
    def fails_from(self) -> FailOn | None:
        """The first level of the gate that it fails."""
        levels = {outcome.fails_from for outcome in self.series}
        levels -= {"regression", "suspect"} if self.accepted_by else set()
        levels |= {"error"} if self.failed_cases or self.shortfalls else set()
        levels |= {"regression"} if self.judged_nothing else set()
        return next((level for level in get_args(FailOn) if level in levels), None)

    def fails(self, level: FailOn) -> bool:
        return self.fails_from in get_args(FailOn)[: get_args(FailOn).index(level) + 1]


def compare(
    run: Run, baseline: Baseline, max_change: float | None = None, margin: float = DEFAULT_MARGIN
) -> Comparison:
    proofs = {result.key: result for result in run.earlier_proofs}
    results = [_measured(result) for result in run.results if result.key not in proofs]
    run = run.model_copy(update={"results": results})
    history, shares = history_view(run, baseline, margin), _error_shares(run)
    pairings = {shard.name: shard.pairing for shard in run.shards if shard.pairing}
    outcomes = [_proven_earlier(result, max_change) for result in proofs.values()]
    for result in results:
        evidence: Evidence | None = "paired"
        if not (finding := _paired(result, pairings.get(result.shard), shares[result.key])):
            if other := baseline.results.get(baseline.key_for(result)):
                finding, evidence = _against_run(result, _measured(other), shares[result.key])
            else:
                finding = history.findings.get(result.key) or _without_baseline(baseline)
                evidence = "history"
        outcomes.append(outcome_of(result, finding, evidence, max_change))
        outcomes[-1].baseline_commit = history.commits.get(result.key) or baseline.commit
    outcomes = _with_counterparts([*outcomes, *_gone(run, baseline)], bool(baseline.trends))
    comparable = (each for each in outcomes if each.gate and each.ending != "incomparable")
    went = [*baseline.gone, *baseline.other_units]
    unknown = [
        each for each in results if each.value is not None and each.key not in baseline.trends
    ]
    return Comparison(
        run=RunHeader(**run.header_fields()),
        series=outcomes,
        failed_cases=run.failed_cases,
        shortfalls=run.shortfalls,
        means=metric_means((each.metric, each.change) for each in comparable),
        pairing=next(iter(pairings.values()), None),
        environment_changes=list(dict.fromkeys(_environment_changes(run, baseline))),
        warnings=[*_too_good(outcomes), *baseline.notes, *run.warnings],
        unaffected=[name for shard in run.shards for name in shard.unaffected],
        earlier_steps=history.steps,
        store=baseline.store or [],
        renames=[] if baseline.store is None else list(renames(went, unknown, baseline.store)),
    )


def with_findings(run: Run) -> Run:
    """Gives a paired run of ghbench 1.0 the findings that later ones come with."""
    pairings, shares = {shard.name: shard.pairing for shard in run.shards}, _error_shares(run)
    results = [
        r.model_copy(update={"paired": _paired(r, pairings[r.shard], shares[r.key])})
        for r in run.results
    ]
    return run.model_copy(update={"results": results})


def _measured(result: Result) -> Result:
    kept = [n for n, value in enumerate(result.values) if result.is_measurement(value)]
    if len(kept) == len(result.values):
        return result
    changes = {
        "values": [result.values[n] for n in kept],
        "disturbed": {kept.index(n): why for n, why in result.disturbed.items() if n in kept},
        "warnings": [*result.warnings, NO_MEASUREMENT],
    }
    return result.model_copy(update=changes)


def _proven_earlier(result: Result, max_change: float | None) -> Outcome:
    assert result.paired
    finding = result.paired.model_copy(update={"note": "proven by an earlier attempt"})
    return outcome_of(result, finding, "paired", max_change)


def _paired(result: Result, pairing: Pairing | None, share: float) -> Finding | None:
    """A result's stored paired finding, or one judged from its values for a file of ghbench 1.0."""
    if result.paired:
        return result.paired
    fails_on_base = bool(pairing and result.case in pairing.base_failures)
    if not (result.base_values or fails_on_base):
        return None
    margin = pairing.margin if pairing else DEFAULT_MARGIN
    return finding_from_rounds(result, share, margin, is_added=fails_on_base)


def _against_run(result: Result, other: Result, share: float) -> tuple[Finding, Evidence | None]:
    old, new = other.clean_values, result.clean_values
    if other.unit != result.unit:
        note = f"its unit changed from '{other.unit}' to '{result.unit}'"
        return Finding(ending="incomparable", note=note), None
    if other.value is None:
        return Finding(verdict="new"), None
    if difference := work_difference([other.work], [result.work], share):
        return Finding(ending="incomparable", old=other.value, note=difference), None
    if other.disturbance or min(len(old), len(new)) < 2:
        disturbed = other.disturbance and f"its baseline was disturbed by {other.disturbance}"
        note = disturbed or "one launch does not show the noise"
        return Finding(ending="noise", old=other.value, note=note), None
    found = judge_repeats(old, new, result.better, share, DEFAULT_MARGIN)
    finding = Finding(
        verdict=found.verdict,
        ending="noise" if found.verdict == "inconclusive" else "decided",
        old=other.value,
        interval=found.interval,
        threshold=found.threshold,
    )
    return finding, "repeats"


def _without_baseline(baseline: Baseline) -> Finding:
    if not baseline.is_damaged:
        return Finding(verdict="new")
    note = "its baseline may be in a damaged file of the history. Restore that file"
    return Finding(ending="unfinished", is_cleared=False, note=note)


def _error_shares(run: Run) -> dict[SeriesKey, float]:
    """Each series' share of the error rate as in its shard, so that a merge changes no verdict."""
    is_paired = any(result.base_values for result in run.results)

    def case(result: Result) -> tuple[str, str]:
        return result.shard if is_paired else "", f"{result.shard} {result.case or result.name}"

    sizes = Counter(case(r) for r in run.results if r.is_gated and (r.base_values or not is_paired))
    cases = Counter(shard for shard, _ in sizes)
    return {r.key: error_share(cases[case(r)[0]], sizes[case(r)]) for r in run.results}


def _gone(run: Run, baseline: Baseline) -> Iterator[Outcome]:
    statuses = {case.name: case.status for case in run.cases}
    for trend in baseline.gone:
        series = trend.series
        status = statuses.get(series.name) or statuses.get(series.case)
        is_missed = run.shortfalls if status is None else status != "ok"
        if status != "skipped":
            verdict: Verdict = "missing" if is_missed else "removed"
            yield Outcome(**series.series_fields(), verdict=verdict, old=trend.values[-1])


def _with_counterparts(outcomes: list[Outcome], by_history: bool) -> list[Outcome]:
    """The outcomes, where a series that changed its device or work is one, not removed and new."""
    gone, added = ([o for o in outcomes if o.gate and o.verdict == v] for v in ("removed", "new"))
    replaced: dict[int, Outcome | None] = {}
    for was, now, note in counterparts(gone, added):
        old, new = gone[was], added[now].with_ending("incomparable", note)
        new.evidence = old.evidence or ("history" if by_history else None)
        if old.old and new.new is not None and old.unit == new.unit:
            new.old, new.change = old.old, new.new / old.old - 1
        replaced |= {id(old): None, id(added[now]): new}
    return list(filter(None, (replaced.get(id(outcome), outcome) for outcome in outcomes)))


def _too_good(outcomes: list[Outcome]) -> Iterator[str]:
    def is_too_good(each: Outcome) -> bool:
        low, high = sorted([each.old or 0, each.new or 0])
        is_better = (each.new == high) == (each.better == "higher")
        return each.gate and is_better and low > 0 and high > _TOO_GOOD * low

    if labels := [each.label for each in outcomes if each.better and is_too_good(each)]:
        yield (
            f"{abridge(labels, 3)}: more than {_TOO_GOOD} times as good as before. Check that it "
            "still does its work: `must-match` and `work` in the suite can check that for you"
        )


def metric_means(changes: Iterable[tuple[str, float | None]]) -> list[MetricMean]:
    """The geometric mean of each metric's changes, from pairs of a metric and a change."""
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
