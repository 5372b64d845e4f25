"""The rule of a paired run, from drawn launches to the gate's own answer."""

import itertools
import math
import random
import typing

import noises
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import result
from support import run as run_of

from ghbench.model.result import Rule
from ghbench.model.run import LaunchRecord
from ghbench.model.verdict import Cause
from ghbench.report.causes import note_on
from ghbench.report.csv import run_csv
from ghbench.report.headline import headline
from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.launches import Launch
from ghbench.schedule.paired import PairedSchedule, TimeLimit
from ghbench.schedule.simulation import SimulatedLauncher
from ghbench.suite.plan import PairedRun
from ghbench.verdict.outcome import Outcome

QUIET = noises.normal(0.003)


def gate(*arguments, later_limit=None, seed=0, **how):
    log = noises.run(random.Random(seed), *arguments, **how)
    return noises.judged(log, max_change=later_limit or how.get("max_change"))


class Killed(Exception):
    pass


class Scripted(SimulatedLauncher):
    """`draw` gives a launch's results, or the reason why it failed."""

    def launch(self, case, side, number, only):
        self.calls.append((case, side, number, only))
        said, record = self.draw(side), LaunchRecord(side=side, seconds=1)
        return Launch(record, failure=said) if isinstance(said, str) else Launch(record, said)


def played(draw, seconds=math.inf, seed=0, **how):
    log, launcher = CaseLog("c", paired=PairedRun(cases=1, margin=0.05, **how)), Scripted(draw)
    dice = random.Random(seed)
    schedule = PairedSchedule(launcher.clock, lambda: dice.random() < 0.5)
    try:
        schedule.run([[log]], launcher, TimeLimit(seconds, seconds))
    except Killed:
        return log
    return log


ACCIDENTS = st.sampled_from(["crash", "nan", "zero", "silent", "disturbed", "kill"])
STEPS = st.one_of(*[st.sampled_from([1, 1, 1.01, 0.99, 1.13, 1.6, 9])] * 6, ACCIDENTS)


@settings(max_examples=300)
@given(
    steps=st.lists(STEPS, min_size=1, max_size=30),
    slowdown=st.sampled_from([1, 1.1, 1.3, 2]),
    better=st.sampled_from(["lower", "higher"]),
    seconds=st.integers(1, 100),
    rounds=st.sampled_from([None, 1, 2, 5]),
    limit=st.sampled_from([None, 0.02, 0.2]),
    seed=st.integers(0, 9),
)
def test_nothing_passes_a_series_without_its_bound(
    steps, slowdown, better, seconds, rounds, limit, seed
):
    script, seen = itertools.cycle(steps), {"base": [], "head": []}

    def draw(side):
        if (step := next(script)) == "kill":
            raise Killed
        if step in ("crash", "silent"):
            return "it crashed" if step == "crash" else []
        cost = {"nan": math.nan, "zero": 0, "disturbed": 1}.get(step, step)
        cost *= slowdown if side == "head" else 1
        seen[side] += [] if isinstance(step, str) else [cost]
        value, unit = (cost, "s") if better == "lower" else (1 / (cost or math.nan), "req/s")
        disturbed = {0: "heat"} if step == "disturbed" else {}
        return [result(values=[value], better=better, unit=unit, disturbed=disturbed)]

    log = played(draw, seconds, seed, max_rounds=rounds, max_change=limit)
    passed, comparison = noises.judged(log, max_change=limit)
    if passed:
        [found] = comparison.series
        low, high = found.interval
        assert (high if better == "lower" else -low) <= max(0.25, 2 * (limit or 0)) + 1e-9
        assert low - 1e-9 <= found.change <= high + 1e-9
        assert min(map(len, seen.values())) >= 2
        assert min(seen["head"]) < 1.7 * max(seen["base"])


@pytest.mark.parametrize("kind", noises.KINDS)
def test_a_stored_verdict_is_what_the_rule_gives_again_and_what_the_csv_says(kind):
    log = noises.run(random.Random(0), noises.KINDS[kind], 3, 0.12, max_change=0.1)
    stored, again = (noises.judged(log, max_change=limit)[1].series for limit in (None, 0.1))
    assert stored == again
    first_row = run_csv(run_of(*log.results())).splitlines()[1]
    assert f",{stored[0].new}," in first_row
    with pytest.raises(ValueError, match="frozen"):
        stored[0].verdict = "unchanged"


def test_a_sure_slowdown_within_the_margin_passes_and_opens_the_report():
    passed, comparison = gate(QUIET, 2, 0.04)
    size = f"{comparison.series[0].change:.1%}"
    assert passed and headline(comparison) == (
        f"No regression found, but 0 time is {size} worse: 1 slower, 1 unchanged"
    )


@pytest.mark.parametrize(
    ("noise", "slowdown", "seconds", "passes"),
    [(0.01, 0, 2, False), (0.01, 0, 4, True), (0.3, 0, 8, False), (0.003, 0.15, 8, False)],
)
def test_a_series_that_is_cut_short_passes_only_with_its_bound(noise, slowdown, seconds, passes):
    passed, comparison = gate(noises.normal(noise), 1, slowdown, seconds=seconds)
    assert passed == passes and ("1 not examined" in headline(comparison)) != passes
    assert "--max-time ended it. Allow about" in note_on(comparison.series[0])


def test_the_note_gives_each_sides_own_noise():
    noise = lambda dice: lambda side: dice.gauss(0, 0.17 * (side == "head"))  # noqa: E731
    note = note_on(gate(noise)[1].series[0])
    assert "vary by 0% on the base and 1" in note


@pytest.mark.parametrize(
    ("slowdown", "limit", "later_limit", "verdict"),
    [
        (0.15, 0.2, None, "unchanged"),
        (0.25, 0.2, None, "regressed"),
        (0.15, None, 0.2, "unchanged"),
        (0.035, None, 0.02, "regressed"),
    ],
)
def test_a_limit_is_the_margin_whenever_it_is_given(slowdown, limit, later_limit, verdict):
    _, comparison = gate(QUIET, 1, slowdown, max_change=limit, later_limit=later_limit)
    assert comparison.series[0].verdict == verdict


@pytest.mark.parametrize(
    ("share", "spread", "slowdown", "ending"),
    [
        (1, 0.05, 0, "decided"),
        (0.97, 0, 0, "incomparable"),
        (0.7, 0.05, 0, "incomparable"),
        (0.7, 0.05, -0.3, "incomparable"),
    ],
)
def test_different_work_is_steady_or_proven(share, spread, slowdown, ending):
    for seed in range(5):
        dice = random.Random(seed)
        tokens = lambda side: 1000 * share ** (side == "head") * dice.gauss(1, spread)  # noqa: B023, E731
        passed, comparison = gate(QUIET, 1, slowdown, tokens=tokens, seed=seed)
        assert (comparison.series[0].ending, passed) == (ending, ending == "decided")


@pytest.mark.parametrize("rule", [Rule(max=4), Rule(exact=True), Rule(max_change=0.01), None])
def test_a_guard_that_head_no_longer_reports_fails(rule):
    def draw(side):
        timing = result(work={} if rule or side == "head" else {"tokens": [3]})
        return [timing, *[result("loss", rule=rule)] * bool(rule and side == "base")]

    passed, comparison = noises.judged(played(draw))
    assert not passed and not comparison.regressions


def test_an_exact_metric_counts_its_last_digit():
    def draw(side):
        return [result(values=[4e12 + 123 + (side == "head")], unit="", rule=Rule(exact=True))]

    passed, comparison = noises.judged(played(draw))
    assert not passed and note_on(comparison.series[0]) == "4000000000123 → 4000000000124"


def test_each_cause_has_its_words():
    kinds = typing.get_args(Cause.model_fields["kind"].annotation)
    amounts = dict.fromkeys(["other-work", "unsure-work", "young-history"], (1, 2))
    amounts |= dict.fromkeys(["floor", "ceiling"], (1,))
    for kind in (kind for group in kinds for kind in typing.get_args(group)):
        names = ("a",) if kind.endswith("-work") else ("a", "b", "c")
        cause = Cause(kind=kind, names=names, amounts=amounts.get(kind, ()))
        assert note_on(Outcome(benchmark="b", metric="m", evidence="paired", reason=cause)), kind
