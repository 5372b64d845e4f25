"""The one fold. A failure stands until that very thing has passed, or has left the suite."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from ghbench.model.check import Said
from ghbench.model.result import Result, Series, SeriesKey
from ghbench.model.run import CaseRecord
from ghbench.standing.facts import Fact, Part

# A job that was taken out of the workflow must not keep trunk red, or its values shown, for good.
FORGOTTEN_AFTER = timedelta(days=35)

Today = Callable[[Series, datetime], Series]  # a series of that date under its present name
Level = Literal["failed", "warned", "passed", "complete"]
WORST_FIRST: tuple[Level, ...] = ("failed", "warned", "passed", "complete")


class Objection(NamedTuple):
    """What a check held against a series."""

    fact: Fact
    said: Said
    is_failure: bool  # and no mere warning


@dataclass(frozen=True)
class SeriesState:
    series: Series
    fact: Fact  # the newest word on it
    part: Part | None  # the shard that last reported it
    status: str  # ok, missing, or how its case has ended
    result: Result | None = None
    said: Said | None = None
    objection: Objection | None = None


class Failure(NamedTuple):
    fact: Fact
    part: Part
    case: CaseRecord


class CheckState(NamedTuple):
    fact: Fact
    level: Level
    failures: list[CaseRecord]
    shortfalls: list[str]


@dataclass
class Standing:
    checks: list[CheckState] = field(default_factory=list)  # newest first
    series: dict[SeriesKey, SeriesState] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    removed: dict[SeriesKey, Series] = field(default_factory=dict)  # by the newest commit

    @property
    def level(self) -> Level:
        return min((each.level for each in self.checks), key=WORST_FIRST.index, default="complete")


def fold(facts: Sequence[Fact], today: Today) -> Standing:
    """What stands after these facts, which come oldest first."""
    newest = max((fact.check.date for fact in facts), default=None)
    kept = [
        fact
        for fact in facts
        if fact.commit == facts[-1].commit
        or (newest and newest - fact.check.date <= FORGOTTEN_AFTER)
    ]
    state, whole = Standing(), list[Fact]()
    for before, fact in zip([None, *kept], kept, strict=False):
        if before and before.commit != fact.commit:
            state.removed = {}
        _Step(state, fact, today).take()
        whole = [each for each in whole if not _redoes(fact, each)] + [fact] * _stands_whole(fact)
    found = (_check_state(state, fact, fact in whole, fact is kept[-1]) for fact in reversed(kept))
    state.checks = [each for each in found if each]
    return state


@dataclass
class _Step:
    state: Standing
    fact: Fact
    today: Today

    def take(self) -> None:
        fact, state = self.fact, self.state
        reported = [(part, *each) for part in fact.parts for each in part.results()]
        keys = {self._key(result) for _, result, _ in reported}
        state.failures = [
            each for each in state.failures if not self._ending(each.part, each.case.name)
        ]
        for key, old in [each for each in state.series.items() if each[0] not in keys]:
            self._not_reported(key, old)
        for part, result, said in reported:
            status = "ok" if result.values else "missing"
            self._put(SeriesState(result, fact, part, status, result, said))
        for series, said in fact.check.absent:
            self._absent(series, said)
        state.failures += [Failure(fact, p, c) for p in fact.parts for c in p.run.failed_cases]

    def _key(self, series: Series) -> SeriesKey:
        return self.today(series, self.fact.check.date).key

    def _ending(self, earlier: Part, *names: str) -> str | None:
        """What has become of a case of that shard: its status, `removed`, or None for no news."""
        alike = [part for part in self.fact.parts if part.place.scope == earlier.place.scope]
        here = [part.endings for part in alike if part.place.meets(earlier.place)]
        if found := next((own[name] for name in names for own in here if name in own), None):
            return found
        # A shard that a suite made names every case of that suite, but no test inside a case.
        listed = self.fact.left_out.union(*(part.endings for part in alike))
        is_a_case = any(case.order and case.name in names for case in earlier.run.cases)
        may_be_spared = not (is_a_case or self.fact.left_out.isdisjoint(earlier.endings))
        is_gone = earlier.shard.source and alike and listed.isdisjoint(names) and not may_be_spared
        return "removed" if is_gone and (here or is_a_case) else None

    def _not_reported(self, key: SeriesKey, old: SeriesState) -> None:
        names = filter(None, (old.series.name, old.series.case))
        ending = old.part and self._ending(old.part, *names)
        if ending in ("ok", "removed"):
            self.state.removed[key] = self.state.series.pop(key).series
        elif ending:
            self.state.series[key] = replace(
                old, fact=self.fact, status=ending, result=None, said=None
            )

    def _absent(self, series: Series, said: Said) -> None:
        key, ending = self._key(series), self.fact.run.failed_cases
        old = self.state.series.get(key)
        if said.state == "removed":
            self.state.series.pop(key, None)
            self.state.removed[key] = series
            return
        status = next((c.status for c in ending if c.name in (series.name, series.case)), "missing")
        self._put(SeriesState(series, self.fact, old.part if old else None, status, None, said))

    def _put(self, new: SeriesState) -> None:
        check, said, key = self.fact.check, new.said, self._key(new.series)
        old, objection = self.state.series.get(key), None
        if said and said.fails_from and not check.accepted_by:
            objection = Objection(self.fact, said, check.fails_for(said))
        elif new.result and new.series.gate and not (new.result.values or check.is_judged):
            objection = Objection(self.fact, Said(state="no value"), True)
        # A value that nothing has judged has not passed.
        was_judged = old and old.objection and old.objection.fact.check.is_judged
        if old and was_judged and not check.is_judged and old.status == "ok":
            objection = old.objection
        self.state.removed.pop(key, None)
        self.state.series[key] = replace(new, objection=objection)


def _objections(fact: Fact) -> Iterable[Said]:
    own = (said for part in fact.parts for said in part.verdicts.values())
    return (said for said in (*own, *(s for _, s in fact.check.absent)) if said.fails_from)


def _has_named_failures(fact: Fact) -> bool:
    return bool(fact.run.failed_cases) or any(map(fact.check.fails_for, _objections(fact)))


def _stands_whole(fact: Fact) -> bool:
    """Whether it says something of its job that it says of no series and no case."""
    is_of_an_output = any(output.is_changed for output in fact.run.outputs)
    is_unexplained = fact.check.exit_status and (is_of_an_output or not _has_named_failures(fact))
    return bool(fact.check.shortfalls or is_unexplained or not (fact.run.results or fact.run.cases))


def _redoes(later: Fact, earlier: Fact) -> bool:
    """Whether the same job has since been asked for all that it was asked for then."""
    needs_a_verdict = earlier.check.exit_status and not earlier.check.shortfalls
    if earlier.check.job not in ("", later.check.job):
        return False
    # With no shard, only a new attempt tells the same merge from the job's next one.
    was, now = ((fact.header.run_id, fact.check.attempt) for fact in (earlier, later))
    if was == now and later.parts and not earlier.parts:
        return False
    if needs_a_verdict and not later.check.is_judged:
        return False
    has_all = all(any(new.place.meets(old.place) for new in later.parts) for old in earlier.parts)
    has_all &= all(later.left_out.isdisjoint(old.endings) for old in earlier.parts)
    is_more = len(later.parts) > len(earlier.parts) or not later.left_out
    return has_all and bool(is_more or later.check.shortfalls or not earlier.check.shortfalls)


def _check_state(state: Standing, fact: Fact, is_whole: bool, is_last: bool) -> CheckState | None:
    """None for a check of which nothing stands, or nothing of what it held against its run."""
    check, all_series = fact.check, state.series.values()
    failures = [each.case for each in state.failures if each.fact is fact]
    shortfalls = check.shortfalls * is_whole
    objections = [s.objection for s in all_series if s.objection and s.objection.fact is fact]
    is_failing = is_whole and (shortfalls or check.exit_status)
    if failures or is_failing or any(each.is_failure for each in objections):
        return CheckState(fact, "failed", failures, shortfalls)
    is_answered = check.exit_status or check.shortfalls or fact.run.failed_cases
    has_news = is_whole or is_last or objections or any(each.fact is fact for each in all_series)
    if is_answered or not has_news:
        return None
    # An earlier release kept no verdict for some of what it warned of.
    is_warned = objections or (check.fails_from and not any(_objections(fact)))
    return CheckState(
        fact, "warned" if is_warned else "passed" if check.is_judged else "complete", [], []
    )
