"""The words for a check that stands, which every page shares."""

from collections import Counter

from ghbench.errors import abridge, counted
from ghbench.model.result import DEFAULT_TESTBED
from ghbench.report.results import trouble
from ghbench.standing.facts import Fact
from ghbench.standing.fold import CheckState


def headline_of(state: CheckState) -> str:
    check, run = state.fact.check, state.fact.run
    words = list(trouble(state.failures, state.shortfalls))
    if check.is_judged:
        return ", ".join([*(each for each in words if each not in check.headline), check.headline])
    found = Counter(
        said.state for p in state.fact.parts for said in p.verdicts.values() if said.state
    )
    absent = sum(result.gate and not result.values for result in run.results)
    words += [f"{absent:,} without a value"] * bool(absent)
    words += [f"{n:,} {verdict}" for verdict, n in sorted(found.items(), reverse=True)]
    measured = sum(bool(result.values) for result in run.results)
    return ", ".join([*words, f"{counted(measured, 'series')} measured"])


def place_of(fact: Fact) -> str:
    """Its suites and testbeds or, where it never reached one, its shards or its job."""
    shards, results = fact.run.shards, fact.run.results
    suites = dict.fromkeys([*(s.suite or s.source for s in shards), *(r.suite for r in results)])
    testbeds = sorted(
        {name for part in fact.parts for name in part.place.testbeds} - {DEFAULT_TESTBED}
    )
    if not (testbeds or results):
        return abridge([shard.name for shard in shards], 3) or fact.check.job
    return " on ".join(filter(None, [abridge(filter(None, suites), 3), abridge(testbeds, 3)]))
