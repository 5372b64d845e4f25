"""Events and stopped series, from real histories on disk."""

import math
import random
from itertools import product

import pytest
from history_runs import in_trunk, run, sha

from ghbench.history.history import open_history
from ghbench.model.acceptance import Acceptance
from ghbench.model.bisection import Blame, Culprit
from ghbench.model.run import Pairing
from ghbench.report.blocks import Paragraph
from ghbench.report.events import events_report
from ghbench.trunk.events import find_events, lead_of, verdict_of
from ghbench.trunk.stopped_series import stopped_series
from ghbench.verdict.comparison import with_findings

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


def stairs(number, levels, name="a", noise=0.005):
    """A value of a series that starts at 1. `levels` gives the run at which each level begins."""
    current = [1, *(value for start, value in levels.items() if number >= start)][-1]
    return current * random.Random(f"{name}{number}").gauss(1, noise)


def runs_of(levels, count=60, series=LOWER, **how):
    return [run(n, {"a": stairs(n, levels, **how)}, series=series) for n in range(count)]


def changes(timeline):
    """For each step, oldest first: its event's two runs, and its change."""
    return [
        (event.before, event.after, pytest.approx(step.change, abs=0.03))
        for event in reversed(find_events(timeline))
        for step in event.steps
    ]


@pytest.mark.parametrize(
    ("apart", "second"), [(2, 0.5), *product([3, 5, 7, 9], [0.5, 0.1, -0.1, -0.2, -0.5])]
)
def test_two_large_steps_close_together_are_two_events(timeline_of, apart, second):
    timeline = timeline_of(runs_of({30: 1.25, 30 + apart: 1.25 * (1 + second)}))
    assert changes(timeline) == [(29, 30, 0.25), (29 + apart, 30 + apart, second)]


@pytest.mark.parametrize("apart", range(3, 8))
def test_a_small_step_does_not_move_the_large_one_after_it(timeline_of, apart):
    timeline = timeline_of(runs_of({30 - apart: 1.04, 30: 1.04 * 1.7}, noise=0.01))
    assert changes(timeline)[-1][:2] == (29, 30)


@pytest.mark.parametrize("since", [1, 2, 3, 7])
def test_a_new_step_soon_after_another_is_provisional_at_its_own_commit(timeline_of, since):
    timeline = timeline_of(runs_of({30: 1.3, 34: 1.3 * 1.2}, 34 + since))
    assert changes(timeline) == [(29, 30, 0.3), (33, 34, 0.2)]
    assert find_events(timeline)[0].is_provisional


@pytest.mark.parametrize(
    "levels",
    [
        {30: 2, 31: 1},
        {30: 2, 32: 1},
        {30: 0, 32: 1},
        {0: 2, 2: 1},
        {30: 2, 32: 1, 33: 2, 35: 1},
        {10: 2, 11: 1, 20: 2, 21: 1, 30: 2, 33: 1, 45: 2, 46: 1},
    ],
)
def test_spikes_are_no_events_and_nor_is_a_longer_one_among_many(timeline_of, levels):
    assert find_events(timeline_of(runs_of(levels))) == []


@pytest.mark.parametrize("spike", [{26: 3, 28: 1, 30: 1.3}, {30: 3, 32: 1.3}])
def test_a_spike_beside_a_step_is_no_second_event(timeline_of, spike):
    [(before, after, change)] = changes(timeline_of(runs_of(spike)))
    assert (before, change) == (29, 0.3)
    assert after <= 32


@pytest.mark.parametrize("since", [1, 2, 3, 8, 40, 200])
def test_a_fall_to_zero_is_an_event(timeline_of, since):
    throughput = {"better": "higher", "unit": "tok/s"}
    timeline = timeline_of(runs_of({30: 0}, 30 + since, throughput, noise=0.03))
    assert changes(timeline) == [(29, 30, -1)]


def test_a_time_of_zero_is_no_improvement(timeline_of):
    timeline = timeline_of(runs_of({30: 0}))
    [event] = find_events(timeline)
    assert verdict_of(event.steps[0], timeline.tracks[0]) == "changed"


def test_gated_regressions_come_first_and_then_the_largest(timeline_of):
    moves = {
        "from zero": (0, 7),
        "doubles": (1, 2),
        "negative": (-10, -8),
        "slight": (1, 1.1),
        "not gated": (1, 9),
        "to zero": (5, 0),
        "better": (3, 1),
    }
    series = LOWER | {"unit": "B"}
    runs = [
        run(n, {name: moves[name][n >= 30] for name in sorted(moves)}, series=series)
        for n in range(60)
    ]
    for result in (result for each in runs for result in each.results):
        result.gate = result.benchmark != "not gated"
    timeline = timeline_of(runs)
    [event] = find_events(timeline)
    assert [timeline.series[step.series].benchmark for step in event.steps] == list(moves)
    assert [step.change for step in event.steps[:3]] == [None, 1, pytest.approx(0.2)]
    assert all(math.isfinite(step.size) for step in event.steps)


def on(testbed, hour, commit, levels, name="a", driver="1"):
    return run(
        hour,
        {name: stairs(commit, levels, f"{testbed}{hour}")},
        run_id=f"{testbed}{name}{hour}",
        commit_sha=sha(commit),
        series=LOWER | {"testbed": testbed},
        shard={"environment": {"driver": driver}},
    )


@pytest.mark.parametrize("testbeds", ["xy", "xyz"])
@pytest.mark.parametrize("at", [45, 46, 47])
def test_testbeds_that_take_commits_in_turn_narrow_one_event(timeline_of, testbeds, at):
    runs = [on(testbeds[n % len(testbeds)], n, n, {at: 1.3}) for n in range(90)]
    timeline = timeline_of(runs)
    assert told(timeline) == [(sha(at - 1), sha(at), {"a"}, [])]
    assert len(find_events(timeline)[0].steps) == len(testbeds)


def test_suites_that_take_commits_in_turn_narrow_one_event(timeline_of):
    runs = [on("x", n, n, {31: 1.3}, "ab"[n % 2]) for n in range(60)]
    assert told(timeline_of(runs)) == [(sha(30), sha(31), {"a", "b"}, [])]


@pytest.mark.parametrize("every", [1, 4])
def test_a_testbed_that_lags_behind_joins_the_event_and_is_accepted_with_it(timeline_of, every):
    runs = [on("x", 2 * n, n, {30: 1.3}) for n in range(80)]
    runs += [on("y", 2 * n + 9, n, {30: 1.3}) for n in range(0, 80, every)]
    timeline = timeline_of(runs)
    timeline.acceptances = [Acceptance(commit=sha(30), reason="why")]
    assert told(timeline) == [(sha(29), sha(30), {"a"}, [])]
    assert [step.accepted for step in find_events(timeline)[0].steps] == ["why"] * 2


@pytest.mark.parametrize(("every", "other"), [(2, 0.7), (5, 1.3)])
def test_an_unlike_step_or_a_far_rarer_suite_keeps_its_own_range(timeline_of, every, other):
    runs = [on("x", 2 * n, n, {51: 1.3}) for n in range(100)]
    runs += [on("x", 2 * n + 1, n, {52: other}, "b") for n in range(0, 100, every)]
    assert told(timeline_of(runs)) == [
        (sha(50), sha(50 + every), {"b"}, []),
        (sha(50), sha(51), {"a"}, []),
    ]


def test_testbeds_that_step_while_the_commit_stays_make_one_event(timeline_of):
    runs = [on("xy"[n % 2], n, 0, {0: 1.3} if n >= 31 else {}) for n in range(60)]
    assert changes(timeline_of(runs)) == [(30, 31, 0.3)] * 2


def test_a_new_driver_belongs_to_its_own_testbed(timeline_of):
    runs = [on("x", n, n, {30: 1.3}, driver="12"[n >= 30]) for n in range(0, 60, 2)]
    runs += [on("y", n, n, {31: 1.3}, "b", driver="7") for n in range(1, 60, 2)]
    timeline = timeline_of(runs)
    assert told(timeline) == [
        (sha(29), sha(31), {"b"}, []),
        (sha(28), sha(30), {"a"}, ["on x, driver 1 → 2"]),
    ]
    assert Paragraph("On y:") in events_report(timeline, find_events(timeline), 1)


def paired(one, base, ratio):
    [result], one.shards[0].pairing = one.results, Pairing(commit_sha=sha(base))
    result.base_values, result.values = [result.values[0] / ratio] * 30, result.values * 30


@pytest.mark.parametrize("apart", [-2, -1, 1, 2, 5])
@pytest.mark.parametrize("proved", [0.1, 0.6])
def test_a_paired_run_near_another_step_proves_only_its_own(timeline_of, apart, proved):
    at = 30 + apart
    runs = [
        run(n, {"a": level("a", n) * (1 + proved * (n >= at))}, series=LOWER) for n in range(60)
    ]
    paired(runs[at], at - 1, 1 + proved)
    timeline = timeline_of(runs)
    assert changes(timeline) == sorted([(29, 30, 0.3), (at - 1, at, proved)])
    assert [each.after for each in find_events(timeline) if each.steps[0].is_paired] == [at]


def test_a_run_paired_with_another_testbed_s_commit_proves_its_step(timeline_of):
    runs = [on("xy"[n % 2], n, n, {4: 1.3}) for n in range(5)]
    paired(runs[4], 3, 1.3)
    [event] = find_events(timeline_of(runs))
    assert event.after == 4
    assert event.steps[0].is_paired


def blame(timeline, commit, change, bad, series=0):
    culprit = Culprit(candidates=[sha(commit)], change=change, parent=sha(commit - 1))
    timeline.blames.append(Blame(series=timeline.series[series], bad=sha(bad), culprit=culprit))


@pytest.mark.parametrize("note", ["culprit", "acceptance"])
@pytest.mark.parametrize("is_second", [False, True])
@pytest.mark.parametrize("apart", [1, 2, 4])
def test_a_note_lands_on_its_own_of_two_close_steps(timeline_of, note, is_second, apart):
    timeline, at = timeline_of(runs_of({30: 1.3, 30 + apart: 1.69})), 30 + apart * is_second
    if note == "culprit":
        blame(timeline, at, 0.3, 40)
    else:
        timeline.acceptances = [Acceptance(commit=sha(at), reason="why")]
    assert changes(timeline) == [(29, 30, 0.3), (29 + apart, 30 + apart, 0.3)]
    assert [each.after for each in find_events(timeline) if not each.steps[0].is_open] == [at]


def test_a_culprit_of_the_whole_change_shows_that_the_value_before_was_a_spike(timeline_of):
    timeline = timeline_of(runs_of({30: 1.3, 31: 1.69}))
    blame(timeline, 31, 0.69, 31)
    assert changes(timeline) == [(30, 31, 0.69)]


def test_a_culprit_keeps_its_step_out_of_an_event_at_another_commit(timeline_of):
    runs = [on("x", 2 * n, n, {32: 1.3}) for n in range(0, 60, 2)]
    runs += [on("y", 2 * n + 1, n, {31: 1.3}) for n in range(60)]
    timeline = timeline_of(runs)
    blame(timeline, 32, 0.3, 32)
    assert [each[:2] for each in told(timeline)] == [(sha(31), sha(32)), (sha(30), sha(31))]


def nightly(sizes):
    """A run at every tenth commit. Each benchmark steps between 290 and 300."""
    return [
        run(10 * n, {name: level(name, n, size=sizes[name]) for name in sizes}, series=LOWER)
        for n in range(60)
    ]


def test_a_culprit_or_an_acceptance_leaves_the_command_to_the_next_series(timeline_of):
    timeline = timeline_of(nightly({"a": 0.5, "b": 0.3, "c": 0.2}))
    blame(timeline, 293, 0.5, 300)
    [event] = find_events(timeline)
    assert lead_of(timeline, event).series.benchmark == "b"
    assert Paragraph(f"For a time, a bisection proved {sha(293)[:7]}") in events_report(
        timeline, [event], 1
    )
    timeline.acceptances = [Acceptance(commit=sha(300), series=[timeline.series[1]], reason="why")]
    [event] = find_events(timeline)
    assert [timeline.series[step.series].benchmark for step in event.steps] == ["c", "a", "b"]
    assert lead_of(timeline, event).series.benchmark == "c"


def test_a_step_keeps_each_of_its_culprits_and_is_open_until_they_explain_it(timeline_of):
    timeline = timeline_of(nightly({"a": 0.65}))
    blame(timeline, 293, 0.1, 300)
    assert lead_of(timeline, *find_events(timeline))
    blame(timeline, 297, 0.5, 300)
    [event] = find_events(timeline)
    assert event.steps[0].culprit_names == f"{sha(293)[:7]} and {sha(297)[:7]}"
    assert not lead_of(timeline, event)


def test_a_command_has_the_range_and_the_testbed_of_its_own_series(timeline_of):
    runs = [on("x", 2 * n, n, {30: 1.5}) for n in range(80)]
    runs += [on("y", 2 * n + 1, n, {29: 1.3}) for n in range(0, 80, 4)]
    timeline = timeline_of(runs)
    blame(timeline, 30, 0.5, 30)
    [event] = find_events(timeline)
    command = f"ghbench bisect {sha(28)[:12]} {sha(32)[:12]} --metric 'a time' --testbed y"
    assert lead_of(timeline, event).command == command


@pytest.mark.parametrize("seed", "abcd")
@pytest.mark.parametrize(("before", "during"), [(0.12, 0.12), (0.02, 0.15)])
def test_a_noisy_level_far_from_the_rest_is_an_event(timeline_of, seed, before, during):
    def value(n):
        noise = before if n < 60 else during if n < 72 else 0.01
        return (1.9 if 60 <= n < 72 else 1) * (
            1 + noise * random.Random(f"{seed}{n}").uniform(-2, 2)
        )

    events = find_events(timeline_of([run(n, {"a": value(n)}) for n in range(260)]))
    assert all(any(each.before < at <= each.after for each in events) for at in (60, 72))
