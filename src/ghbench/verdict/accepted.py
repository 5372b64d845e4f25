"""A series' baseline after a step that was accepted."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from ghbench.model.result import Result
from ghbench.model.trend import Trend
from ghbench.model.units import Better
from ghbench.stats.history import judge_level
from ghbench.verdict.baseline import Accepted

_NOISE_KEPT, _FIRST_VALUES = 15, 3
_LEAST_MOVE = 0.005


class Restart(NamedTuple):
    trend: Trend  # it has no values if the result is the first since the step
    place: int = 0  # of the first value since
    reason: str = ""


def has_moved(before: list[float], since: list[float], better: Better | None) -> bool:
    """Whether the first values since a place are at another level than the last before it."""
    before, first = before[-_NOISE_KEPT:], since[:_FIRST_VALUES]
    # With few values history judges nothing to be unchanged, so the levels must differ too.
    is_apart = not math.isclose(*map(statistics.median, (before, first)), rel_tol=_LEAST_MOVE)
    return is_apart and judge_level(before, first, better).verdict != "unchanged"


def restarted(trend: Trend, result: Result, accepted: Sequence[Accepted]) -> Restart:
    """The trend from its last accepted step. Earlier values move to its level, as known noise."""
    for place, reason, is_named in sorted(accepted, reverse=True):
        before, since = trend.values[:place][-_NOISE_KEPT:], trend.values[place:]
        first = (since or result.values)[:_FIRST_VALUES]
        if not (before and first):
            continue
        if not (is_named or has_moved(before, first, result.better)):
            continue
        if not since:
            return Restart(Trend(trend.series), 0, reason)
        old, new = statistics.median(before[-_FIRST_VALUES:]), statistics.median(first)
        moved = [value * new / old if old * new > 0 else value + new - old for value in before]
        runs = trend.runs[place - len(before) :]
        return Restart(Trend(trend.series, runs, [*moved, *since]), len(moved), reason)
    return Restart(trend)
