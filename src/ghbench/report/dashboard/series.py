"""The dashboard's data on each series: a line in the catalogue, and a file with its trend."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from ghbench.compare.environments import machine_differences, redefinitions
from ghbench.compare.events import Event, verdict_of
from ghbench.model.base import digest
from ghbench.model.params import param_text
from ghbench.model.result import Series
from ghbench.model.timeline import Numbers, Timeline, Track
from ghbench.report.dashboard.scripts import packed, packed_gaps, rounded, script

_IN_A_SPARKLINE = 40
_SPARKLINE_LEVELS = 26
# Noise of a percent should not fill a sparkline's height.
_LEAST_SPARKLINE_SPAN = 0.2


def series_id(series: Series) -> str:
    return digest([series.key, series.unit])


def catalogue(timeline: Timeline, stopped: set[int]) -> list[dict[str, object]]:
    return [
        {
            "id": series_id(track.series),
            **track.series.model_dump(include={"suite", "benchmark", "metric", "testbed", "unit"}),
            "params": [[name, param_text(value)] for name, value in track.series.params.items()],
            "better": track.series.better,
            "gate": track.series.gate,
            "last": _last_point(track),
            "spark": _sparkline(track.values[-_IN_A_SPARKLINE:]),
            "stopped": number in stopped,
        }
        for number, track in enumerate(timeline.tracks)
    ]


def _last_point(track: Track) -> dict[str, object] | None:
    if len(track.runs):
        run, value = int(track.runs[-1]), track.values[-1]
    elif track.disturbed:
        run, value, _ = track.disturbed[-1]
    else:
        return None
    return {"run": run, "value": rounded(value)}


def _sparkline(values: Numbers) -> str:
    """A letter for each value, from a at the bottom to z at the top."""
    if not len(values):
        return ""
    shares = values / (np.abs(values).max() or 1)
    span = max(np.ptp(shares), _LEAST_SPARKLINE_SPAN)
    heights = 0.5 + (shares - (shares.max() + shares.min()) / 2) / span
    return "".join(chr(ord("a") + round(h * (_SPARKLINE_LEVELS - 1))) for h in heights.tolist())


def trend_files(timeline: Timeline, events: list[Event]) -> dict[str, bytes]:
    steps: list[list[object]] = [[] for _ in timeline.series]
    for event in events:
        for step in event.steps:
            track = timeline.tracks[step.series]
            run, verdict = int(track.runs[step.places()[0]]), verdict_of(step, track)
            steps[step.series].append([run, rounded(step.change, 4), verdict, step.is_provisional])

    @cache
    def machine_differs(before: int, after: int) -> bool:
        return bool(
            machine_differences(timeline.environments[before], timeline.environments[after])
        )

    files: dict[str, bytes] = {}
    for track, own in zip(timeline.tracks, steps, strict=True):
        content = _points(track) | {
            "steps": own,
            "environments": _environment_changes(timeline, track, machine_differs),
            "disturbed": [[run, rounded(value), why] for run, value, why in track.disturbed],
        }
        files |= script(f"series/{series_id(track.series)}", content)
    return files


def _points(track: Track) -> dict[str, object]:
    """A track's points, scaled so that a usual value is a whole number of five digits."""
    usual = float(np.median(np.abs(track.values))) if len(track.values) else 0
    scale = 10.0 ** (math.floor(math.log10(usual)) - 4) if 1e-100 < usual < 1e100 else 1
    return {
        "runs": packed_gaps(track.runs.tolist()),
        "scale": scale,
        "values": packed((track.values / scale).tolist(), 5),
        "deviations": packed(np.nan_to_num(track.deviations / scale).round().tolist(), 5),
    }


def _environment_changes(
    timeline: Timeline, track: Track, machine_differs: Callable[[int, int], bool]
) -> list[object]:
    known, names = timeline.environments, timeline.environment_names
    places = np.flatnonzero(np.diff(track.environments))
    columns = track.runs[places + 1], track.environments[places], track.environments[places + 1]
    return [
        [run, names[old], names[new]]
        for run, old, new in zip(*(column.tolist() for column in columns), strict=True)
        if old in known
        and new in known
        and (
            machine_differs(old, new) or redefinitions(known[old], known[new], [track.series.case])
        )
    ]
