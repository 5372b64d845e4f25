"""The shard as it grows, launch by launch."""

import contextlib
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from ghbench import console
from ghbench.compare.paired import Terms
from ghbench.files import write_atomically
from ghbench.measure.failure import CaseFailed
from ghbench.measure.launch import Launch
from ghbench.measure.naming import as_series, idle_globs, unmet_limits
from ghbench.measure.series_log import SeriesLog
from ghbench.model.base import slug
from ghbench.model.params import Params
from ghbench.model.ratios import ratios
from ghbench.model.result import Result, Rule, SeriesKey
from ghbench.model.run import RUN_FILE, CaseRecord, Run
from ghbench.model.verdict import Finding
from ghbench.stats.paired import error_share
from ghbench.suite.cases import Case
from ghbench.suite.metrics import applied
from ghbench.suite.plan import Plan

_KILLED = "the job ended"
_SMALL_SHARD, _WORK_PER_SAVE = 100, 10


class Ledger:
    """Every planned case is in it from the start, so a killed job shows what it never reached."""

    def __init__(self, plan: Plan, folder: Path, testbed: str):
        self._plan, self._folder, self._testbed = plan, folder, testbed
        self.shard = plan.shard.model_copy(deep=True)
        unreached = f"{_KILLED} before it was measured"
        self._records = {
            case.name: CaseRecord(
                benchmark=case.benchmark, params=case.params, status="not-run", message=unreached
            )
            for case in plan.cases
        }
        self._reported: dict[str, CaseRecord] = {}
        self._series: dict[str, dict[SeriesKey, SeriesLog]] = defaultdict(dict)
        self._owners: dict[SeriesKey, str] = {}
        self._launches = Counter[str]()
        self._warnings: dict[str, dict[str, None]] = defaultdict(dict)
        self._params: dict[str, Params] = {}
        self.add_params(plan.cases, plan.params)
        self._started: dict[str, int] = {}
        self._stop_reason = _KILLED
        self._base_launches = Counter[str]()
        self._cuts: dict[str, str] = {}
        self._matched: dict[str, set[str]] = defaultdict(set)
        self._save_due = 0.0

    def heading(self, case: Case) -> str:
        number = self._started.setdefault(case.name, len(self._started) + 1)
        return f"[{number}/{len(self._plan.cases)}] {case.name}"

    @property
    def unstarted(self) -> int:
        return len(self._plan.cases) - len(self._started)

    def add_params(self, cases: list[Case], params: Params) -> None:
        """Params that the suite does not give."""
        self._params |= {case.name: case.params | params | case.params for case in cases}

    def warn(self, case: Case, warning: str) -> None:
        self._warnings[case.name][warning] = None

    def add_launch(self, case: Case, launch: Launch, side: str = "head", round: int = 0) -> None:
        """What a mistake in the suite keeps out of the shard is kept beside the logs."""
        try:
            self._add(case, launch, side, round)
        except CaseFailed:
            for number, run in enumerate(launch.readings, 1):
                path = (
                    self._folder / "logs" / slug(case.name) / f"launch-unused-{side}-{number}.json"
                )
                write_atomically(path, run.to_json())
            raise

    def _add(self, case: Case, launch: Launch, side: str, round: int) -> None:
        reported = [result for run in launch.readings for result in run.results]
        told = [each for run in launch.readings for each in run.cases if each.status != "ok"]
        if side == "head" and not self._launches[case.name]:
            for warning in idle_globs(reported, case):
                self.warn(case, warning)
        results = self._as_series(reported, case)
        own = {result.key for result in results}
        self._log(case, results, launch, side, round)
        usage = [result for result in self._as_series(launch.usage, case) if result.key not in own]
        self._log(case, usage, launch, side, round)
        has_values = any(result.values for result in results)
        if side == "base":
            self._records[case.name].base_launches += [launch.evidence] if launch.evidence else []
            if not has_values and any(each.failed for each in told):
                raise CaseFailed(told[0].message)
            self._base_launches[case.name] += 1
            return
        self._matched[case.name] |= {*case.due_metrics} - {
            *unmet_limits([*reported, *launch.usage], case)
        }
        self._launches[case.name] += 1
        record = self._records[case.name]
        record.launches += [launch.evidence] if launch.evidence else []
        if record.status == "not-run":  # a good launch does not clear a failed one
            record.status, record.message = "ok", ""
        for each in told:
            each.params = case.params | each.params
            is_all = each.benchmark == case.benchmark and not reported and len(told) == 1
            if is_all or each.name in self._records:
                record.status, record.message = each.status, each.message
            else:
                self._reported[each.name] = each
        # In a paired run, a later launch may have the value.
        if not (has_values or told or (results and self._plan.paired)):
            raise CaseFailed("no results: every value that it reported is absent, or not picked")

    def _as_series(self, reported: list[Result], case: Case) -> list[Result]:
        return as_series(reported, case, self._params[case.name], self._plan, self._testbed)

    def _log(
        self, case: Case, results: list[Result], launch: Launch, side: str, round: int
    ) -> None:
        logs = self._series[case.name]
        for result in results:
            if (owner := self._owners.get(result.key, case.name)) != case.name:
                raise CaseFailed(
                    f"it reports '{result.label}', and so does the case '{owner}'. "
                    "Tell them apart with a param, in the matrix or under `results`"
                )
            if result.key in logs and logs[result.key].unit_on(side) not in (None, result.unit):
                raise CaseFailed(f"'{result.label}' changed its unit between launches")
        for result in results:
            result.disturbed = {0: launch.disturbance} if launch.disturbance else {}
            self._owners[result.key] = case.name
            logs.setdefault(result.key, SeriesLog()).add(result, side, round)

    def results_of(self, case: Case) -> list[Result]:
        done, terms = self._launches[case.name], self.terms(case)
        return [log.result(done, terms) for log in self._series[case.name].values()]

    def terms(self, case: Case) -> Terms | None:
        if not (paired := self._plan.paired):
            return None
        assert self.shard.pairing
        gated = sum(
            log.first.is_gated and log.is_on_both_sides for log in self._series[case.name].values()
        )
        return Terms(
            error_share(paired.cases, gated),
            paired.margin,
            (self._base_launches[case.name], self._launches[case.name]),
            self._cut(case.name),
            case.name in paired.added and case.name in self.shard.pairing.base_failures,
        )

    def _cut(self, case: str) -> str:
        remedy = "Raise it" if "--max-time" in self._stop_reason else "Run it again"
        return self._cuts.get(case) or f"{self._stop_reason}. {remedy}"

    def cut_short(self, case: Case, cause_and_remedy: str) -> None:
        self._cuts[case.name] = cause_and_remedy

    def close_settled(self, case: Case) -> list[Result]:
        """A settled series takes no more values, which could only unsettle it. Returns the rest."""
        logs = zip(self.results_of(case), self._series[case.name].values(), strict=True)
        undecided = []
        for result, log in logs:
            log.is_closed = result.is_gated and log.is_settled
            undecided += [] if log.is_settled else [result]
        return undecided

    def fail(self, case: Case, failure: CaseFailed) -> None:
        if failure.delivered:
            with contextlib.suppress(CaseFailed):
                self.add_launch(case, failure.delivered)
        console.say(f"{self.heading(case)} failed: {failure}")
        record = self._records[case.name]
        record.status, record.message = failure.status, str(failure)
        record.exit_status, record.log_tail = failure.exit_status, failure.log_tail
        if failure.log:
            record.log = str(failure.log.relative_to(self._folder))
        self.save()

    def fail_on_base(self, case: Case, reason: str) -> None:
        assert self.shard.pairing
        console.say(f"{self.heading(case)} failed on the base: {reason}")
        self.shard.pairing.base_failures.append(case.name)
        self.warn(case, f"on the base, {reason}")
        remedy = "Mend that or, if this change is the fix, accept it with the label"
        self.cut_short(case, f"on the base, {reason}. {remedy}")

    def needs_head_alone(self, case: Case) -> bool:
        has_no_base = self.shard.pairing and case.name in self.shard.pairing.base_failures
        return bool(has_no_base) and self._launches[case.name] < case.settings.repeat

    def stop(self, reason: str) -> None:
        self._stop_reason = reason
        for record in self._records.values():
            if record.message.startswith(_KILLED):
                record.message = reason

    def save(self) -> None:
        """A disk that has filled up may have room again after the next launch."""
        if (start := time.monotonic()) < self._save_due:
            return
        with contextlib.suppress(OSError):
            write_atomically(self._folder / RUN_FILE, self._run().to_json())
        # A large shard is saved less often, or the cost would grow with the square of its cases.
        if len(self._owners) + len(self._records) > _SMALL_SHARD:
            self._save_due = start + _WORK_PER_SAVE * (time.monotonic() - start)

    def save_or_fail(self) -> Run:
        run = self._run()
        try:
            write_atomically(self._folder / RUN_FILE, run.to_json())
        except OSError:
            if run.results:
                console.say(f"{RUN_FILE} cannot be written, so here it is:\n{run.to_json()}")
            raise
        return run

    def _run(self) -> Run:
        by_case = {case.name: self._delivered(case) for case in self._plan.cases}
        results = []
        for case in self._plan.cases:
            results += [*by_case[case.name], *self._ratios(case, by_case)]
            self._records[case.name].warnings = self._all_warnings(case)
        cases = self._records | self._reported
        if earlier := self._plan.earlier:  # it stands, until a case has been measured again
            again = {result.case for result in results if result.values}
            results = [self._unpaired(r) for r in earlier.results if r.case not in again] + results
            kept = (
                c for c in earlier.cases if c.name not in cases or cases[c.name].status == "not-run"
            )
            cases |= {case.name: case for case in kept}
        header = self._plan.header.header_fields()
        return Run(**header, shards=[self.shard], results=results, cases=list(cases.values()))

    def _unpaired(self, result: Result) -> Result:
        """History could not acquit its case, and the paired run has not reached it."""
        if result.case not in self._records:
            return result
        note = f"it was still to be paired: {self._cut(result.case)}"
        finding = Finding(ending="unfinished", is_cleared=False, note=note)
        return result.model_copy(update={"paired": finding})

    def _unmet(self, case: Case) -> list[Result]:
        """A result with no value for each limit that nothing was there to hold."""
        unmet = [glob for glob in case.due_metrics if glob not in self._matched[case.name]]
        absent = [
            Result(benchmark=case.benchmark, metric=glob, values=[], rule=Rule(exact=True))
            for glob in unmet
        ]
        for result in absent:
            result.suite, result.case, result.params = self.shard.suite, case.name, case.params
            result.testbed, result.warnings = (
                self._plan.testbed or self._testbed,
                ["it has a limit, and was not reported"],
            )
        return absent

    def _delivered(self, case: Case) -> list[Result]:
        """What only the base has reported counts as removed once head has had a good launch."""
        is_ok = self._records[case.name].status == "ok"
        has_run = not self._records[case.name].failed
        own = [r for r in self.results_of(case) if r.values or r.warnings or (has_run and r.gate)]
        keys = {result.key for result in own}
        return own + [r for r in self._unmet(case) if is_ok and r.key not in keys]

    def _ratios(self, case: Case, by_case: dict[str, list[Result]]) -> Iterable[Result]:
        if case.partner not in by_case:
            return []
        gated = [result for result in by_case[case.name] if result.gate]
        own = ratios(gated, case.params, by_case[case.partner], self._records[case.partner].params)
        return applied(
            own, {g: s for g, s in case.settings.metrics.items() if g.endswith("_ratio")}
        )

    def _all_warnings(self, case: Case) -> list[str]:
        done, due = self._launches[case.name], case.settings.repeat
        is_cut = self._records[case.name].status == "ok" and done < due and not self.shard.pairing
        cut = [f"{done} of {due} launches: {self._stop_reason}"] if is_cut else []
        return [*self._warnings[case.name], *cut]


def explain_unfinished(run: Run, reason: str) -> None:
    """For a shard whose executor ended without knowing why."""
    for case in run.cases:
        if case.status == "not-run" and case.message.startswith("the job "):
            case.message = reason
