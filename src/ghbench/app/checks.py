"""Keeps what a check said with its run, so that every page can say the same without judging."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ghbench.app.headers import now
from ghbench.app.job import Job
from ghbench.model.check import Check, Said
from ghbench.model.run import Gate, Run
from ghbench.report.blocks import Block, Table, as_data
from ghbench.report.causes import note_on, state_of
from ghbench.report.comparison import comparison_report
from ghbench.report.sections import series_tables, without_series
from ghbench.verdict.baseline import Baseline
from ghbench.verdict.comparison import Comparison, compare
from ghbench.verdict.outcome import Outcome

_MOST_ROWS_IN_TRUNK = 10


def store_check(
    job: Job, run: Run, gate: Gate, comparison: Comparison, label: str | None = None
) -> None:
    """Adds the check in place of an earlier one of the same shards, and gives each the gate."""
    owners = {result.key: result.shard for result in run.results}
    for shard in run.shards:
        steps = [step for step in comparison.earlier_steps if owners.get(step.key) == shard.name]
        shard.gate = gate.model_copy(update={"earlier_steps": steps})
    blocks = comparison_report(comparison, run)[1:]
    can_be_accepted = run.pr and comparison.fails_from in ("regression", "suspect")
    check = Check(
        date=now(),
        **_about(run, comparison.series, job),
        **gate.model_dump(include={"fail_on", "fails_from", "headline", "accepted_by"}),
        exit_status=int(not gate.passed),
        accept_label=label if can_be_accepted and not comparison.judged_nothing else None,
        report=as_data(blocks if run.pr else [*_reasons(comparison, run), *without_series(blocks)]),
    )
    run.checks[:] = [*(each for each in run.checks if not check.covers(each)), check]


def with_a_check(job: Job, run: Run) -> Run:
    """The run that is to be recorded. If nothing judged it, that is its check."""
    if any(shard.gate for shard in run.shards) or run.checks:
        return run
    has_rules = any(result.rule or result.paired for result in run.results)
    is_gathered = run.merged_by or run.expected or run.rejected or not run.shards
    if not (has_rules or is_gathered):
        return run  # there is no more to say than its shards do
    outcomes = compare(run, Baseline()).series if has_rules else []
    facts = [each for each in outcomes if each.evidence in ("paired", "budget")]
    is_rerun = any(shard.attempt > 1 for shard in run.shards)
    date = now() if is_rerun else run.run_date or now()
    check = Check(date=date, **_about(run, facts, job))
    check.shortfalls *= bool(is_gathered)  # the other shards of a split may be recorded next
    return run.model_copy(update={"checks": [check]})


def _about(run: Run, outcomes: Sequence[Outcome], job: Job) -> dict[str, Any]:
    known = {outcome.key: outcome for outcome in outcomes}
    verdicts = {
        part.shards[0].name: {
            row: _said(known.pop(result.key))
            for row, result in enumerate(part.results)
            if result.key in known
        }
        for part in run.split_into_shards()
    }
    return {
        "job": run.merged_by or job.name,
        "attempt": job.github.attempt if job.github else 1,
        "shards": {shard.name: shard.attempt for shard in run.shards},
        "shortfalls": run.shortfalls,
        "verdicts": verdicts,
        "absent": [(each.series_fields(), _said(each)) for each in known.values()],
    }


def _said(outcome: Outcome) -> Said:
    numbers = outcome.model_dump(include={"old", "change", "interval"})
    state = state_of(outcome) if outcome.gate or outcome.verdict == "removed" else ""
    return Said(state=state, note=note_on(outcome), fails_from=outcome.fails_from, **numbers)


def _reasons(comparison: Comparison, run: Run) -> Iterator[Block]:
    """The first rows of the report's tables of what fails, each under its heading."""
    failing = [each for each in comparison.series if each.fails_from]
    blocks = comparison_report(comparison.model_copy(update={"series": failing}), run)
    for block in series_tables(blocks) if failing else ():
        yield (
            replace(block, rows=block.rows[:_MOST_ROWS_IN_TRUNK])
            if isinstance(block, Table)
            else block
        )
