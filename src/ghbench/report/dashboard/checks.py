"""The dashboard's data on the checks that stand, and on what they say of each series."""

from dataclasses import dataclass
from typing import Any

from ghbench.model.timeline import Timeline
from ghbench.report.blocks import as_data, from_data
from ghbench.report.check_words import headline_of, place_of
from ghbench.report.dashboard.runs import run_label
from ghbench.report.results import problems
from ghbench.report.sections import series_tables
from ghbench.standing.fold import CheckState, Level, SeriesState, Standing

_MOST_PROBLEMS = 100


@dataclass
class Card:
    """One check as the browser shows it."""

    run: dict[str, object]
    where: str
    state: Level
    headline: str
    report: list[dict[str, Any]]
    is_judged: bool
    accept_label: str | None


def check_card(state: CheckState) -> Card:
    fact, check = state.fact, state.fact.check
    absent = [
        each for each in fact.run.results if each.gate and not (each.values or check.is_judged)
    ]
    others = [*state.shortfalls, *(f"{series.label} has no value" for series in absent)]
    wrong = problems(state.failures[:_MOST_PROBLEMS], others[:_MOST_PROBLEMS])
    is_whole = fact.header.pr and check.report
    report = (
        check.report if is_whole else as_data([*wrong, *series_tables(from_data(check.report))])
    )
    label = check.accept_label if state.level == "failed" else None
    run = run_label(fact.header.run_id or "", fact.header)
    return Card(
        run, place_of(fact), state.level, headline_of(state), report, check.is_judged, label
    )


def series_numbers(timeline: Timeline) -> dict[object, int]:
    """The newest unit of each series stands for it."""
    return {series.key: number for number, series in enumerate(timeline.series)}


def series_faults(timeline: Timeline, standing: Standing) -> dict[int, str]:
    """What went wrong when each series was last due, for those where something did."""
    numbers = series_numbers(timeline)
    faults = ((numbers.get(key), fault_of(state)) for key, state in standing.series.items())
    return {number: fault for number, fault in faults if fault and number is not None}


def fault_of(state: SeriesState) -> str:
    if state.status not in ("ok", "missing", "skipped"):
        return "failed"
    if state.result and state.series.gate and not state.result.values:
        return "no value"
    return state.objection.said.state if state.objection else ""
