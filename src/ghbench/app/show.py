"""Prints any results file as a table, as CSV or as a run file."""

from pathlib import Path
from typing import Literal

from ghbench.app.reading import Description, Reading, expanded, load_run
from ghbench.console import printable
from ghbench.errors import BadInput
from ghbench.model.merging import merge
from ghbench.model.run import Run, RunHeader
from ghbench.report import terminal
from ghbench.report.csv import run_csv
from ghbench.report.results import run_report


def show(
    files: tuple[Path, ...],
    reading: Reading,
    description: Description,
    output_format: Literal["table", "csv", "json"],
) -> None:
    runs = [(str(path), load_run(path, reading, description)) for path in expanded(files)]
    if output_format == "table":
        for file, run in runs:
            if len(runs) > 1:
                terminal.write(f"\n==> {printable(file)}\n")
            terminal.show(run_report(run))
        return
    run = _joined(runs)
    terminal.write(run_csv(run) if output_format == "csv" else run.to_json())


def _joined(runs: list[tuple[str, Run]]) -> Run:
    if len(runs) == 1:
        return runs[0][1]
    run = merge(runs, RunHeader())
    known = {reason for _, part in runs for reason in part.rejected}
    if clashes := [reason for reason in run.rejected if reason not in known]:
        raise BadInput(f"the files do not make one run: {clashes[0]}. Or show them one by one")
    return run
