"""What more launches could do for one series. None of it bears on the verdict."""

import math
from typing import NamedTuple

from ghbench.model.result import Result
from ghbench.model.verdict import Evidence
from ghbench.schedule.launches import FEWEST_LAUNCHES
from ghbench.stats.betting import stake_to_prove
from ghbench.suite.plan import PairedRun
from ghbench.verdict.expectation import proven_gain
from ghbench.verdict.launches import LEAST_TO_GIVE_UP, Launches
from ghbench.verdict.rule import is_obstacle, limit_of, ruling_on_change, verdict_on

WINNING_STAKE = 3
_WIDEST_USEFUL = 0.7  # of the margin. An interval that reaches further seldom ends below it


class Outlook(NamedTuple):
    change: float = 0
    is_settled: bool = False  # no launch could change its verdict
    is_convicted: bool = False  # the bets have proven a regression
    is_examined: bool = False  # it would pass if it got no more launches
    is_winning: bool = False  # its bets are, so single launches would prove it sooner
    leans: bool = False  # towards a slowdown, which is worth more launches
    is_hopeless: bool = False  # the budget would hardly decide it
    meets_goal: bool = False  # it is proven better by what --expect-faster asks


def outlook(
    series: Result, evidence: Evidence, launches: Launches, paired: PairedRun, share: float
) -> Outlook:
    limit, count, margin = limit_of(series, paired.max_change), launches.count, launches.margin
    ruling = ruling_on_change(series, evidence, limit)
    least, likely, most = evidence.worsening(series.better)
    is_convicted = ruling.verdict == "regressed" and evidence.shows == "worse"
    if series.rule and series.rule.exact and evidence.evidence:
        is_settled = count >= FEWEST_LAUNCHES
    else:  # a limit allows a slowdown up to it, so an estimate just beyond must be borne out
        is_near_limit = is_convicted and limit is not None and least <= limit
        is_settled = ruling.verdict != "inconclusive" and not is_near_limit
    is_settled |= bool(evidence.shows and ruling.reason and ruling.reason.kind == "no-capacity")
    if is_settled or is_obstacle(evidence.cause) or launches.has_no_value:
        return Outlook(is_settled=True, is_convicted=is_convicted)
    stake = 0 if evidence.shows else launches.test.stake(likely > 0)
    is_halfway = stake**2 >= stake_to_prove(share)
    leans = likely > margin / (2 if paired.is_patient else 1) or (likely > 0 and is_halfway)
    reach_at_best = (most - least) / 2 * math.sqrt(count / paired.budget)
    is_too_wide = reach_at_best > _WIDEST_USEFUL * margin
    return Outlook(
        change=evidence.change or 0,
        is_examined=ruling.is_cleared,
        is_winning=count >= FEWEST_LAUNCHES and stake >= WINNING_STAKE and abs(likely) > margin,
        leans=leans and not evidence.shows,
        is_hopeless=count >= LEAST_TO_GIVE_UP and ruling.is_cleared and is_too_wide and not leans,
    )


def towards(goal: float, usual: Outlook, series: Result, evidence: Evidence) -> Outlook:
    """The outlook of a series that stays open while it could yet be proven better by `goal`."""
    if (gain := proven_gain(series, verdict_on(series, evidence))) is not None and gain >= goal:
        return usual._replace(meets_goal=True)
    least, likely, _ = evidence.worsening(series.better)
    is_exact = series.rule and series.rule.exact
    if not (series.better and evidence.interval and least < -goal) or is_exact:
        return usual
    if usual.is_convicted or is_obstacle(evidence.cause):
        return usual
    leans = usual.leans or likely < -goal
    return usual._replace(
        change=evidence.change or 0,
        is_settled=False,
        is_examined=usual.is_examined or usual.is_settled,
        leans=leans,
        is_hopeless=(evidence.launches or 0) >= LEAST_TO_GIVE_UP
        and (usual.is_hopeless or usual.is_settled)
        and not leans,
    )
