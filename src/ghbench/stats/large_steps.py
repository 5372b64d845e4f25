"""Steps so far beyond the noise that a level of a few runs shows them."""

import math
import statistics
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ghbench.stats.steps import (
    SHORTEST_LEVEL,
    SMALLEST_STEP,
    Numbers,
    noise_of,
    places_near,
    relative,
)

Doubts = dict[int, float]  # as `places_near` gives them

LONGEST_SPIKE = 2
_LARGE_IN_NOISE, _LEAST_LARGE = 6.0, 0.05
# A value costs 1 at most. So three values pay for a step and its undoing, and two do not.
_PENALTY = 1.25
_AROUND = 24
# A level that a series visits briefly this often, within so many runs, is part of its noise.
_HABIT, _HABIT_WITHIN = 4, 96


def with_large_steps(values: Numbers, lasting: list[Doubts]) -> list[Doubts]:
    """A series' lasting steps and its large ones, in order. All its values must be finite.

    Near a large step a lasting one must be clear, since the least length of a level misplaces it.
    """
    large = [step for stretch in _stretches(values) for step in _steps_in(values, *stretch)]
    large += [s for s in _gaps(values) if _distance(s, [*large, *lasting]) > LONGEST_SPIKE]
    steps = sorted([*large, *(s for s in lasting if _distance(s, large) > LONGEST_SPIKE)], key=best)
    levels = pairwise(pairwise([0, *map(best, steps), len(values)]))
    return [
        step
        for step, ((start, at), (_, end)) in zip(steps, levels, strict=True)
        if not 0 < _distance(step, large) < SHORTEST_LEVEL or _is_clear(values, at, start, end)
    ]


def _gaps(values: Numbers) -> Iterator[Doubts]:
    """The places where a wide gap parts two lasting levels, however noisy either of them is."""
    if len(values) < 2 * SHORTEST_LEVEL:
        return
    windows = sliding_window_view(relative(values), len(values) - SHORTEST_LEVEL + 1)
    lows, highs, count = windows.min(axis=0), windows.max(axis=0), SHORTEST_LEVEL
    gaps = np.maximum(lows[count:] - highs[:-count], lows[:-count] - highs[count:])
    yield from ({int(start) + count: 0.0} for start in np.flatnonzero(gaps >= _LEAST_LARGE))


def _distance(step: Doubts, others: list[Doubts]) -> float:
    return min((abs(best(step) - best(other)) for other in others), default=math.inf)


def _is_clear(values: Numbers, at: int, start: int, end: int) -> bool:
    """Whether a gap parts the few values before a place from the few after it."""
    first = max(start, at - SHORTEST_LEVEL)
    near = relative(values[first : min(end, at + SHORTEST_LEVEL)])
    old, new = near[: at - first], near[at - first :]
    return bool(max(new.min() - old.max(), old.min() - new.max()) >= SMALLEST_STEP)


def best(doubts: Doubts) -> int:
    return next(iter(doubts))


def _stretches(values: Numbers) -> Iterator[tuple[int, int]]:
    """The stretches worth fitting: those around a quick move of the running median."""
    if len(values) <= SHORTEST_LEVEL:
        return
    scaled = relative(values)
    windows = sliding_window_view(scaled, 2 * LONGEST_SPIKE + 1)
    medians = np.sort(windows)[:, LONGEST_SPIKE]
    least = max(_LEAST_LARGE, _LARGE_IN_NOISE * noise_of(scaled)) * 2 / 3
    moves = np.flatnonzero(np.abs(medians[2:] - medians[:-2]) > least) + LONGEST_SPIKE + 1
    for near in np.split(moves, np.flatnonzero(np.diff(moves) > 2 * _AROUND) + 1):
        if len(near):
            yield max(0, int(near[0]) - _AROUND), min(len(values), int(near[-1]) + _AROUND)


def _steps_in(values: Numbers, first: int, last: int) -> Iterator[Doubts]:
    scaled = relative(values[first:last])
    noise = noise_of(scaled)
    units = scaled / max(_LEAST_LARGE, _LARGE_IN_NOISE * noise)
    edges = _without_spikes(values, [first + edge for edge in _fit(units)])
    levels = _levels(units, [edge - first for edge in edges])
    sizes = [0, *np.abs(np.diff(levels)), 0]
    start = 0
    for n, (at, end) in enumerate(pairwise(edges[1:]), 1):
        # Half the size will do next to a large step, or its undoing could go untold.
        if sizes[n] >= 1 or (sizes[n] >= 0.5 and max(sizes[n - 1], sizes[n + 1]) >= 1):
            doubts = places_near(values, at, max(start, edges[n - 1]), end, noise)
            start = best(doubts)
            low, high = sorted(levels[n - 1 : n + 1])
            between = (p for p in (start - 1, start) if low + 1 < units[p - first] < high - 1)
            # One value between the levels may be a spike, or a step of its own.
            yield {place: 0 for p in between for place in (start, p, p + 1)} or doubts


def _fit(units: Numbers) -> list[int]:
    """The edges of the best levels of any length, with the two ends."""
    levels = np.unique(np.round(units * 8)) / 8
    costs, begins = np.zeros(len(levels)), np.zeros(len(levels), np.intp)
    best_begins, stepped = [], _PENALTY
    for now, unit in enumerate(units):
        begins[stepped < costs] = now
        costs = np.minimum(costs, stepped) + np.minimum((unit - levels) ** 2, 1)
        cheapest = costs.argmin()
        best_begins.append(int(begins[cheapest]))
        stepped = costs[cheapest] + _PENALTY
    edges = [len(units)]
    while edges[-1]:
        edges.append(best_begins[edges[-1] - 1])
    return edges[::-1]


def _levels(values: Numbers, edges: list[int]) -> list[float]:
    return [statistics.median(values[start:end].tolist()) for start, end in pairwise(edges)]


def _without_spikes(values: Numbers, edges: list[int]) -> list[int]:
    """The edges, once each short level that is only noise has joined its nearer neighbour."""
    levels, inner = _levels(values, edges), edges[1:-1]
    dropped = {edge for edge in inner if min(edge - edges[0], edges[-1] - edge) <= LONGEST_SPIKE}
    for n, (start, end) in enumerate(pairwise(inner), 1):
        over_old, over_new = levels[n] - levels[n - 1], levels[n] - levels[n + 1]
        if end - start >= SHORTEST_LEVEL or over_old * over_new < 0:
            continue
        height = min(over_old, over_new, key=abs)
        is_there = np.sign(values - (levels[n] - height / 2)) == np.sign(height)
        around = is_there[max(0, start - _HABIT_WITHIN) : end + _HABIT_WITHIN]
        is_held = max(_stays(is_there[start:end]), default=0) > LONGEST_SPIKE
        if not is_held or sum(stay < SHORTEST_LEVEL for stay in _stays(around)) >= _HABIT:
            dropped.add(start if height == over_old else end)
    return [edge for edge in edges if edge not in dropped]


def _stays(is_there: Iterable[bool]) -> list[int]:
    return [len(list(stay)) for there, stay in groupby(is_there) if there]
