"""Proves that head is slower, by betting on the coin that chose the side of each launch.

If both sides are the same, a launch's value says nothing about its side, so no way of betting
gains on average. By Ville's inequality, the stake then ever grows to 1/p times its start with a
chance of at most p. That holds in any noise, and however often it is looked at. The models of the
noise only make the bets good: a wrong one costs launches, and never a false alarm.
"""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

_FIRST_BET, _LATER_BETS = 0.9, 0.96  # the most of the stake that is risked
_TAILS = 4  # degrees of freedom of the models' noise, so that one spike is no disaster
_FAR = 3  # times the usual miss


class Sample(NamedTuple):
    """One launch. For the bets its cost is a logarithm, and a higher one is worse."""

    is_head: bool
    cost: float


Toss = Sequence[Sample]  # what one toss decided: the side of a launch, or the order of a pair


@dataclass
class Stake:
    """The stake of one series. It starts at 1, in equal parts for the models."""

    margin: float
    _parts: list[float] = field(default_factory=lambda: [1.0] * len(_MODELS))
    _past: list[Sample] = field(default_factory=list)
    _bets: int = 0

    def after(self, tosses: Sequence[Toss]) -> float:
        """The stake after these tosses, of which it has yet to bet on the newest."""
        for toss in tosses[self._bets :]:
            if len({each.is_head for each in self._past}) == 2:
                odds = (model(self._past, toss, self.margin) for model in _MODELS)
                gains = [1 + _LATER_BETS * math.tanh(each / 2) for each in odds]
            else:
                lead = difference(toss) / self.margin if len(toss) == 2 else 0
                gains = [1 + _FIRST_BET * math.tanh(lead)] * len(_MODELS)
            self._parts = [min(p * gain, 1e300) for p, gain in zip(self._parts, gains, strict=True)]
            self._past += toss
        self._bets = len(tosses)
        return statistics.fmean(self._parts)


def stake_to_prove(share: float) -> float:
    """More than the bound asks for, so that a count of false alarms stays clearly below it."""
    return 1.5 / share


def together(stakes: Iterable[float], share: float) -> int:
    """Several series that all look worse need less each, by this factor. It is e-BH."""
    ranked = enumerate(sorted(stakes, reverse=True), 1)
    return max((n for n, stake in ranked if n * stake >= stake_to_prove(share)), default=1)


def launches_to_prove(share: float) -> int:
    """The fewest launches that can prove a slowdown: two pairs, and then single launches."""
    after_pairs = (1 + _FIRST_BET) * (1 + _LATER_BETS)
    return 4 + math.ceil(math.log(stake_to_prove(share) / after_pairs, 1 + _LATER_BETS))


def difference(pair: Toss) -> float:
    """Head's cost less the base's."""
    return sum(cost if is_head else -cost for is_head, cost in pair)


def sides_of(tosses: Sequence[Toss]) -> tuple[list[float], list[float]]:
    """The base's costs and head's, each in rising order."""
    sides: tuple[list[float], list[float]] = ([], [])
    for toss in tosses:
        for is_head, cost in toss:
            sides[is_head].append(cost)
    return sorted(sides[0]), sorted(sides[1])


# Each model gives the logarithm of how much likelier the sides are as they were than swapped.
def _steady(past: Sequence[Sample], toss: Toss, margin: float) -> float:
    """Each side has one level."""
    old, new = map(_middle_mean, sides_of([past]))
    shift = max(new - old, margin)
    misses = sorted(abs(cost - (new if is_head else old)) for is_head, cost in past)
    width, centre = _width(misses[2:], margin), (old + new - shift) / 2
    return _odds(lambda cost: _bump(cost - centre, width), shift, toss)


def _drifting(past: Sequence[Sample], toss: Toss, margin: float) -> float:
    """The machine's speed wanders, so the launch before says most."""
    switches = [difference(two) for two in pairwise(past) if two[0].is_head != two[1].is_head]
    shift = max(_middle_mean(sorted(switches)), margin)
    as_base = [cost - shift * is_head for is_head, cost in past]
    width = _width([abs(b - a) for a, b in pairwise(as_base)][1:], margin)
    if len(toss) == 2:
        lead = difference(toss)
        return math.log(_bump(lead - shift, width) / _bump(lead + shift, width))
    return _odds(lambda cost: _bump(cost - as_base[-1], width), shift, toss)


def _in_levels(past: Sequence[Sample], toss: Toss, margin: float) -> float:
    """Launches land on a few levels, and the sides' fastest launches show the change."""
    base, head = sides_of([past])
    shift = max(head[0] - base[0], margin)
    as_base = sorted([*base, *(cost - shift for cost in head)])
    gaps, centre = sorted(b - a for a, b in pairwise(as_base)), statistics.fmean(as_base)
    narrow = max(3 * statistics.median(gaps[1:] or [margin]), margin / 10)
    wide = _width([abs(cost - centre) for cost in as_base][1:], margin)

    def density(cost: float) -> float:
        return sum(_bump(cost - seen, narrow) for seen in as_base) + _bump(cost - centre, wide)

    return _odds(density, shift, toss)


def _now_and_then(past: Sequence[Sample], toss: Toss, margin: float) -> float:
    """Most of head's launches are like the base's, and one that is far above those is head's."""
    base, head = sides_of([past])
    middle = statistics.median(base)
    width = _width([abs(cost - middle) for cost in base][1:], margin)
    slow = [cost for cost in head if cost - middle > _FAR * width]
    share, level = (len(slow) + 0.5) / (len(head) + 2), statistics.median(slow or head[-1:])
    shift = max(level - middle, 2 * _FAR * width)

    def as_head(cost: float) -> float:
        usual = _bump(min(cost - middle, shift), width)
        return math.log(1 - share + share * _bump(min(cost - middle - shift, 0), shift / 4) / usual)

    return sum(as_head(cost) if is_head else -as_head(cost) for is_head, cost in toss)


_MODELS: Sequence[Callable[[Sequence[Sample], Toss, float], float]]
_MODELS = (_steady, _drifting, _in_levels, _now_and_then)


def _odds(density_of_base: Callable[[float], float], shift: float, toss: Toss) -> float:
    as_head = (math.log(density_of_base(cost - shift) / density_of_base(cost)) for _, cost in toss)
    return sum(odds if each.is_head else -odds for odds, each in zip(as_head, toss, strict=True))


def _bump(distance: float, width: float) -> float:
    """Student's density, but for a constant factor."""
    ratio = min(abs(distance) / width, 1e50)
    return math.pow(1 + ratio**2 / _TAILS, -(_TAILS + 1) / 2) / width


def _width(misses: Sequence[float], margin: float) -> float:
    """How far off a forecast usually is. It starts from a guess of half the margin."""
    return (sum(misses) + margin / 2) / (len(misses) + 1)


def _middle_mean(rising: Sequence[float]) -> float:
    trimmed = (len(rising) + 1) // 4
    return statistics.fmean(rising[trimmed : len(rising) - trimmed])
