"""What a history says of a run's series, and which of its earlier steps still stand."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ghbench.model.result import EarlierStep, Result, SeriesKey
from ghbench.model.run import DEFAULT_MARGIN, Run, Shard
from ghbench.model.trend import Trend
from ghbench.model.verdict import Cause, Evidence
from ghbench.stats.verdict import ERROR_RATE, Judgement
from ghbench.verdict.baseline import Baseline, Latest
from ghbench.verdict.likeness import work_difference
from ghbench.verdict.rule import SHOWN_BY

if TYPE_CHECKING:
    from ghbench.stats.history import Jump

_SHORTEST_LEVEL = 8


@dataclass
class HistoryView:
    evidence: dict[SeriesKey, Evidence] = field(default_factory=dict)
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
            cause = Cause(kind="accepted", names=(since.reason,))
            view.evidence[result.key] = Evidence(shows="new", cause=cause)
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
        view.evidence[result.key] = _evidence(
            result, trend, judgement, shards[result.shard], latest
        )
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


def _evidence(
    result: Result, trend: Trend, judgement: Judgement, shard: Shard, latest: Latest
) -> Evidence:
    """History cannot acquit a case that does other work than it did, or is run otherwise."""
    is_exact = result.rule and result.rule.exact
    old = trend.values[-1] if is_exact or judgement.old is None else judgement.old
    if difference := work_difference(latest.work, result.work, ERROR_RATE / 10, DEFAULT_MARGIN):
        return Evidence(evidence="history", old=old, cause=difference)
    now = shard.environment.definitions.get(result.case)
    is_other = now != latest.definition if now and latest.definition else bool(shard.overrides)
    if is_other and judgement.verdict != "regressed":
        return Evidence(evidence="history", old=old, cause=Cause(kind="redefined"))
    shows, runs = SHOWN_BY.get(judgement.verdict), len(trend.values)
    young = Cause(kind="young-history", amounts=(runs, _SHORTEST_LEVEL))
    cause = None if shows else young if runs < _SHORTEST_LEVEL else Cause(kind="noisy-history")
    return Evidence(
        evidence="history", shows=shows, cause=cause, old=old, threshold=judgement.threshold
    )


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
