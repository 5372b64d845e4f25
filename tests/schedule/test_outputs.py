import random
from collections import Counter

import pytest
from varying_outputs import VARYING, simulated


def statuses(draw, shift, runs, rounds=None):
    return Counter(simulated(draw, shift, random.Random(n), rounds)[0] for n in range(runs))


@pytest.mark.parametrize("kind", VARYING)
def test_outputs_that_vary_seldom_fail_the_same_code(kind):
    assert statuses(VARYING[kind], 0, 150)["differs"] <= 3


@pytest.mark.parametrize("kind", ["one number", "a tensor", "one of two kernels"])
def test_an_error_well_beyond_the_variation_is_proven(kind):
    assert statuses(VARYING[kind], 10, 30) == {"differs": 30}


def test_a_gross_error_fails_without_the_launches_for_a_proof():
    assert statuses(VARYING["a tensor"], 1000, 20, rounds=1) == {"differs": 20}


def test_an_error_in_half_of_heads_launches_fails_once_it_is_seen():
    found = statuses(lambda dice: [0], lambda dice: dice.random() < 0.5, 100)
    assert found["differs"] >= 80
    assert found["varies"] <= 3
