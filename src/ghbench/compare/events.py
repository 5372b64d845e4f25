"""What happened in trunk: the steps of all series, grouped by the commits that they lie between."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ghbench.compare.environments import machine_differences, redefinitions
from ghbench.compare.leads import Lead
from ghbench.compare.paired_trunk import Move, Moves, paired_moves
from ghbench.model.bisection import Culprit
from ghbench.model.result import Series
from ghbench.model.timeline import Timeline, Track
from ghbench.stats.history import judge_level
from ghbench.stats.steps import SHORTEST_LEVEL, places_of_steps
from ghbench.stats.verdict import moved

_VALUES_IN_A_LEVEL = 15
# By then a lasting change has become a change point.
_LONGEST_PROVISIONAL = 12
# An event's range takes in the places a seventh as likely as the best. To join a surer step,
# which probably has the same cause, a step may move to one that is a ninetieth as likely.
_DOUBT_IN_A_RANGE, _DOUBT_TO_JOIN = 4.0, 9.0


@dataclass
class Step:
    series: int
    doubts: dict[int, float]  # of each place in its track where the new level may begin
    old: float
    new: float
    is_provisional: bool = False
    is_paired: bool = False
    culprit: Culprit | None = None
    accepted: str = ""  # the reason

    def places(self, doubt: float = _DOUBT_IN_A_RANGE) -> list[int]:
        """The places in the series where the step may lie, likeliest first."""
        return [place for place, own in self.doubts.items() if own < doubt]

    @property
    def change(self) -> float | None:
        change = self.new / self.old - 1 if self.old else math.inf
        return change if math.isfinite(change) else None

    @property
    def size(self) -> float:
        """The size of the change, on which a halved throughput equals a doubled time."""
        return abs(math.log(self.new / self.old)) if self.new * self.old > 0 else 1.0


@dataclass
class Event:
    """Steps that happened together, after the trunk run `before` and no later than `after`."""

    before: int
    after: int
    steps: list[Step] = field(default_factory=list)  # largest first
    also_changed: list[str] = field(default_factory=list)

    @property
    def is_provisional(self) -> bool:
        return all(step.is_provisional for step in self.steps)

    @property
    def culprits(self) -> list[Culprit]:
        return list({s.culprit.candidates[-1]: s.culprit for s in self.steps if s.culprit}.values())

    @property
    def accepted(self) -> str:
        """The reason, if all its steps were accepted."""
        return self.steps[0].accepted if all(step.accepted for step in self.steps) else ""


def verdict_of(step: Step, track: Track) -> str:
    better = track.series.better
    return moved(step.new > step.old, better) if better else "changed"


def find_events(timeline: Timeline) -> list[Event]:
    """Trunk's events, newest first. A step in doubt joins a surer one's event where it can."""
    tracks = timeline.tracks
    found = places_of_steps([track.values for track in tracks])
    steps = [step for n, track in enumerate(tracks) for step in _steps(n, track, found[n])]
    paired = paired_moves(timeline)
    proven = {
        at: _proven_step(timeline, *at, move) for at, move in paired.items() if move.is_proven
    }
    steps = [s for s in steps if not any((s.series, p) in proven for p in s.places(_DOUBT_TO_JOIN))]
    steps += proven.values()
    _apply_notes(timeline, steps)
    events: dict[object, Event] = {}
    for step in sorted(steps, key=lambda step: (len(step.places()), -step.size)):
        runs = tracks[step.series].runs
        moments = {_moment(timeline, runs[p - 1], runs[p]): p for p in step.places(_DOUBT_TO_JOIN)}
        moment = next((moment for moment in moments if moment in events), next(iter(moments)))
        if moment in events:
            step.doubts = {moments[moment]: 0}
        else:
            events[moment] = Event(int(runs[min(step.places()) - 1]), int(runs[max(step.places())]))
        events[moment].steps.append(step)
    for event in events.values():
        event.steps.sort(key=lambda step: (step.is_provisional, -step.size))
        event.also_changed = list(dict.fromkeys(_also_changed(timeline, event, paired)))
    return sorted(events.values(), key=lambda event: (event.after, event.before), reverse=True)


def lead_of(timeline: Timeline, event: Event) -> Lead | None:
    """What to bisect for an event: its largest step for the worse that nothing explains yet."""
    good, bad = (timeline.trunk[run].header.commit_sha for run in (event.before, event.after))
    steps = [step for step in event.steps if not step.accepted]
    if not (good and bad and steps) or good == bad or event.culprits:
        return None
    step = min(steps, key=lambda s: verdict_of(s, timeline.tracks[s.series]) != "regressed")
    track = timeline.tracks[step.series]
    shards = timeline.trunk[track.runs[step.places()[0]]].shards
    arguments = next(rows.arguments for rows in shards if step.series in rows.series)
    return Lead(good, bad, track.series, step.change, [*arguments, *timeline.store])


def _apply_notes(timeline: Timeline, steps: list[Step]) -> None:
    """Moves each step to its proven culprit, and marks those that were accepted."""

    def at(run: int | None, series: list[Series]) -> Iterator[tuple[Step, int]]:
        keys = {each.key for each in series}
        for step in steps if run is not None else ():
            track = timeline.tracks[step.series]
            place = int(track.runs.searchsorted(run or 0))
            if (not keys or track.series.key in keys) and place in step.places(_DOUBT_TO_JOIN):
                yield step, place

    for blame in timeline.blames:
        commits = (blame.culprit.candidates[-1], blame.bad)
        run = next(filter(None, map(timeline.first_run_with, commits)), None)
        for step, place in at(run, [blame.series]):
            step.doubts, step.culprit, step.is_provisional = {place: 0}, blame.culprit, False
    ids = {entry.header.run_id: number for number, entry in enumerate(timeline.trunk)}
    for each in timeline.acceptances:
        run = ids.get(each.run_id) if each.run_id else timeline.first_run_with(each.commit)
        for step, place in at(run, each.series):
            step.doubts, step.accepted = {place: 0}, each.reason


def _moment(timeline: Timeline, before: int, after: int) -> object:
    """A key for the gap between two runs: their commits, which two workflows may both measure."""
    old, new = (timeline.trunk[run].header.commit_sha for run in (before, after))
    return (old, new) if old and new and old != new else (before, after)


def _proven_step(timeline: Timeline, number: int, place: int, move: Move) -> Step:
    new = float(timeline.tracks[number].values[place])
    return Step(number, {place: 0}, new / (1 + move.change), new, is_paired=True)


def _steps(number: int, track: Track, found: list[dict[int, float]]) -> Iterator[Step]:
    values, edges = track.values, [0, *(next(iter(each)) for each in found), len(track.values)]
    for ((start, at), (_, end)), doubts in zip(pairwise(pairwise(edges)), found, strict=True):
        old = np.median(values[max(start, at - _VALUES_IN_A_LEVEL) : at])
        new = np.median(values[at : min(end, at + _VALUES_IN_A_LEVEL)])
        yield Step(number, doubts, float(old), float(new))
    if track.series.gate and track.series.better:
        yield from _provisional_step(number, track, values[edges[-2] :].tolist())


def _provisional_step(number: int, track: Track, level: list[float]) -> Iterator[Step]:
    """The step at the longest end of the last level that history suspects, if there is one."""
    for count in range(min(_LONGEST_PROVISIONAL, len(level) - 1), 0, -1):
        before, since = level[:-count], level[-count:]
        lately = before[-SHORTEST_LEVEL:]
        if min(since) <= max(lately) and max(since) >= min(lately):
            continue  # they overlap, which is much quicker to see than to judge
        judgement = judge_level(before, since, track.series.better)
        if judgement.verdict in ("regressed", "improved") and judgement.old is not None:
            new = np.median(since)
            yield Step(number, {len(track.values) - count: 0}, judgement.old, float(new), True)
            return


def _also_changed(timeline: Timeline, event: Event, paired: Moves) -> Iterator[str]:
    sized = [(s.size, paired.get((s.series, place))) for s in event.steps for place in s.places()]
    if all(move and abs(math.log1p(move.change)) < size / 2 for size, move in sized):
        yield "the runner's own speed: a paired run of this commit found less than half the change"
    cases: dict[tuple[int, int], dict[str, None]] = {}
    for step in event.steps:
        track = timeline.tracks[step.series]
        pair = track.environments[min(step.places()) - 1], track.environments[max(step.places())]
        cases.setdefault(pair, {})[track.series.case] = None
    for (before, after), own in cases.items():
        old, new = timeline.environments.get(before), timeline.environments.get(after)
        if old and new:
            yield from (*machine_differences(old, new), *redefinitions(old, new, own))
