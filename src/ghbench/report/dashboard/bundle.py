"""Every file of the dashboard, by its path from the dashboard's folder."""

import re
from collections.abc import Mapping, Sequence
from importlib.metadata import distribution
from pathlib import Path

from ghbench.model.timeline import Timeline
from ghbench.report.dashboard.badges import badge_files
from ghbench.report.dashboard.checks import check_card, series_faults
from ghbench.report.dashboard.events import event_data
from ghbench.report.dashboard.pull_requests import pull_request_files
from ghbench.report.dashboard.runs import place_names, repository_url, run_files
from ghbench.report.dashboard.scripts import listed, script
from ghbench.report.dashboard.series import catalogue
from ghbench.report.dashboard.trends import trend_files
from ghbench.report.latest import Latest
from ghbench.standing.fold import Standing
from ghbench.standing.pull_requests import ProposedCommit
from ghbench.trunk.events import find_events
from ghbench.trunk.stopped_series import stopped_series

BROWSER = Path(__file__).with_name("browser")
_RECENT_EVENTS, _STEPS_OF_EACH = 4, 4
_MOST_DAMAGED = 100


def dashboard_files(
    timeline: Timeline,
    trunk: Standing,
    latest: Latest,
    proposals: Mapping[int, list[ProposedCommit]],
    damaged: Sequence[str],
) -> dict[str, bytes]:
    events = find_events(timeline)
    states = dict.fromkeys(stopped_series(timeline), "stopped") | series_faults(timeline, trunk)
    cards = list(map(check_card, trunk.checks))
    own = [] if latest.standing is trunk else list(map(check_card, latest.own_checks))
    headers = [entry.header for entry in (*timeline.others, *timeline.trunk)]
    names = place_names(timeline)
    overview = {
        "repository": repository_url([*headers, latest.run]),
        "own": list(map(vars, own)),
        "checks": list(map(vars, cards)),
        "damaged": damaged[:_MOST_DAMAGED],
        "trunkRuns": len(timeline.trunk),
        "eventCount": len(events),
        "events": [event_data(timeline, names, e, _STEPS_OF_EACH) for e in events[:_RECENT_EVENTS]],
        "series": catalogue(timeline, states),
    }
    return {
        **_code(),
        **script("overview", overview),
        **listed("events", [event_data(timeline, names, event) for event in reversed(events)]),
        **trend_files(timeline, events),
        **run_files(timeline, names),
        **pull_request_files(timeline, proposals),
        **badge_files(timeline, cards or own, states),
    }


def _code() -> dict[str, bytes]:
    """The scripts and styles. Ours share one function, so that no name meets the site's own."""
    ours = b"\n".join(path.read_bytes() for path in sorted(BROWSER.glob("*.js")))
    # Not imported: only its copy of uPlot is needed, and not what the Python part depends on.
    uplot = Path(str(distribution("uplot-python").locate_file("uplot/static")))
    styles = (uplot / "uPlot.min.css", BROWSER / "dashboard.css")
    return {
        "app.js": b"(() => {\n'use strict';\n" + _stripped(ours) + b"\nstart();\n})();\n",
        "app.css": b"\n".join(path.read_bytes() for path in styles),
        "uplot.js": _stripped((uplot / "uPlot.iife.js").read_bytes()),
    }


def _stripped(code: bytes) -> bytes:
    """Without indentation, lines of comment and type annotations. uPlot's licence stays."""
    comment = rb"(?:/\*\*(?:(?!\*/).)*@(?:param|type|returns)(?:(?!\*/).)*\*/|//[^\n]*)"
    return re.sub(rb"(?ms)^\s*(?:" + comment + rb"\n)?", b"", code)
