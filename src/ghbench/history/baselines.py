"""Finds each series' earlier values, reading no further back than one of them needs."""

from collections.abc import Callable

from ghbench.compare.baseline import Baseline
from ghbench.errors import abridge, counted
from ghbench.history import order
from ghbench.history.names import RunName
from ghbench.history.reader import Reader, StoredRun
from ghbench.history.trends import gather, newest_last, points
from ghbench.model.evidence import Environment
from ghbench.model.result import Series, SeriesKey
from ghbench.model.run import Run
from ghbench.model.trend import Trend

# The search ends after this many runs.
MOST_RUNS = 2_000
# A series with some values is taken to have begun where this many runs in a row lack it.
LONGEST_GAP = 400

Ancestors = Callable[[], list[str] | None]
Scope = tuple[str, str, str]  # source, suite and testbed


def find_baseline(
    reader: Reader, names: list[RunName], run: Run, ancestors: Ancestors, depth: int
) -> Baseline:
    """`names` are the runs to choose from, newest first."""
    if not names:
        return Baseline()
    notes = []
    ancestry = ancestors()
    related = order.along(ancestry or [], names)
    if not related:
        unknown = "The commit's ancestors are unknown"
        reason = "No stored run is at an ancestor of the commit" if ancestry else unknown
        notes.append(f"{reason}, so the baseline is ordered by date.")
    candidates = related or names

    # A branch may still use a name that the history has left behind.
    today = [
        result.model_copy(update=reader.today(result).series_fields()) for result in run.results
    ]
    keys = {old.key: new.key for old, new in zip(run.results, today, strict=True)}
    if len(set(keys.values())) == len(keys):
        run = run.model_copy(update={"results": today})
    else:
        keys = {key: key for key in keys}
    search = _Search(run, depth)
    for batch in order.batches(candidates[:MOST_RUNS], depth):
        for earlier in order.newest_first(reader, batch, by_commit=bool(related)):
            search.take(earlier)
        if batch[-1] == candidates[-1] or not search.wants_more(reader):
            break
    else:
        if unfound := search.unfound(reader):
            notes.append(
                f"Only the newest {MOST_RUNS:,} runs were searched, and they lack "
                f"{abridge(series.label for series in unfound)}."
            )
    trends = {own: search.trends[key] for own, key in keys.items()}
    return Baseline(
        trends={key: newest_last(trend) for key, trend in trends.items() if trend.values},
        gone=_gone(run, search.runs, depth),
        environments=_environments(reader, search.runs, {result.testbed for result in run.results}),
        notes=[*notes, *search.unit_notes(), *reader.damaged.values()],
    )


def _environments(
    reader: Reader, runs: list[StoredRun], testbeds: set[str]
) -> dict[str, Environment]:
    paths: dict[str, str] = {}
    for shard, layout in (each for run in runs for each in run.newest_attempts):
        if layout and layout[0][0].testbed in testbeds:
            paths.setdefault(layout[0][0].testbed, shard.environment)
    found = reader.environments(paths.values())
    return {testbed: found[path] for testbed, path in paths.items() if path in found}


class _Search:
    def __init__(self, run: Run, depth: int) -> None:
        self.depth = depth
        self.trends = {
            result.key: Trend(Series(**result.series_fields())) for result in run.results
        }
        self.runs: list[StoredRun] = []
        self._last_seen: dict[SeriesKey, int] = {}
        self._other_units: dict[SeriesKey, str] = {}

    def take(self, run: StoredRun) -> None:
        self.runs.append(run)
        for key, series, value, deviation in points(run):
            trend = self.trends.get(key)
            if not trend or len(trend.values) >= self.depth:
                continue
            if series.unit != trend.series.unit:
                self._other_units.setdefault(key, series.unit)
                self._last_seen.setdefault(key, len(self.runs))
                continue
            self._last_seen[key] = len(self.runs)
            trend.runs.append(run.header)
            trend.values.append(value)
            trend.deviations.append(deviation)

    def wants_more(self, reader: Reader) -> bool:
        return any(
            len(self.trends[key].values) < self.depth and len(self.runs) - seen < LONGEST_GAP
            for key, seen in self._last_seen.items()
        ) or bool(self.unfound(reader))

    def unfound(self, reader: Reader) -> list[Series]:
        """The series that some stored run holds, though none of those read so far."""
        unseen = [key for key in self.trends if key not in self._last_seen]
        known = reader.known_series() if unseen else set()
        return [self.trends[key].series for key in unseen if key in known]

    def unit_notes(self) -> list[str]:
        changed = [(self.trends[key].series, unit) for key, unit in self._other_units.items()]
        if not changed:
            return []
        listed = abridge(f"{new.label} (was '{old}', now '{new.unit}')" for new, old in changed)
        return [
            f"Earlier values in another unit are left out for {counted(len(changed), 'series')}: "
            f"{listed}."
        ]


def _gone(run: Run, earlier: list[StoredRun], depth: int) -> list[Trend]:
    """What the last run of the same suite file on the same testbed had, and this one lacks."""
    sources = {shard.name: shard.source for shard in run.shards}
    scopes: set[Scope] = {(sources[r.shard], r.suite, r.testbed) for r in run.results}
    present = {result.key for result in run.results}
    left_out, removed = run.left_out, set()
    for stored in earlier:
        met = set()
        for shard, layout in stored.newest_attempts:
            for key, series in layout:
                if (scope := (shard.source, key.suite, key.testbed)) in scopes:
                    met.add(scope)
                    if (
                        series.gate
                        and key not in present
                        and (series.case or series.name) not in left_out
                    ):
                        removed.add(key)
        if not (scopes := scopes - met):
            break
    trends = [trend for trend in gather(earlier) if trend.series.key in removed] if removed else []
    return [
        Trend(t.series, t.runs[-depth:], t.values[-depth:], t.deviations[-depth:]) for t in trends
    ]
