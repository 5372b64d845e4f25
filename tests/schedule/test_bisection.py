import random

import noises
import pytest
from bisections import ranges, search

QUIET = noises.normal(0.01)


@pytest.mark.parametrize("place", [1, 2, 33, 64])
def test_it_finds_a_step_anywhere_and_builds_a_few_commits(place):
    found = search(random.Random(place), QUIET, {place: 0.2})
    assert ranges(found) == [(place - 1, place)]
    assert len(found.built) <= 8


def test_one_wrong_glance_costs_launches_and_not_the_answer():
    def misleading(dice):
        calls = iter(range(10_000))
        # The launches of the first glance, which follows the ends' nine or ten.
        return lambda side: (
            dice.gauss(0, 0.005) + 0.2 * (next(calls) in range(10, 13) and side == "head")
        )

    for seed in range(5):
        assert ranges(search(random.Random(seed), misleading, {50: 0.2})) == [(49, 50)]


@pytest.mark.parametrize("steps", [{9: 0.2, 50: 0.2}, {9: 0.1, 50: 0.3}, {30: 0.3, 31: 0.15}])
def test_it_looks_for_the_rest_of_a_change(steps):
    assert ranges(search(random.Random(1), QUIET, steps)) == [(at - 1, at) for at in steps]


@pytest.mark.parametrize(
    ("broken", "answer"), [({32, 16}, (20, 21)), ({21}, (20, 22)), (range(12, 40), (11, 40))]
)
def test_it_goes_round_what_does_not_build_and_tries_nothing_twice(broken, answer):
    found = search(random.Random(1), QUIET, {21: 0.2}, broken=broken)
    assert ranges(found) == [answer]
    assert sum(bool(trial.broken) for trial in found.trials) == len(found.broken)


def test_ends_that_are_alike_cost_two_builds_and_blame_nothing():
    found = search(random.Random(1), QUIET, {})
    assert (found.ends.verdict, found.steps, len(found.built)) == ("same", [], 2)


def test_a_slow_creep_blames_no_commit():
    found = search(random.Random(1), QUIET, dict.fromkeys(range(1, 65), 0.003))
    assert (found.steps, found.open_change[0]) == ([], found.ends)


@pytest.mark.parametrize(
    ("steps", "culprit"),
    [
        ({10: 2, 40: -2 / 3, 55: 0.1}, 55),
        ({5: 0.1, 20: -0.5, 50: 1}, 5),  # a gain that was reverted
        ({10: 2, 25: 30 / 300, 40: -200 / 330}, 25),  # the revert takes back the same seconds
        ({10: 1, 40: -0.35}, 10),  # mended in part
    ],
)
def test_only_a_step_that_stands_is_blamed(steps, culprit):
    for seed in range(3):
        found = search(random.Random(seed), QUIET, steps)
        assert (found.is_decided, ranges(found)) == (True, [(culprit - 1, culprit)])


def test_a_step_that_is_a_small_part_of_the_change_decides_nothing():
    found = search(random.Random(1), QUIET, dict.fromkeys(range(1, 65), 0.003) | {33: 0.1})
    assert (found.is_decided, ranges(found)) == (False, [(32, 33)])


def test_a_step_that_has_faded_is_not_blamed():
    steps = {2: 0.4} | dict.fromkeys(range(3, 65), -0.004)
    found = search(random.Random(1), QUIET, steps)
    assert (found.is_decided, ranges(found), found.steps[0].new) == (False, [], 2)


def test_dear_builds_are_guarded_by_more_launches():
    def launches_for_a_build(seconds):
        dice, noise = map(random.Random, range(8)), noises.normal(0.03)
        runs = [search(each, noise, {20: 0.12}, build_seconds=seconds) for each in dice]
        glances = [trial for run in runs for trial in run.trials if not trial.is_proof]
        return sum(trial.launches for trial in glances) / sum(len(run.built) for run in runs)

    assert launches_for_a_build(1000) > 1.1 * launches_for_a_build(0)
