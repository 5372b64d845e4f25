"""Print any results file as a table, as CSV or as a run file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import click

from ghbench.commands.declaration import REQUIRED, option
from ghbench.commands.reading import DescribingOptions, expanded
from ghbench.errors import BadInput
from ghbench.model.merging import merge
from ghbench.model.run import Run, RunHeader
from ghbench.report import terminal
from ghbench.report.csv import run_csv
from ghbench.report.results import run_report


@dataclass(frozen=True, kw_only=True)
class Options(DescribingOptions):
    files: tuple[Path, ...] = option(
        "Results files in any supported format.", REQUIRED, metavar="FILE...", positional=True
    )
    output_format: Literal["table", "csv", "json"] = option("json is a run file.", "table")


def main(options: Options) -> None:
    runs = [(str(path), options.load(path)) for path in expanded(options.files)]
    if options.output_format == "table":
        for file, run in runs:
            if len(runs) > 1:
                click.echo(f"\n==> {click.format_filename(file)}")
            terminal.show(run_report(run))
        return
    run = _joined(runs)
    click.echo(run_csv(run) if options.output_format == "csv" else run.to_json(), nl=False)


def _joined(runs: list[tuple[str, Run]]) -> Run:
    if len(runs) == 1:
        return runs[0][1]
    run = merge(runs, RunHeader())
    known = {reason for _, part in runs for reason in part.rejected}
    if clashes := [reason for reason in run.rejected if reason not in known]:
        raise BadInput(f"the files do not make one run: {clashes[0]}. Or show them one by one")
    return run
