"""Runs as CSV, a row for each series."""

import csv
import io
from collections.abc import Iterable, Sequence

from ghbench.model.params import param_text
from ghbench.model.result import Series
from ghbench.model.run import Run

_AFTER_PARAMS = ("metric", "testbed", "unit", "better")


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
    last = ["value", "spread", "launches"]
    columns = SeriesColumns(run.results, last)
    rows = ([*columns.cells(r), r.value, r.deviation, len(r.values)] for r in run.results)
    return "\n".join([csv_line([*columns.headings, *last]), *map(csv_line, rows), ""])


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
