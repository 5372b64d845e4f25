"""What a run is compared with."""

from dataclasses import dataclass, field

from ghbench.model.result import SeriesKey
from ghbench.model.trend import Trend


@dataclass
class Baseline:
    """`trends` has the run's series that have earlier values; `removed`, those it has dropped."""

    trends: dict[SeriesKey, Trend] = field(default_factory=dict)
    removed: list[Trend] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
