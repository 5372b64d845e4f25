import random

import pytest

from ghbench.stats.betting import Sample
from ghbench.stats.estimates import estimate
from ghbench.stats.student import t_quantile


def of_pairs(base, head, sign=1, **settings):
    pairs = [[Sample(False, old), Sample(True, new)] for old, new in zip(base, head, strict=True)]
    return estimate(pairs, sign, 0.05, 0.02, **settings)


def jittered(*values):
    dice = random.Random(str(values))
    return [value * dice.gauss(1, 0.003) for value in values]


@pytest.mark.parametrize(
    ("tail", "freedom", "t"), [(0.025, 2, 4.303), (0.001, 4, 7.173), (0.05, 30, 1.697)]
)
def test_t_quantiles_match_the_tables(tail, freedom, t):
    assert t_quantile(tail, freedom) == pytest.approx(t, abs=1e-3)


def test_a_time_and_its_rate_tell_the_same_story_of_the_mean_cost():
    base, head = [1, 1, 1], [1, 1, 4]
    time, rate = of_pairs(base, head), of_pairs(base, [1 / each for each in head], sign=-1)
    assert (time.new, rate.new) == (2, 0.5)
    assert [1 / (1 + end) - 1 for end in reversed(rate.interval)] == pytest.approx(time.interval)


@pytest.mark.parametrize("in_turns", [False, True])
def test_spikes_are_seen_through_only_while_head_has_no_more_of_them(in_turns):
    quiet, once, often = (jittered(*[1.3] * n, *[1] * (20 - n)) for n in (0, 1, 4))
    assert of_pairs(often, quiet, in_turns=in_turns).interval[1] < 0.02
    assert of_pairs(quiet, once, in_turns=in_turns).interval[1] < 0.02
    assert of_pairs(quiet, often, in_turns=in_turns).interval[1] > 0.1


def test_pairs_cancel_a_drift():
    speeds = [1.05**n for n in range(8)]
    low, high = of_pairs(jittered(*speeds), jittered(*(1.1 * each for each in speeds))).interval
    assert 0.08 < low < 0.1 < high < 0.12


@pytest.mark.parametrize("sign", [1, -1])
def test_values_at_or_below_zero_have_an_interval_in_shares_of_the_base(sign):
    found = of_pairs([-2, -2, -2], [-1, -1, -1], sign)
    assert (found.old, found.new, found.interval) == (-2, -1, (0.5, 0.5))
    assert of_pairs([0, 0, 0], [0, 0, 0], sign).interval == (0, 0)
