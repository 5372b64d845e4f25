"""Puts a history's proven culprits and accepted steps on the steps that they speak of."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ghbench.model.acceptance import Acceptance
from ghbench.model.bisection import Culprit
from ghbench.model.result import Series
from ghbench.model.timeline import Indices, Timeline, Track
from ghbench.stats.moves import has_moved
from ghbench.trunk.step_groups import commit_ranks
from ghbench.trunk.steps import DOUBT_TO_JOIN, Step
from ghbench.trunk.stopped_series import stopped_series

# A culprit with this share of a step's size explains all of it.
_NEARLY_ALL = 0.8


def apply_notes(timeline: Timeline, steps: list[Step], ranks: Indices) -> None:
    """Moves each step to its proven culprit, and marks those that were accepted.

    `ranks` numbers each run's commit in order, since a slow testbed's runs may lag behind.
    """
    for blame in timeline.blames:
        commits, change = (blame.culprit.candidates[-1], blame.bad), blame.culprit.change
        run = next(filter(None, map(timeline.first_run_with, commits)), None)
        for step, place in _steps_at(timeline, steps, [blame.series], run, ranks):
            if change and change * (abs(step.new) - abs(step.old)) < 0:
                continue
            if change and change > -1 and abs(math.log1p(change)) < _NEARLY_ALL * step.size:
                steps += _split_off(timeline, step, place)
            step.doubts, step.is_provisional = {place: 0}, False
            step.culprits = (*_others(step.culprits, blame.culprit), blame.culprit)
    for each in timeline.acceptances:
        for step, place in _steps_at(timeline, steps, each.series, *_start(timeline, each, ranks)):
            steps += _split_off(timeline, step, place)
            step.doubts, step.accepted = {place: 0}, each.reason


def _others(culprits: Sequence[Culprit], new: Culprit) -> Iterator[Culprit]:
    """Those that a later bisection has not found again, perhaps in a narrower range."""
    return (each for each in culprits if set(each.candidates).isdisjoint(new.candidates))


class Acceptable(NamedTuple):
    moved: list[Series]
    unmeasured: list[Series]  # since then, so they may yet move


def acceptable(timeline: Timeline, steps: list[Step], wanted: Acceptance) -> Acceptable:
    """The series of an acceptance for which there is something to accept, or may be.

    A step that a bisection put down to another commit is not this one's.
    """
    run, ranks = _start(timeline, wanted, commit_ranks(timeline))
    at = {step.series: step for step, _ in _steps_at(timeline, steps, wanted.series, run, ranks)}
    keys, stopped = {each.key for each in wanted.series}, stopped_series(timeline)
    found = Acceptable([], [])
    for number, track in enumerate(timeline.tracks):
        place = len(track.runs) if run is None else _place(track, run, ranks)
        before, since = track.values[:place].tolist(), track.values[place:].tolist()
        if not before or track.series.key not in keys:
            continue
        if step := at.get(number):
            commits = [name for each in step.culprits for name in each.candidates]
            if step.is_open or not (commits and wanted.commit) or wanted.commit in commits:
                found.moved.append(track.series)
        elif since and has_moved(before, since, track.series.better):
            found.moved.append(track.series)  # too little for an event, but a report may name it
        elif not since and number not in stopped:
            found.unmeasured.append(track.series)
    return found


def _start(
    timeline: Timeline, acceptance: Acceptance, ranks: Indices
) -> tuple[int | None, Indices | None]:
    """An acceptance's first run, and the ranks if it is of a commit."""
    if not acceptance.run_id:
        return timeline.first_run_with(acceptance.commit), ranks
    ids = {entry.header.run_id: number for number, entry in enumerate(timeline.trunk)}
    return ids.get(acceptance.run_id), None


def _place(track: Track, run: int, ranks: Indices | None) -> int:
    """The place of a track's first value since a run, or with `ranks` since that run's commit."""
    is_since = track.runs >= run if ranks is None else ranks[track.runs] >= ranks[run]
    return int(is_since.argmax()) if is_since.any() else len(is_since)


def _steps_at(
    timeline: Timeline,
    steps: list[Step],
    series: list[Series],
    run: int | None,
    ranks: Indices | None,
) -> Iterator[tuple[Step, int]]:
    """Each series' likeliest step at a run, and its place."""
    if run is None:
        return
    keys, own = {each.key for each in series}, defaultdict(list)
    for step in steps:
        own[step.series].append(step)
    for number, candidates in own.items():
        track = timeline.tracks[number]
        if keys and track.series.key not in keys:
            continue
        place = _place(track, run, ranks)
        if near := [step for step in candidates if place in step.places(DOUBT_TO_JOIN)]:
            yield min(near, key=lambda step: step.doubts[place]), place


def _split_off(timeline: Timeline, step: Step, place: int) -> list[Step]:
    """Of a step that came in two halves, leaves it the half at `place`, and returns the other."""
    if len(step.doubts) != 2 or any(step.doubts.values()):
        return []
    [other] = step.doubts.keys() - {place}
    between = float(timeline.tracks[step.series].values[min(place, other)])
    half = replace(step, doubts={other: 0})
    if place < other:
        step.new = half.old = between
    else:
        half.new = step.old = between
    return [half]
