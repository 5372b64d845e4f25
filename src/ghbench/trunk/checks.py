"""Which stored checks still speak for a commit or for trunk. Nothing is judged here."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

from ghbench.model.result import Series
from ghbench.model.run import CaseRecord, Gate, Shard, judged_together
from ghbench.model.timeline import Rows, Timeline, TimelineRun

# A job that failed and was then taken out of the workflow must not keep trunk red for good.
_FORGOTTEN_AFTER = timedelta(days=35)


@dataclass
class Part:
    """One shard of a stored run."""

    entry: TimelineRun
    shard: Shard
    rows: Rows
    series: dict[int, Series]  # by number, in the order of the rows
    failed: list[CaseRecord]
    replaced: set[int] = field(default_factory=set)  # the series that a newer run has too

    @cached_property
    def testbeds(self) -> set[str]:
        return {series.testbed for series in self.series.values()}

    @property
    def absent(self) -> list[int]:
        """The gated series that have no value."""
        return [number for number in self.rows.without_value if self.series[number].gate]

    @property
    def regressed(self) -> list[int]:
        return self.judged("regressed")

    def judged(self, *verdicts: str) -> list[int]:
        stored = self.shard.gate.verdicts if self.shard.gate else {}
        numbers = enumerate(self.rows.series.tolist())
        return [number for row, number in numbers if row in stored and stored[row][0] in verdicts]

    def is_same_job(self, other: "Part") -> bool:
        is_apart = self.testbeds and other.testbeds and self.testbeds.isdisjoint(other.testbeds)
        return self.shard.name == other.shard.name and not is_apart

    def has_run(self, case: CaseRecord, earlier: "Part") -> bool:
        """Whether it ran the case again, where the earlier shard had run it."""
        if any(each.name == case.name for each in self.failed):
            return self.is_same_job(earlier)
        return any(
            case.name in (series.case, series.name)
            and series.suite == earlier.shard.suite
            and (series.testbed in earlier.testbeds or self.is_same_job(earlier))
            for series in self.series.values()
        )


@dataclass
class Check:
    """The shards of one run that were judged together, or those that nothing judged."""

    parts: list[Part]
    shortfalls: list[str] = field(default_factory=list)

    @property
    def entry(self) -> TimelineRun:
        return self.parts[0].entry

    @property
    def gate(self) -> Gate | None:
        return self.parts[0].shard.gate

    @property
    def failed(self) -> list[CaseRecord]:
        return [case for part in self.parts for case in part.failed]


def standing_checks(
    timeline: Timeline, runs: Sequence[TimelineRun], stopped: Collection[int] = ()
) -> list[Check]:
    """The checks of these runs that no later one has replaced, newest first."""
    standing, newer, measured = [], list[Part](), set[int]()
    for entry in reversed(runs):
        checks = list(_checks(timeline, entry))
        for check in checks:
            for part in check.parts:
                part.replaced = measured.intersection(part.series)
            if not newer or _stands(check, newer, stopped):
                standing.append(check)
        for part in (part for check in checks for part in check.parts):
            newer.append(part)
            measured.update(part.series)
    return standing


def _stands(check: Check, newer: Sequence[Part], stopped: Collection[int]) -> bool:
    """Whether what failed it has not run again. One that passed stands while any series does."""
    commit, latest = check.entry.commit, newer[0].entry
    if commit != latest.commit and latest.date - check.entry.date > _FORGOTTEN_AFTER:
        return False
    failing, others = list[bool](), list[bool]()
    for part in check.parts:
        # What a later commit's same job has dropped from its suite is gone, and not just old.
        again = [p for p in newer if p.entry.commit != commit and p.is_same_job(part)]
        whole = [set(p.shard.left_out) for p in again if p.shard.source]
        waits = {
            number: number not in part.replaced
            and number not in stopped
            and all(series.case in left_out for left_out in whole)
            for number, series in part.series.items()
        }
        others += waits.values()
        failing += [waits[n] for n in (*part.absent, *part.judged("regressed", "inconclusive"))]
        failing += [
            all(case.name in left_out for left_out in whole)
            and not any(each.has_run(case, part) for each in newer)
            for case in part.failed
        ]
        if not (part.series or part.failed):
            others.append(not any(each.is_same_job(part) for each in newer))
    has_passed = check.gate and check.gate.passed and not check.failed
    return any(failing) if failing and not has_passed else any(others)


def _checks(timeline: Timeline, entry: TimelineRun) -> Iterator[Check]:
    if not (outline := entry.outline):
        return
    failed, parts = outline.failed_cases, {}
    for shard, rows in zip(outline.shards, entry.shards, strict=True):
        series = {number: timeline.series[number] for number in rows.series.tolist()}
        own = [case for case in failed if case.shard == shard.name]
        parts[shard.name] = Part(entry, shard, rows, series, own)
    shortfalls = outline.shortfalls
    for names in judged_together(outline.shards):
        yield Check([parts[name] for name in names], shortfalls)
        shortfalls = []
