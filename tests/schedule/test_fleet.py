"""Many cases in one job: what they tell about each other's noise, and who gets the time."""

import math
import random

import pytest

from ghbench.model.noise import SeriesNoise
from ghbench.model.run import Run, Shard, Split
from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.paired import NO_LIMIT, PairedSchedule, TimeLimit
from ghbench.schedule.simulation import SimulatedLauncher, timing
from ghbench.suite.cases import expand_suite
from ghbench.suite.document import Document
from ghbench.suite.plan import PairedRun
from ghbench.suite.selection import split

NAMES = [f"c{number}" for number in range(120)]


def job(noise, record=None, slower={}, odd={}, limit=NO_LIMIT):  # noqa: B006
    dice = random.Random(5)

    def draw(case, side):
        factor = slower.get(case, 1) if side == "head" else 1
        return {case: factor * math.exp(dice.gauss(0, odd.get(case, noise)))}

    known = [SeriesNoise(**timing(n, 1, n).series_fields(), noise=record) for n in NAMES if record]
    terms = PairedRun(cases=len(NAMES), margin=0.05, noise=known)
    logs, launcher = [CaseLog(name, paired=terms) for name in NAMES], SimulatedLauncher(draw)
    schedule = PairedSchedule(launcher.clock, lambda: dice.random() < 0.5, measures_on=True)
    schedule.run([[log] for log in logs], launcher, limit)
    return {log.name: log.results()[0].paired for log in logs}, launcher.calls


@pytest.mark.parametrize(("noise", "record", "most"), [(0.03, None, 12), (0.01, 0.01, 3.9)])
def test_like_cases_are_cleared_sooner_together(noise, record, most):
    found, calls = job(noise, record)
    assert len(calls) < most * len(NAMES)
    assert "regressed" not in {each.verdict for each in found.values()}


def test_a_noisy_case_does_not_borrow_the_others_quiet():
    odd = dict.fromkeys(NAMES[:4], 0.06)
    found, _ = job(0.01, 0.01, slower=dict.fromkeys(odd, 1.15), odd=odd)
    assert {found[name].verdict for name in odd} == {"regressed"}


def test_all_are_examined_first_and_the_rest_goes_to_what_leans():
    seconds = 7 * len(NAMES) + 40
    found, calls = job(0.04, slower={"c119": 1.15}, limit=TimeLimit(seconds, seconds))
    assert len(calls) <= seconds
    assert found.pop("c119").verdict == "regressed"
    assert all(each.is_cleared for each in found.values())


def test_the_longest_shard_is_near_the_mean():
    dice = random.Random(1)
    cases = expand_suite(
        Document("", {"benchmarks": {n: {"run": "x"} for n in NAMES}}), {}, {}
    ).cases
    for costs, count in [([3, 3, 2, 2, 2], 2), ([5, 5, 4, 4, 3, 3, 3], 3)] + [
        ([math.exp(dice.gauss(0, 1)) for _ in range(dice.randint(20, 60))], 4) for _ in range(50)
    ]:
        known = dict(zip(NAMES, costs, strict=False))
        shards = split(cases[: len(costs)], count, known)
        assert sorted(case.name for shard in shards for case in shard) == sorted(known)
        longest = max(sum(known[case.name] for case in shard) for shard in shards)
        assert longest <= max(1.05 * sum(costs) / count, *costs)


def test_a_case_that_no_shard_took_is_a_shortfall():
    def run(*left_out):
        splits = (Split(plan="p", index=n, count=2, unselected=1) for n in (1, 2))
        own = zip("12", splits, left_out, strict=True)
        return Run(results=[], shards=[Shard(name=n, split=s, left_out=[*o]) for n, s, o in own])

    assert not run("xa", "xbc").shortfalls
    assert "split the cases differently, and left 1 out" in run("xab", "xbc").shortfalls[0]
