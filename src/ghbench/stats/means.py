"""The average change of each metric."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable

from pydantic import Field

from ghbench.model.base import Model


class MetricMean(Model):
    metric: str
    change: float = Field(description="The geometric mean of new / old, less 1.")
    series: int


def metric_means(changes: Iterable[tuple[str, float | None]]) -> list[MetricMean]:
    """The geometric mean of each metric's changes, from pairs of a metric and a change."""
    logs = defaultdict(list)
    for metric, change in changes:
        if change is not None and change > -1:
            logs[metric].append(math.log1p(change))
    return [
        MetricMean(metric=metric, change=math.expm1(statistics.fmean(own)), series=len(own))
        for metric, own in logs.items()
    ]
