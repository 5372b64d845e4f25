"""The dashboard's data on each series over time.

Older points lie in a series' own files, which a new run leaves alone. The newest points of many
series share a file. They move to the series' own in batches, each series at another time, so
that no deploy rewrites many files.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from ghbench.model.environments import machine_differences, redefinitions
from ghbench.model.timeline import Numbers, Timeline, Track
from ghbench.report.dashboard.scripts import listed, packed, packed_gaps, rounded, script
from ghbench.report.dashboard.series import noise_between_runs, series_id
from ghbench.trunk.events import Event, Step, verdict_of

_POINTS_IN_A_FILE, _POINTS_IN_A_BATCH = 250, 25
_SHOWN_AT_FIRST = 1000  # points

EnvironmentChange = tuple[int, str, str]  # the run, and the names before and after


def trend_files(timeline: Timeline, events: list[Event]) -> dict[str, bytes]:
    steps: list[list[object]] = [[] for _ in timeline.series]
    for event in events:
        for step in event.steps:
            steps[step.series].append(_step(timeline.tracks[step.series], event, step))

    @cache
    def machine_differs(before: int, after: int) -> bool:
        return bool(
            machine_differences(timeline.environments[before], timeline.environments[after])
        )

    files: dict[str, bytes] = {}
    heads = []
    for number, track in enumerate(timeline.tracks):
        count, changes = len(track.runs), _environment_changes(timeline, track, machine_differs)
        settled = max(0, count - (count + number) % _POINTS_IN_A_BATCH)
        edges = [*range(0, settled, _POINTS_IN_A_FILE), settled]
        name = series_id(track.series)  # small folders, since git stores a changed one anew
        for place, (start, end) in enumerate(pairwise(edges)):
            stretch = _stretch(track, start, end, changes)
            files |= script(f"series/{name[0]}/{name}/{place}", stretch)
        head = {
            "ends": packed_gaps(int(track.runs[edge - 1]) for edge in edges[1:]),
            "recentFrom": int(track.runs[-_SHOWN_AT_FIRST]) if count > _SHOWN_AT_FIRST else 0,
            "newest": _stretch(track, settled, None, changes),
            "steps": steps[number],
            "runNoise": rounded(noise_between_runs(track), 2),
            "launchNoise": rounded(timeline.noises.get(track.series.key), 2),
        }
        heads.append(head)
    return files | listed("series/newest", heads)


def _step(track: Track, event: Event, step: Step) -> list[object]:
    remarks = [
        "provisional" * step.is_provisional,
        step.culprit_names and f"a bisection proved {step.culprit_names}",
        step.accepted and f"accepted: {step.accepted}",
    ]
    run, remark = int(track.runs[step.places()[0]]), "; ".join(filter(None, remarks))
    return [run, rounded(step.change, 4), verdict_of(step, track), remark, event.after]


def _stretch(
    track: Track, start: int, end: int | None, changes: Sequence[EnvironmentChange]
) -> dict[str, object]:
    """Some of a track's points, scaled so that a usual value is a whole number of five digits."""
    values, deviations = track.values[start:end], track.deviations[start:end]
    usual = float(np.median(np.abs(values))) if len(values) else 0
    scale = 10.0 ** (math.floor(math.log10(usual)) - 4) if 1e-100 < usual < 1e100 else 1
    after = int(track.runs[start - 1]) if start else -1
    until = math.inf if end is None else int(track.runs[end - 1])
    return {
        "runs": packed_gaps(track.runs[start:end].tolist()),
        "scale": scale,
        "values": packed((values / scale).tolist(), 5),
        "deviations": packed(_in_two_digits(np.nan_to_num(deviations / scale)).tolist(), 5),
        "environments": [change for change in changes if after < change[0] <= until],
        "disturbed": [
            [run, rounded(value), why]
            for run, value, why in track.disturbed
            if after < run <= until
        ],
    }


def _in_two_digits(numbers: Numbers) -> Numbers:
    unit = 10 ** np.floor(np.log10(np.maximum(numbers, 10)) - 1)
    return np.asarray(np.round(numbers / unit) * unit)


def _environment_changes(
    timeline: Timeline, track: Track, machine_differs: Callable[[int, int], bool]
) -> list[EnvironmentChange]:
    known, names = timeline.environments, timeline.environment_names
    places = np.flatnonzero(np.diff(track.environments))
    columns = track.runs[places + 1], track.environments[places], track.environments[places + 1]
    return [
        (run, names[old], names[new])
        for run, old, new in zip(*(column.tolist() for column in columns), strict=True)
        if old in known
        and new in known
        and (
            machine_differs(old, new) or redefinitions(known[old], known[new], [track.series.case])
        )
    ]
