"""Whether a series has stopped reporting, or only reports less often than others."""

import numpy as np

from ghbench.model.timeline import Timeline, Track

_RECENT = 10
_DAY = 86_400.0


def stopped_series(timeline: Timeline) -> set[int]:
    """The numbers of the series silent for over twice their usual gap, in runs and in time."""
    dates = np.array([entry.date.timestamp() for entry in timeline.trunk])

    def has_stopped(track: Track) -> bool:
        runs = sorted({*track.runs[-_RECENT:].tolist(), *(run for run, _, _ in track.disturbed)})
        if not (recent := runs[-_RECENT:]):
            return False
        gap_in_runs = np.diff(recent).max(initial=1)
        gap_in_time = np.median(np.diff(dates[recent])) if len(recent) > 1 else _DAY
        runs_since, time_since = len(dates) - 1 - recent[-1], dates.max() - dates[recent[-1]]
        return bool(runs_since > 2 * gap_in_runs and time_since > 2 * gap_in_time)

    return {number for number, track in enumerate(timeline.tracks) if has_stopped(track)}
