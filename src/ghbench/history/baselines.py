"""Finds each series' earlier values, reading no further back than one of them needs."""

import statistics
from collections.abc import Callable

from ghbench.errors import abridge, counted
from ghbench.history import order
from ghbench.history.accepted import accepted_steps
from ghbench.history.names import TRUNK, RunName
from ghbench.history.reader import Reader, StoredRun
from ghbench.history.renaming import without_clashes
from ghbench.history.trends import gather, newest_last, points
from ghbench.model.evidence import Environment
from ghbench.model.result import Series, SeriesKey
from ghbench.model.run import Gate, Run
from ghbench.model.trend import Trend
from ghbench.verdict.baseline import Baseline, Latest

# The search ends after this many runs.
MOST_RUNS = 2_000
# A series with some values is taken to have begun where this many runs in a row lack it.
LONGEST_GAP = 400
_RUNS_OF_WORK = 4

Ancestors = Callable[[], list[str] | None]
Scope = tuple[str, str, str]  # source, suite and testbed


def find_baseline(
    reader: Reader,
    names: list[RunName],
    run: Run,
    ancestors: Ancestors,
    depth: int,
    branch: str | None = None,
) -> Baseline:
    """The run's baseline from `names` (newest first). With `branch`, only its runs join trunk."""
    if not names:
        return Baseline()
    notes = []
    ancestry = ancestors()
    if branch:
        apart = order.along(ancestry or [], [name for name in names if name.area != TRUNK])
        own = {
            each.name for each in reader.runs(apart[: 2 * depth]) if each.is_usual_run_of(branch)
        }
        if not (names := [name for name in names if name.area == TRUNK or name in own]):
            return Baseline()
        branch = branch if own else None
    related = order.along(ancestry or [], names)
    if not related:
        unknown = "The commit's ancestors are unknown"
        reason = "No stored run is at an ancestor of the commit" if ancestry else unknown
        notes.append(f"{reason}, so the baseline is ordered by date.")
    candidates = related or names

    # A branch may still use a name that the history has left behind.
    now = without_clashes(run.results, [reader.today(result) for result in run.results])
    today = [
        old if new is old else old.model_copy(update=new.series_fields())
        for old, new in zip(run.results, now, strict=True)
    ]
    keys = {old.key: new.key for old, new in zip(run.results, today, strict=True)}
    run = run.model_copy(update={"results": today})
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
    found = ((old, search.trends[key]) for old, key in keys.items())
    trends = {old: newest_last(trend) for old, trend in found if trend.values}
    latest = _latest(reader, search.runs, run)
    return Baseline(
        latest={old: latest[key] for old, key in keys.items() if key in latest},
        branch=branch,
        is_damaged=bool(reader.damaged),
        trends=trends,
        accepted=list(
            accepted_steps(reader.acceptances(), trends, run, candidates, ancestry or [])
        ),
        gone=_gone(run, search.runs, depth),
        other_units=list(search.other_units.values()),
        environments=_environments(reader, search.runs, {result.testbed for result in run.results}),
        notes=[*notes, *search.unit_notes(), *search.statistic_notes(), *reader.damaged.values()],
    )


def _latest(reader: Reader, runs: list[StoredRun], run: Run) -> dict[SeriesKey, Latest]:
    found: dict[SeriesKey, Latest] = {}
    # How many more runs each series is looked for in. Its work needs several to show its spread.
    wanted = {result.key: _RUNS_OF_WORK if result.work else 1 for result in run.results}
    for stored in runs:
        for columns, layout in stored.newest_attempts:
            if not (rows := [(n, *row) for n, row in enumerate(layout) if wanted.get(row[0])]):
                continue
            details = stored.details_of(columns.name)
            environment = reader.environments([columns.environment]).get(columns.environment)
            gate = details.shard.get("gate")
            steps = Gate.model_validate(gate).earlier_steps if gate else []
            for row, key, series in rows:
                wanted[key] -= 1
                if key not in found:
                    definition = environment.definitions.get(series.case) if environment else None
                    found[key] = Latest(definition, {}, [step for step in steps if step.key == key])
                for name, amounts in details.results[row].get("work", {}).items():
                    found[key].work.setdefault(name, []).append(statistics.median(amounts))
    return found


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
        self.other_units: dict[SeriesKey, Trend] = {}
        self.other_statistics: dict[SeriesKey, Series] = {}

    def take(self, run: StoredRun) -> None:
        self.runs.append(run)
        for key, series, value, deviation in points(run):
            trend = self.trends.get(key)
            if not trend or len(trend.values) >= self.depth:
                continue
            if series.unit != trend.series.unit:
                self.other_units.setdefault(key, Trend(series, values=[value]))
                self._last_seen.setdefault(key, len(self.runs))
                continue
            if series.statistic != trend.series.statistic:
                self.other_statistics[key] = trend.series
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

    def statistic_notes(self) -> list[str]:
        young = [s for key, s in self.other_statistics.items() if len(self.trends[key].values) < 8]
        note = "ghbench used to take the median of their steps, so those values are left out."
        return [f"{abridge(each.label for each in young)}: {note}"] if young else []

    def unit_notes(self) -> list[str]:
        changed = [
            (self.trends[key].series, old.series.unit) for key, old in self.other_units.items()
        ]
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
