"""A series' baseline after a step that was accepted."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

from ghbench.model.result import Result
from ghbench.model.trend import Trend
from ghbench.stats.moves import FIRST_VALUES, NOISE_KEPT, has_moved
from ghbench.verdict.baseline import Accepted


class Restart(NamedTuple):
    trend: Trend  # it has no values if the result is the first since the step
    place: int = 0  # of the first value since
    reason: str = ""


def restarted(trend: Trend, result: Result, accepted: Sequence[Accepted]) -> Restart:
    """The trend from its last accepted step. Earlier values move to its level, as known noise."""
    for place, reason, is_named in sorted(accepted, reverse=True):
        before, since = trend.values[:place][-NOISE_KEPT:], trend.values[place:]
        first = (since or result.values)[:FIRST_VALUES]
        if not (before and first):
            continue
        if not (is_named or has_moved(before, first, result.better)):
            continue
        if not since:
            return Restart(Trend(trend.series), 0, reason)
        old, new = statistics.median(before[-FIRST_VALUES:]), statistics.median(first)
        moved = [value * new / old if old * new > 0 else value + new - old for value in before]
        runs = trend.runs[place - len(before) :]
        return Restart(Trend(trend.series, runs, [*moved, *since]), len(moved), reason)
    return Restart(trend)
