"""List the newest stored runs, and the history's notes."""

from dataclasses import dataclass

from ghbench.commands.declaration import at_least, option
from ghbench.commands.reporting import report
from ghbench.commands.store import StoreOptions
from ghbench.errors import counted
from ghbench.history import order
from ghbench.history.names import BRANCHES
from ghbench.history.reader import StoredRun
from ghbench.report.blocks import Block, Bullets, Heading, Table


@dataclass(frozen=True, kw_only=True)
class Options(StoreOptions):
    last: int = option("How many runs to list.", 30, metavar="N", parse=at_least(1))
    pr: int | None = option("Only this pull request's runs.", metavar="NUMBER", parse=at_least(1))


def main(options: Options) -> None:
    with options.open_existing() as history:
        names = [name for name in history.names() if not options.pr or name.pr == options.pr]
        newest = order.newest_first(history.reader, names[::-1][: options.last], by_commit=False)
        rows = [_row(run, run.name.run in history.reader.notes.excluded) for run in newest]
        notes = history.reader.notes
        sentences = [f"run {note.run_id} is excluded: {note.reason}" for note in notes.exclusions]
        sentences += [f"renamed: {note}" for note in notes.renames]
    shown = f", the newest {options.last:,}" if len(names) > options.last else ""
    blocks: list[Block] = [Heading(f"{counted(len(names), 'run')} in {options.store_name}{shown}")]
    if rows:
        headings = ["run", "date (UTC)", "commit", "of", "series", "subject"]
        blocks.append(Table(headings, rows, ["series"]).without_empty_columns())
    report([*blocks, Heading("Notes"), Bullets(sentences)] if sentences else blocks)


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
