"""Compares two runs that have several launches each. It cannot see the noise between runs."""

import math
import statistics
from collections.abc import Sequence

from ghbench.stats.estimates import by_launches


def interval_of_repeats(
    old: Sequence[float], new: Sequence[float], risk: float
) -> tuple[float, float]:
    """A t interval of the change, since a rank test can say nothing about three launches a side."""
    is_log, size = min(*old, *new) > 0, max(map(abs, (*old, *new))) or 1
    base, head = ([math.log(v) if is_log else v / size for v in side] for side in (old, new))
    change = statistics.fmean(head) - statistics.fmean(base)
    reach = by_launches(base, head).reach(risk)
    low, high = min(change - reach, 700), min(change + reach, 700)
    return (math.expm1(low), math.expm1(high)) if is_log else (low, high)
