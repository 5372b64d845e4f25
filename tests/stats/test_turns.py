import math
import random

import pytest

from ghbench.schedule.simulation import simulate
from ghbench.stats.turns import lead
from ghbench.suite.plan import PairedRun


def turns(extra):
    dice = random.Random(0)
    drift = [math.exp(dice.gauss(0, 0.3)) for _ in range(100)]
    return [(speed, speed + extra(n)) for n, speed in enumerate(drift)]


def test_a_pause_of_the_machine_does_not_move_the_lead():
    assert lead(turns(lambda n: 4 * (n == 50))) == 0


@pytest.mark.parametrize(("every", "extra"), [(10, 0.6), (50, 20)])
def test_a_step_that_is_slow_now_and_then_counts(every, extra):
    found = lead(turns(lambda n: extra * (n % every == 7)))
    assert found == pytest.approx(math.log1p(extra / every), rel=0.2)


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
