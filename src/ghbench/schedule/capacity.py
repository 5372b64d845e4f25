"""The search for the load at which a limit is crossed.

It never learns which side it measures. So if both are the same, the coin still says nothing about
a sample, however much later searches take from earlier ones.
"""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

_USUAL_RANGE = 1024  # times the first load, in either direction
_NARROW = 0.03  # a bracket that needs no straight line through it
_WIDEST, _MOST_BEND = 0.25, 0.002
_GENTLE = 0.5  # the most by which the headroom may fall across a bracket that is no cliff
_STEP, _MOST_PROBES, _REMEMBERED = 0.03, 24, 12

# From a load to its headroom: 1 at the limit, more within it, and 0 for a failure.
Ask = Callable[[float], float]


class Point(NamedTuple):
    load: float
    headroom: float


class Crossing(NamedTuple):
    capacity: float
    passing: float | None  # None: no load passes
    failing: float | None  # None: every load does


@dataclass
class CapacitySearch:
    start: float
    is_whole: bool
    most: float | None = None
    earlier: list[float] = field(default_factory=list)  # capacities, of either side
    _slopes: list[float] = field(default_factory=list)  # of the headroom, against log(load)

    def run(self, ask: Ask) -> Crossing:
        low: Point | None = None
        high: Point | None = None
        loads: list[float] = []
        while len(loads) < _MOST_PROBES and (load := self._next(low, high, loads)) is not None:
            loads.append(load)
            point = Point(load, ask(load))
            low, high = (point, high) if point.headroom >= 1 else (low, point)
        if not (low and high):
            self.earlier.append(self._highest if low else self._lowest)
            return Crossing(low.load if low else 0, low and low.load, high and high.load)
        if is_gentle := _fall(low, high) <= _GENTLE:
            self._slopes.append(_fall(low, high) / _width(low, high))
        if is_gentle or (high.headroom and low.headroom < math.inf):
            capacity = _interpolated(low, high)
        else:
            capacity = (
                low.load if self._are_neighbours(low, high) else _between(low.load, high.load)
            )
        self.earlier.append(capacity)
        return Crossing(capacity, low.load, high.load)

    @property
    def _lowest(self) -> float:
        return 1 if self.is_whole else self.start / _USUAL_RANGE

    @property
    def _highest(self) -> float:
        return (
            math.floor(self.most) if self.most and self.is_whole else self.most
        ) or self.start * _USUAL_RANGE

    def _are_neighbours(self, low: Point, high: Point) -> bool:
        return self.is_whole and high.load - low.load <= 1

    def _next(self, low: Point | None, high: Point | None, loads: list[float]) -> float | None:
        if (low and low.load >= self._highest) or (high and high.load <= self._lowest):
            return None
        if low and high and self._is_done(low, high):
            return None
        wishes = self._by_line(low, high, loads), self._by_earlier(low, high)
        floor, ceiling = low.load if low else 0, high.load if high else math.inf
        for wish in filter(None, (*wishes, self._by_halves(low, high, loads))):
            if self.is_whole and floor < wish < ceiling:
                wish = min(max(round(wish), floor + 1), ceiling - 1)
            load = min(
                max(round(wish) if self.is_whole else float(f"{wish:.4g}"), self._lowest),
                self._highest,
            )
            if floor < load < ceiling:
                return load
        return None

    def _is_done(self, low: Point, high: Point) -> bool:
        if _width(low, high) <= _NARROW or self._are_neighbours(low, high):
            return True
        if _fall(low, high) > _GENTLE or _width(low, high) > _WIDEST:
            return False
        crossing = _interpolated(low, high)
        return math.log(crossing / low.load) * math.log(high.load / crossing) <= _MOST_BEND

    def _by_line(self, low: Point | None, high: Point | None, loads: list[float]) -> float | None:
        """Just beyond where a straight line crosses, so that the bracket closes."""
        known = [each for each in (low, high) if each and abs(each.headroom - 1) < 0.9]
        if not known or len(loads) % 4 == 0:  # a line may creep up on a bend for ever
            return None
        near = min(known, key=lambda each: abs(each.headroom - 1))
        if low and high and high.headroom > 0.1 and low.headroom < math.inf:
            crossing, slope = _interpolated(low, high), _fall(low, high) / _width(low, high)
            if len(known) < 2 and _width(low, high) < _WIDEST and not self._slopes:
                return None
        elif self._slopes:
            slope = max(statistics.median(self._slopes), 0.5)
            crossing = near.load * math.exp((near.headroom - 1) / slope)
        else:
            return None
        step = min(_STEP, _GENTLE / 4 / slope)
        return crossing * math.exp(step if near is low else -step)

    def _by_earlier(self, low: Point | None, high: Point | None) -> float | None:
        """The load that best splits those earlier capacities that are still possible."""
        floor, ceiling = low.load if low else 0, high.load if high else math.inf
        if self.is_whole and low:
            floor -= 1e-9  # a cliff's capacity is the last load that passes
        if not (left := sorted(c for c in self.earlier[-_REMEMBERED:] if floor < c < ceiling)):
            return None
        middle, half = statistics.median_low(left), _NARROW / 2 * 0.95
        wish = middle * math.exp(half if low else -half)
        if low and math.log(wish / low.load) < _NARROW:
            wish = low.load * math.exp(2 * half)
        if high and not low and math.log(high.load / wish) < _NARROW:
            wish = high.load / math.exp(2 * half)
        return wish

    def _by_halves(self, low: Point | None, high: Point | None, loads: list[float]) -> float:
        if low and high:
            return _between(low.load, high.load)
        if not (known := low or high):
            return self.start
        # Near an earlier answer the steps start small, and they grow until they double the load.
        step = (
            min(_NARROW * 0.95 * 3 ** (len(loads) - 1), math.log(2))
            if self.earlier
            else math.log(2)
        )
        # A load far below the capacity harms nothing, and is slow to measure.
        return known.load * math.exp(step if low else -step * max(1, len(loads) - 3))


def _between(low: float, high: float) -> float:
    return math.sqrt(low * high)


def _width(low: Point, high: Point) -> float:
    return math.log(high.load / low.load)


def _fall(low: Point, high: Point) -> float:
    return low.headroom - high.headroom


def _interpolated(low: Point, high: Point) -> float:
    return low.load + (high.load - low.load) * (low.headroom - 1) / _fall(low, high)
