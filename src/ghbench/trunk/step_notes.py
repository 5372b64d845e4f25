"""Puts a history's proven culprits and accepted steps on the steps that they speak of."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ghbench.model.result import Series
from ghbench.model.timeline import Indices, Timeline
from ghbench.trunk.steps import DOUBT_TO_JOIN, Step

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
            step.doubts, step.culprit, step.is_provisional = {place: 0}, blame.culprit, False
    ids = {entry.header.run_id: number for number, entry in enumerate(timeline.trunk)}
    for each in timeline.acceptances:
        run = ids.get(each.run_id) if each.run_id else timeline.first_run_with(each.commit)
        order = None if each.run_id else ranks
        for step, place in _steps_at(timeline, steps, each.series, run, order):
            steps += _split_off(timeline, step, place)
            step.doubts, step.accepted = {place: 0}, each.reason


def _steps_at(
    timeline: Timeline,
    steps: list[Step],
    series: list[Series],
    run: int | None,
    ranks: Indices | None,
) -> Iterator[tuple[Step, int]]:
    """Each series' likeliest step at a run, or with `ranks` at that run's commit, and its place."""
    if run is None:
        return
    keys, own = {each.key for each in series}, defaultdict(list)
    for step in steps:
        own[step.series].append(step)
    for number, candidates in own.items():
        track = timeline.tracks[number]
        if keys and track.series.key not in keys:
            continue
        is_since = track.runs >= run if ranks is None else ranks[track.runs] >= ranks[run]
        place = int(is_since.argmax())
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
