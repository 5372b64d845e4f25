"""Judges new values against a series' own recent noise."""

import math
from collections.abc import Sequence

import numpy as np

from ghbench.model.units import Better
from ghbench.stats.steps import SHORTEST_LEVEL, Numbers, change_points
from ghbench.stats.verdict import SMALLEST_CHANGE, Judgement, moved

LONGEST_HISTORY = 60
_RECENT = 15
_LEAST_NOISE = 0.004
# In standard deviations. Spikes seldom come twice, so values that agree need less.
_ALONE, _CONFIRMED = 4.8, 2.5
_SPIKE = 10


def judge(history: Sequence[float], new: Sequence[float], better: Better | None) -> Judgement:
    """`history` is oldest first. `new` are values from separate runs, which must all agree."""
    if better not in ("lower", "higher", None):
        raise ValueError(f"better must be 'lower', 'higher' or None, not {better!r}")
    known = [value for value in history if math.isfinite(value)][-LONGEST_HISTORY:]
    return judge_level(known[max(change_points(known), default=0) :], new, better)


def judge_level(level: Sequence[float], new: Sequence[float], better: Better | None) -> Judgement:
    """`level` is the history since its last change point."""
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
    """For a move upwards, of which one far spike downwards says nothing."""
    lowest, *rest = np.sort(values)
    of_rest = math.hypot(np.std(rest, ddof=1), _LEAST_NOISE)
    is_spike = lowest < np.median(rest) - _SPIKE * of_rest
    return of_rest if is_spike else math.hypot(values.std(ddof=1), _LEAST_NOISE)
