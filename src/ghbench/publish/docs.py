"""What a history gives to publish: the files for the docs, and the dashboard's."""

from concurrent.futures import ThreadPoolExecutor

from ghbench.errors import BadInput
from ghbench.history.baselines import Ancestors
from ghbench.history.history import History
from ghbench.model.run import Run
from ghbench.publish.latest import find_latest
from ghbench.publish.ownership import SiteFiles
from ghbench.report import extra
from ghbench.report.figures.options import FigureOptions
from ghbench.report.latest_words import verdict
from ghbench.verdict.comparison import Comparison

TREND_RUNS = 100


def latest_run(history: History) -> Run:
    """Trunk's latest run or, while trunk is empty, any branch's."""
    if run := history.latest() or history.latest(trunk_only=False):
        return run
    if history.damaged:
        raise BadInput(f"no run in {history} can be read. {history.damaged[0]}")
    raise BadInput(f"there is no run in {history}. Store one with `ghbench record` first")


def page_and_dashboard(
    history: History,
    run: Run,
    figures: FigureOptions,
    trunk_only: bool,
    ancestors: Ancestors | None,
    comparison: Comparison | None = None,
) -> tuple[SiteFiles, dict[str, bytes]]:
    """The page of `run`'s commit. The dashboard needs `ancestors`, and is empty without them."""
    extra.require("matplotlib", "pandas", "uplot")
    from ghbench.report.dashboard.bundle import dashboard_files

    def dashboard() -> dict[str, bytes]:
        if not ancestors:
            return {}
        timeline = history.timeline(ancestors() or [], trunk_only)
        return dashboard_files(timeline, run, comparison, history.damaged)

    trends = history.trends(TREND_RUNS)
    latest, damaged = find_latest(history, run, trends, trunk_only, comparison), history.damaged
    excluded = {note.run_id for note in history.reader.notes.exclusions}
    # The dashboard waits for git and NumPy, and the plots are drawn meanwhile.
    with ThreadPoolExecutor(1) as beside:
        pending = beside.submit(dashboard)
        from ghbench.report.page import page_files

        files = page_files(latest, trends, figures, damaged)
        return SiteFiles(files, run, excluded=excluded, verdict=verdict(latest)), pending.result()
