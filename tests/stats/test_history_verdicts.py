import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghbench.stats import change_points, judge


def noisy(level, count, noise=0.01, seed=0):
    dice = random.Random(seed)
    return [level * (1 + dice.gauss(0, noise)) for _ in range(count)]


@pytest.mark.parametrize(
    ("new", "better", "verdict"),
    [
        ([110], "lower", "regressed"),
        ([110], "higher", "improved"),
        ([90], "higher", "regressed"),
        ([101], "lower", "unchanged"),
        ([110], None, "inconclusive"),
        ([110, 100.1], "lower", "inconclusive"),
        ([103.5], "lower", "unchanged"),
        ([103.5, 103.5], "lower", "regressed"),
        ([math.nan], "lower", "inconclusive"),
    ],
)
def test_against_a_quiet_history(new, better, verdict):
    assert judge(noisy(100, 40), new, better).verdict == verdict


def test_each_series_has_its_own_threshold():
    assert judge(noisy(100, 40, noise=0.08), [110], "lower").verdict == "inconclusive"
    assert judge([100] * 40, [100.5], "lower").verdict == "unchanged"


@pytest.mark.parametrize("count", [0, 1, 7])
def test_a_short_history_is_inconclusive(count):
    assert judge([100] * count, [500], "lower").verdict == "inconclusive"


def test_only_the_current_level_counts():
    history = noisy(200, 40) + noisy(100, 9)
    assert [judge(history, [new], "lower").verdict for new in (100, 115)] == [
        "unchanged",
        "regressed",
    ]


def test_the_return_from_one_fast_run_is_no_regression():
    assert judge([*noisy(29.5, 20, 0.002), 23.95], [29.57], "lower").verdict == "unchanged"


def test_one_fast_run_does_not_hide_a_later_regression():
    history = [*noisy(29.5, 8, 0.002), 23.95, *noisy(29.5, 3, 0.002)]
    assert judge(history, [33], "lower").verdict == "regressed"


def test_zeros_and_negative_values():
    assert judge([0] * 20, [3], "lower").verdict == "regressed"
    assert judge(noisy(-10, 20), [-12], "higher").verdict == "regressed"


@given(*[st.lists(st.floats(-1e12, 1e12) | st.just(math.nan), max_size=30)] * 2)
def test_any_numbers_get_a_verdict(history, new):
    assert judge(history, new, "lower").verdict in (
        "regressed",
        "improved",
        "unchanged",
        "inconclusive",
    )


def test_lasting_steps_are_found_and_spikes_are_not():
    values = noisy(100, 30) + noisy(120, 30, seed=1) + noisy(90, 30, seed=2)
    values[10], values[45], values[46], values[70] = 300, 50, 50, math.nan
    assert change_points(values) == [30, 60]
    assert change_points(noisy(100, 2000)) == change_points([1, 2]) == change_points([]) == []


@pytest.mark.parametrize("step", [16, 191, 192, 208, 240, 256, 984])
def test_a_step_is_found_once_wherever_it_lies_in_a_long_series(step):
    assert change_points(noisy(100, step) + noisy(110, 1000 - step, seed=1)) == [step]


@pytest.mark.parametrize("age", range(1, 20))
def test_one_step_does_not_blind_it_to_the_next(age):
    history = noisy(100, 25, 0.002) + noisy(130, age, 0.002, seed=1)
    found = [judge(history, [new], "lower") for new in (130, 143)]
    assert [each.verdict for each in found] == ["unchanged", "regressed"]
    assert found[0].old == pytest.approx(130, rel=0.01)


@pytest.mark.parametrize("gap", range(1, 12))
def test_nor_do_two(gap):
    history = noisy(100, 25, 0.002) + noisy(130, gap, 0.002) + noisy(170, 3, 0.002)
    assert judge(history, [187], "lower").verdict == "regressed"
