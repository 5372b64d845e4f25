"""Judges new values against a series' own recent noise."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ghbench.model.run import DEFAULT_MARGIN
from ghbench.model.units import Better
from ghbench.stats.steps import SHORTEST_LEVEL, Numbers, change_points
from ghbench.stats.verdict import SMALLEST_CHANGE, Judgement, moved

LONGEST_HISTORY = 60
_RECENT = 15
_LEAST_NOISE = 0.004
# In standard deviations. Spikes seldom come twice, so values that agree need less.
_ALONE, _CONFIRMED = 4.8, 2.5
_SPIKE = 10
# A level of fewer runs may still be a spike.
_LASTING = 3


class Jump(NamedTuple):
    """A step that history would have called a change when it came, and that has not been undone."""

    place: int  # of the first value of the new level
    old: float
    earlier: list[float]  # the values before it, with the jumps before them taken out


def judge(history: Sequence[float], new: Sequence[float], better: Better | None) -> Judgement:
    """Judges `new`, values of separate runs that must all agree, by `history` (oldest first)."""
    if better not in ("lower", "higher", None):
        raise ValueError(f"better must be 'lower', 'higher' or None, not {better!r}")
    known = [value for value in history if math.isfinite(value)][-LONGEST_HISTORY:]
    return judge_history(known, change_points(known), new, better, DEFAULT_MARGIN)[0]


def judge_history(
    values: list[float],
    points: list[int],
    new: Sequence[float],
    better: Better | None,
    margin: float,
) -> tuple[Judgement, list[Jump]]:
    """Judges `new` by `values`, whose change points are `points`. Also returns their jumps."""
    level, jumps = _current_level(values, points)
    age = len(values) - jumps[-1].place if jumps else len(values)
    judgement = judge_level(level[-age:] if age >= SHORTEST_LEVEL else level, new, better)
    if jumps and age < SHORTEST_LEVEL:
        if_undone = judge_level(jumps[-1].earlier, new, better)
        judgement = _soon_after_a_jump(judgement, if_undone, may_be_a_spike=age < _LASTING)
    is_seen = (judgement.threshold or 0) <= 2 * margin and abs(judgement.change or 0) < margin
    if judgement.verdict == "unchanged" and not is_seen:
        judgement = replace(judgement, verdict="inconclusive")
    return judgement, jumps


def _soon_after_a_jump(of_new: Judgement, of_old: Judgement, may_be_a_spike: bool) -> Judgement:
    """One judgement from those against both levels. A value that lies on either is no suspect."""
    if of_old.verdict == "unchanged" and may_be_a_spike:
        return of_old
    if of_new.verdict == of_old.verdict:
        return min(of_new, of_old, key=lambda judgement: abs(judgement.change or 0))
    is_doubtful = of_old.verdict == "unchanged" or may_be_a_spike
    return (
        replace(of_new, verdict="inconclusive")
        if is_doubtful and of_new.verdict != "unchanged"
        else of_new
    )


def _current_level(values: list[float], points: list[int]) -> tuple[list[float], list[Jump]]:
    """The recent values, with those before a jump moved to its level, so that it is no noise."""
    level: list[float] = []
    jumps: list[Jump] = []
    for place, value in enumerate(values):
        if jump := _jump_at(values, place, level):
            jumps.append(jump)
            level = _moved_to(level, jump.old, values[place:])
        elif place in points and not any(_jumps_soon(values, place, jumps)):
            level = []
        level = [*level, value][-_RECENT:]
    return level, jumps


def _jumps_soon(values: list[float], place: int, jumps: list[Jump]) -> list[bool]:
    """Which nearby places are jumps. A level's least length can put a change point a little off."""
    near = range(place + 1, min(place + SHORTEST_LEVEL, len(values)))
    before = values[place - SHORTEST_LEVEL : place]
    return [
        *(place - jump.place < SHORTEST_LEVEL for jump in jumps),
        *(_jump_at(values, at, [*before, *values[place:at]]) is not None for at in near),
    ]


def _jump_at(values: list[float], place: int, level: list[float]) -> Jump | None:
    since = values[place:]
    if len(level) < SHORTEST_LEVEL or not (min(since) > max(level) or max(since) < min(level)):
        return None
    first = judge_level(level, since[:1], "lower")
    is_moved = first.verdict != "unchanged" and first.old is not None
    return Jump(place, first.old or 0, level) if is_moved else None


def _moved_to(level: list[float], old: float, since: list[float]) -> list[float]:
    """The level, moved to the median of the values that stay near the first of `since`."""
    reach = abs(since[0] - old) / 2
    new = statistics.median(value for value in since[:_LASTING] if abs(value - since[0]) <= reach)
    is_positive = min(*level, new) > 0
    return [value * new / old if is_positive else value + new - old for value in level]


def judge_level(level: Sequence[float], new: Sequence[float], better: Better | None) -> Judgement:
    """Judges `new` against `level`, the history since its last change point."""
    recent = np.array(level[-_RECENT:], dtype=np.float64)
    values = np.array([value for value in new if math.isfinite(value)], dtype=np.float64)
    if not (len(recent) and len(values)):
        return Judgement("inconclusive")
    is_short = len(recent) < SHORTEST_LEVEL
    old = float(recent[-1] if is_short else np.median(recent[-10:]))
    change = float(np.median(values)) / old - 1 if old else None
    if is_short:
        return Judgement("inconclusive", change, old=old, samples=len(recent))
    is_positive = min(recent.min(), values.min()) > 0
    if is_positive:
        past, now = np.log(recent / old), np.log(values / old)
    else:
        size = abs(old) or np.abs(recent).max() or 1
        past, now = (recent - old) / size, (values - old) / size
    upwards = bool(np.median(now) > 0)
    # Fewer values give a less certain deviation.
    noise = _deviation(past if upwards else -past) * math.sqrt(_RECENT / len(past))
    least = max(SMALLEST_CHANGE, (_ALONE if len(now) == 1 else _CONFIRMED) * noise)
    # A value that the series has had lately is no news.
    above, below = max(least, past.max()), max(least, -past.min())
    reach = float(above if upwards else below)
    threshold = abs(math.expm1(min(reach if upwards else -reach, 700))) if is_positive else reach
    has_moved = now.min() > above or now.max() < -below
    verdict = moved(upwards, better) if has_moved else "unchanged"
    return Judgement(verdict, change, threshold=threshold, old=old, samples=len(recent))


def _deviation(values: Numbers) -> float:
    """The noise against a move upwards, of which one far spike downwards says nothing."""
    lowest, *rest = np.sort(values)
    of_rest = math.hypot(np.std(rest, ddof=1), _LEAST_NOISE)
    is_spike = lowest < np.median(rest) - _SPIKE * of_rest
    return of_rest if is_spike else math.hypot(values.std(ddof=1), _LEAST_NOISE)
