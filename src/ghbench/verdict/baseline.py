"""What a run is compared with."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ghbench.model.evidence import Environment
from ghbench.model.result import EarlierStep, Result, SeriesKey
from ghbench.model.run import Run
from ghbench.model.trend import Trend


@dataclass
class Latest:
    """What the last runs of a series say beyond its values."""

    definition: str | None = None
    work: dict[str, list[float]] = field(default_factory=dict)
    steps: list[EarlierStep] = field(default_factory=list)


class Accepted(NamedTuple):
    place: int  # in its trend, of the first value since
    reason: str
    is_named: bool  # and not merely one of all the series


@dataclass
class Baseline:
    """What a run is compared with: a history's `trends`, or one other run's `results`."""

    trends: dict[SeriesKey, Trend] = field(default_factory=dict)
    latest: dict[SeriesKey, Latest] = field(default_factory=dict)
    accepted: list[tuple[SeriesKey, Accepted]] = field(default_factory=list)
    branch: str | None = None  # whose own runs are in the trends, beside trunk's
    is_damaged: bool = False
    results: dict[SeriesKey, Result] = field(default_factory=dict)
    commit: str | None = None
    # What it had of the cases that the run did not leave out, and the run lacks.
    gone: list[Trend] = field(default_factory=list)
    other_units: list[Trend] = field(default_factory=list)  # the last value in each
    # What names its history on the command line, if it has one.
    store: list[str] | None = None
    # The newest of each testbed.
    environments: dict[str, Environment] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Set to compare every testbed with this one.
    testbed: str | None = None

    def key_for(self, result: Result) -> SeriesKey:
        return result.key._replace(testbed=self.testbed or result.testbed)


def run_as_baseline(other: Run, run: Run, testbed: str | None = None) -> Baseline:
    baseline, left_out = Baseline(testbed=testbed, commit=other.commit_sha), run.left_out
    keys = {baseline.key_for(result) for result in run.results}
    environments = {shard.name: shard.environment for shard in other.shards}
    for old in other.results:
        baseline.environments[old.testbed] = environments[old.shard]
        if old.value is None:
            continue
        if old.key in keys:
            baseline.results[old.key] = old
        elif old.gate and (old.case or old.name) not in left_out and testbed in (None, old.testbed):
            baseline.gone.append(Trend(old, [other], [old.value], [old.deviation]))
    theirs = baseline.environments.keys()
    if theirs and keys and theirs.isdisjoint(key.testbed for key in keys):
        baseline.notes.append(
            f"The baseline is of another testbed. To compare with it all the same, give "
            f"--baseline-testbed {min(theirs)}."
        )
    return baseline
