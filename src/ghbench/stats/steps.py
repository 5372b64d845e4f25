"""Change points: the best piecewise-constant fit, under a loss that is capped against spikes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

SHORTEST_LEVEL = 8
SMALLEST_STEP = 0.01
_CAP = 2.0  # in units of noise
_PENALTY = 6.0  # for a step, times the logarithm of the length
_LEVELS = 64
_LEAST_NOISE = 0.001
# A long series is fitted in windows, since its noise changes and its levels outnumber _LEVELS.
_WINDOW, _OVERLAP = 256, 64
_WINDOWS_AT_ONCE = 512
# A step is placed by the values this near, and at most this far from where it was found.
_NEAR, _REACH = 24, 3


def change_points(values: Sequence[float]) -> list[int]:
    """The index of the first value of each new level. NaN and infinity are passed over."""
    return change_points_of_each([values])[0]


def change_points_of_each(series: Sequence[Sequence[float] | Numbers]) -> list[list[int]]:
    """The change points of many series, much more quickly than one at a time."""
    return [[next(iter(step)) for step in steps] for steps in places_of_steps(series)]


def places_of_steps(series: Sequence[Sequence[float] | Numbers]) -> list[list[dict[int, float]]]:
    """For each series and each of its steps, what `places_near` gives."""
    arrays = [np.asarray(values, dtype=np.float64) for values in series]
    places = [np.flatnonzero(np.isfinite(array)) for array in arrays]
    scaled = [relative(array[place]) for array, place in zip(arrays, places, strict=True)]
    windows = defaultdict(list)
    for index, values in enumerate(scaled):
        for start, length in _windows(len(values)):
            windows[length].append((index, start))
    found: list[set[int]] = [set() for _ in series]
    for length, alike in windows.items():
        for first in range(0, len(alike), _WINDOWS_AT_ONCE):
            batch = alike[first : first + _WINDOWS_AT_ONCE]
            fits = _fit(np.array([scaled[index][start : start + length] for index, start in batch]))
            for (index, start), steps in zip(batch, fits, strict=True):
                # Near a cut, the next window sees more of both levels.
                low = _OVERLAP // 4 if start else 0
                high = length - (_OVERLAP // 4 if start + length < len(scaled[index]) else 0)
                found[index] |= {start + step for step in steps if low <= step < high}
    return [
        _placed(array[place], place, _lasting(values, sorted(steps)))
        for array, values, place, steps in zip(arrays, scaled, places, found, strict=True)
    ]


def _placed(values: Numbers, indices: NDArray[np.intp], steps: list[int]) -> list[dict[int, float]]:
    levels = pairwise(pairwise([0, *steps, len(values)]))
    nearby = (places_near(values, at, start, end) for (start, at), (_, end) in levels)
    return [{int(indices[place]): doubt for place, doubt in each.items()} for each in nearby]


def places_near(
    values: Numbers, step: int, start: int, end: int, noise: float | None = None
) -> dict[int, float]:
    """Where a step between the levels from `start` to `end` may lie, likeliest first.

    Each place comes with its doubt: twice the logarithm of how much likelier the first is.
    Levels that are too short to show their noise need it given, on the scale of `relative`.
    """
    first = max(start, step - _NEAR)
    near, at = relative(values[first : min(end, step + _NEAR)]), step - first
    old, new = np.median(near[:at]), np.median(near[at:])
    noise = noise or noise_of(near)
    # Student's t with three degrees: under the cap, a value off both levels would fit either.
    as_old, as_new = (4 * np.log1p(((near - level) / noise) ** 2 / 3) for level in (old, new))
    costs = np.cumsum(as_old - as_new)  # of a step after each value, less a constant
    reach = range(max(1, at - _REACH), min(len(near), at + _REACH + 1))
    places = sorted(reach, key=lambda p: (costs[p - 1], abs(p - at)))
    return {first + p: float(costs[p - 1] - costs[places[0] - 1]) for p in places}


def relative(values: Numbers) -> Numbers:
    """The values on a scale where a difference of 0.01 is about 1%."""
    if len(values) and values.min() <= 0:
        return values / (np.abs(values).max() or 1)
    return np.log(values)


def _windows(length: int) -> Iterator[tuple[int, int]]:
    if length > _WINDOW:
        starts = [*range(0, length - _WINDOW, _WINDOW - _OVERLAP), length - _WINDOW]
        yield from ((start, _WINDOW) for start in starts)
    elif length >= 2 * SHORTEST_LEVEL:
        yield 0, length


def noise_of(values: Numbers) -> float:
    return float(_noise(values[None])[0])


def _noise(values: Numbers) -> Numbers:
    """Each row's noise, from successive differences, so that a step does not count as noise."""
    moves = np.abs(np.diff(values))
    median, top = np.quantile(moves, [0.5, 0.8], axis=1)
    # The second serves where more than half of the values repeat the one before.
    noise: Numbers = np.maximum(median / 0.954, top / 1.812)
    return np.maximum(noise, _LEAST_NOISE)


def _fit(values: Numbers) -> list[list[int]]:
    """Each row's steps. The state is the current level, which is one of the row's quantiles."""
    rows, length = values.shape
    units = ((values - np.median(values, axis=1)[:, None]) / _noise(values)[:, None]).T
    levels = np.quantile(units, (np.arange(_LEVELS) + 0.5) / _LEVELS, axis=0).T.astype(np.float32)
    losses = units.astype(np.float32)[:, :, None] - levels
    np.minimum(np.square(losses, out=losses), _CAP**2, out=losses)
    totals = np.cumsum(losses, axis=0, out=losses)
    # A level's cost so far is its running total plus an offset, which was fixed where it began.
    offsets = np.zeros((rows, _LEVELS), np.float32)
    begins = np.zeros((rows, _LEVELS), np.int64)
    best = np.full((length, rows), np.inf, np.float32)
    best_begins, every = np.zeros((length, rows), np.int64), np.arange(rows)
    penalty = np.float32(_PENALTY * math.log(length))
    for now in range(SHORTEST_LEVEL - 1, length):
        if (before := now - SHORTEST_LEVEL) >= SHORTEST_LEVEL - 1:
            stepped = (best[before] + penalty)[:, None] - totals[before]
            begins[stepped < offsets] = before + 1
            np.minimum(offsets, stepped, out=offsets)
        costs = totals[now] + offsets
        cheapest = costs.argmin(axis=1)
        best[now], best_begins[now] = costs[every, cheapest], begins[every, cheapest]
    return [list(_trace_back(best_begins[:, row])) for row in range(rows)]


def _trace_back(begins: NDArray[np.int64]) -> Iterator[int]:
    end = len(begins)
    while end := int(begins[end - 1]):
        yield end


def _lasting(values: Numbers, steps: list[int]) -> list[int]:
    """The steps without those that two windows both found, and those too small to matter."""
    apart: list[int] = []
    for step in steps:
        if not apart or step - apart[-1] >= SHORTEST_LEVEL:
            apart.append(step)
    levels = (
        [np.median(values[a:b]) for a, b in pairwise([0, *apart, len(values)])] if apart else []
    )
    sizes = (abs(after - before) for before, after in pairwise(levels))
    return [step for step, size in zip(apart, sizes, strict=True) if size >= SMALLEST_STEP]
