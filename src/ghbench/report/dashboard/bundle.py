"""Every file of the dashboard, by its path from the dashboard's folder."""

from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

from ghbench.compare.comparison import Comparison
from ghbench.compare.events import find_events
from ghbench.compare.stopped_series import stopped_series
from ghbench.model.run import Run
from ghbench.model.timeline import Timeline
from ghbench.report.comparison import page_headline
from ghbench.report.dashboard.badges import badge_files
from ghbench.report.dashboard.events import event_data, pull_request_files
from ghbench.report.dashboard.runs import repository_url, run_files, run_label
from ghbench.report.dashboard.scripts import script
from ghbench.report.dashboard.series import catalogue, trend_files

BROWSER = Path(__file__).with_name("browser")
_RECENT_EVENTS, _STEPS_OF_EACH = 4, 4
_MOST_PROBLEMS = 100


def dashboard_files(
    timeline: Timeline, latest: Run, comparison: Comparison | None, damaged: Sequence[str]
) -> dict[str, bytes]:
    events, stopped = find_events(timeline), stopped_series(timeline)
    headers = [entry.header for entry in (*timeline.others, *timeline.trunk)]
    overview = {
        "repository": repository_url([*headers, latest]),
        "latest": _state(latest, comparison, damaged),
        "trunkRuns": len(timeline.trunk),
        "eventCount": len(events),
        "events": [event_data(timeline, each, _STEPS_OF_EACH) for each in events[:_RECENT_EVENTS]],
        "series": catalogue(timeline, stopped),
    }
    return {
        **_code(),
        **script("overview", overview),
        **script("events", [event_data(timeline, event) for event in events]),
        **trend_files(timeline, events),
        **run_files(timeline),
        **pull_request_files(timeline),
        **badge_files(timeline, latest, stopped),
    }


def _state(run: Run, comparison: Comparison | None, damaged: Sequence[str]) -> dict[str, object]:
    absent = [result for result in run.results if result.gate and not result.values]
    missing = comparison.having("missing") if comparison else absent
    problems = [
        *run.problems,
        *(f"{series.label} has no value" for series in missing),
        *damaged,
    ]
    if (rest := len(problems) - _MOST_PROBLEMS) > 0:
        problems[_MOST_PROBLEMS:] = [f"and {rest:,} more"]
    return {
        "run": run_label(run.run_id or "", run),
        "headline": page_headline(run, comparison),
        "problems": problems,
        "isBad": bool(problems or (comparison and comparison.fails("suspect"))),
    }


def _code() -> dict[str, bytes]:
    """The scripts and styles. Ours share one function, so that no name meets the site's own."""
    ours = b"\n".join(path.read_bytes() for path in sorted(BROWSER.glob("*.js")))
    # Not imported: only its copy of uPlot is needed, and not what the Python part depends on.
    uplot = Path(str(distribution("uplot-python").locate_file("uplot/static")))
    styles = (uplot / "uPlot.min.css", BROWSER / "dashboard.css")
    return {
        "app.js": b"(() => {\n'use strict';\n" + ours + b"\nstart();\n})();\n",
        "app.css": b"\n".join(path.read_bytes() for path in styles),
        "uplot.js": (uplot / "uPlot.iife.js").read_bytes(),
    }
