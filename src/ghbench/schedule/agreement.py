"""Whether launches in turns tell the same story of a series as launches by themselves."""

import math
import statistics
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ghbench.stats.betting import Toss
from ghbench.stats.estimates import Error, by_launches

ENOUGH_ALONE = 3  # pairs that must all be off, and in one direction
# Two loaded programs share the caches, which slows both a little.
_OTHER_LEVEL = math.log(1.25)
_DEVIATIONS, _RISK = 1.5, 0.05
_SHARE_OF_A_CHANGE = 0.25
_LOOKS = 40  # the order is tested after every pair


class Doubt(NamedTuple):
    about: Literal["base", "head", "change", "order"]
    size: float  # in turns, as a share of the same alone. For the order, second against first
    is_certain: bool


def doubt_of(
    in_turns: Sequence[Toss], alone: Sequence[Toss], margin: float, share: float
) -> Doubt | None:
    """From each kind's pairs of plain values. One pair alone that agrees is enough."""
    pairs, checks = _logarithms(in_turns), _logarithms(alone)
    if not pairs:
        return None
    if order := _by_order(pairs, margin, share):
        return order
    base, head = [each.base for each in pairs], [each.head for each in pairs]
    old, new = statistics.fmean(base), statistics.fmean(head)
    # A launch alone meets the drift that moves the pairs' levels.
    noise = by_launches(base, head).size * math.sqrt(len(pairs) / 2) if pairs[1:] else 0
    of_change = margin + _SHARE_OF_A_CHANGE * abs(new - old)
    asked: list[tuple[Literal["base", "head", "change"], list[float], float, float]] = [
        ("head", [new - each.head for each in checks], _OTHER_LEVEL, noise),
        ("base", [old - each.base for each in checks], _OTHER_LEVEL, noise),
        (
            "change",
            [new - old - (c.head - c.base) for c in checks],
            of_change,
            noise * math.sqrt(2),
        ),
    ]
    for about, misses, allowed, deviation in asked:
        if _are_off(misses, allowed, deviation):
            size = math.expm1(statistics.fmean(misses or [0]))
            return Doubt(about, size, len(checks) >= ENOUGH_ALONE)
    return None


def _are_off(misses: Sequence[float], allowed: float, deviation: float) -> bool:
    """Whether all are too far to one side. Once there are enough, their own scatter counts too."""
    limit, count = allowed + _DEVIATIONS * deviation, len(misses)
    if not (all(miss > limit for miss in misses) or all(miss < -limit for miss in misses)):
        return False
    if count < ENOUGH_ALONE:
        return True
    error = Error(statistics.stdev(misses) / math.sqrt(count), count - 1)
    return abs(statistics.fmean(misses)) - error.reach(_RISK) > allowed


class _Pair(NamedTuple):
    base: float
    head: float
    is_head_first: bool


def _logarithms(tosses: Sequence[Toss]) -> list[_Pair]:
    whole = (toss for toss in tosses if len(toss) == 2 and min(each.cost for each in toss) > 0)
    logs = [({side: math.log(value) for side, value in toss}, toss[0].is_head) for toss in whole]
    return [_Pair(sides[False], sides[True], is_head_first) for sides, is_head_first in logs]


def _by_order(pairs: Sequence[_Pair], margin: float, share: float) -> Doubt | None:
    """The side that loads second finds less memory free, and may adapt to that."""
    early, late = ([p.head - p.base for p in pairs if p.is_head_first == x] for x in (True, False))
    if min(len(early), len(late)) < 2:
        return None
    gap = statistics.fmean(late) - statistics.fmean(early)
    is_sure = abs(gap) - by_launches(early, late).reach(share / _LOOKS) > 2 * margin
    return Doubt("order", math.expm1(gap / 2), True) if is_sure else None
