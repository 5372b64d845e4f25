"""What a history says of a run's series, and which of its earlier steps still stand."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ghbench.errors import counted
from ghbench.model.result import EarlierStep, Result, SeriesKey
from ghbench.model.run import Run, Shard
from ghbench.model.trend import Trend
from ghbench.model.verdict import Finding
from ghbench.stats.verdict import ERROR_RATE, Judgement
from ghbench.verdict.baseline import Baseline, Latest
from ghbench.verdict.likeness import work_difference

if TYPE_CHECKING:
    from ghbench.stats.history import Jump

_SHORTEST_LEVEL = 8


@dataclass
class HistoryView:
    findings: dict[SeriesKey, Finding] = field(default_factory=dict)
    commits: dict[SeriesKey, str | None] = field(default_factory=dict)  # of the run before
    steps: list[EarlierStep] = field(default_factory=list)


def history_view(run: Run, baseline: Baseline, margin: float) -> HistoryView:
    """Judges each series by its history. Launches share disturbances, so count as one value."""
    view = HistoryView()
    if not baseline.trends:
        return view
    from ghbench.stats.history import judge_history
    from ghbench.stats.steps import change_points_of_each
    from ghbench.verdict.accepted import restarted  # numpy is slow to import

    accepted, known = defaultdict(list), []
    for key, step in baseline.accepted:
        accepted[key].append(step)
    for result in run.results:
        if not (whole := baseline.trends.get(key := baseline.key_for(result))):
            continue
        since = restarted(whole, result, accepted[key])
        if (trend := _measured(since.trend, result)).values:
            known.append((result, trend, since))
        elif since.reason:
            view.findings[result.key] = Finding(verdict="new", note=f"accepted: {since.reason}")
    shards = {shard.name: shard for shard in run.shards}
    points = change_points_of_each([trend.values for _, trend, _ in known])
    for (result, trend, since), steps in zip(known, points, strict=True):
        new = [] if result.value is None else [result.value]
        judgement, jumps = judge_history(trend.values, steps, new, result.better, margin)
        # A young branch's own runs must not acquit what trunk suspects.
        if before := _before_the_branch(trend, baseline.branch):
            of_trunk, _ = judge_history(before, [], new, result.better, margin)
            judgement = of_trunk if of_trunk.verdict == "regressed" else judgement
        latest = baseline.latest.get(baseline.key_for(result), Latest())
        finding = _finding(result, trend, judgement)
        view.findings[result.key] = _if_alike(finding, result, shards[result.shard], latest)
        view.commits[result.key] = trend.runs[-1].commit_sha if trend.runs else None
        jumps = [jump for jump in jumps if jump.place > since.place]
        view.steps += _standing_steps(result, trend, jumps, [] if since.reason else latest.steps)
    return view


def _measured(trend: Trend, result: Result) -> Trend:
    kept = [n for n, value in enumerate(trend.values) if result.is_measurement(value)]
    if len(kept) == len(trend.values):
        return trend
    return Trend(trend.series, [trend.runs[n] for n in kept], [trend.values[n] for n in kept])


def _before_the_branch(trend: Trend, branch: str | None) -> list[float]:
    own = sum(run.branch == branch for run in trend.runs) if branch else 0
    return trend.values[:-own] if 0 < own < _SHORTEST_LEVEL else []


def _finding(result: Result, trend: Trend, judgement: Judgement) -> Finding:
    is_exact, note = result.rule and result.rule.exact, ""
    if len(trend.values) < _SHORTEST_LEVEL:
        note = f"{counted(len(trend.values), 'earlier run')} of the {_SHORTEST_LEVEL} that it takes"
    elif judgement.verdict == "inconclusive":
        note = "its runs vary too much to tell. A paired run can"
    return Finding(
        verdict=judgement.verdict,
        ending="noise" if judgement.verdict == "inconclusive" else "decided",
        old=trend.values[-1] if is_exact or judgement.old is None else judgement.old,
        threshold=judgement.threshold,
        note=note,
    )


def _if_alike(finding: Finding, result: Result, shard: Shard, latest: Latest) -> Finding:
    """The finding, unless the case does other work than in history, which cannot acquit it."""
    if difference := work_difference([latest.work], [result.work], ERROR_RATE / 10):
        return Finding(ending="incomparable", old=finding.old, note=difference)
    now = shard.environment.definitions.get(result.case)
    is_other = now != latest.definition if now and latest.definition else bool(shard.overrides)
    if is_other and finding.verdict != "regressed":
        note = "the suite runs it otherwise than history did. A paired run can judge it"
        return Finding(ending="unfinished", old=finding.old, note=note)
    return finding


def _standing_steps(
    result: Result, trend: Trend, jumps: list["Jump"], named_before: list[EarlierStep]
) -> Iterator[EarlierStep]:
    """The steps for the worse not yet undone. The last report names those beyond the baseline."""
    if not (result.gate and result.better and trend.runs):
        return
    sign = 1 if result.better == "lower" else -1
    reach = trend.runs[:_SHORTEST_LEVEL][-1].run_date
    steps = [step for step in named_before if step.date and reach and step.date <= reach]
    for jump in jumps:
        before, after = trend.runs[jump.place - 1], trend.runs[jump.place]
        steps.append(
            EarlierStep(
                **result.series_fields(),
                old=jump.old,
                new=trend.values[jump.place],
                worst_before=sign * max(sign * value for value in jump.earlier),
                last_good=before.commit_sha,
                first_bad=after.commit_sha,
                date=after.run_date,
            )
        )
    now = math.inf * sign if result.value is None else result.value
    for step in steps:
        halfway = (step.worst_before + step.new) / 2
        if sign * step.new > sign * step.old and sign * now > sign * halfway:
            yield step
