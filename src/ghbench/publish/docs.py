"""The files that go into the docs."""

from ghbench.compare.comparison import Comparison
from ghbench.errors import BadInput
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
    return Edition(page_files(run, trends, figures, comparison, history.damaged), run)
