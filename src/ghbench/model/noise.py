"""What is known of a suite before it runs: how noisy its series are, and how long launches take."""

import statistics
from collections.abc import Iterable

from pydantic import Field

from ghbench.model.base import Model
from ghbench.model.result import Series
from ghbench.model.run import CaseRecord


class SeriesNoise(Series):
    noise: float = Field(description="The standard deviation between launches. 0.01 is 1%.")


class Experience(Model):
    series: list[SeriesNoise] = Field(default_factory=list)
    seconds: dict[str, float] = Field(default_factory=dict, description="Of a launch, by case.")
    start_seconds: dict[str, float] = Field(
        default_factory=dict, description="Of a server's start and the warm-up, by case."
    )
    capacities: dict[str, float] = Field(default_factory=dict, description="The last, by case.")

    def take_times(self, newer: "Experience") -> None:
        self.seconds |= newer.seconds
        self.start_seconds |= newer.start_seconds


def launch_times(cases: Iterable[CaseRecord]) -> Experience:
    found = Experience()
    for case in cases:
        if launches := [each for each in case.order if each.seconds]:
            first_of_start = {(each.side, each.start): each.waited for each in reversed(launches)}
            found.seconds[case.name] = statistics.median(each.seconds for each in launches)
            found.start_seconds[case.name] = statistics.median(first_of_start.values())
    return found
