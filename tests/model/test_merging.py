from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import result, run

from ghbench.model.merging import merge
from ghbench.model.run import Run, RunHeader, Split


def merged(*runs, **wanted):
    files = [(f"{n}.json", Run.model_validate_json(r.to_json())) for n, r in enumerate(runs)]
    return merge(files, RunHeader(**wanted))


def job(index, attempt=1, **fields):
    return run(
        result(f"case-{index}", [attempt]),
        shard=f"job-{index}",
        attempt=attempt,
        split=Split(plan="suite", index=index, count=4),
        run_date=datetime(2026, 1, attempt, index),
        **{"run_id": "7", "commit_sha": "a" * 40, "dirty": index == 2} | fields,
    )


jobs = st.lists(st.builds(job, st.integers(1, 4), st.integers(1, 3)), min_size=1, max_size=4)


@given(jobs, jobs, jobs)
def test_merging_is_associative_commutative_and_idempotent(a, b, c):
    whole = merged(*a, *b, *c)
    assert merged(merged(*a, *b), *c) == whole == merged(*a, merged(*b, *c))
    assert merged(*c, *b, *a) == whole == merged(whole, whole, *b)


def test_the_newest_attempt_of_each_shard_wins():
    whole = merged(job(1, 2), job(1), job(2), job(3, 10), job(3, 9), job(4))
    assert [each.value for each in whole.results] == [2, 1, 10, 1]
    assert not whole.shortfalls


def test_a_missing_shard_is_named_until_it_arrives():
    partial = merged(job(1), job(2), job(4))
    assert partial.shortfalls == ["shard 3/4 of suite did not arrive"]
    assert not merged(partial, job(3, 2)).shortfalls


@pytest.mark.parametrize(
    ("stranger", "reason"),
    [({"run_id": "6"}, "from run 6, not 7"), ({"commit_sha": "b" * 40}, "measured commit bbbb")],
)
def test_a_foreign_shard_is_named_and_the_rest_is_kept(stranger, reason):
    whole = merged(job(1), job(2), job(3, **stranger))
    assert [each.benchmark for each in whole.results] == ["case-1", "case-2"]
    assert "2.json" in whole.rejected[0] and reason in whole.rejected[0]


def test_one_key_with_other_content_is_an_error():
    whole = merged(run(result(values=[1]), shard="a"), run(result(values=[2]), shard="a"))
    assert "1.json and 0.json both hold attempt 1 of shard 'a'" in whole.rejected[0]


def test_one_series_in_two_shards_names_both():
    [reason] = merged(run(result(), shard="a"), run(result(), shard="b")).rejected
    assert "'a' (0.json) and 'b' (1.json) both hold 'train time'" in reason
