"""The dashboard's data on stored checks, and on what they say of each series."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ghbench.errors import abridge, counted
from ghbench.model.result import DEFAULT_TESTBED, Series
from ghbench.model.run import CaseRecord, Gate, Run, Shard
from ghbench.model.timeline import Timeline
from ghbench.report.comparison import page_headline
from ghbench.report.dashboard.gates import as_data
from ghbench.report.dashboard.runs import run_label
from ghbench.report.results import problems, trouble
from ghbench.trunk.checks import Check
from ghbench.verdict.comparison import Comparison

State = Literal["failed", "warned", "passed", "complete"]
WORST_FIRST: tuple[State, ...] = ("failed", "warned", "passed", "complete")
_MOST_PROBLEMS = 100


@dataclass
class Card:
    """One check as the browser shows it."""

    run: dict[str, object]
    where: str
    state: State
    headline: str
    report: list[dict[str, Any]]
    is_judged: bool


def check_card(check: Check) -> Card:
    gate, parts = check.gate, check.parts
    series = [each for part in parts for each in part.series.values()]
    absent = [] if gate else [part.series[number] for part in parts for number in part.absent]
    state = _state(gate, bool(check.failed or check.shortfalls or absent))
    report = gate.report if gate else []
    if not (check.entry.header.pr and report):  # which has them already
        report = _problems(check.failed, check.shortfalls, absent) + report
    elif check.shortfalls and not any(b.get("items", [""])[0] in check.shortfalls for b in report):
        report = _problems([], check.shortfalls, []) + report
    words = list(trouble(check.failed, check.shortfalls))
    if gate:
        words = [*(each for each in words if each not in gate.headline), gate.headline]
    else:
        found = Counter(
            verdict
            for part in parts
            for row, (verdict, _) in part.rows.paired.items()
            if part.series[part.rows.series[row]].gate
        )
        measured = len(series) - sum(len(part.rows.without_value) for part in parts)
        words += [f"{len(absent):,} without a value"] * bool(absent)
        words += [f"{n:,} {verdict}" for verdict, n in sorted(found.items(), reverse=True)]
        words += [f"{counted(measured, 'series')} measured"] * (not found)
        state = "warned" if found["regressed"] and state == "complete" else state
    where = _where(series, [part.shard for part in parts])
    run = run_label(check.entry.key, check.entry.header)
    return Card(run, where, state, ", ".join(words), report, bool(gate))


def own_card(run: Run, comparison: Comparison | None) -> Card:
    """Of the run that a site is built for, which history may lack."""
    gates = [shard.gate for shard in run.shards if shard.gate]
    gate = min(gates, key=lambda each: (each.passed, not each.fails_from), default=None)
    absent = [] if gate else [each for each in run.results if each.gate and not each.values]
    report = gate.report if gate else []
    if not (run.pr and report):
        report = _problems(run.failed_cases, run.shortfalls, absent) + report
    state = _state(gate, bool(run.problems or absent))
    headline = gate.headline if gate and not comparison else page_headline(run, comparison)
    label = run_label(run.run_id or "", run)
    return Card(label, _where(run.results, run.shards), state, headline, report, bool(gate))


def worst(cards: Sequence[Card]) -> Card | None:
    return min(cards, key=lambda card: WORST_FIRST.index(card.state), default=None)


def series_faults(timeline: Timeline, checks: Sequence[Check]) -> dict[int, str]:
    """What went wrong when each series was last due, for those where something did."""
    faults: dict[int, str] = {}
    places = {entry.key: place for place, entry in enumerate(timeline.trunk)}
    for part in (part for check in reversed(checks) for part in check.parts):
        own = dict.fromkeys(part.regressed, "regressed") | dict.fromkeys(part.absent, "no value")
        faults |= {number: fault for number, fault in own.items() if number not in part.replaced}
        failed = {case.name for case in part.failed}
        for number, track in enumerate(timeline.tracks) if failed else ():
            series, last = track.series, track.last_run
            if last is None or last > places[part.entry.key] or series.suite != part.shard.suite:
                continue
            names = (rows.name for rows in timeline.trunk[last].shards if number in rows.series)
            is_here = series.testbed in part.testbeds if part.series else part.shard.name in names
            if is_here and not failed.isdisjoint([series.case, series.name]):
                faults[number] = "failed"
    return faults


def _state(gate: Gate | None, has_problems: bool) -> State:
    if has_problems or (gate and not gate.passed):
        return "failed"
    if not gate:
        return "complete"
    return "warned" if gate.fails_from else "passed"


def _problems(
    failed: Sequence[CaseRecord], shortfalls: Sequence[str], absent: Sequence[Series]
) -> list[dict[str, Any]]:
    others = [*shortfalls, *(f"{series.label} has no value" for series in absent)]
    return as_data(problems(failed[:_MOST_PROBLEMS], others[:_MOST_PROBLEMS]))


def _where(series: Sequence[Series], shards: Sequence[Shard]) -> str:
    if not series:
        return abridge([shard.name for shard in shards], 3)
    suites = sorted({each.suite for each in series} - {""} or {s.source for s in shards} - {""})
    testbeds = sorted({each.testbed for each in series} - {DEFAULT_TESTBED})
    return " on ".join(abridge(names, 3) for names in (suites, testbeds) if names)
