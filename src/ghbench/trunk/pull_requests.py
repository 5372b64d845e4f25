"""What each measured commit of a pull request changed."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ghbench.model.timeline import Timeline, TimelineRun
from ghbench.trunk.checks import Check, Part, standing_checks


class Change(NamedTuple):
    """How a pull request changed one series. The verdict is a stored one, or there is none."""

    series: int
    value: float | None
    change: float | None
    verdict: str | None


@dataclass
class ProposedCommit:
    runs: list[TimelineRun]
    base: TimelineRun | None  # the trunk run at its base commit, or else the last one before it
    checks: list[Check]
    changes: list[Change]


def pull_requests(timeline: Timeline) -> dict[int, list[ProposedCommit]]:
    """The commits of each pull request, in the order of their first runs, by its number."""
    places = {entry.header.commit_sha: place for place, entry in enumerate(timeline.trunk)}
    by_date = sorted((entry.date, place) for place, entry in enumerate(timeline.trunk))
    commits: dict[tuple[int, str], list[TimelineRun]] = {}
    for entry in timeline.others:
        if (pr := entry.header.pr) and entry.excluded is None:
            commits.setdefault((pr.number, entry.commit), []).append(entry)
    found: dict[int, list[ProposedCommit]] = {}
    for (number, _), runs in commits.items():
        last, checks = runs[-1], standing_checks(timeline, runs)
        earlier = bisect_right(by_date, (last.date, math.inf))
        place = by_date[earlier - 1][1] if earlier else -1
        place = places.get(last.header.pr.base_sha, place) if last.header.pr else place
        parts = (part for check in checks for part in check.parts)
        changes = [change for part in parts for change in _changes(timeline, part, place)]
        base = timeline.trunk[place] if place >= 0 else None
        found.setdefault(number, []).append(ProposedCommit(runs, base, checks, changes))
    return found


def _changes(timeline: Timeline, part: Part, base: int) -> Iterator[Change]:
    rows, gate = part.rows, part.shard.gate
    stored = gate.verdicts if gate and gate.verdicts else rows.paired
    for row, (series, value) in enumerate(
        zip(rows.series.tolist(), rows.values.tolist(), strict=True)
    ):
        verdict, change = stored.get(row, (None, None))
        if row not in stored:
            track = timeline.tracks[series]
            known = int(track.runs.searchsorted(base, "right"))
            old = float(track.values[known - 1]) if known else 0
            change = value / old - 1 if old and math.isfinite(value / old) else None
        if series not in part.replaced:
            yield Change(series, None if math.isnan(value) else value, change, verdict)
