"""The dashboard's catalogue, which has a line on each series."""

from collections.abc import Mapping

import numpy as np

from ghbench.model.base import digest
from ghbench.model.params import param_text
from ghbench.model.result import Series
from ghbench.model.timeline import Numbers, Timeline, Track
from ghbench.report.dashboard.scripts import ALL_DIGITS, rounded

_IN_A_SPARKLINE = 40
_SPARKLINE_LEVELS = 26
# Noise of a percent should not fill a sparkline's height.
_LEAST_SPARKLINE_SPAN = 0.2
_LEAST_FOR_NOISE = 8
_MEDIAN_DIFFERENCE = 0.954  # of two normal values, in standard deviations


def series_id(series: Series) -> str:
    return digest([series.key, series.unit])


def catalogue(timeline: Timeline, states: Mapping[int, str]) -> list[dict[str, object]]:
    return [
        {
            "id": series_id(track.series),
            **track.series.model_dump(include={"suite", "benchmark", "metric", "testbed", "unit"}),
            "params": [[name, param_text(value)] for name, value in track.series.params.items()],
            "better": track.series.better,
            "gate": track.series.gate,
            "last": _last_point(timeline, track),
            "spark": _sparkline(track.values[-_IN_A_SPARKLINE:]),
            "state": states.get(number, ""),
        }
        for number, track in enumerate(timeline.tracks)
    ]


def _last_point(timeline: Timeline, track: Track) -> dict[str, object] | None:
    if len(track.runs):
        run, value = int(track.runs[-1]), track.values[-1]
    elif track.disturbed:
        run, value, _ = track.disturbed[-1]
    else:
        return None
    entry = timeline.trunk[run]
    is_old = entry.commit != timeline.trunk[-1].commit
    return {"run": run, "value": rounded(value, ALL_DIGITS)} | (
        {"old": f"{entry.date:%Y-%m-%d}"} if is_old else {}
    )


def noise_between_runs(track: Track) -> float | None:
    """Of the recent values, as a share. Steps and spikes hardly move it."""
    values = track.values[-_IN_A_SPARKLINE:]
    if len(values) < _LEAST_FOR_NOISE or values.min() <= 0:
        return None
    return float(np.median(np.abs(np.diff(np.log(values))))) / _MEDIAN_DIFFERENCE


def _sparkline(values: Numbers) -> str:
    """A letter for each value, from a at the bottom to z at the top."""
    if not len(values):
        return ""
    shares = values / (np.abs(values).max() or 1)
    span = max(np.ptp(shares), _LEAST_SPARKLINE_SPAN)
    heights = 0.5 + (shares - (shares.max() + shares.min()) / 2) / span
    return "".join(chr(ord("a") + round(h * (_SPARKLINE_LEVELS - 1))) for h in heights.tolist())
