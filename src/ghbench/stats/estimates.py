"""How much the mean cost of a launch has changed, and the interval of that."""

import math
import statistics
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ghbench.stats.betting import Sample, Toss, difference, sides_of
from ghbench.stats.pooling import Prior
from ghbench.stats.student import t_quantile

FIRST_LOOK = 6  # launches
# The chance that the truth lies beyond an end. Later looks are stricter, since there are many.
_EARLY_LOOKS = 8  # launches
_EARLY_RISK, _LATER_RISK, _FASTEST_RISK = 0.018, 0.002, 0.035
_WALDS_RISK = 0.016  # with which it clears a slowdown of just the margin as seldom as the others
_LEAST_FOR_FASTEST = 5  # launches a side
_RECORD_WEIGHT = 10  # degrees of freedom
_SIGN_OF_SPIKES = 1.7  # standard errors. One spike makes 1, and three make more than this
_MUCH_NARROWER = 0.5
_LEAST_NOISE = 0.001
_STALL, _ENOUGH_AFTER_A_COLD_ONE = 1.5, 7


class Estimate(NamedTuple):
    old: float
    new: float
    interval: tuple[float, float] | None = None  # of (new - old) / |old|
    is_sure: bool = False


class Error(NamedTuple):
    """A standard error, with its degrees of freedom."""

    size: float
    freedom: int

    def reach(self, risk: float) -> float:
        return self.size * t_quantile(risk, self.freedom)


class _Range(NamedTuple):
    low: float
    middle: float
    high: float


def estimate(
    tosses: Sequence[Toss],
    sign: int,
    margin: float,
    share: float,
    in_turns: bool = False,
    usual_noise: float | None = None,
    prior: Prior | None = None,
) -> Estimate:
    """From tosses of plain values, with a launch on each side. `sign` is -1 if higher is better."""
    base, head = sides_of(tosses)
    is_ratio = min(base[0], head[0]) > 0
    old, new = (mean_of(side, sign if is_ratio else 1) for side in (base, head))
    if len(head) < 2 or (len(base) < 2 and not prior):
        return Estimate(old, new)
    size = abs(old) or max(map(abs, (*base, *head))) or 1

    def cost(value: float) -> float:
        return sign * (math.log(value) if is_ratio else value / size)

    def miss(each: Sample) -> float:
        """How far a launch's cost is from its side's mean, as a share of that."""
        level = new if each.is_head else old
        return (each.cost / level) ** sign - 1 if is_ratio else cost(each.cost) - cost(level)

    change, misses = cost(new) - cost(old), _each(tosses, miss)
    risk = _EARLY_RISK if len(base) + len(head) <= _EARLY_LOOKS else _LATER_RISK
    errors = [(_by_tosses(misses), risk if in_turns else _LATER_RISK)] if base[1:] else []
    if not in_turns:
        errors.append((by_launches(*sides_of(misses), usual_noise), risk))
    error, risk = min(errors, key=lambda each: each[0].reach(each[1]))
    reach = error.reach(risk)
    if prior and (tuned := _reach_with(prior, misses, margin)):
        reach = min(tuned, error.reach(_LATER_RISK))
    low, high = change - reach, change + reach
    costs = _each(tosses, lambda each: cost(each.cost))
    if calm := _by_middle_pairs(costs) if in_turns else _by_fastest(costs):
        # It ignores spikes, so it serves only while there is no sign that head has more of them.
        serves = change - calm.high < margin and change - calm.middle < _SIGN_OF_SPIKES * error.size
        own = min(calm.low - margin / 10, change), max(calm.high + margin / 10, change)
        # Where it is only a little narrower there are no spikes, and choosing it would be luck.
        serves &= own[1] - own[0] < _MUCH_NARROWER * (high - low)
        low, high = own if serves and own[1] < high else (low, high)
    ends = sorted(
        math.expm1(min(sign * end, 700)) if is_ratio else sign * end for end in (low, high)
    )
    is_sure = low * high > 0 and abs(change) > error.reach(share)
    return Estimate(old, new, (ends[0], ends[1]), is_sure)


def without_stalls(tosses: Sequence[Toss], sign: int) -> list[Toss]:
    """The tosses, less those with a side's one launch that is far slower than all its others.

    Such a launch on the base would hide a slowdown. On head it is evidence, unless the base has
    one too, or it was head's first, which may have filled a cache, and many have followed.
    """
    stalls: list[int] = []
    for of_head in (False, True):
        own = [(v, n) for n, toss in enumerate(tosses) for side, v in toss if side == of_head]
        if len(own) > 2 and min(own)[0] > 0:
            slowest, second = sorted(own, reverse=sign > 0)[:2]
            is_cold = slowest == own[0] and len(own) > _ENOUGH_AFTER_A_COLD_ONE
            if (slowest[0] / second[0]) ** sign > _STALL and (not of_head or stalls or is_cold):
                stalls.append(slowest[1])
    return [toss for n, toss in enumerate(tosses) if n not in stalls]


def mean_of(values: Sequence[float], sign: int) -> float:
    """The value at the mean cost. Equal values give exactly their own, as `exact` needs."""
    first = values[0]
    if sign < 0 < min(values):  # a rate, whose cost is its reciprocal
        return first / statistics.fmean(first / value for value in values)
    return first + statistics.fmean(value - first for value in values)


def _each(tosses: Sequence[Toss], cost: Callable[[Sample], float]) -> list[Toss]:
    return [[Sample(each.is_head, cost(each)) for each in toss] for toss in tosses]


def by_launches(base: Sequence[float], head: Sequence[float], usual: float | None = None) -> Error:
    """The error of the means' difference, where the noise is new in every launch."""
    total, freedom = squares(base) + squares(head), len(base) + len(head) - 2
    if usual is not None:
        total, freedom = total + _RECORD_WEIGHT * usual**2, freedom + _RECORD_WEIGHT
    return Error(math.sqrt(total / freedom * (1 / len(base) + 1 / len(head))), freedom)


def _reach_with(prior: Prior, misses: Sequence[Toss], margin: float) -> float | None:
    """Wald's sequential test of no change against the margin, which needs the fewest launches."""
    base, head = sides_of(misses)
    total, freedom = squares(base) + squares(head), len(base) + len(head) - 2
    if total > (2 * freedom + 6) * prior.noise**2:  # it is not like the others
        return None
    total, weight = total + prior.weight * prior.noise**2, freedom + prior.weight
    error = Error(math.sqrt(total / weight * (1 / len(base) + 1 / len(head))), int(weight))
    return margin / 2 + error.reach(_WALDS_RISK) ** 2 / 2 / margin


def _by_tosses(misses: Sequence[Toss]) -> Error:
    """The same from what each toss adds to the difference, so that a pair cancels a drift."""
    base, head = sides_of(misses)
    weight = {False: -1 / len(base), True: 1 / len(head)}
    total = sum(sum(weight[is_head] * miss for is_head, miss in toss) ** 2 for toss in misses)
    freedom = min(len(base), len(head)) - 1
    return Error(math.sqrt(total * (freedom + 1) / freedom), freedom)


def _by_middle_pairs(pairs: Sequence[Toss]) -> _Range | None:
    """A trimmed t interval, which one odd pair in five does not widen."""
    if not (cut := len(pairs) // 5):
        return None
    middle = sorted(map(difference, pairs))[cut:-cut]
    clipped, count = [middle[0]] * cut + middle + [middle[-1]] * cut, len(middle)
    reach = Error(math.sqrt(squares(clipped) / (count - 1) / count), count - 1).reach(_LATER_RISK)
    change = statistics.fmean(middle)
    return _Range(change - reach, change, change + reach)


def _by_fastest(tosses: Sequence[Toss]) -> _Range | None:
    """A precedence interval of the fastest launches, which spikes and slow spells do not move."""
    base, head = sides_of(tosses)
    total = len(base) + len(head)

    def beyond_chance(side: Sequence[float]) -> float | None:
        # Of equal sides, the fastest `n` launches are seldom all this side's.
        counts = range(2, len(side) + 1)
        rare = (n for n in counts if math.comb(len(side), n) <= _FASTEST_RISK * math.comb(total, n))
        return next((side[n - 1] for n in rare), None)

    old, new = beyond_chance(base), beyond_chance(head)
    if min(len(base), len(head)) < _LEAST_FOR_FASTEST or old is None or new is None:
        return None
    return _Range(head[0] - old, head[0] - base[0], new - base[0])


def agrees_with_record(series: Sequence[tuple[Sequence[Toss], float]], others_do: bool) -> bool:
    """Whether today's launches are about as noisy as recorded, over all of a case's series."""
    within, between = [], []
    for tosses, usual in series:
        base, head = sides_of(tosses)
        if len(head) < 2 or len(base) < 2 - others_do:
            continue
        variance, spread = max(usual, _LEAST_NOISE) ** 2, 1 / len(base) + 1 / len(head)
        today = (squares(base) + squares(head)) / (len(base) + len(head) - 2)
        within.append(max(today, _LEAST_NOISE**2) / variance)
        between.append((statistics.fmean(head) - statistics.fmean(base)) ** 2 / variance / spread)
    if not (count := len(within)):
        return False
    most = 2 + (4 if others_do else 2) / count
    # Too little noise is as suspect as too much: a few launches may share one of two levels.
    is_as_noisy = (others_do or sum(within) / count > 0.16) and sum(within) / count < most
    return is_as_noisy and sum(between) / count < most


def squares(values: Sequence[float]) -> float:
    """The sum of the squared distances from the mean."""
    mean = statistics.fmean(values)
    return sum((value - mean) ** 2 for value in values)
