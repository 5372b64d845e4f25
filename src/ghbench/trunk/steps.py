"""The steps of each series in trunk: those that its values show, and those that were proved."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ghbench.model.bisection import Culprit
from ghbench.model.timeline import Numbers, Timeline, Track
from ghbench.stats.history import judge_level
from ghbench.stats.large_steps import LONGEST_SPIKE, Doubts, best, with_large_steps
from ghbench.stats.steps import SHORTEST_LEVEL, places_of_steps
from ghbench.stats.verdict import moved
from ghbench.trunk.paired_moves import Moves

_VALUES_IN_A_LEVEL = 15
# By then a lasting change has become a change point.
_LONGEST_PROVISIONAL = 12
# An event's range takes in the places a seventh as likely as the best. To join a surer step,
# which probably has the same cause, a step may move to one that is a ninetieth as likely.
_DOUBT_IN_A_RANGE, DOUBT_TO_JOIN = 4.0, 9.0
_LARGEST_SIZE = 100.0


@dataclass
class Step:
    series: int
    doubts: Doubts  # of each place in its track where the new level may begin
    old: float
    new: float
    is_provisional: bool = False
    is_paired: bool = False
    culprits: tuple[Culprit, ...] = ()
    accepted: str = ""  # the reason
    between: tuple[int, int] = (0, 0)  # the runs that its own values put it between

    @property
    def culprit_names(self) -> str:
        return " and ".join(" or ".join(c[:7] for c in each.candidates) for each in self.culprits)

    @property
    def is_open(self) -> bool:
        """Whether nobody accepted it, and proven culprits explain less than half of it."""
        changes = [each.change for each in self.culprits]
        sizes = (abs(math.log1p(each)) if each and each > -1 else math.inf for each in changes)
        is_explained = sum(sizes) >= self.size / 2 or (changes and self.size == _LARGEST_SIZE)
        return not (self.accepted or is_explained)

    def places(self, doubt: float = _DOUBT_IN_A_RANGE) -> list[int]:
        """The places in the series where the step may lie, likeliest first."""
        return [place for place, own in self.doubts.items() if own < doubt]

    def environments(self, track: Track) -> tuple[int, int]:
        """The numbers of its own series' environments before it and after it."""
        places = self.places()
        return track.environments[min(places) - 1], track.environments[max(places)]

    @property
    def change(self) -> float | None:
        """The change as a share of the old level. A rise is positive, also below zero."""
        change = (self.new - self.old) / abs(self.old) if self.old else math.inf
        return change if math.isfinite(change) else None

    @property
    def size(self) -> float:
        """The size of the change, on which a halved throughput equals a doubled time.

        A change from zero, to zero or across it is beyond any ratio, and has the largest size.
        """
        if self.old == self.new:
            return 0.0
        ratio = self.new / self.old if self.old else 0
        return min(abs(math.log(ratio)), _LARGEST_SIZE) if ratio > 0 else _LARGEST_SIZE


def verdict_of(step: Step, track: Track) -> str:
    better = track.series.better
    is_broken_timer = track.series.unit == "s" and step.new <= 0 < step.old
    return moved(step.new > step.old, better) if better and not is_broken_timer else "changed"


def find_steps(timeline: Timeline, paired: Moves) -> list[Step]:
    """Every series' steps. What paired runs proved is divided out first, so it hides no other."""
    tracks = timeline.tracks
    proven: dict[int, list[Step]] = defaultdict(list)
    factors = [np.ones(len(track.values)) for track in tracks]
    for (number, place), move in paired.items():
        if move.is_proven:
            new = float(tracks[number].values[place])
            old = new / (1 + move.change)
            proven[number].append(Step(number, {place: 0}, old, new, is_paired=True))
            factors[number][place:] *= 1 + move.change
    rests = [track.values / factor for track, factor in zip(tracks, factors, strict=True)]
    steps = []
    for number, (rest, lasting) in enumerate(zip(rests, places_of_steps(rests), strict=True)):
        for step in _steps(number, tracks[number], rest, with_large_steps(rest, lasting)):
            is_ours = any(timeline.changes_statistic(number, at) for at in step.places())
            if not (is_ours or any(_is_left_over(step, proof) for proof in proven[number])):
                factor = float(factors[number][best(step.doubts)])
                steps.append(replace(step, old=step.old * factor, new=step.new * factor))
        steps += proven[number]
    return steps


def _is_left_over(step: Step, proof: Step) -> bool:
    """Whether a step is only the difference between what a paired run found and the values."""
    place, places = best(proof.doubts), step.places(DOUBT_TO_JOIN)
    is_faint = len(places) > 1 and step.size < proof.size / 2
    return place in places or (is_faint and abs(places[0] - place) < SHORTEST_LEVEL)


def _steps(number: int, track: Track, values: Numbers, found: list[Doubts]) -> Iterator[Step]:
    edges, steps = [0, *map(best, found), len(values)], []
    for ((start, at), (_, end)), doubts in zip(pairwise(pairwise(edges)), found, strict=True):
        old = float(np.median(values[max(start, at - _VALUES_IN_A_LEVEL) : at]))
        new = float(np.median(values[at : min(end, at + _VALUES_IN_A_LEVEL)]))
        steps.append(Step(number, doubts, old, new, len(values) - at < SHORTEST_LEVEL))
    yield from (step for step in steps if step.size)
    if track.series.gate and track.series.better:
        yield from _provisional_step(number, track, _last_level(values, steps), edges[-2])


def _last_level(values: Numbers, steps: list[Step]) -> list[float]:
    """The last level. If it is short, earlier values are moved to it, to show the noise."""
    level = values.copy()
    for step in reversed(steps):
        place = best(step.doubts)
        if len(level) - place > SHORTEST_LEVEL + LONGEST_SPIKE or step.old * step.new <= 0:
            return list(level[place:].tolist())
        level[:place] *= step.new / step.old
    return list(level.tolist())


def _provisional_step(number: int, track: Track, level: list[float], start: int) -> Iterator[Step]:
    """The step at the longest end of the last level that history suspects, if there is one."""
    for count in range(min(_LONGEST_PROVISIONAL, len(track.values) - start - 1), 0, -1):
        before, since = level[:-count], level[-count:]
        lately = before[-SHORTEST_LEVEL:]
        if min(since) <= max(lately) and max(since) >= min(lately):
            continue  # they overlap, which is much quicker to see than to judge
        judgement = judge_level(before, since, track.series.better)
        if judgement.verdict in ("regressed", "improved") and judgement.old is not None:
            new = np.median(since)
            yield Step(number, {len(track.values) - count: 0}, judgement.old, float(new), True)
            return
