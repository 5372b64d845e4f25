"""How large the noise between launches is, and of what kind. Values are logarithms."""

import math
import statistics
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from ghbench.stats.estimates import squares
from ghbench.stats.verdict import SMALLEST_CHANGE

Kind = Literal["steady", "two levels", "spikes", "drift"]

_LEAST_FREEDOM = 6
_NEGLIGIBLE = 0.002


def recorded_noise(runs: Sequence[Sequence[float]]) -> float | None:
    """The noise within these runs, or else from one to the next. None if they are too few."""
    if (freedom := sum(len(run) - 1 for run in runs)) >= _LEAST_FREEDOM:
        return math.sqrt(sum(map(squares, runs)) / freedom)
    return local_noise([run[0] for run in runs]) if len(runs) > _LEAST_FREEDOM else None


def local_noise(values: Sequence[float]) -> float:
    """The deviation that the steps between neighbours suggest, which a rare jump does not move."""
    return statistics.median(abs(b - a) for a, b in pairwise(values)) / 0.954


def kind_of(values: Sequence[float]) -> Kind:
    count, rising, total = len(values), sorted(values), squares(values)
    if count < 5 or total < count * _NEGLIGIBLE**2:
        return "steady"
    within, low = min((squares(rising[:n]) + squares(rising[n:]), n) for n in range(1, count))
    fewer, gap = min(low, count - low), rising[low] - rising[low - 1]
    # Few launches leave wide gaps by chance.
    if fewer > max(1, count / 6) and gap > (2 + 16 / count) * math.sqrt(within / (count - 2)):
        return "two levels"
    middle = statistics.median(values)
    usual = statistics.median(abs(value - middle) for value in values) / 0.6745
    if max(rising[-1] - middle, middle - rising[0]) > (5 + 40 / count) * usual:
        return "spikes"
    # Von Neumann's ratio is 1 where each launch's noise is new, give or take 1 / sqrt(count).
    steps = sum((b - a) ** 2 for a, b in pairwise(values)) / 2 / total
    return "drift" if steps < 1 - 2.3 * math.sqrt((count - 2) / (count**2 - 1)) else "steady"


def detectable(noise: float, share: float, launches: int) -> float:
    """The smallest slowdown that so many launches prove in four runs of five."""
    # A test that knew the noise would need this many standard errors. Learning it costs more.
    errors = 1.5 * (math.sqrt(2 * math.log(1 / share)) + 0.84)
    return max(math.expm1(errors * 2 * noise / math.sqrt(launches)), SMALLEST_CHANGE + noise)
