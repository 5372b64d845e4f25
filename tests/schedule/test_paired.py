"""The paired schedule on drawn values. benchmarks/verdicts.py has the full figures."""

import itertools
import math
import random
import statistics

import noises
import pytest

from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.paired import PairedSchedule, TimeLimit
from ghbench.schedule.simulation import SimulatedLauncher
from ghbench.stats.betting import Sample, Stake
from ghbench.suite.plan import PairedRun

QUIET = noises.normal(0.01)


def schedule(draw, bundles, limit=math.inf, measures_on=False, **settings):
    """Runs bundles of cases, named by letters. Returns the launcher and each case's finding."""
    dice, launcher = random.Random(1), SimulatedLauncher(draw)
    paired = PairedRun(cases=len("".join(bundles)), margin=0.05, **settings)
    logs = [[CaseLog(name, paired=paired) for name in own] for own in bundles]
    plan = PairedSchedule(launcher.clock, lambda: dice.random() < 0.5, measures_on)
    plan.run(logs, launcher, TimeLimit(limit, limit))
    return launcher, {log.name: log.results()[0].paired for own in logs for log in own}


def slower(**factors):
    return lambda case, side: {case: factors.get(case, 1) if side == "head" else 1}


def many(runs, *arguments, **settings):
    dice = random.Random(0)
    logs = [noises.run(dice, *arguments, **settings) for _ in range(runs)]
    return statistics.fmean(len(log.launches) for log in logs), [
        noises.verdicts(x)[0] for x in logs
    ]


def test_no_way_of_betting_gains_on_average_when_the_sides_are_the_same():
    """Over every way in which the coins could fall, whatever the values are."""
    tosses = [(0.3, 0.0), (0.1, 0.11), (0.5,), (0.0,), (0.12, 0.4), (0.13,), (0.0,)]

    def stake(coins):
        sides = ((coin, not coin) for coin in coins)
        played = [list(map(Sample, own, toss)) for own, toss in zip(sides, tosses, strict=True)]
        return Stake(0.05).after(played)

    stakes = list(map(stake, itertools.product([False, True], repeat=len(tosses))))
    assert statistics.fmean(stakes) == pytest.approx(1)
    assert max(stakes) > 5


@pytest.mark.parametrize(
    ("slowdown", "record", "verdict", "most"),
    [(0, None, "unchanged", 7), (0, 0.01, "unchanged", 5), (0.3, None, "regressed", 10)],
)
def test_a_quiet_series_is_cheap(slowdown, record, verdict, most):
    launches, verdicts = many(40, QUIET, 1, slowdown, record)
    assert set(verdicts) == {verdict} and launches <= most


@pytest.mark.parametrize("kind", noises.KINDS)
def test_no_noise_fails_the_same_code_or_clears_a_slowdown_even_with_a_stale_record(kind):
    same, slow = (many(30, noises.KINDS[kind], 1, size, 0.002)[1] for size in (0, 0.1))
    assert same.count("regressed") <= 1 and slow.count("unchanged") <= 2


def stalling(stalls, slowdown=0.0):
    """The finding where `stalls` has a factor for some launches, by side and place on that side."""
    dice, counts = random.Random(0), {"base": itertools.count(), "head": itertools.count()}

    def draw(case, side):
        level = stalls.get((side, next(counts[side])), 1) * (1 + slowdown) ** (side == "head")
        return {case: level * dice.gauss(1, 0.005)}

    return schedule(draw, ["a"])[1]["a"]


@pytest.mark.parametrize(
    ("stalls", "most"),
    [
        ({("head", 1): 1.3}, 14),
        ({("base", 1): 1.3}, 10),
        ({("base", 1): 10}, 8),
        ({("base", 0): 8, ("head", 0): 12}, 8),
        ({("head", 0): 10}, 20),
    ],
)
def test_a_spike_or_a_cold_start_neither_fails_the_same_code_nor_hides_a_slowdown(stalls, most):
    same, slower = stalling(stalls), stalling(stalls, 0.15)
    assert same.verdict == "unchanged" and same.launches <= most
    assert same.new == pytest.approx(1, abs=0.05)
    assert slower.verdict == "regressed"


def test_a_slow_launch_that_only_head_has_is_not_excused():
    found = stalling({("head", 1): 10})
    assert (found.verdict, found.is_cleared) == ("inconclusive", False)
    assert found.change > 0.2


def test_the_bets_win_on_launches_that_are_slow_now_and_then():
    found = stalling({("head", n): 2 for n in range(0, 80, 3)})
    assert found.verdict == "regressed" and found.interval[0] < 1 / 3 < found.interval[1]


def test_an_improvement_takes_the_launches_of_a_regression():
    worse, better = (stalling({}, change) for change in (0.3, -0.3))
    assert (better.verdict, better.launches) == ("improved", worse.launches)


def test_the_first_launches_go_to_the_case_that_could_not_yet_pass():
    dice = random.Random(2)
    draw = lambda case, side: {case: dice.gauss(1, 0.15 if case == "z" else 0.025)}  # noqa: E731
    _, found = schedule(draw, ["a", "b", "z"], 30)
    assert all(each.is_cleared for each in found.values())
    assert found["z"].launches > 12 > found["a"].launches


def test_between_two_speeds_the_estimate_is_the_planted_change():
    dice = random.Random(0)
    logs = [noises.run(dice, noises.two_levels(), 1, 0.15) for _ in range(15)]
    assert statistics.median(log.results()[0].paired.change for log in logs) == pytest.approx(
        0.15, abs=0.015
    )


def test_a_row_agrees_with_itself():
    found = noises.run(random.Random(0), noises.normal(0.04), 1, 0.2).results()[0].paired
    assert found.new / found.old - 1 == pytest.approx(found.change)
    assert found.interval[0] < found.change < found.interval[1]


def test_hopeless_noise_is_given_up_early_with_what_was_ruled_out():
    launches, verdicts = many(10, noises.normal(0.15))
    assert launches < 60 and "regressed" not in verdicts
    found = noises.run(random.Random(1), noises.normal(0.15)).results()[0].paired
    assert (found.ending, found.cause.kind) == ("noise", "hopeless")
    assert found.interval[1] < 0.25


def test_after_a_proof_the_others_get_an_estimate_unless_asked():
    def draw(case, side):
        dice = random.Random(next(count))
        return {case: {"a": 2, "b": 1.06}[case] ** (side == "head") * dice.gauss(1, 0.03)}

    count = itertools.count()
    _, found = schedule(draw, ["a", "b"])
    assert [each.verdict for each in found.values()] == ["regressed", "inconclusive"]
    assert found["b"].interval and found["b"].cause.kind == "other-regression"
    assert schedule(draw, ["a", "b"], measures_on=True)[1]["b"].verdict == "regressed"


def test_one_start_serves_every_open_case_of_its_server():
    launcher, found = schedule(slower(b=1.3), ["abc"])
    assert [each.verdict for each in found.values()] == ["unchanged", "regressed", "unchanged"]
    assert launcher.starts - 1 == found["b"].launches <= 12
    assert len(launcher.calls) == found["b"].launches + 2 * 6


def test_a_time_budget_is_used_while_a_series_leans():
    def noisy(case, side):
        return {case: 1.06 ** (side == "head") * math.exp(dice.gauss(0, 0.15))}

    dice = random.Random(3)
    assert schedule(noisy, ["a"])[1]["a"].launches <= 80
    dice = random.Random(3)
    found = schedule(noisy, ["a"], 2000, has_time_budget=True)[1]["a"]
    assert found.launches > 80 and found.verdict == "regressed"


def test_too_little_time_is_said_at_once_shared_by_all_and_does_not_pass():
    launcher, found = schedule(slower(a=2, b=2), ["a", "b"], 9)
    assert (
        "cannot pay for a proof, which takes at least 10 launches and 10 s" in launcher.warnings[0]
    )
    assert all(f.launches >= 4 and f.ending == "unfinished" for f in found.values())
    assert not any(each.is_cleared for each in found.values())


@pytest.mark.parametrize("rounds", [1, 2])
def test_a_round_is_four_launches(rounds):
    assert len(schedule(slower(a=2), ["a"], max_rounds=rounds)[0].calls) == 4 * rounds
