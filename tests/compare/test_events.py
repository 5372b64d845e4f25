"""Events and stopped series, from real histories on disk."""

import random

import pytest
from history_runs import in_trunk, run, sha

from ghbench.compare.comparison import with_findings
from ghbench.compare.events import find_events
from ghbench.compare.stopped_series import stopped_series
from ghbench.history.history import open_history
from ghbench.model.run import Pairing

LOWER = {"better": "lower"}


@pytest.fixture
def timeline_of(tmp_path):
    def read(runs, ancestry=()):
        history = open_history(tmp_path)
        history.record(in_trunk(*map(with_findings, runs)))
        return history.timeline(list(ancestry))

    return read


def level(name, number, step=30, size=0.3, noise=0.005):
    return (1 + size * (number >= step)) * random.Random(f"{name}{number}").gauss(1, noise)


def told(timeline):
    """For each event: its two commits, its benchmarks, and what else changed."""
    return [
        (
            *(timeline.trunk[n].header.commit_sha for n in (event.before, event.after)),
            {timeline.series[step.series].benchmark for step in event.steps},
            event.also_changed,
        )
        for event in find_events(timeline)
    ]


def test_two_workflows_that_step_at_one_commit_make_one_event(timeline_of):
    runs = [
        run(n, {name: level(name, n)}, run_id=f"{name}{n}", series=LOWER)
        for n in range(60)
        for name in "ab"
    ]
    assert told(timeline_of(runs)) == [(sha(29), sha(30), {"a", "b"}, [])]


def test_faint_steps_join_the_event_of_a_clear_one(timeline_of):
    def values(n):
        return {
            "clear": level("", n),
            **{name: level(name, n, 30, 0.03, 0.01) for name in "abcdef"},
        }

    [(before, after, names, _)] = told(timeline_of([run(n, values(n)) for n in range(70)]))
    assert (before, after) == (sha(29), sha(30))
    assert len(names) >= 6


def test_a_step_that_could_be_at_either_of_two_commits_spans_both(timeline_of):
    runs = [run(n, {"a": 1.3**0.5 if n == 30 else level("a", n)}) for n in range(60)]
    assert told(timeline_of(runs)) == [(sha(29), sha(31), {"a"}, [])]


def test_an_event_names_the_machine_and_only_its_own_definitions(timeline_of):
    def environment(n):
        new = "2" if n >= 30 else "1"
        return {"packages": {"torch": new}, "definitions": {"a": new, "other": new}}

    runs = [
        run(n, {"a": level("a", n)}, shard={"environment": environment(n)}, series={"case": "a"})
        for n in range(60)
    ]
    [(*_, also)] = told(timeline_of(runs))
    assert also == ["packages: torch 1 → 2", "the suite's definition of a"]


def test_commits_that_were_measured_late_are_put_in_their_place(timeline_of):
    late = [*range(0, 60, 2), *range(1, 60, 2)]
    runs = [run(hour, {"a": level("a", n)}, commit_sha=sha(n)) for hour, n in enumerate(late)]
    ancestry = [sha(n) for n in reversed(range(60))]
    assert told(timeline_of(runs, ancestry)) == [(sha(29), sha(30), {"a"}, [])]


@pytest.mark.parametrize("since", range(1, 16))
def test_a_change_shows_from_its_first_run_on_and_is_provisional_at_first(timeline_of, since):
    runs = [run(n, {"a": level("a", n)}, series=LOWER) for n in range(30 + since)]
    [event] = find_events(timeline_of(runs))
    assert (event.before, event.after) == (29, 30)
    assert event.steps[0].change == pytest.approx(0.3, abs=0.02)
    assert event.is_provisional or since >= 8
    assert not event.is_provisional or since < 12


@pytest.mark.parametrize(("noise", "base", "count"), [(0.005, 29, 1), (0.3, 29, 1), (0.3, 0, 0)])
def test_a_run_paired_with_the_one_before_proves_its_step_once(timeline_of, noise, base, count):
    runs = [run(n, {"a": level("a", n, noise=noise)}, series=LOWER) for n in range(60)]
    [result], runs[30].shards[0].pairing = runs[30].results, Pairing(commit_sha=sha(base))
    result.values, result.base_values = [1.3] * 30, [1] * 30
    events = find_events(timeline_of(runs))
    assert [(each.before, each.after, len(each.steps)) for each in events] == [(29, 30, 1)] * count
    assert [each.steps[0].change for each in events] == pytest.approx([0.3] * count)


def test_a_step_that_its_paired_run_did_not_see_is_put_down_to_the_runner(timeline_of):
    runs = [run(n, {"a": level("a", n)}, series=LOWER) for n in range(60)]
    [result], runs[30].shards[0].pairing = runs[30].results, Pairing(commit_sha=sha(29))
    result.values = result.base_values = [1.3] * 30
    [(*_, [cause])] = told(timeline_of(runs))
    assert cause.startswith("the runner's own speed")


def test_a_spike_that_has_passed_is_no_event(timeline_of):
    runs = [run(n, {"a": 9 if n == 28 else level("a", n, 99)}, series=LOWER) for n in range(30)]
    assert find_events(timeline_of(runs)) == []


def test_a_rare_series_has_not_stopped(timeline_of):
    runs = [
        run(
            n,
            {name: 1 for name, has in [("all", 1), ("rare", n % 20 == 0), ("gone", n < 70)] if has},
        )
        for n in range(79)
    ]
    timeline = timeline_of(runs)
    assert [timeline.series[n].benchmark for n in stopped_series(timeline)] == ["gone"]
