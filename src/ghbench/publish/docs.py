"""What a history gives to publish: the files for the docs, and the dashboard's."""

from ghbench.compare.comparison import Comparison
from ghbench.errors import BadInput
from ghbench.history.baselines import Ancestors
from ghbench.history.history import History
from ghbench.model.run import Run
from ghbench.publish.ownership import Edition
from ghbench.report import extra
from ghbench.report.figures.options import FigureOptions

TREND_RUNS = 100


def latest_run(history: History) -> Run:
    """Trunk's latest run or, while trunk is empty, any branch's."""
    if run := history.latest() or history.latest(trunk_only=False):
        return run
    if history.damaged:
        raise BadInput(f"no run in {history} can be read. {history.damaged[0]}")
    raise BadInput(f"there is no run in {history}. Store one with `ghbench record` first")


def docs_edition(
    history: History, run: Run, figures: FigureOptions, comparison: Comparison | None = None
) -> Edition:
    extra.require("matplotlib", "pandas")
    from ghbench.report.page import page_files

    trends = history.trends(TREND_RUNS)
    files = page_files(run, trends, figures, comparison, history.damaged)
    return Edition(files, run, excluded={note.run_id for note in history.reader.notes.exclusions})


def dashboard_of(
    history: History,
    run: Run,
    ancestors: Ancestors,
    trunk_only: bool,
    comparison: Comparison | None = None,
) -> dict[str, bytes]:
    extra.require("uplot")
    from ghbench.report.dashboard.bundle import dashboard_files

    timeline = history.timeline(ancestors() or [], trunk_only)
    return dashboard_files(timeline, run, comparison, history.damaged)
