"""Draw a run, or the trends of a history."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ghbench.commands.declaration import at_least, option
from ghbench.commands.figure_options import DrawingOptions
from ghbench.commands.reading import DEFAULT_OUTPUT, DEFAULT_RUN_FILE, ReadingOptions
from ghbench.commands.reporting import report
from ghbench.commands.store import StoreOptions
from ghbench.errors import BadInput, counted
from ghbench.files import write_atomically
from ghbench.github import workflow
from ghbench.report import extra
from ghbench.report.blocks import Bullets, Heading
from ghbench.report.results import trouble

if TYPE_CHECKING:
    from ghbench.report.figures.panels import Panel

ImageFormat = Literal["png", "svg"]
SUFFIXES: dict[str, ImageFormat] = {".png": "png", ".svg": "svg"}
MOST_ON_A_SHEET, MOST_IN_A_FOLDER = 36, 200


@dataclass(frozen=True, kw_only=True)
class Options(StoreOptions, ReadingOptions, DrawingOptions):
    run_file: Path | None = option(
        f"A run file, or any supported results file. By default, {DEFAULT_RUN_FILE}.",
        metavar="[RUN]",
        positional=True,
    )
    output: Path = option(
        "A .png or .svg file for one sheet of all figures, or a folder for a file per figure.",
        DEFAULT_OUTPUT / "figures",
        metavar="PATH",
    )
    image_format: Literal["png", "svg"] = option("The format of the files in a folder.", "png")
    commit_sha: str | None = option(
        "The commit for the title, for a file that names none.", metavar="SHA"
    )
    trends: bool = option(
        "Draws the history's trends instead of a run. Naming a history and no run does too.", False
    )
    last: int = option(
        "How many of the newest runs a trend shows.", 100, metavar="N", parse=at_least(1)
    )


def main(options: Options) -> None:
    output, sheet = options.output, _sheet_format(options.output)
    extra.require("matplotlib", "pandas")
    from ghbench.report.figures.sheet import render

    panels, title = _trends(options) if options.trends or options.names_a_store else _run(options)
    most = MOST_ON_A_SHEET if sheet else MOST_IN_A_FOLDER
    if len(panels) > most:
        workflow.warn(f"only the first {most} of {len(panels):,} figures are drawn. Give --metric")
        panels = panels[:most]
    format = sheet or options.image_format
    files = {output: panels} if sheet else {output / f"{p.name}.{format}": [p] for p in panels}
    for path, own in files.items():
        write_atomically(path, render(own, title, format))
    workflow.set_outputs(
        files=[str(path) for path in files],
        output=output,
        artifact_name=workflow.artifact_name("figures", output),
    )
    drawn = [f"{panel.title}: {path}" for path, own in files.items() for panel in own]
    report([Heading(f"{counted(len(panels), 'figure')} drawn", 2), Bullets(drawn)])


def _sheet_format(output: Path) -> ImageFormat | None:
    """None for a folder."""
    if output.is_dir() or not (output.suffix or output.exists()):
        return None
    if output.suffix.lower() not in SUFFIXES:
        raise BadInput(f"cannot draw to {output}. Name a .png file, an .svg file or a folder")
    return SUFFIXES[output.suffix.lower()]


def _run(options: Options) -> tuple[list["Panel"], str]:
    from ghbench.report.figures.choice import run_panels
    from ghbench.report.figures.sheet import sheet_title

    run = options.load(options.run_file or DEFAULT_RUN_FILE)
    # Never the checkout's HEAD: the file may come from another commit or repository.
    run.commit_sha = run.commit_sha or options.commit_sha
    if gaps := ", ".join(trouble(run.failed_cases, run.shortfalls)):
        workflow.warn(f"the figures show an incomplete run: {gaps}")
    return run_panels(run, options.figures), sheet_title(run, options.figures)


def _trends(options: Options) -> tuple[list["Panel"], str]:
    from ghbench.report.figures.trends import trend_panels

    if options.run_file:
        raise BadInput("a figure shows a run or a history's trends. Name only one of them")
    with options.open() as history:
        panels = trend_panels(history.trends(options.last), options.figures)
        for sentence in history.damaged:
            workflow.warn(sentence)
    if not panels:
        raise BadInput(
            f"{options.store_name} has no run of the default branch to draw. "
            "Store one with `ghbench record` first"
        )
    return panels, options.title or ""
