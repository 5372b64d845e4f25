"""The one number that is taken, where a tool gives several."""

import statistics
from collections.abc import Callable, Mapping
from typing import Literal

from ghbench.errors import BadInput

Reduction = Literal["median", "mean", "min", "max", "sum", "last"]

REDUCERS: dict[str, Callable[[list[float]], float]] = {
    "median": statistics.median,
    "mean": statistics.fmean,
    "min": min,
    "max": max,
    "sum": sum,
    "last": lambda samples: samples[-1],
}
CENTRAL = (None, "median", "mean")  # a spread says nothing about the others


def chosen(wanted: Reduction, given: Mapping[str, object], samples: list[float]) -> object:
    """The tool's own figure for the statistic, or else that of its samples."""
    if given.get(wanted) is not None:
        return given[wanted]
    if samples:
        return REDUCERS[wanted](samples)
    if not (known := [name for name, value in given.items() if value is not None]):
        return None
    raise BadInput(f"`reduce` asks for the {wanted}, and it gives only the {', '.join(known)}")
