"""Runs as CSV, a row for each series."""

import csv
import io
from collections.abc import Iterable, Sequence

from ghbench.model.params import param_text
from ghbench.model.run import Run

_COLUMNS = ("metric", "testbed", "unit", "better", "value", "spread", "launches")
_RESERVED = {"suite", "benchmark", *_COLUMNS}


def run_csv(run: Run) -> str:
    params = list(dict.fromkeys(name for result in run.results for name in result.params))
    suite = ["suite"] if any(result.suite for result in run.results) else []
    headings = [f"param_{name}" if name in _RESERVED else name for name in params]
    rows = (
        [
            *([result.suite] if suite else []),
            result.benchmark,
            *(result.params.get(name) for name in params),
            *(result.metric, result.testbed, result.unit, result.better),
            *(result.value, result.deviation, len(result.values)),
        ]
        for result in run.results
    )
    return csv_text([*suite, "benchmark", *headings, *_COLUMNS], rows)


def csv_text(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, headings))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, bool):
        return param_text(value)
    if isinstance(value, str):
        text = value.replace("\r", " ")
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return value
