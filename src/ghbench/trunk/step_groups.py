"""Which steps happened together, and between which two runs."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ghbench.model.environments import machine_differences
from ghbench.model.timeline import Indices, Timeline
from ghbench.trunk.steps import DOUBT_TO_JOIN, Step, verdict_of

# A range this many times as long as an event's holds too many other commits to be put down to it.
_WIDEST_TO_JOIN = 3


def commit_ranks(timeline: Timeline) -> Indices:
    """Each run's commit, numbered in order. One that a suite goes back to is numbered anew."""
    ranks: dict[object, int] = {}
    seen: dict[int, dict[object, None]] = defaultdict(dict)  # by a run's first series
    found, count = [], 0
    for number, run in enumerate(timeline.trunk):
        commit = run.header.commit_sha or number
        own = seen[next((int(rows.series[0]) for rows in run.shards if len(rows.series)), -1)]
        if commit not in ranks or (commit in own and commit != next(reversed(own))):
            ranks[commit], count = count, count + 1
        own[commit] = own.pop(commit, None)
        found.append(ranks[commit])
    return np.array(found, np.int32)


class _Gap(NamedTuple):
    """What lies between two runs: commits, or if there are none, the time between other runs."""

    before: int
    after: int
    units: range  # the ranks of the commits, or the runs' numbers, counted on from all ranks

    def narrowed(self, other: "_Gap") -> "_Gap":
        first = max(self, other, key=lambda gap: gap.units.start)
        last = min(self, other, key=lambda gap: gap.units.stop)
        return _Gap(first.before, last.after, range(first.units.start, last.units.stop))

    def overlaps(self, other: "_Gap") -> bool:
        return self.units.start < other.units.stop and other.units.start < self.units.stop


@dataclass(eq=False)
class _Group:
    first: _Gap  # where its first step most likely lies
    likeliest: _Gap  # where all of them do
    plausible: _Gap
    steps: dict[int, Step] = field(default_factory=dict)  # by series
    signs: set[object] = field(default_factory=set)


class Grouping:
    """Makes groups of steps. The surest step starts one, and each that joins it may narrow it."""

    def __init__(self, timeline: Timeline, ranks: Indices) -> None:
        self._timeline, self._ranks = timeline, ranks
        self._groups: dict[int, list[_Group]] = defaultdict(list)  # by each unit of `first`

    def groups(self, steps: list[Step]) -> list[tuple[int, int, list[Step]]]:
        """Each group's last run before, its first run after, and its steps."""

        def doubt(step: Step) -> tuple[int, int, float]:
            return len(step.places()), len(self._gap(step, step.places()).units), -step.size

        groups = dict.fromkeys(self._add(step) for step in sorted(steps, key=doubt))
        return [(*self._ends(group), list(group.steps.values())) for group in groups]

    def _ends(self, group: _Group) -> tuple[int, int]:
        before, after, _ = group.plausible
        if before > after:  # a slow testbed measured the earlier commit later
            before = int((self._ranks == self._ranks[before]).argmax())
        return before, after

    def _add(self, step: Step) -> _Group:
        places = step.places(DOUBT_TO_JOIN)
        for place in places:
            gap = self._gap(step, [place])
            if group := self._group_for(step, gap):
                group.likeliest = group.likeliest.narrowed(gap)
                if (widest := self._gap(step, places)).overlaps(group.plausible):
                    group.plausible = group.plausible.narrowed(widest)
                step.doubts = {place: 0}
                break
        else:
            gap = self._gap(step, places[:1])
            group = _Group(gap, gap, self._gap(step, step.places()))
            for unit in gap.units:
                self._groups[unit].append(group)
        group.steps[step.series] = step
        group.signs |= {self._benchmark_sign(step), self._weak_sign(step)}
        return group

    def _group_for(self, step: Step, gap: _Gap) -> _Group | None:
        """The group at the same gap, or else the only one within it that looks like this step."""
        near = [
            group
            for group in dict.fromkeys(g for unit in gap.units for g in self._groups.get(unit, ()))
            if group.likeliest.overlaps(gap) and step.series not in group.steps
        ]
        if not near:
            return None
        if same := [
            group for group in near if gap.units in (group.first.units, group.likeliest.units)
        ]:
            return same[0]
        alike = [group for group in near if self._benchmark_sign(step) in group.signs] or [
            group
            for group in near
            if self._weak_sign(step) in group.signs
            and len(gap.units) <= _WIDEST_TO_JOIN * len(group.first.units)
        ]
        return alike[0] if len(alike) == 1 else None

    def _benchmark_sign(self, step: Step) -> object:
        """What a step shares with that of the same benchmark on another testbed."""
        series = self._timeline.series[step.series]
        return series.suite, series.name, series.metric, step.new > step.old

    def _weak_sign(self, step: Step) -> object:
        """A step's verdict, and the testbed whose own change may explain it."""
        track = self._timeline.tracks[step.series]
        old, new = map(self._timeline.environments.get, step.environments(track))
        is_local = old and new and old is not new and machine_differences(old, new)
        return verdict_of(step, track), track.series.testbed if is_local else None

    def _gap(self, step: Step, places: list[int]) -> _Gap:
        runs = self._timeline.tracks[step.series].runs
        before, after = int(runs[min(places) - 1]), int(runs[max(places)])
        old, new = int(self._ranks[before]), int(self._ranks[after])
        if old >= new:
            return _Gap(before, after, range(len(self._ranks) + before, len(self._ranks) + after))
        gap = _Gap(before, after, range(old, new))
        if len(commits := [name for each in step.culprits for name in each.candidates]) == 1:
            run = self._timeline.first_run_with(commits[0])
            if run and (good := int(self._ranks[run]) - 1) in gap.units:
                last_good = int((self._ranks == good).argmax())
                return gap.narrowed(_Gap(last_good, run, range(good, good + 1)))
        return gap
