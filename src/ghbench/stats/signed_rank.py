"""The test that ghbench 1.0 decided paired runs by, for its run files: an exact signed-rank test.

Each round was ABBA or BAAB by the toss of a coin, so with equal code its difference is as likely
to have either sign.
"""

import bisect
import functools
import math
import statistics
from collections.abc import Sequence
from itertools import accumulate, combinations_with_replacement

from ghbench.model.units import Better
from ghbench.stats.verdict import SMALLEST_CHANGE, Judgement, moved

Round = tuple[Sequence[float], Sequence[float]]  # base's values, and head's

USUAL_ROUNDS = 20
# Rounds in the budget beyond the fewest that can convict, so that an outlier is not fatal.
_SPARE_ROUNDS = 6
# `unchanged` first gets the narrowest interval there is, and then stricter ones for each look.
_FIRST_LOOK, _LATER_RISK = 5, 1 / 128


def fewest_rounds(share: float) -> int:
    """The fewest rounds that can be proof, even if they all agree."""
    return math.ceil(-math.log2(share * _spent(0)))


def round_budget(share: float) -> int:
    return max(USUAL_ROUNDS, fewest_rounds(share) + _SPARE_ROUNDS)


def judge_rounds(
    rounds: Sequence[Round], better: Better | None, share: float, margin: float
) -> Judgement:
    count = len(rounds)
    if not count:
        return Judgement("inconclusive")
    differences, is_log = _differences(rounds)
    averages = sorted((a + b) / 2 for a, b in combinations_with_replacement(differences, 2))
    changes = [math.expm1(min(each, 700)) for each in averages] if is_log else averages
    change = statistics.median(changes)

    def interval(risk: float) -> tuple[float, float] | None:
        """An interval that the true change lies beyond, at each end, with at most this risk."""
        rank = bisect.bisect_right(_rank_distribution(count), risk)
        return (changes[rank - 1], changes[-rank]) if rank else None

    plain = interval(0.5**count if count <= _FIRST_LOOK + 1 else _LATER_RISK)
    if count >= _FIRST_LOOK and plain and -margin < plain[0] and plain[1] < margin:
        return Judgement("unchanged", change, plain, margin, samples=count)
    look = count - fewest_rounds(share)
    strict = interval(share * _spent(look)) if look >= 0 else None
    if strict and (strict[0] > SMALLEST_CHANGE or strict[1] < -SMALLEST_CHANGE):
        return Judgement(moved(change > 0, better), change, strict, SMALLEST_CHANGE, samples=count)
    detectable = strict and SMALLEST_CHANGE + (strict[1] - strict[0]) / 2
    shown = strict or (plain if count >= _FIRST_LOOK else None)
    return Judgement("inconclusive", change, shown, detectable or None, samples=count)


def _spent(look: int) -> float:
    """The part of a series' share that each look may use. They add up to 1."""
    return 10 / ((look + 10) * (look + 11))


def _differences(rounds: Sequence[Round]) -> tuple[list[float], bool]:
    """Each round's head minus base, and whether in logarithms, as where every value has one."""
    values = [value for base, head in rounds for value in (*base, *head)]
    is_log, size = min(values) > 0, max(map(abs, values)) or 1

    def level(side: Sequence[float]) -> float:
        return sum(math.log(value) if is_log else value / size for value in side) / len(side)

    return [level(head) - level(base) for base, head in rounds], is_log


@functools.cache
def _rank_distribution(count: int) -> list[float]:
    """The probability that the ranks with one sign add up to at most each index."""
    ways = [1]
    for rank in range(1, count + 1):
        ways = [a + b for a, b in zip(ways + [0] * rank, [0] * rank + ways, strict=True)]
    return [total / 2**count for total in accumulate(ways)]
