"""What each stored run of a pull request changed."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ghbench.model.timeline import Timeline, TimelineRun


class Change(NamedTuple):
    """How a pull request's run changed one series. Only a paired run gives a verdict."""

    series: int
    value: float | None
    change: float | None
    verdict: str | None


@dataclass
class PullRequestRun:
    entry: TimelineRun
    base: TimelineRun | None  # the trunk run at its base commit, or else the last one before it
    changes: list[Change]


def pull_requests(timeline: Timeline) -> dict[int, list[PullRequestRun]]:
    """The runs of each pull request, oldest first, by its number."""
    places = {entry.header.commit_sha: place for place, entry in enumerate(timeline.trunk)}
    by_date = sorted((entry.date, place) for place, entry in enumerate(timeline.trunk))
    found: dict[int, list[PullRequestRun]] = {}
    for entry in timeline.others:
        if not (pr := entry.header.pr) or entry.excluded is not None:
            continue
        earlier = bisect_right(by_date, (entry.date, math.inf))
        place = places.get(pr.base_sha, by_date[earlier - 1][1] if earlier else -1)
        base = timeline.trunk[place] if place >= 0 else None
        run = PullRequestRun(entry, base, list(_changes(timeline, entry, place)))
        found.setdefault(pr.number, []).append(run)
    return found


def _changes(timeline: Timeline, entry: TimelineRun, base: int) -> Iterator[Change]:
    for rows in entry.shards:
        for row, (series, value) in enumerate(
            zip(rows.series.tolist(), rows.values.tolist(), strict=True)
        ):
            verdict, change = rows.paired.get(row, (None, None))
            if not verdict:
                track = timeline.tracks[series]
                known = int(track.runs.searchsorted(base, "right"))
                old = float(track.values[known - 1]) if known else 0
                change = value / old - 1 if old and math.isfinite(value / old) else None
            yield Change(series, None if math.isnan(value) else value, change, verdict)
