"""What a run is compared with."""

from dataclasses import dataclass, field

from ghbench.model.evidence import Environment
from ghbench.model.result import Result, SeriesKey
from ghbench.model.run import Run
from ghbench.model.trend import Trend


@dataclass
class Baseline:
    """From a history it has `trends`, and from one other run `results`."""

    trends: dict[SeriesKey, Trend] = field(default_factory=dict)
    results: dict[SeriesKey, Result] = field(default_factory=dict)
    # What it had of the cases that the run did not leave out, and the run lacks.
    gone: list[Trend] = field(default_factory=list)
    # The newest of each testbed.
    environments: dict[str, Environment] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Set to compare every testbed with this one.
    testbed: str | None = None

    def key_for(self, result: Result) -> SeriesKey:
        return result.key._replace(testbed=self.testbed or result.testbed)


def run_as_baseline(other: Run, run: Run, testbed: str | None = None) -> Baseline:
    baseline, left_out = Baseline(testbed=testbed), run.left_out
    units = {baseline.key_for(result): result.unit for result in run.results}
    environments = {shard.name: shard.environment for shard in other.shards}
    for old in other.results:
        baseline.environments[old.testbed] = environments[old.shard]
        if old.value is None:
            continue
        if units.get(old.key) == old.unit:
            baseline.results[old.key] = old
        elif old.key in units:
            baseline.notes.append(f"{old.label} was in '{old.unit}', so it is not compared.")
        elif old.gate and (old.case or old.name) not in left_out and testbed in (None, old.testbed):
            baseline.gone.append(Trend(old, [other], [old.value], [old.deviation]))
    theirs = baseline.environments.keys()
    if theirs and theirs.isdisjoint(key.testbed for key in units):
        baseline.notes.append(
            f"The baseline is of another testbed. To compare with it all the same, give "
            f"--baseline-testbed {min(theirs)}."
        )
    return baseline
