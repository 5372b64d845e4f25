"""Prints any results file as a table, as CSV or as a run file."""

from pathlib import Path
from typing import Literal

from ghbench import console
from ghbench.app.reading import Description, Reading, expanded, load_file, read_options
from ghbench.errors import BadInput
from ghbench.model.merging import merge
from ghbench.model.run import Run, RunHeader
from ghbench.readers.formats import Interpretation, refuse_idle_options
from ghbench.report import terminal
from ghbench.report.blocks import Bullets, Heading
from ghbench.report.csv import run_csv
from ghbench.report.results import run_report


def show(
    files: tuple[Path, ...],
    reading: Reading,
    description: Description,
    output_format: Literal["table", "csv", "json"],
) -> None:
    read = [(str(path), load_file(path, reading, description)) for path in expanded(files)]
    refuse_idle_options(read_options(reading, description), [file for _, file in read])
    for name, file in read:
        sentences = [_method(file, description), *file.guesses]
        if output_format != "table":
            for guess in file.guesses:
                console.say(f"{name}: {guess}")
            continue
        if len(read) > 1:
            terminal.write(f"\n==> {console.printable(name)}\n")
        terminal.show([*run_report(file.run), Heading("How it was read"), Bullets(sentences)])
    if output_format != "table":
        run = _joined([(name, file.run) for name, file in read])
        terminal.write(run_csv(run) if output_format == "csv" else run.to_json())


def _method(file: Interpretation, description: Description) -> str:
    if not file.statistic:
        return f"its format is {file.format}"
    taken = description.reduce or file.statistic
    return f"its format is {file.format}. Of several numbers, the {taken} is taken (see --reduce)"


def _joined(runs: list[tuple[str, Run]]) -> Run:
    if len(runs) == 1:
        return runs[0][1]
    run = merge(runs, RunHeader())
    known = {reason for _, part in runs for reason in part.rejected}
    if clashes := [reason for reason in run.rejected if reason not in known]:
        raise BadInput(f"the files do not make one run: {clashes[0]}. Or show them one by one")
    return run
