"""Runs as CSV, a row for each series."""

import csv
import io
from collections.abc import Iterable, Sequence

from ghbench.model.params import param_text
from ghbench.model.result import Result, Series
from ghbench.model.run import Run
from ghbench.report.latest import Latest

_AFTER_PARAMS = ("metric", "testbed", "unit", "better")
_MEASURED = ("value", "spread", "launches")
_ORIGIN = ("status", "commit", "date")


class SeriesColumns:
    """The columns that say which series a row is of. A param yields to the `reserved` headings."""

    def __init__(self, series: Sequence[Series], reserved: Iterable[str]) -> None:
        self._params = list(dict.fromkeys(name for each in series for name in each.params))
        self._first = (
            ["suite", "benchmark"] if any(each.suite for each in series) else ["benchmark"]
        )
        taken = {"suite", "benchmark", *_AFTER_PARAMS, *reserved}
        params = [f"param_{name}" if name in taken else name for name in self._params]
        self.headings = [*self._first, *params, *_AFTER_PARAMS]

    def cells(self, series: Series) -> list[object]:
        return [
            *(getattr(series, name) for name in self._first),
            *(series.params.get(name) for name in self._params),
            *(getattr(series, name) for name in _AFTER_PARAMS),
        ]


def run_csv(run: Run) -> str:
    columns = SeriesColumns(run.results, _MEASURED)
    rows = ([*columns.cells(result), *_measured(result)] for result in run.results)
    return _csv([*columns.headings, *_MEASURED], rows)


def latest_csv(latest: Latest) -> str:
    """A run's columns, then how each row ended and when. A failed case has a row too."""
    rows = [*latest.rows, *latest.rows_without_series()]
    columns = SeriesColumns([row.series for row in rows], _MEASURED)
    # These came later, so a param of that name keeps its heading.
    added = [f"run_{name}" if name in columns.headings else name for name in _ORIGIN]
    cells = (
        [
            *columns.cells(row.series),
            *_measured(row.result),
            row.status,
            row.fact.header.commit_sha,
            (date := row.fact.header.run_date) and date.isoformat(timespec="seconds"),
        ]
        for row in rows
    )
    return _csv([*columns.headings, *_MEASURED, *added], cells)


def _measured(result: Result | None) -> list[object]:
    return [result.value, result.deviation, len(result.values)] if result else [None, None, 0]


def _csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join([csv_line(headings), *map(csv_line, rows), ""])


def csv_line(cells: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(map(_cell, cells))
    return text.getvalue()[:-1]


def _cell(value: object) -> object:
    """A value as a cell. An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, bool):
        return param_text(value)
    if isinstance(value, str):
        text = value.replace("\r", " ")
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return value
