"""What another run says of a series."""

from typing import Any

from ghbench.model.result import Result
from ghbench.model.run import DEFAULT_MARGIN
from ghbench.model.verdict import Cause, Evidence
from ghbench.stats.repeats import interval_of_repeats
from ghbench.stats.verdict import SMALLEST_CHANGE
from ghbench.verdict.likeness import other_unit, work_difference
from ghbench.verdict.rule import WIDE_SLOWDOWN

_UNCHANGED_RISK = 0.025


def against_run(result: Result, other: Result, share: float) -> Evidence:
    old, new = other.clean_values, result.clean_values
    if other.unit != result.unit:
        return Evidence(cause=other_unit(other, result))
    if other.value is None or other.statistic != result.statistic:
        return Evidence(shows="new")
    if difference := work_difference(other.work, result.work, share, unseen=WIDE_SLOWDOWN):
        return Evidence(old=other.value, cause=difference)
    if other.disturbance or min(len(old), len(new)) < 2:
        names = (other.disturbance,) if other.disturbance else ()
        return Evidence(old=other.value, cause=Cause(kind="one-launch", names=names))
    known: dict[str, Any] = {"evidence": "repeats", "old": other.value}
    if max(map(abs, plain := interval_of_repeats(old, new, _UNCHANGED_RISK))) < DEFAULT_MARGIN:
        return Evidence(**known, shows="same", interval=plain, threshold=DEFAULT_MARGIN)
    low, high = interval_of_repeats(old, new, share)
    known |= {"interval": (low, high), "threshold": SMALLEST_CHANGE + (high - low) / 2}
    if result.better and max(low, -high) > SMALLEST_CHANGE:
        return Evidence(
            **known, shows="worse" if (low > 0) == (result.better == "lower") else "better"
        )
    return Evidence(**known, cause=Cause(kind="noisy"))
