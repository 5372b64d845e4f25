"""What many series tell about the noise of each: as much as their noises are alike."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_FEWEST, _LEAST_WEIGHT, _MOST_WEIGHT = 30, 8, 40
_CHANGED = 100  # times the median square, beyond which a series has changed, and is not noisy


class Prior(NamedTuple):
    noise: float
    weight: float  # in degrees of freedom


def pooled(samples: Sequence[Sequence[float]]) -> Prior | None:
    """From equally many draws of each series' noise, whose mean is 0."""
    squares = [statistics.fmean(each**2 for each in own) for own in samples]
    if len(squares) < _FEWEST or not (usual := statistics.median(squares)):
        return None
    squares = [each for each in squares if each < _CHANGED * usual]
    mean, by_chance = statistics.fmean(squares), 1 + 2 / len(samples[0])
    spread = statistics.fmean(each**2 for each in squares) / mean**2 / by_chance - 1
    weight = 2 / max(spread - 1 / math.sqrt(len(squares)), 2 / _MOST_WEIGHT)  # less what is chance
    return Prior(math.sqrt(mean), weight) if weight >= _LEAST_WEIGHT else None
