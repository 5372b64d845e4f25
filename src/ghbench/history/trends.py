"""Turns runs, which hold many series, into trends, which hold many runs."""

from collections.abc import Iterable, Iterator

from ghbench.history.reader import StoredRun
from ghbench.model.result import Series, SeriesKey
from ghbench.model.trend import Trend


def points(run: StoredRun) -> Iterator[tuple[SeriesKey, Series, float, float | None]]:
    """Each series of the run with its value and deviation, without the disturbed ones."""
    for shard, layout in run.newest_attempts:
        rows = zip(layout, shard.values, shard.deviations, strict=True)
        for row, ((key, series), value, deviation) in enumerate(rows):
            if value is not None and row not in shard.disturbed:
                yield key, series, value, deviation


def gather(newest_first: Iterable[StoredRun]) -> list[Trend]:
    """The trend of each series, on the scale of its newest value. Other scales are left out."""
    trends: dict[SeriesKey, Trend] = {}
    for run in newest_first:
        for key, series, value, deviation in points(run):
            trend = trends.get(key) or trends.setdefault(key, Trend(series))
            if series.scale == trend.series.scale:
                trend.runs.append(run.header)
                trend.values.append(value)
                trend.deviations.append(deviation)
    return [newest_last(trend) for trend in trends.values()]


def newest_last(trend: Trend) -> Trend:
    return Trend(trend.series, trend.runs[::-1], trend.values[::-1], trend.deviations[::-1])
