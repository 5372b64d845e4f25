"""Finds what the page shows: the newest word on each series, with the verdict that it was given."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ghbench.history.history import History
from ghbench.model.result import Series, SeriesKey
from ghbench.model.run import DEFAULT_MARGIN, CaseRecord, Run, judged_together
from ghbench.model.trend import Trend
from ghbench.report.comparison import headline
from ghbench.report.latest import Check, Latest, Row
from ghbench.verdict.baseline import Baseline
from ghbench.verdict.comparison import Comparison, compare


def find_latest(
    history: History,
    run: Run,
    trends: Sequence[Trend],
    trunk_only: bool,
    comparison: Comparison | None = None,
) -> Latest:
    """`run` with the runs that it does not replace. `comparison` is its own, if just made."""
    gathering = _Gathering(Latest(run), lambda series: history.reader.today(series).key, trends)
    own = (
        [Check(run, comparison, run.shortfalls)]
        if comparison
        else _checks(history, run, trunk_only)
    )
    gathering.add(run, own)
    for other in history.beside(run, trunk_only):
        if gathering.is_news(other):
            gathering.add(other, _checks(history, other, trunk_only))
    return gathering.latest


class _Gathering:
    """Takes runs from the newest on, and keeps what no newer one has replaced."""

    def __init__(
        self, latest: Latest, key_of: Callable[[Series], SeriesKey], trends: Sequence[Trend]
    ) -> None:
        self.latest, self._key_of = latest, key_of
        self._trends = {trend.series.key: trend for trend in trends}
        self._seen: set[SeriesKey] = set()
        self._newer: list[tuple[Run, Run]] = []  # each shard, and its whole run

    def is_news(self, run: Run) -> bool:
        has_series = any(self._key_of(result) not in self._seen for result in run.results)
        return has_series or any(map(self._failures, run.split_into_shards()))

    def add(self, run: Run, checks: Sequence[Check]) -> None:
        for check in checks:
            rows = list(self._rows(check))
            parts = check.run.split_into_shards()
            failures = [case for part in parts for case in self._failures(part)]
            own = [row for row in rows if row.check is check]
            if failures or (own and not _is_answered(check, own)) or run is self.latest.run:
                self.latest.checks.append(check)
            self.latest.rows += rows
            self.latest.failures += [(check, case) for case in failures]
        self._newer += [(part, run) for part in run.split_into_shards()]

    def _rows(self, check: Check) -> Iterator[Row]:
        outcomes = {outcome.key: outcome for outcome in check.outcomes}
        for part in check.run.split_into_shards():
            cases, gone = self._newer_cases(part), self._removal(part)
            for result in filter(self._claim, part.results):
                name = result.case or result.name
                run, case = cases.get(name) or cases.get(result.name) or (None, None)
                if run and case and case.status != "ok":
                    yield Row(result, run, status=case.status)
                elif gone(name):
                    self.latest.removed.append(result)
                else:
                    outcome = outcomes.get(result.key)
                    before = self._before(result, check.run)
                    status = "ok" if result.values else "missing"
                    yield Row(result, check.run, status, check, result, outcome, before)
        failed = {case.name: case.status for case in check.run.failed_cases}
        for outcome in filter(self._claim, outcomes.values()):
            if outcome.verdict == "removed":
                self.latest.removed.append(outcome)
            else:
                status = failed.get(outcome.case or outcome.name, "missing")
                yield Row(outcome, check.run, status, check, outcome=outcome)

    def _claim(self, series: Series) -> bool:
        is_new = (key := self._key_of(series)) not in self._seen
        self._seen.add(key)
        return is_new

    def _failures(self, part: Run) -> list[CaseRecord]:
        cases, gone = self._newer_cases(part), self._removal(part)
        return [case for case in part.failed_cases if not (case.name in cases or gone(case.name))]

    def _newer_cases(self, part: Run) -> dict[str, tuple[Run, CaseRecord | None]]:
        """The cases that ran again where this shard ran, each with its newest ending."""
        found: dict[str, tuple[Run, CaseRecord | None]] = {}
        for newer, run in reversed(self._newer):
            if _same_place(newer, part):
                found |= {result.name: (run, None) for result in newer.results}
                found |= {case.name: (run, case) for case in newer.cases}
        return found

    def _removal(self, part: Run) -> Callable[[str], bool]:
        """A test of whether a later commit's suite has no more of a case than it measured."""
        arguments = part.shards[0].arguments
        spared = [
            run.left_out.union(*(shard.unaffected for shard in run.shards))
            for newer, run in self._newer
            if arguments
            and newer.shards[0].arguments == arguments
            and _same_place(newer, part)
            and (run.commit_sha != part.commit_sha or run.dirty or part.dirty)
            and not run.shortfalls
        ]
        return lambda case: any(case not in names for names in spared)

    def _before(self, series: Series, run: Run) -> float | None:
        """The series' last value on trunk from before this run."""
        trend = self._trends.get(self._key_of(series))
        if not (trend and trend.series.scale == series.scale and run.run_date):
            return None
        dated = zip(trend.runs, trend.values, strict=True)
        earlier = [value for at, value in dated if at.run_date and at.run_date < run.run_date]
        return earlier[-1] if earlier else None


def _is_answered(check: Check, left: Sequence[Row]) -> bool:
    """Whether later runs have measured again all that a check held against its run."""
    had_faults = check.run.failed_cases or any(each.fails_from for each in check.outcomes)
    has_faults = any(row.outcome and row.outcome.fails_from for row in left)
    is_explained = check.comparison or not check.gate
    return bool(had_faults and is_explained and not (has_faults or check.shortfalls))


def _same_place(one: Run, other: Run) -> bool:
    """Whether two shards ran one suite on one testbed. A failed one's name has it."""
    a, b = one.shards[0], other.shards[0]
    if (a.source, a.suite) != (b.source, b.suite):
        return False
    here, there = ({(r.suite, r.testbed) for r in part.results} for part in (one, other))
    if here and there:
        return bool(here & there)
    words = (b if here else a).name.split()
    return a.name == b.name or any(testbed in words for _, testbed in here | there)


def _checks(history: History, run: Run, trunk_only: bool) -> list[Check]:
    """The run, split as it was judged: whole, or by the jobs that each judged their own shard."""
    parts = {part.shards[0].name: part for part in run.split_into_shards()}
    groups = [[parts[name] for name in names] for names in judged_together(run.shards)]
    wholes = [_joined(run, group) for group in groups] if len(groups) > 1 else [run]
    first, *rest = (_explained(history, whole, trunk_only) for whole in wholes)
    return [replace(first, shortfalls=run.shortfalls), *rest]


def _joined(run: Run, parts: Sequence[Run]) -> Run:
    return Run(
        **run.header_fields(),
        shards=[part.shards[0] for part in parts],
        results=[result for part in parts for result in part.results],
        cases=[case for part in parts for case in part.cases],
    )


def _explained(history: History, run: Run, trunk_only: bool) -> Check:
    """The stored verdict. The baseline of its day gives its reasons, if they add up to it."""
    if not (gate := Check(run).gate):
        return Check(run)
    baseline = Baseline()
    if not run.is_wholly_paired:
        baseline = history.baseline(run, lambda: None, trunk_only=trunk_only, before=run.run_date)
        baseline.notes, baseline.store = [], history.arguments
    margin = min(DEFAULT_MARGIN, gate.max_change or DEFAULT_MARGIN)
    comparison = compare(run, baseline, gate.max_change, margin)
    comparison.accepted_by = gate.accepted_by
    return Check(run, comparison if headline(comparison) == gate.headline else None)
