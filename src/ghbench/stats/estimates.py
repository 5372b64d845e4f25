"""Estimates of how much worse head is, each with an interval that suits one kind of noise."""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ghbench.stats.betting import Toss, difference, sides_of
from ghbench.stats.student import t_quantile

FIRST_LOOK = 6  # launches
# The chance that the truth lies beyond an end. Later looks are stricter, since there are many.
_FIRST_RISK, _LATER_RISK, _FASTEST_RISK = 0.025, 0.005, 0.035
_LEAST_FOR_FASTEST = 5  # launches a side
_RECORD_WEIGHT, _RECORD_RISK = 10, 0.02  # the first in degrees of freedom


class Estimate(NamedTuple):
    """The base's cost, how much higher head's is, and the interval of that."""

    old: float
    change: float
    low: float = -math.inf
    high: float = math.inf
    is_by_fastest: bool = False

    @property
    def reach(self) -> float:
        return (self.high - self.low) / 2


def estimates(tosses: Sequence[Toss], usual_noise: float | None = None) -> list[Estimate]:
    """The estimate by the means first. It has no interval until there are enough launches."""
    base, head = sides_of([sample for toss in tosses for sample in toss])
    risk = _FIRST_RISK if len(base) + len(head) <= FIRST_LOOK else _LATER_RISK
    if 2 * min(len(base), len(head)) < FIRST_LOOK:
        is_known = usual_noise is not None and min(len(base), len(head)) > 1
        return [by_means(base, head, _RECORD_RISK if is_known else None, usual_noise)]
    return [by_means(base, head, risk), *by_pairs(tosses, risk), *_by_fastest(base, head)]


def estimates_in_turns(pairs: Sequence[Toss]) -> list[Estimate]:
    """Likewise where the sides took turns, so that only the difference within a pair counts."""
    risk = _FIRST_RISK if 2 * len(pairs) <= FIRST_LOOK else _LATER_RISK
    base, head = sides_of([sample for pair in pairs for sample in pair])
    found = [*by_pairs(pairs, risk), *_by_middle_pairs(pairs, statistics.fmean(base))]
    return found or [by_means(base, head, None)]


def by_means(
    base: Sequence[float], head: Sequence[float], risk: float | None, usual: float | None = None
) -> Estimate:
    """A t interval, which suits noise that is new in every launch."""
    old = statistics.fmean(base)
    change, freedom = statistics.fmean(head) - old, len(base) + len(head) - 2
    if risk is None:
        return Estimate(old, change)
    total = squares(base) + squares(head)
    if usual is not None:
        total, freedom = total + _RECORD_WEIGHT * usual**2, freedom + _RECORD_WEIGHT
    reach = t_quantile(risk, freedom) * math.sqrt(total / freedom * (1 / len(base) + 1 / len(head)))
    return Estimate(old, change, change - reach, change + reach)


def by_pairs(tosses: Sequence[Toss], risk: float) -> Iterator[Estimate]:
    """A t interval of the differences within pairs, which cancel a drift."""
    pairs = [toss for toss in tosses if len(toss) == 2]
    if (count := len(pairs)) >= FIRST_LOOK // 2:
        leads = [difference(pair) for pair in pairs]
        old = statistics.fmean(cost for pair in pairs for is_head, cost in pair if not is_head)
        reach = t_quantile(risk, count - 1) * math.sqrt(squares(leads) / (count - 1) / count)
        change = statistics.fmean(leads)
        yield Estimate(old, change, change - reach, change + reach)


def _by_middle_pairs(pairs: Sequence[Toss], old: float) -> Iterator[Estimate]:
    """A trimmed t interval, which one odd pair in five does not widen."""
    if cut := len(pairs) // 5:
        middle = sorted(map(difference, pairs))[cut:-cut]
        clipped, count = [middle[0]] * cut + middle + [middle[-1]] * cut, len(middle)
        error = math.sqrt(squares(clipped) / (count - 1) / count)
        change, reach = statistics.fmean(middle), t_quantile(_LATER_RISK, count - 1) * error
        yield Estimate(old, change, change - reach, change + reach)


def _by_fastest(base: Sequence[float], head: Sequence[float]) -> Iterator[Estimate]:
    """A precedence interval of the fastest launches, which spikes and slow spells do not move."""
    total = len(base) + len(head)

    def beyond_chance(side: Sequence[float]) -> float | None:
        # Of equal sides, the fastest `n` launches are seldom all this side's.
        counts = range(2, len(side) + 1)
        rare = (n for n in counts if math.comb(len(side), n) <= _FASTEST_RISK * math.comb(total, n))
        return next((side[n - 1] for n in rare), None)

    if min(len(base), len(head)) >= _LEAST_FOR_FASTEST:
        old, new = beyond_chance(base), beyond_chance(head)
        if old is not None and new is not None:
            yield Estimate(base[0], head[0] - base[0], head[0] - old, new - base[0], True)


def squares(values: Sequence[float]) -> float:
    """The sum of the squared distances from the mean."""
    mean = statistics.fmean(values)
    return sum((value - mean) ** 2 for value in values)
