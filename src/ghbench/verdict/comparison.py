"""What became of a whole run, and whether that passes the gate."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from pydantic import Field

from ghbench.errors import abridge
from ghbench.model.base import Model
from ghbench.model.environments import differences
from ghbench.model.outputs import OutputFinding
from ghbench.model.result import EarlierStep, Result, SeriesKey
from ghbench.model.run import DEFAULT_MARGIN, CaseRecord, Pairing, Run, RunHeader
from ghbench.model.verdict import Cause, Evidence, FailOn, Finding, Verdict, relative_change
from ghbench.stats.means import MetricMean, metric_means
from ghbench.stats.verdict import error_share
from ghbench.verdict.against_history import HistoryView, history_view
from ghbench.verdict.baseline import Baseline
from ghbench.verdict.expectation import Expectation, expectation
from ghbench.verdict.likeness import counterparts
from ghbench.verdict.outcome import Outcome, outcome_of
from ghbench.verdict.released import released_evidence
from ghbench.verdict.renames import renames
from ghbench.verdict.rule import limit_of, verdict_on
from ghbench.verdict.two_runs import against_run

NO_MEASUREMENT = "a time of zero or less is no measurement"
_TOO_GOOD = 3  # times as fast

Found = tuple[Result, Evidence]


class Comparison(Model):
    run: RunHeader
    series: list[Outcome]
    outputs: list[OutputFinding] = Field(default_factory=list)
    expect_faster: Expectation | None = None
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
    def changed_outputs(self) -> list[OutputFinding]:
        """Those that fail the gate. Whoever expects a speed-up has asked about them all."""
        is_asked = bool(self.expect_faster)
        return [
            o for o in self.outputs if o.fails or (o.is_changed and o.gate is None and is_asked)
        ]

    @property
    def varied_outputs(self) -> list[OutputFinding]:
        return [each for each in self.outputs if each.status == "varies" and each.gate]

    @property
    def is_acceptable(self) -> bool:
        """Whether it has anything that the accept label excuses."""
        outputs = [each for each in self.outputs if each.status not in ("same", "new")]
        return bool(self.regressions or self.suspects or self.undecided or outputs)

    def expect(self, share: float) -> None:
        self.expect_faster = Expectation(share=share, is_met=True, proven=None)
        is_in_doubt = self.varied_outputs and not self.accepted_by
        is_sound = not (is_in_doubt or self.fails("regression"))
        self.expect_faster = expectation(share, self.series, is_sound)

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
        levels |= {"regression"} if self.changed_outputs else set()
        levels |= {"suspect"} if self.varied_outputs else set()
        levels -= {"regression", "suspect"} if self.accepted_by else set()
        levels |= {"error"} if self.failed_cases or self.shortfalls else set()
        levels |= {"regression"} if self.judged_nothing else set()
        levels |= {"error"} if self.expect_faster and not self.expect_faster.is_met else set()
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
    found = [(result, _proven_earlier(result, pairings)) for result in proofs.values()]
    for result in results:
        share, pairing = shares[result.key], pairings.get(result.shard)
        evidence = _paired(result, pairing, share, max_change)
        found.append((result, evidence or _unpaired(result, baseline, history, share)))
    outcomes = [
        outcome_of(
            result,
            _verdict(result, evidence, max_change),
            result.deviation,
            history.commits.get(result.key) or baseline.commit,
        )
        for result, evidence in _with_counterparts([*found, *_gone(run, baseline)], baseline)
    ]
    comparable = (each for each in outcomes if each.gate and each.ending != "incomparable")
    went = [*baseline.gone, *baseline.other_units]
    unknown = [
        each for each in results if each.value is not None and each.key not in baseline.trends
    ]
    return Comparison(
        run=RunHeader(**run.header_fields()),
        series=outcomes,
        outputs=run.outputs,
        failed_cases=[case.model_copy(update={"outputs": []}) for case in run.failed_cases],
        shortfalls=run.shortfalls,
        means=metric_means((each.metric, each.change) for each in comparable),
        pairing=next(iter(pairings.values()), None),
        environment_changes=list(dict.fromkeys(_environment_changes(run, baseline))),
        warnings=[
            *_too_good(outcomes, run),
            *_too_coarse(results, max_change, margin),
            *baseline.notes,
            *run.warnings,
        ],
        unaffected=[name for shard in run.shards for name in shard.unaffected],
        earlier_steps=history.steps,
        store=baseline.store or [],
        renames=[] if baseline.store is None else list(renames(went, unknown, baseline.store)),
    )


def with_findings(run: Run) -> Run:
    """Gives a paired run of ghbench 1.0 the findings that later ones come with."""
    pairings, shares = {shard.name: shard.pairing for shard in run.shards}, _error_shares(run)

    def judged(result: Result) -> Result:
        evidence = _paired(result, pairings[result.shard], shares[result.key], None)
        return result.model_copy(update={"paired": evidence and verdict_on(result, evidence)})

    return run.model_copy(update={"results": [r if r.paired else judged(r) for r in run.results]})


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


def _verdict(result: Result, evidence: Evidence, max_change: float | None) -> Finding:
    """The verdict that its paired run made, unless there is none or the user gives a new limit."""
    if evidence is result.paired and max_change is None:
        return result.paired
    return verdict_on(result, evidence, max_change)


def _proven_earlier(result: Result, pairings: dict[str, Pairing]) -> Evidence:
    evidence = _paired(result, pairings.get(result.shard), 0, None)
    assert evidence
    return evidence.model_copy(update={"cause": Cause(kind="proven-earlier"), "note": ""})


def _paired(
    result: Result, pairing: Pairing | None, share: float, max_change: float | None
) -> Evidence | None:
    if result.paired and result.paired.is_of_means:
        return result.paired
    return released_evidence(result, pairing, share, max_change)


def _unpaired(result: Result, baseline: Baseline, history: HistoryView, share: float) -> Evidence:
    if other := baseline.results.get(baseline.key_for(result)):
        evidence = against_run(result, _measured(other), share)
    elif result.key in history.evidence or not baseline.is_damaged:
        evidence = history.evidence.get(result.key) or Evidence(shows="new")
    else:
        evidence = Evidence(cause=Cause(kind="damaged-history"))
    if result.value is None:
        return Evidence(shows="absent", old=evidence.old)
    own: dict[str, object] = {"new": result.value}
    if result.disturbance:
        own["cause"] = Cause(kind="disturbed", names=(result.disturbance,))
    return evidence.model_copy(update=own | {"change": relative_change(evidence.old, result.value)})


def _error_shares(run: Run) -> dict[SeriesKey, float]:
    """Each series' share of the error rate as in its shard, so that a merge changes no verdict."""
    is_paired = any(result.base_values for result in run.results)

    def case(result: Result) -> tuple[str, str]:
        return result.shard if is_paired else "", f"{result.shard} {result.case or result.name}"

    sizes = Counter(case(r) for r in run.results if r.is_gated and (r.base_values or not is_paired))
    cases = Counter(shard for shard, _ in sizes)
    return {r.key: error_share(cases[case(r)[0]], sizes[case(r)]) for r in run.results}


def _gone(run: Run, baseline: Baseline) -> Iterator[Found]:
    statuses = {case.name: case.status for case in run.cases}
    for trend in baseline.gone:
        series = Result(**trend.series.series_fields(), values=[])
        status = statuses.get(series.name) or statuses.get(series.case)
        is_missed = run.shortfalls if status is None else status != "ok"
        if status != "skipped":
            yield (
                series,
                Evidence(shows="missing" if is_missed else "removed", old=trend.values[-1]),
            )


def _with_counterparts(found: list[Found], baseline: Baseline) -> list[Found]:
    """The same, where a series that changed its device or work is one, not removed and new."""
    gone, added = (
        [n for n, (result, evidence) in enumerate(found) if result.gate and evidence.shows == shows]
        for shows in ("removed", "new")
    )
    replaced: dict[int, Found | None] = {}
    for was, now, cause in counterparts(*([found[n][0] for n in own] for own in (gone, added))):
        (before, evidence), (after, _) = found[gone[was]], found[added[now]]
        old = evidence.old if before.unit == after.unit else None
        joined = Evidence(
            evidence="paired" if evidence.margin else "history" if baseline.trends else None,
            cause=cause,
            old=old,
            new=after.value,
            change=relative_change(old, after.value),
        )
        replaced |= {gone[was]: None, added[now]: (after, joined)}
    return list(filter(None, (replaced.get(n, each) for n, each in enumerate(found))))


def _too_good(outcomes: list[Outcome], run: Run) -> Iterator[str]:
    checked = {each.case for each in run.outputs if each.gate and each.status != "new"}

    def is_too_good(each: Outcome) -> bool:
        low, high = sorted([each.old or 0, each.new or 0])
        is_better = (each.new == high) == (each.better == "higher")
        return each.gate and is_better and 0 < _TOO_GOOD * low < high and each.case not in checked

    if labels := [each.label for each in outcomes if each.better and is_too_good(each)]:
        yield (
            f"{abridge(labels, 3)}: more than {_TOO_GOOD} times as good as before. Check that it "
            "still does its work: ghbench.check, or `outputs` in the suite, can do that for you"
        )


def _too_coarse(results: list[Result], max_change: float | None, margin: float) -> Iterator[str]:
    def is_too_coarse(each: Result) -> bool:
        own = limit_of(each, max_change) or (each.paired and each.paired.margin) or margin
        return each.is_gated and not (each.rule and each.rule.exact) and each.rounding > own

    if coarse := list(filter(is_too_coarse, results)):
        yield (
            f"{abridge([each.label for each in coarse], 3)}: too few digits for the margin. "
            f"Rounding can hide or feign a change of {max(each.rounding for each in coarse):.1%}. "
            "Report more digits, or use a smaller unit or the tool's JSON"
        )


def _environment_changes(run: Run, baseline: Baseline) -> Iterator[str]:
    testbeds = {result.shard: baseline.key_for(result).testbed for result in run.results}
    for shard in run.shards:
        testbed = testbeds.get(shard.name, "")
        old = shard.pairing.environment if shard.pairing else baseline.environments.get(testbed)
        where = f"{testbed}: " if len(set(testbeds.values())) > 1 else ""
        yield from (where + each for each in (differences(old, shard.environment) if old else ()))
