"""Decides one series of a paired run from its launches so far. It is asked after every toss."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ghbench.stats.betting import Toss, sides_of
from ghbench.stats.estimates import (
    FIRST_LOOK,
    Estimate,
    by_means,
    by_pairs,
    estimates,
    estimates_in_turns,
    squares,
)
from ghbench.stats.verdict import SMALLEST_CHANGE, Call

USUAL_BUDGET = 80  # launches
_LEAST_TO_GIVE_UP = 20  # launches
_LEANING_STAKE, _CHASED_STAKE = 3, 5
_LEAST_NOISE = 0.001


@dataclass(frozen=True)
class Aim:
    """What is to be shown. Sizes are costs."""

    margin: float  # unchanged means no slowdown beyond it
    is_a_limit: bool  # a smaller slowdown is allowed, and so is no regression
    proof: float  # the stake that convicts
    share: float  # of the error rate
    budget: int  # launches
    is_patient: bool = False  # the user has given it time
    usual_noise: float | None = None  # from a record that today's launches agree with
    in_turns: bool = False


class Decision(NamedTuple):
    verdict: Call
    estimate: Estimate
    is_winning: bool = False  # its bets are, so single launches would prove it sooner
    leans: bool = False  # towards a slowdown, which is worth more launches
    is_hopeless: bool = False  # the budget cannot decide it


def launch_budget(rounds: int | None) -> int:
    """The most launches of a case, on both sides together."""
    return 4 * rounds if rounds else USUAL_BUDGET


def decide(tosses: Sequence[Toss], stake: Callable[[], float], aim: Aim) -> Decision:
    """Decides a series that has a launch on each side. Bets are placed only if they matter."""
    base, head = sides_of([sample for toss in tosses for sample in toss])
    found = estimates_in_turns(tosses) if aim.in_turns else estimates(tosses, aim.usual_noise)
    count = len(base) + len(head)
    mean, best = found[0], min(found, key=lambda each: each.reach)
    # If each side's three launches all landed on one level, they would look just like this.
    is_too_early = count == FIRST_LOOK and mean.high < 0 and mean.change > -4 * aim.margin
    is_better = count >= FIRST_LOOK and mean.change < -aim.margin and not is_too_early
    if is_better and _is_surely_better(tosses, best, aim):
        return Decision("improved", best if best.change < -aim.margin else mean)
    # Many slow launches of head are a slowdown, whatever its fastest say. A single one is a spike.
    usual = by_means(base[:-1], head[:-1], None) if best.is_by_fastest else mean
    if min(mean.change, usual.change) < aim.margin and not is_too_early:
        clearing = [each for each in found if each.high < aim.margin and each.change > -aim.margin]
        if clearing:
            return Decision("unchanged", min(clearing, key=lambda each: each.reach))
    is_large = best.low > aim.margin if aim.is_a_limit else best.change > SMALLEST_CHANGE
    if is_large and math.isfinite(best.reach) and stake() >= aim.proof:
        return Decision("regressed", best)
    is_worse = best.change > aim.margin / 2
    is_winning = is_worse and count >= 4 and stake() >= _LEANING_STAKE
    doubt = 0 if aim.is_patient else best.reach / 4
    leans = best.change - doubt > aim.margin / 2 or (is_worse and stake() >= _CHASED_STAKE)
    # How far its interval would still reach with the whole budget.
    at_best = max(best.change, 0) + best.reach * math.sqrt(count / aim.budget)
    is_hopeless = count >= _LEAST_TO_GIVE_UP and not leans and at_best > aim.margin / 2
    is_harmless = count >= 2 * FIRST_LOOK and best.high < aim.margin and mean.change < 0
    return Decision("inconclusive", best, is_winning, leans, is_hopeless or is_harmless)


def _is_surely_better(tosses: Sequence[Toss], best: Estimate, aim: Aim) -> bool:
    base, head = sides_of([sample for toss in tosses for sample in toss])
    strict = list(by_pairs(tosses, aim.share))
    strict += [] if aim.in_turns else [by_means(base, head, aim.share)]
    return best.high < aim.margin and any(each.high < -SMALLEST_CHANGE for each in strict)


def agrees_with_record(series: Iterable[tuple[Sequence[Toss], float]]) -> bool:
    """Whether today's launches are about as noisy as recorded, over all of a case's series."""
    within, between = [], []
    for tosses, usual in series:
        base, head = sides_of([sample for toss in tosses for sample in toss])
        if min(len(base), len(head)) < 2:
            continue
        variance = max(usual, _LEAST_NOISE) ** 2
        today = (squares(base) + squares(head)) / (len(base) + len(head) - 2)
        within.append(max(today, _LEAST_NOISE**2) / variance)
        between.append(by_means(base, head, None).change ** 2 / variance)
    if not (count := len(within)):
        return False
    # Too little noise is as suspect as too much: a few launches may share one of two levels.
    is_as_noisy = 0.16 < sum(within) / count < 2 + 2 / count
    return is_as_noisy and sum(between) / count < 2 + 2 / count
