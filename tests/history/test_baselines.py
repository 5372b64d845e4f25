from datetime import timedelta

import pytest
from history_runs import START, in_trunk, run, sha, values_of

from ghbench.history import baselines
from ghbench.history.history import History
from ghbench.history.store import DirectoryStore
from ghbench.model.run import CaseRecord
from ghbench.verdict.baseline import Baseline


def line(*numbers):
    return lambda: [sha(number) for number in numbers]


def found(baseline):
    return values_of(baseline.trends.values())


class CountingStore(DirectoryStore):
    runs_read = batches = 0

    def read(self, paths):
        runs = sum(path.startswith("trunk") for path in paths)
        self.runs_read += runs
        self.batches += bool(runs)
        return super().read(paths)


def test_an_empty_history_needs_no_ancestry(history):
    assert history.baseline(run(1), lambda: pytest.fail("asked for ancestors")) == Baseline()


def test_values_come_from_other_runs_at_ancestors_in_commit_order_then_by_date(reopen):
    late_rerun = run(9, commit_sha=sha(1)[:7])
    reopen().record([*in_trunk(*map(run, range(1, 6)), late_rerun), (run(6), False)])
    baseline = reopen().baseline(run(4), line(6, 4, 2, 3, 1))
    assert (found(baseline), baseline.notes) == ({"a": [1, 9, 3, 2]}, [])
    assert found(reopen().baseline(run(4), line(4, 2, 3, 1), depth=2)) == {"a": [3, 2]}
    assert found(reopen().baseline(run(7), line(6, 5), trunk_only=False)) == {"a": [5, 6]}


def test_runs_within_one_second_keep_their_order(history):
    dates = {n: START + timedelta(microseconds=n) for n in range(8)}
    history.record(in_trunk(*(run(n, commit_sha=sha(0), run_date=d) for n, d in dates.items())))
    assert found(history.baseline(run(9), line(0), depth=3)) == {"a": [5, 6, 7]}
    assert history.latest().run_id == "7"


@pytest.mark.parametrize("ancestors", [lambda: None, line(99)])
def test_without_ancestry_runs_are_ordered_by_date_and_a_note_says_so(history, ancestors):
    history.record(in_trunk(run(2), run(1)))
    baseline = history.baseline(run(3), ancestors)
    assert found(baseline) == {"a": [1, 2]}
    assert "ordered by date" in baseline.notes[0]


def test_a_value_in_another_unit_is_left_out_with_a_note(history):
    history.record(in_trunk(run(1, series={"unit": "ms"}), run(2, series={"unit": "B"})))
    baseline = history.baseline(run(3), line(2, 1))
    assert found(baseline) == {"a": [0.001]}
    assert "a time (was 'B', now 's')" in baseline.notes[0]


@pytest.fixture
def hourly(history, folder):
    """100 runs of `a`. Every 30th also has `rare`, the first `old` and the last three `young`."""

    def values(n):
        present = {"a": True, "rare": n % 30 == 0, "old": n == 0, "young": n > 96}
        return {name: n for name in present if present[name]}

    history.record(in_trunk(*(run(n, values(n)) for n in range(100))))
    store = CountingStore(folder)

    def baseline(*names):
        new = run(100, dict.fromkeys(names, 1))
        return History(store).baseline(new, line(*range(100, -1, -1)), depth=4), store

    return baseline


def test_only_the_runs_that_are_needed_are_read_even_with_a_new_series(hourly):
    baseline, store = hourly("a", "new")
    assert (found(baseline), store.runs_read) == ({"a": [96, 97, 98, 99]}, 4)


def test_a_rare_series_finds_its_own_baseline_in_few_batches(hourly):
    baseline, store = hourly("rare", "old")
    assert found(baseline) == {"rare": [0, 30, 60, 90], "old": [0]}
    assert store.batches <= 5


def test_the_search_for_a_young_series_ends_after_a_long_gap(hourly, monkeypatch):
    monkeypatch.setattr(baselines, "LONGEST_GAP", 8)
    baseline, store = hourly("young")
    assert (found(baseline), store.runs_read) == ({"young": [97, 98, 99]}, 12)


def test_a_series_beyond_the_bound_is_named(hourly, monkeypatch):
    monkeypatch.setattr(baselines, "MOST_RUNS", 50)
    baseline, store = hourly("old")
    assert (found(baseline), store.runs_read) == ({}, 50)
    assert baseline.notes == ["Only the newest 50 runs were searched, and they lack old time."]


def test_gone_is_what_this_suite_had_last_time_and_did_not_leave_out(history):
    ours = {"source": "ours.yml"}
    history.record(
        in_trunk(
            run(1, {"a": 1, "dropped": 1, "dropped long ago": 1}, shard=ours),
            run(2, {"a": 2, "dropped": 2, "crashed": 2, "unselected": 2}, shard=ours),
            run(3, {"other suite": 3}, shard={"source": "theirs.yml"}),
            run(4, {"other testbed": 4}, shard=ours, series={"testbed": "nvidia-h200"}),
        )
    )
    cases = [CaseRecord(benchmark="crashed", status="failed")]
    new = run(5, shard=ours | {"left_out": ["unselected"]}, cases=cases)
    assert values_of(history.baseline(new, line(4, 3, 2, 1)).gone).keys() == {"dropped", "crashed"}
