"""Student's t distribution, for whole degrees of freedom."""

import functools
import math


def t_tail(t: float, freedom: int) -> float:
    """The probability of a value above `t`. It has a closed form."""
    angle = math.atan(t / math.sqrt(freedom))
    odd, cosine = freedom % 2, math.cos(angle)
    term, total = cosine**odd, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    within = math.sin(angle) * total
    return (1 - ((angle + within) * 2 / math.pi if odd else within)) / 2


@functools.cache
def t_quantile(tail: float, freedom: int) -> float:
    """The value that is exceeded with this probability."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if t_tail(math.tan(middle), freedom) > tail else (low, middle)
    return math.tan(low)
