"""One series over the runs of a history."""

from dataclasses import dataclass, field

from ghbench.model.result import Series
from ghbench.model.run import RunHeader


@dataclass
class Trend:
    """One series' values in parallel lists, oldest first. A run that lacks it is left out."""

    series: Series
    runs: list[RunHeader] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    deviations: list[float | None] = field(default_factory=list)
