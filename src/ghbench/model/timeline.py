"""A whole history in memory, as arrays: by run, and by series."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ghbench.model.acceptance import Acceptance
from ghbench.model.bisection import Blame
from ghbench.model.evidence import Environment
from ghbench.model.result import Series, SeriesKey
from ghbench.model.run import RunHeader

Numbers = NDArray[np.float64]
Indices = NDArray[np.int32]


@dataclass
class Rows:
    """The values of one shard of a run, as arrays. What is absent is NaN."""

    name: str
    series: Indices
    values: Numbers
    deviations: Numbers
    environment: int
    disturbed: dict[int, str]
    paired: dict[int, tuple[str, float | None]]  # the verdict and the change
    paired_with: str | None  # the base's commit
    arguments: list[str] = field(default_factory=list)  # what finds its cases again
    restated: frozenset[int] = frozenset()  # its series that have a `statistic`


@dataclass
class TimelineRun:
    key: str  # the run's id, made unique
    header: RunHeader
    date: datetime
    shards: list[Rows]
    excluded: str | None = None  # the reason

    @property
    def commit(self) -> str:
        """The commit as people know it. A run without one stands alone."""
        pr = self.header.pr
        return ((pr and pr.head_sha) or self.header.commit_sha or "")[:7] or f"run-{self.key}"


@dataclass
class Track:
    """One series over trunk. The arrays run in parallel, and hold the clean values."""

    series: Series
    runs: Indices
    values: Numbers
    deviations: Numbers
    environments: Indices
    disturbed: list[tuple[int, float, str]] = field(default_factory=list)  # run, value, reason

    @property
    def last_run(self) -> int | None:
        runs = [*self.runs[-1:].tolist(), *(run for run, _, _ in self.disturbed[-1:])]
        return max(runs, default=None)


@dataclass
class Timeline:
    """All runs, oldest first. Series and environments are numbered in order of first appearance."""

    series: list[Series]
    environments: dict[int, Environment]
    environment_names: list[str]
    trunk: list[TimelineRun]
    others: list[TimelineRun]
    ancestry: list[str] = field(default_factory=list)  # newest first
    acceptances: list[Acceptance] = field(default_factory=list)
    blames: list[Blame] = field(default_factory=list)
    store: list[str] = field(default_factory=list)  # what names the history in a command
    noises: dict[SeriesKey, float] = field(default_factory=dict)  # between launches, as calibrated

    def first_run_with(self, commit: str) -> int | None:
        """The first run of trunk at this commit or after it, where that is known."""
        rank = next((n for n, each in enumerate(self.ancestry) if each.startswith(commit)), -1)
        later = {commit[:7], *(each[:7] for each in self.ancestry[: rank + 1])}
        return next((n for n, run in enumerate(self.trunk) if run.header.short_sha in later), None)

    def changes_statistic(self, number: int, place: int) -> bool:
        """Whether a series' value at this place is taken otherwise than the one before it."""
        runs = (self.trunk[run] for run in self.tracks[number].runs[place - 1 : place + 1])
        return len({any(number in rows.restated for rows in run.shards) for run in runs}) > 1

    @cached_property
    def tracks(self) -> list[Track]:
        """A track over trunk for each of `series`."""
        shards = [(run, rows) for run, entry in enumerate(self.trunk) for rows in entry.shards]
        sizes = [len(rows.series) for _, rows in shards]
        series = _joined([rows.series for _, rows in shards], np.int32)
        values = _joined([rows.values for _, rows in shards], np.float64)
        deviations = _joined([rows.deviations for _, rows in shards], np.float64)
        runs = np.repeat(np.array([run for run, _ in shards], np.int32), sizes)
        environments = np.repeat(np.array([r.environment for _, r in shards], np.int32), sizes)

        disturbed: list[list[tuple[int, float, str]]] = [[] for _ in self.series]
        for start, (run, rows) in zip(np.cumsum([0, *sizes]), shards, strict=False):
            for row, reason in rows.disturbed.items():
                disturbed[rows.series[row]].append((run, float(rows.values[row]), reason))
                values[start + row] = np.nan

        order = np.argsort(series, kind="stable")
        ends = np.cumsum(np.bincount(series, minlength=len(self.series)))
        tracks = []
        for each, own, marks in zip(self.series, np.split(order, ends), disturbed, strict=False):
            clean = own[~np.isnan(values[own])]
            # After a rename, two shards of one run may hold the same series.
            at = clean[np.unique(runs[clean], return_index=True)[1]]
            tracks.append(
                Track(each, runs[at], values[at], deviations[at], environments[at], marks)
            )
        return tracks


def _joined(arrays: list[NDArray[Any]], kind: type) -> NDArray[Any]:
    return np.concatenate([np.empty(0, kind), *arrays])
