"""Which parts of a profile differ by more than captures of the same code do.

Each array has a row for each capture, and a column for each part. The old side's rows come first.
"""

import math
from typing import NamedTuple

import numpy as np

from ghbench.stats.student import t_quantile

FALSE_ALARMS = 0.02  # of all the parts together
LEAST_OF_TOTAL, LEAST_OF_PART = 0.005, 0.02
_CROWD = 5  # so many parts show the speed of the machine, and the usual noise of a part
_BORROWED_FREEDOM = 4
_MANY_CALLS = 0.05  # fewer may be one cheap call, beside a time that moved by chance


class Differences(NamedTuple):
    stands_out: np.ndarray  # for each part
    speeds: np.ndarray  # what each capture's times are to be divided by


def shows_noise(old: int, new: int) -> bool:
    return old > 0 and old + new >= 4


def differences(seconds: np.ndarray, calls: np.ndarray, old: int) -> Differences:
    total = seconds.sum(axis=1).mean()
    speeds = _speeds(seconds, old)
    evened = seconds / speeds[:, None]
    before, after = evened[:old].mean(axis=0), evened[old:].mean(axis=0)
    is_large = np.maximum(before, after) >= LEAST_OF_TOTAL * total
    matters = abs(after - before) >= np.maximum(LEAST_OF_TOTAL * total, LEAST_OF_PART * before)
    # Where most parts got slower, the others must not seem to have got faster.
    has_fallen = seconds[old:].mean(axis=0) < (1 - LEAST_OF_PART) * seconds[:old].mean(axis=0)
    matters &= (after > before) | has_fallen

    # The offset gives an absent part a logarithm.
    shift, error = _shift(np.log(evened + total / 1000), old)
    freedom, tested = len(seconds) - 2, max(int(is_large.sum()), 1)
    if tested >= _CROWD:  # a few captures can agree by chance, so no part counts as very quiet
        error, freedom = np.maximum(error, np.median(error[is_large])), freedom + _BORROWED_FREEDOM
    is_clear = abs(shift) > t_quantile(FALSE_ALARMS / 2 / tested, freedom) * error

    # Calls that are steady on each side have no noise, so they prove that the work has changed.
    is_steady = (np.ptp(calls[:old], axis=0) == 0) & (np.ptp(calls[old:], axis=0) == 0)
    added = calls[-1] - calls[0]
    is_much = (abs(added) >= _MANY_CALLS * calls[0]) | (abs(shift) > 2 * error)
    follows_calls = is_steady & is_much & (added * (after - before) > 0)
    return Differences(matters & (is_clear | follows_calls), speeds)


def has_grown(seconds: np.ndarray, old: int) -> bool:
    """Whether one time, with a value for each capture, rose by more than its own noise."""
    shift, error = _shift(seconds, old)
    return bool(shift > t_quantile(FALSE_ALARMS, len(seconds) - 2) * error)


def _speeds(seconds: np.ndarray, old: int) -> np.ndarray:
    """How slow the machine was in each capture, going by the typical part.

    It is 1 throughout where that cannot be told, or where the sides differ in it beyond doubt.
    """
    everywhere = seconds.min(axis=0) > seconds.sum(axis=1).mean() / 1000
    if everywhere.sum() < _CROWD:
        return np.ones(len(seconds))
    logs = np.log(seconds[:, everywhere])
    levels = np.median(logs - logs.mean(axis=0), axis=1)
    shift, error = _shift(levels, old)
    if abs(shift) > t_quantile(FALSE_ALARMS / 4, len(seconds) - 2) * error:
        return np.ones(len(seconds))
    speeds: np.ndarray = np.exp(levels) / np.exp(levels).mean()
    return speeds


def _shift(values: np.ndarray, old: int) -> tuple[np.ndarray, np.ndarray]:
    """The new mean less the old, and its standard error."""
    before, after = values[:old], values[old:]
    squares = before.var(axis=0) * len(before) + after.var(axis=0) * len(after)
    scale = math.sqrt((1 / len(before) + 1 / len(after)) / (len(values) - 2))
    return after.mean(axis=0) - before.mean(axis=0), np.sqrt(squares) * scale
