import random
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st
from served import SERVERS, searched

from ghbench.schedule.capacity import CapacitySearch


@pytest.mark.parametrize("kind", SERVERS)
def test_a_drop_is_proven_and_the_same_server_passes(kind):
    for change, verdicts, most in (
        (0, {"unchanged", "inconclusive"}, 35),
        (-0.2, {"regressed"}, 50),
    ):
        found = [searched(SERVERS[kind], change, random.Random(seed)) for seed in range(20)]
        assert {finding.verdict for finding, _, _ in found} <= verdicts
        assert statistics.fmean(abs(error) for _, error, _ in found) < 0.015
        assert statistics.fmean(runs for _, _, runs in found) <= most


@given(
    st.sampled_from(sorted(SERVERS)),
    st.lists(st.floats(1.5, 5000), min_size=1, max_size=5),
    st.booleans(),
)
def test_it_finds_the_crossing_whatever_it_found_before(kind, capacities, is_whole):
    search = CapacitySearch(20, is_whole)
    for truth in capacities:
        loads = []

        def ask(load, truth=truth, loads=loads):
            loads.append(load)
            return 1 / SERVERS[kind](load / truth)

        found = search.run(ask)
        assert found.passing <= truth * 1.000001 and truth <= found.failing
        assert found.capacity == pytest.approx(truth, rel=0.02, abs=is_whole)
        assert len(set(loads)) == len(loads)
        assert not is_whole or all(load == int(load) for load in loads)


@pytest.mark.parametrize("is_whole", [False, True])
def test_bounds_are_reached_also_from_an_earlier_answer(is_whole):
    for headroom, bound in ((0, (0, None)), (0.99, (0, None)), (1.01, (100, 100)), (9, (100, 100))):
        search = CapacitySearch(20, is_whole, 100, [30])
        for _ in range(2):
            assert search.run(lambda load, own=headroom: own)[:2] == bound
