"""One number from many turns: how much longer one side's steps took than the other's."""

import math
import statistics
from collections.abc import Sequence

_BLOCKS = 5
_SYSTEMATIC, _GROSS = 0.01, 0.1


def after_warm_up(count: int) -> slice:
    """The turns that count, of so many. The first step compiles, and the next few still warm up."""
    return slice(min(count - 1, 1 + count // 10), None)


def lead(turns: Sequence[tuple[float, float]]) -> float:
    """The logarithm of the second side's time over the first's, from turns that did the same steps.

    It is the median, which a pause of the machine does not move. Nor would a step that is slow only
    now and then, so the totals count where they differ far more, or do so all through the launch.
    """
    usual = statistics.median(math.log(second / first) for first, second in turns)
    if abs(whole := _of_totals(turns)) > abs(usual) + _GROSS:
        return whole
    if (count := len(turns)) >= 2 * _BLOCKS:
        parts = (turns[n * count // _BLOCKS : (n + 1) * count // _BLOCKS] for n in range(_BLOCKS))
        blocks = sorted(map(_of_totals, parts))
        if max(blocks[0], -blocks[-1]) > abs(usual) + _SYSTEMATIC:
            return statistics.median(blocks)
    return usual


def _of_totals(turns: Sequence[tuple[float, float]]) -> float:
    return math.log(sum(second for _, second in turns) / sum(first for first, _ in turns))
