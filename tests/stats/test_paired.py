import itertools
import random

import pytest

from ghbench.stats.repeats import judge_repeats
from ghbench.stats.signed_rank import (
    _rank_distribution,
    _spent,
    fewest_rounds,
    judge_rounds,
    round_budget,
)
from ghbench.stats.student import t_quantile
from ghbench.stats.verdict import error_share

SHARE = error_share(20, 1)


def rounds(count, factor, noise=0.0):
    dice = random.Random(0)
    two = lambda level: [level * (1 + dice.gauss(0, noise)) for _ in range(2)]  # noqa: E731
    return [(two(1), two(factor)) for _ in range(count)]


def test_the_rank_distribution_is_that_of_all_sign_patterns():
    sums = [
        sum(itertools.compress(range(1, 8), signs)) for signs in itertools.product([0, 1], repeat=7)
    ]
    assert _rank_distribution(7) == [sum(each <= w for each in sums) / 128 for w in range(29)]


def test_the_looks_together_spend_no_more_than_the_share():
    assert 0.99 < sum(map(_spent, range(10_000))) < 1


@pytest.mark.parametrize(
    ("count", "factor", "noise", "verdict"),
    [
        (4, 1, 0, "inconclusive"),
        (5, 1, 0, "unchanged"),
        (5, 1.03, 0, "unchanged"),
        (13, 2, 0, "inconclusive"),
        (14, 2, 0, "regressed"),
        (14, 0.5, 0, "improved"),
        (20, 1.005, 0, "unchanged"),
        (20, 1, 0.2, "inconclusive"),
    ],
)
def test_what_rounds_prove(count, factor, noise, verdict):
    assert judge_rounds(rounds(count, factor, noise), "lower", SHARE, 0.05).verdict == verdict


def test_undecided_says_what_it_could_have_detected():
    found = judge_rounds(rounds(20, 1, 0.2), "lower", SHARE, 0.05)
    assert found.interval[0] < 0 < found.interval[1]
    assert 0.1 < found.threshold < 0.4


def test_more_series_get_more_rounds():
    assert round_budget(SHARE) == 20
    assert fewest_rounds(many := error_share(100, 100)) < round_budget(many) == 29


@pytest.mark.parametrize(
    ("tail", "freedom", "t"), [(0.025, 2, 4.303), (0.001, 4, 7.173), (0.05, 30, 1.697)]
)
def test_t_quantiles_match_the_tables(tail, freedom, t):
    assert t_quantile(tail, freedom) == pytest.approx(t, abs=1e-3)


@pytest.mark.parametrize(
    ("new", "verdict"),
    [([13, 13.1, 12.9], "regressed"), ([10.1, 10, 10], "unchanged"), ([9, 13, 12], "inconclusive")],
)
def test_repeats(new, verdict):
    assert judge_repeats([10, 10.1, 9.9], new, "lower", SHARE, 0.05).verdict == verdict
