"""Whether two sets of values give a sign of a difference. It is less than proof."""

import math
import statistics
from collections.abc import Sequence

from ghbench.stats.student import t_quantile

# Launches that all lie this far apart differ, however few and noisy they are.
_PLAIN_GAP = math.log(4 / 3)
# What one launch a side must differ by, since it does not show the noise.
_LEAST_UNSEEN = math.log(1.05)


def sign_of_change(old: Sequence[float], new: Sequence[float], least: float, risk: float) -> int:
    """1 for a rise of more than `least`, -1 for such a fall, and 0 for no sign of either.

    Equal sides give each sign with a probability of about `risk`. This is Yuen's t test, which
    trims a fifth from each end, so that a spike neither makes a sign nor hides one.
    """
    is_log, size = min(*old, *new) > 0, max(map(abs, (*old, *new))) or 1
    before, after = (sorted(math.log(v) if is_log else v / size for v in s) for s in (old, new))
    kept = [side[len(side) // 5 : len(side) - len(side) // 5] for side in (before, after)]
    difference = statistics.fmean(kept[1]) - statistics.fmean(kept[0])
    reach = _LEAST_UNSEEN
    if freedom := len(kept[0]) + len(kept[1]) - 2:
        squares = sum(map(_winsorized_squares, (before, after), kept))
        error = math.sqrt(squares / freedom * sum(1 / len(side) for side in kept))
        reach = error * t_quantile(risk, freedom)
    gap = max(kept[1][0] - kept[0][-1], kept[0][0] - kept[1][-1])
    if gap > _PLAIN_GAP or abs(difference) > reach:
        return 0 if abs(difference) <= math.log1p(least) else 1 if difference > 0 else -1
    return 0


def _winsorized_squares(values: list[float], kept: list[float]) -> float:
    pulled_in = [min(max(value, kept[0]), kept[-1]) for value in values]
    mean = statistics.fmean(pulled_in)
    return sum((value - mean) ** 2 for value in pulled_in)
