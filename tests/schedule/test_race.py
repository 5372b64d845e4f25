import random
import statistics

import pytest
from races import Drawn, field_of, is_right, raced

from ghbench.schedule.race import MOST_ROUNDS, Objection, run_race


def race(levels, noise, seed, sign=1):
    dice = random.Random(seed)
    return raced(levels, lambda: dice.gauss(1, noise), dice, sign)


@pytest.mark.parametrize(("count", "most"), [(8, 30), (32, 100)])
def test_the_level_ones_are_found_in_few_launches(count, most):
    for seed in range(20):
        ranked, launches = race(field_of(count, random.Random(seed)), 0.01, seed)
        assert is_right(ranked)
        assert launches <= most


def test_equals_are_seldom_called_worse_and_the_best_is_not_flattered():
    races = [race([1] * 6, 0.02, seed)[0] for seed in range(100)]
    assert sum(any(each.status == "worse" for each, _ in ranked) for ranked in races) <= 5
    assert abs(statistics.fmean(ranked[0][0].estimate for ranked in races) - 1) < 0.003


@pytest.mark.parametrize(("levels", "best"), [([1, 2, 3], 3), ([-3, -2, -1], -1)])
def test_higher_can_be_better_also_below_zero(levels, best):
    ranked, _ = race(levels, 0.01, 1, sign=-1)
    assert [each.status for each, _ in ranked] == ["best", "worse", "worse"]
    assert ranked[0][1] == best


def test_the_intervals_hold_the_true_changes():
    rows = [row for seed in range(50) for row in race([1, 1.2, 1.5, 2], 0.02, seed)[0][1:]]
    assert sum(e.interval[0] < level - 1 < e.interval[1] for e, level in rows) > 0.93 * len(rows)


def test_those_behind_a_leader_that_fails_late_are_back_in():
    dice = random.Random(0)
    track = Drawn([0.5, 1, 1.3, 1.3, 1.3, 1.3], lambda: dice.gauss(1, 0.01))
    run_race(track, dice, lambda launches: True, MOST_ROUNDS)
    track.heat.objections = {0: Objection("it crashed")}
    ranked = track.heat.ranked([{"n": str(n)} for n in range(6)])
    assert (ranked[0].values, ranked[0].status, ranked[-1].status) == ({"n": "1"}, "best", "failed")


def test_without_time_nobody_is_called_worse_or_tied():
    track = Drawn([1, 1.01, 2], lambda: 1)
    run_race(track, random.Random(0), lambda launches: False, MOST_ROUNDS)
    statuses = [each.status for each in track.heat.ranked([{}] * 3)]
    assert (statuses, track.launches) == (["best", "undecided", "undecided"], 3)
