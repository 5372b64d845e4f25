"""Stores runs in a history."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from ghbench.app.checks import with_a_check
from ghbench.app.headers import now, with_workflow_header
from ghbench.app.job import Job
from ghbench.app.reading import Reading, expanded, load_run
from ghbench.app.store import Store, Trunk, is_on_a_laptop, opened, store_name, why_not_trunk
from ghbench.errors import BadInput, MachineError, counted
from ghbench.files import write_atomically
from ghbench.history.editing import add_note
from ghbench.history.history import History
from ghbench.history.notes import AcceptanceNote
from ghbench.loading import read_text
from ghbench.model.result import DEFAULT_TESTBED, IMPORTED
from ghbench.model.run import LOCAL_HISTORY, Run
from ghbench.readers.formats import blaming
from ghbench.readers.source import ReadOptions, Source
from ghbench.report.blocks import Heading, Paragraph, Table
from ghbench.verdict.comparison import with_findings


def record_files(
    job: Job,
    run_file: tuple[Path, ...],
    reading: Reading,
    store: Store,
    trunk: Trunk,
    commit_sha: str | None,
    branch: str | None,
    run_date: datetime | None,
) -> None:
    runs = [load_run(path, reading) for path in expanded(run_file)]
    for run in runs:
        # A tool names the commit that it happened to run in, and the user may know better.
        run.commit_sha = (run.run_id and run.commit_sha) or commit_sha or run.commit_sha
        run.branch, run.run_date = run.branch or branch, run.run_date or run_date
    with opened(job, store) as history:
        record_runs(job, store, trunk, history, [with_workflow_header(job, run) for run in runs])


def record_runs(
    job: Job, store: Store, trunk: Trunk, history: History, runs: Sequence[Run]
) -> None:
    reasons, name = [why_not_trunk(job, trunk, run) for run in runs], store_name(job, store)
    try:
        added, checks = history.record(
            [
                (with_a_check(job, with_findings(r)), not why)
                for r, why in zip(runs, reasons, strict=True)
            ]
        )
    except MachineError as error:
        if not all(run.pr for run in runs):
            raise
        # A fork's token cannot write, and no baseline depends on a pull request's run.
        job.warn(f"this pull request's run was not recorded: {error}")
        job.show([Paragraph("The run was not recorded.")])
        return
    for gate in (shard.gate for run in runs for shard in run.shards[:1] if not run.pr):
        if gate and gate.acceptance and (added or checks):
            add_note(history, AcceptanceNote(date=now(), **dict(gate.acceptance)))
    job.set_outputs(recorded=added)
    what = counted(added, "shard") if added or not checks else counted(checks, "check")
    outcome = f"Recorded {what} in {name}."
    if is_on_a_laptop(job, store):
        write_atomically(LOCAL_HISTORY.with_name(".gitignore"), "*\n")
    elif apart := [reason for reason in reasons if reason]:
        which = "It is" if len(runs) == 1 else f"{len(apart)} of the {len(runs)} runs are"
        outcome += f" {which} kept out of the baseline: {apart[0]}."
    is_known = not (added or checks) and any(run.shards for run in runs)
    job.show([Paragraph(f"Nothing new to record: {name} has it already." if is_known else outcome)])


def import_history(job: Job, file: Path, store: Store, testbed: str | None) -> None:
    runs = [run for run in _read(file) if run.results]
    if not runs:
        raise BadInput(f"{file} has no entry with results")
    hardware = testbed or DEFAULT_TESTBED
    for result in (result for run in runs for result in run.results):
        result.testbed, result.case = hardware, IMPORTED
    with opened(job, store) as history:
        added, _ = history.record([(run.renamed(f"import {hardware}"), not run.pr) for run in runs])
    known = f", and {len(runs) - added:,} were there already" if added < len(runs) else ""
    heading = Heading(f"Imported {counted(added, 'run')} into {store_name(job, store)}{known}", 2)
    future = Paragraph(f"The next run of the same tool on the testbed {hardware} continues them.")
    job.show([heading, _suites(runs), future])
    if not testbed:
        job.warn("`ghbench run` detects a testbed. Give it as --testbed, to be continued")


def _read(file: Path) -> list[Run]:
    from ghbench.readers import data_js  # it brings several other readers

    source = Source(str(file), read_text(file), ReadOptions())
    with blaming(str(file), "data.js"):
        if not (source.looks_like_json and source.has("entries")):
            raise BadInput(
                "it is no data.js of github-action-benchmark. `ghbench record` stores others"
            )
        return list(data_js.all_runs(source))


def _suites(runs: list[Run]) -> Table:
    suites: dict[str, list[Run]] = {}
    for run in runs:
        suites.setdefault(run.results[0].suite, []).append(run)
    rows = [
        [
            suite or "(no name)",
            f"{len(own):,}",
            f"{len({result.key for run in own for result in run.results}):,}",
            *(
                f"{pick(run.run_date for run in own if run.run_date):%Y-%m-%d}"
                for pick in (min, max)
            ),
        ]
        for suite, own in suites.items()
    ]
    return Table(["suite", "runs", "series", "from", "to"], rows, ["runs", "series"])
