"""Lists, exports and edits a history."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from ghbench import console
from ghbench.app.headers import now
from ghbench.app.job import Job
from ghbench.app.store import Store, opened_with_runs, store_name
from ghbench.errors import BadInput, abridge, counted
from ghbench.files import write_atomically
from ghbench.history import editing, order
from ghbench.history.history import History
from ghbench.history.names import BRANCHES, TRUNK
from ghbench.history.notes import Exclusion, Rename
from ghbench.history.reader import StoredRun
from ghbench.model.result import Series
from ghbench.report.blocks import Block, Bullets, Folded, Heading, Paragraph, Table
from ghbench.report.csv import SeriesColumns, csv_line

Assignments = tuple[tuple[str, str], ...]

_OF_RUN = ("run_id", "run_date", "commit_sha", "branch", "pr", "trunk", "excluded")
_OF_ROW = ("value", "spread", "values", "disturbed")


def list_runs(job: Job, store: Store, last: int, pr: int | None) -> None:
    with opened_with_runs(job, store) as history:
        names, notes = [n for n in history.names() if not pr or n.pr == pr], history.reader.notes
        newest = order.newest_first(history.reader, names[::-1][:last], by_commit=False)
        rows = [_row(run, run.name.run in notes.excluded) for run in newest]
        sentences = [f"run {note.run_id} is excluded: {note.reason}" for note in notes.exclusions]
        sentences += [
            f"the step at {note.run_id or note.commit[:7]} is accepted"
            f"{' for ' * bool(note.series)}{abridge(s.label for s in note.series)}: {note.reason}"
            for note in history.reader.acceptances()
        ]
        sentences += [f"renamed: {note}" for note in notes.renames]
    shown = f", the newest {last:,}" if len(names) > last else ""
    blocks: list[Block] = [
        Heading(f"{counted(len(names), 'run')} in {store_name(job, store)}{shown}")
    ]
    if rows:
        headings = ["run", "date (UTC)", "commit", "of", "series", "subject"]
        blocks.append(Table(headings, rows, ["series"]).without_empty_columns())
    job.show([*blocks, Heading("Notes"), Bullets(sentences)] if sentences else blocks)


def _row(run: StoredRun, is_excluded: bool) -> list[str]:
    header = run.header
    place = f"branch {header.branch}" if run.name.area == BRANCHES else run.name.area
    return [
        header.run_id or "",
        f"{run.date:%Y-%m-%d %H:%M}",
        header.short_sha,
        f"{place}, excluded" if is_excluded else place,
        f"{sum(len(layout) for _, layout in run.newest_attempts):,}",
        header.subject[:60],
    ]


def export(job: Job, store: Store, output: Path) -> None:
    with opened_with_runs(job, store) as history:
        write_atomically(output, _pieces(history))
    console.say(f"Wrote {output}.")


def _pieces(history: History) -> Iterator[str]:
    """The history as CSV text, one run at a time, since the whole may not fit in memory."""
    reader, reasons = history.reader, history.reader.notes.reasons()
    reader.continue_into()
    every = [series for kind in editing.stored_series(history) for series in kind]
    columns = SeriesColumns(every, reserved=[*_OF_RUN, *_OF_ROW])
    yield csv_line([*_OF_RUN, *columns.headings, *_OF_ROW]) + "\n"
    identities: dict[int, list[str]] = {}
    for run in order.oldest_first(reader, history.names()):
        start, launches = _run_cells(run, reasons.get(run.name.run)), run.launches()
        for shard, layout in run.newest_attempts:
            if id(layout) not in identities:
                identities[id(layout)] = [csv_line(columns.cells(each)) for _, each in layout]
            for row, identity in enumerate(identities[id(layout)]):
                values = " ".join(map(str, launches[shard.name][row]))
                rest = [shard.values[row], shard.deviations[row], values, shard.disturbed.get(row)]
                yield f"{start},{identity},{csv_line(rest)}\n"


def _run_cells(run: StoredRun, excluded: str | None) -> str:
    header, date = run.header, f"{run.date:%Y-%m-%dT%H:%M:%SZ}"
    place = [header.branch, run.name.pr, run.name.area == TRUNK]
    return csv_line([header.run_id, date, header.commit_sha, *place, excluded])


def exclude(job: Job, store: Store, run: str, reason: str, undo: bool) -> None:
    if not (reason.strip() or undo):
        raise BadInput("say why the run is excluded, as in --reason 'the fan had failed'")
    with opened_with_runs(job, store) as history:
        note = Exclusion(date=now(), run_id=editing.one_run_id(history, run), reason=reason)
        if undo:
            editing.remove_notes(history, [note])
        else:
            editing.add_note(history, note)
    job.show([Paragraph(f"Run {note.run_id} {'counts again' if undo else 'is excluded'}.")])


def rename(
    job: Job,
    store: Store,
    old: str,
    new: str | None,
    where: Assignments,
    to: Assignments,
    unit: str | None,
    dry_run: bool,
    undo: bool,
) -> None:
    changes = dict(to) | ({"benchmark": new} if new else {})
    if not (changes or unit):
        raise BadInput("give the new name, or --to NAME=VALUE")
    if empty := [name for name in ("benchmark", "metric", "testbed") if changes.get(name) == ""]:
        raise BadInput(f"every series has a {empty[0]}. Give the new one after `{empty[0]}=`")
    note = Rename(date=now(), where={"benchmark": old, **dict(where)}, changes=changes, unit=unit)
    with opened_with_runs(job, store) as history:
        note = (editing.last_rename_like if undo else editing.for_stored_series)(history, note)
        if undo and not dry_run:
            editing.remove_notes(history, [note])
        elif not dry_run:
            editing.add_note(history, note)
    if undo:
        job.show([Paragraph(f"{'Would take' if dry_run else 'Took'} back: {note}")])
        return
    table = Table(["from", "to"], [[_in_full(s), _in_full(note.applied(s))] for s in note.series])
    done = "Would rename" if dry_run else "Renamed"
    job.show([Folded(f"{done} {counted(len(note.series), 'series')}", [table])])


def _in_full(series: Series) -> str:
    return " · ".join(filter(None, [series.suite, series.label, series.unit, series.testbed]))


def prune(job: Job, store: Store, older_than: float, dry_run: bool) -> None:
    since = now() - timedelta(seconds=min(older_than, now().timestamp()))
    with opened_with_runs(job, store) as history:
        idle = editing.idle_pull_requests(history, since)
        if not dry_run:
            editing.prune(history, since)
    runs, done = sum(map(len, idle.values())), "Would delete" if dry_run else "Deleted"
    job.show([Paragraph(f"{done} {counted(runs, 'run')} of {counted(len(idle), 'pull request')}.")])
