"""Write the whole history as CSV, with a row for each run and series."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ghbench import console
from ghbench.commands.declaration import REQUIRED, option
from ghbench.commands.store import StoreOptions
from ghbench.files import write_atomically
from ghbench.history import order
from ghbench.history.history import History
from ghbench.history.names import TRUNK
from ghbench.history.reader import StoredRun
from ghbench.report.csv import SeriesColumns, csv_line

_OF_RUN = ("run_id", "run_date", "commit_sha", "branch", "pr", "trunk", "excluded")
_OF_ROW = ("value", "spread", "values", "disturbed")


@dataclass(frozen=True, kw_only=True)
class Options(StoreOptions):
    output: Path = option("The file to write.", REQUIRED, metavar="FILE")


def main(options: Options) -> None:
    with options.open_existing() as history:
        write_atomically(options.output, _pieces(history))
    console.say(f"Wrote {options.output}.")


def _pieces(history: History) -> Iterator[str]:
    """One run at a time, since the whole may not fit in memory."""
    reader, reasons = history.reader, history.reader.notes.reasons()
    reader.continue_into()
    every = [series for layout in reader.layouts() for _, series in layout]
    columns = SeriesColumns(every, reserved=[*_OF_RUN, *_OF_ROW])
    yield csv_line([*_OF_RUN, *columns.headings, *_OF_ROW]) + "\n"
    identities: dict[str, list[str]] = {}
    for run in order.oldest_first(reader, history.names()):
        start, launches = _run_cells(run, reasons.get(run.name.run)), run.launches()
        for shard, layout in run.newest_attempts:
            if shard.layout not in identities:
                identities[shard.layout] = [csv_line(columns.cells(each)) for _, each in layout]
            for row, identity in enumerate(identities[shard.layout]):
                values = " ".join(map(str, launches[shard.name][row]))
                rest = [shard.values[row], shard.deviations[row], values, shard.disturbed.get(row)]
                yield f"{start},{identity},{csv_line(rest)}\n"


def _run_cells(run: StoredRun, excluded: str | None) -> str:
    header, date = run.header, f"{run.date:%Y-%m-%dT%H:%M:%SZ}"
    place = [header.branch, run.name.pr, run.name.area == TRUNK]
    return csv_line([header.run_id, date, header.commit_sha, *place, excluded])
