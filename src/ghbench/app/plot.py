"""Draws a run, or the trends of a history."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ghbench import console
from ghbench.app.job import Job
from ghbench.app.reading import Reading, load_run
from ghbench.app.store import Store, opened, store_name
from ghbench.errors import BadInput, counted
from ghbench.files import write_atomically
from ghbench.model.run import CURVES_FILE, DEFAULT_RUN_FILE, Run
from ghbench.report import extra
from ghbench.report.blocks import Bullets, Heading
from ghbench.report.figures.options import FigureOptions
from ghbench.report.results import trouble

if TYPE_CHECKING:
    from ghbench.report.figures.panels import Panel

ImageFormat = Literal["png", "svg"]
SUFFIXES: dict[str, ImageFormat] = {".png": "png", ".svg": "svg"}
MOST_ON_A_SHEET, MOST_IN_A_FOLDER = 36, 200


@dataclass(frozen=True)
class Plotting:
    run_file: Path | None
    output: Path
    image_format: ImageFormat
    commit_sha: str | None
    trends: bool
    last: int
    reading: Reading
    store: Store
    figures: FigureOptions


def plot(job: Job, options: Plotting) -> None:
    output, sheet = options.output, _sheet_format(options.output)
    extra.require("matplotlib", "pandas")
    from ghbench.report.figures.sheet import render

    panels, title = (_trends if options.trends or options.store.is_named else _run)(job, options)
    most = MOST_ON_A_SHEET if sheet else MOST_IN_A_FOLDER
    if len(panels) > most:
        job.warn(f"only the first {most} of {len(panels):,} plots are drawn. Give --metric")
        panels = panels[:most]
    format = sheet or options.image_format
    files = {output: panels} if sheet else {output / f"{p.name}.{format}": [p] for p in panels}
    for path, own in files.items():
        write_atomically(path, render(own, title, format))
    job.set_outputs(
        files=[str(path) for path in files],
        output=output,
        artifact_name=job.artifact_name("figures", output),
    )
    drawn = [f"{panel.title}: {path}" for path, own in files.items() for panel in own]
    job.show([Heading(f"{counted(len(panels), 'plot')} drawn", 2), Bullets(drawn)])


def _sheet_format(output: Path) -> ImageFormat | None:
    """The image format that the output's suffix names, or None for a folder."""
    if output.is_dir() or not (output.suffix or output.exists()):
        return None
    if output.suffix.lower() not in SUFFIXES:
        raise BadInput(f"cannot draw to {output}. Name a .png file, an .svg file or a folder")
    return SUFFIXES[output.suffix.lower()]


def _run(job: Job, options: Plotting) -> tuple[list["Panel"], str]:
    from ghbench.report.figures.choice import run_panels
    from ghbench.report.figures.curves import curve_panels
    from ghbench.report.figures.sheet import sheet_title

    run = load_run(options.run_file or DEFAULT_RUN_FILE, options.reading)
    # Never the checkout's HEAD: the file may come from another commit or repository.
    run.commit_sha = run.commit_sha or options.commit_sha
    if gaps := ", ".join(trouble(run.failed_cases, run.shortfalls)):
        job.warn(f"the plots show an incomplete run: {gaps}")
    curves = [] if options.figures.chooses_plots else curve_panels(run)
    return [*curves, *run_panels(run, options.figures)], sheet_title(run, options.figures)


def draw_curves(run: Run, folder: Path) -> None:
    """Draws a run's curves beside its logs. A runner without matplotlib leaves it."""
    (path := folder / CURVES_FILE).unlink(missing_ok=True)
    has_curves = any(o.curves for o in run.outputs) or any(case.capacity for case in run.cases)
    if not (has_curves and find_spec("matplotlib")):
        return
    from ghbench.report.figures.curves import curve_panels
    from ghbench.report.figures.sheet import render

    if panels := curve_panels(run):
        write_atomically(path, render(panels[:MOST_ON_A_SHEET], "", "png"))
        console.say(f"{path} shows the curves")


def _trends(job: Job, options: Plotting) -> tuple[list["Panel"], str]:
    from ghbench.report.figures.trends import trend_panels

    if options.run_file:
        raise BadInput("a plot shows a run or a history's trends. Name only one of them")
    with opened(job, options.store) as history:
        panels = trend_panels(history.trends(options.last), options.figures)
        job.warn(*history.damaged)
    if not panels:
        raise BadInput(
            f"{store_name(job, options.store)} has no run of the default branch to draw. "
            "Store one with `ghbench record` first"
        )
    return panels, options.figures.title or ""
