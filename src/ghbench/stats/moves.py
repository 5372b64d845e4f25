"""Whether a series has moved at a place that someone names."""

import math
import statistics

from ghbench.model.units import Better
from ghbench.stats.history import judge_level

NOISE_KEPT, FIRST_VALUES = 15, 3
_LEAST_MOVE = 0.005


def has_moved(before: list[float], since: list[float], better: Better | None) -> bool:
    """Whether the first values since a place are at another level than the last before it."""
    before, first = before[-NOISE_KEPT:], since[:FIRST_VALUES]
    # With few values history judges nothing to be unchanged, so the levels must differ too.
    is_apart = not math.isclose(*map(statistics.median, (before, first)), rel_tol=_LEAST_MOVE)
    return is_apart and judge_level(before, first, better).verdict != "unchanged"
