"""Compares two runs that have several launches each. It cannot see the noise between runs."""

import math
import statistics
from collections.abc import Sequence

from ghbench.model.units import Better
from ghbench.stats.student import t_quantile
from ghbench.stats.verdict import SMALLEST_CHANGE, Judgement, moved

_UNCHANGED_RISK = 0.025


def judge_repeats(
    old: Sequence[float], new: Sequence[float], better: Better | None, share: float, margin: float
) -> Judgement:
    """Judges by a t interval, since a rank test can say nothing about three launches a side."""
    is_log, size = min(*old, *new) > 0, max(map(abs, (*old, *new))) or 1
    sides = [[math.log(v) if is_log else v / size for v in side] for side in (old, new)]
    difference = statistics.fmean(sides[1]) - statistics.fmean(sides[0])
    error = math.sqrt(sum(statistics.variance(side) / len(side) for side in sides))
    freedom = 2 * min(len(old), len(new)) - 2

    def interval(risk: float) -> tuple[float, float]:
        reach = error * t_quantile(risk, freedom)
        low, high = difference - reach, min(difference + reach, 700)
        return (math.expm1(min(low, 700)), math.expm1(high)) if is_log else (low, high)

    strict, plain = interval(share), interval(_UNCHANGED_RISK)
    threshold = SMALLEST_CHANGE + (strict[1] - strict[0]) / 2
    if -margin < plain[0] and plain[1] < margin:
        return Judgement("unchanged", interval=plain, threshold=margin)
    has_moved = strict[0] > SMALLEST_CHANGE or strict[1] < -SMALLEST_CHANGE
    verdict = moved(difference > 0, better) if has_moved else "inconclusive"
    return Judgement(verdict, interval=strict, threshold=threshold)
