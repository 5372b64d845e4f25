import math
import random
import statistics

import pytest

from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.paired import PairedSchedule, TimeLimit
from ghbench.schedule.simulation import SimulatedLauncher, simulate
from ghbench.suite.plan import PairedRun


def verdicts(slowdown, runs, odd_pairs=0.0):
    dice = random.Random(1)

    def draws():
        while True:
            level, is_odd = math.exp(dice.gauss(0, 0.2)), dice.random() < odd_pairs
            yield from (level * math.exp(dice.gauss(0, 0.1 if is_odd else 0.005)) for _ in "ab")

    for _ in range(runs):
        log = simulate(
            lambda _, side, own=draws(): {"b": next(own) * (1 + slowdown * (side == "head"))},  # noqa: B008
            PairedRun(cases=1, margin=0.02),
            dice,
            takes_turns=True,
        )
        assert len({launch.record.side for launch in log.launches[-2:]}) == 2
        yield log.results()[0].paired.verdict


@pytest.mark.parametrize("odd_pairs", [0, 0.1])
def test_a_drift_between_pairs_hides_nothing(odd_pairs):
    same, slower = (list(verdicts(slowdown, 100, odd_pairs)) for slowdown in (0, 0.04))
    assert same.count("unchanged") >= 90 and same.count("regressed") <= 2
    assert slower.count("regressed") >= 95


def measured(cost, seed, noise=0.01, **settings):
    """A run whose launches cost `cost(side, place)`. The place is None for a launch alone."""
    dice, places = random.Random(seed), []

    class Launcher(SimulatedLauncher):
        def launch_in_turns(self, *arguments):
            places.extend(["second", "first"])
            return super().launch_in_turns(*arguments)

    def draw(_, side):
        return {"b": cost(side, places.pop() if places else None) * dice.gauss(1, noise)}

    launcher, seconds = Launcher(draw), settings.pop("seconds", math.inf)
    log = CaseLog("case", paired=PairedRun(cases=1, margin=0.05, **settings), turns=True)
    schedule = PairedSchedule(launcher.clock, lambda: dice.random() < 0.5)
    schedule.run([[log]], launcher, TimeLimit(seconds, seconds))
    return log.results()[0].paired, len(log.launches), " ".join(launcher.warnings)


DISTORTED = {
    "hidden": lambda side, place: 1.7 if side == "head" and not place else 1,
    "slightly hidden": lambda side, place: 1.15 if side == "head" and not place else 1,
    "second is slow": lambda side, place: (
        (1 + 0.3 * (side == "head")) * (1 + 4 * (place == "second"))
    ),
    "both hit a limit": lambda side, place: 3 if place else 1 + 0.3 * (side == "head"),
}


@pytest.mark.parametrize("name", DISTORTED)
def test_a_slowdown_that_turns_hide_is_proven_one_after_the_other(name):
    for finding, _, said in (measured(DISTORTED[name], seed) for seed in range(20)):
        assert finding.verdict == "regressed" and "one after the other" in said


def test_a_slowdown_that_only_turns_show_is_not_the_changes():
    runs = (
        measured(lambda side, place: 1 + (side == "head" and bool(place)), n) for n in range(20)
    )
    assert {finding.verdict for finding, *_ in runs} == {"unchanged"}


@pytest.mark.parametrize("seconds", range(2, 16))
@pytest.mark.parametrize("name", DISTORTED)
def test_no_cut_lets_distorted_turns_pass(name, seconds):
    for finding, *_ in (measured(DISTORTED[name], n, seconds=seconds) for n in range(5)):
        is_sure = finding.verdict == "regressed" or not finding.is_cleared
        assert is_sure or (name == "slightly hidden" and finding.verdict == "inconclusive")


def test_a_noisy_machine_seldom_loses_its_turns():
    assert sum(bool(measured(lambda *_: 1, seed, noise=0.15)[2]) for seed in range(100)) <= 2


def test_the_check_costs_a_clean_verdict_two_launches():
    runs = [measured(lambda *_: 1, seed) for seed in range(100)]
    assert not any(said for *_, said in runs)
    assert statistics.median(launches for _, launches, _ in runs) == 8
