"""What every statistical test returns."""

from dataclasses import dataclass
from typing import Literal

from ghbench.model.units import Better

Call = Literal["regressed", "improved", "unchanged", "inconclusive"]

# The share of runs of unchanged code that may be called regressed, over all their series.
ERROR_RATE = 0.02
# A smaller change is never reported, however certain it is.
SMALLEST_CHANGE = 0.01


@dataclass(frozen=True)
class Judgement:
    verdict: Call
    # These three are shares, as new / old - 1 is.
    change: float | None = None
    interval: tuple[float, float] | None = None
    threshold: float | None = None  # the smallest change that would have been noticed
    old: float | None = None
    samples: int = 0


def error_share(cases: int, series_in_case: int) -> float:
    """A series' part of the error rate. Cases share it equally, as their number is known first."""
    return ERROR_RATE / max(cases, 1) / max(series_in_case, 1)


def moved(upwards: bool, better: Better | None) -> Call:
    if better is None:
        return "inconclusive"
    return "improved" if upwards == (better == "higher") else "regressed"
