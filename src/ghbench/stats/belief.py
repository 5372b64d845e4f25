"""Where a step lies among the commits that have been measured, as probabilities."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

_TWO_STEPS = 0.15  # the chance beforehand that a change is made of two
_FIRST_SHARES = (0.3, 0.5, 0.7)
_DOUBT_IN_THE_SIZE = 0.1
_FREEDOM = 6  # heavy tails, so that one wild launch settles nothing


class Observation(NamedTuple):
    old: int
    new: int
    ratios: Sequence[float]  # log(new / old) of each pair of launches


def pair_noise(observations: Sequence[Observation]) -> float:
    """The deviation of one pair's ratio."""
    several = [each.ratios for each in observations if len(each.ratios) > 1]
    squares = sum(statistics.variance(each) * (len(each) - 1) for each in several)
    return math.sqrt(squares / sum(len(each) - 1 for each in several)) if several else 0.0


def levels(seen: Sequence[Observation]) -> dict[int, list[float]]:
    """For each point, its log ratio to point 0 by each pair that leads to it."""
    found: dict[int, list[float]] = defaultdict(list, {0: [0.0]})
    for old, new, ratios in sorted(seen, key=lambda each: each.old):
        if ratios and old in found:
            found[new] += [statistics.fmean(found[old]) + ratio for ratio in ratios]
    return dict(found)


def gap_chances(points: Sequence[int], size: float, seen: Sequence[Observation]) -> list[float]:
    """For each gap between two points, the chance that it holds the main part of a change."""
    gaps, noise = list(pairwise(points)), pair_noise(seen)
    variance = _FREEDOM * (noise**2 + (_DOUBT_IN_THE_SIZE * size) ** 2)
    stories = []
    for prior, shares in _stories(
        [(end - start) / (points[-1] - points[0]) for start, end in gaps]
    ):
        fit = math.log(prior)
        for old, new, ratios in seen:
            passed = sum(share for gap, share in shares.items() if old < gaps[gap][1] <= new)
            misfit = sum(math.log1p((each - passed * size) ** 2 / variance) for each in ratios)
            fit -= (_FREEDOM + 1) / 2 * misfit
        stories.append((fit, max(shares, key=shares.__getitem__)))
    best, chances = max(stories)[0], [0.0] * len(gaps)
    for fit, gap in stories:
        chances[gap] += math.exp(fit - best)
    return [chance / sum(chances) for chance in chances]


def _stories(widths: list[float]) -> Iterator[tuple[float, dict[int, float]]]:
    """Each way to share the change among the gaps, with its chance beforehand."""
    for gap, width in enumerate(widths):
        yield (1 - _TWO_STEPS) * width, {gap: 1.0}
    for first, second in combinations(range(len(widths)), 2):
        prior = 2 * _TWO_STEPS * widths[first] * widths[second] / len(_FIRST_SHARES)
        yield from ((prior, {first: share, second: 1 - share}) for share in _FIRST_SHARES)


def information(chance: float) -> float:
    """The bits in the answer to a question whose yes has this chance."""
    return -sum(each * math.log2(each) for each in (chance, 1 - chance) if 0 < each < 1)
