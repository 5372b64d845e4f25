"""What a history gives to publish: the files for the docs, and the dashboard's."""

from concurrent.futures import ThreadPoolExecutor

from ghbench.errors import BadInput
from ghbench.history.baselines import Ancestors
from ghbench.history.facts import facts_of_pull_requests
from ghbench.history.history import History
from ghbench.model.run import Run
from ghbench.publish.latest import find_states
from ghbench.publish.ownership import SiteFiles
from ghbench.report import extra
from ghbench.report.figures.options import FigureOptions
from ghbench.report.latest_words import verdict
from ghbench.standing.pull_requests import pull_requests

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
    ancestors: Ancestors,
    has_dashboard: bool = True,
) -> tuple[SiteFiles, dict[str, bytes]]:
    """The page of trunk, or of `run` if that is no part of it, and the dashboard."""
    extra.require("matplotlib", "pandas", "uplot")
    from ghbench.report.dashboard.bundle import dashboard_files

    def dashboard() -> dict[str, bytes]:
        if not has_dashboard:
            return {}
        timeline, reader = history.timeline(ancestry, trunk_only), history.reader
        names = [n for n in history.names() if n.pr and n.run not in reader.notes.excluded]
        proposals = pull_requests(facts_of_pull_requests(reader, names), reader.today)
        return dashboard_files(timeline, trunk, latest, proposals, history.damaged)

    trends, ancestry = history.trends(TREND_RUNS), ancestors() or []
    (trunk, latest), damaged = (
        find_states(history, run, trends, trunk_only, ancestry),
        history.damaged,
    )
    excluded = {note.run_id for note in history.reader.notes.exclusions}
    # The dashboard waits for git and NumPy, and the plots are drawn meanwhile.
    with ThreadPoolExecutor(1) as beside:
        pending = beside.submit(dashboard)
        from ghbench.report.page import page_files

        files = page_files(latest, trends, figures, damaged)
        return SiteFiles(files, run, excluded=excluded, verdict=verdict(latest)), pending.result()
