"""Puts the shard together from the cases' logs, and keeps run.json up to date."""

import contextlib
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from ghbench import console
from ghbench.files import write_atomically
from ghbench.measure.capacity import Capacities
from ghbench.measure.case_records import KILLED, CaseRecords, explain_unreached
from ghbench.measure.meter import Meter
from ghbench.measure.outputs import CaseOutputs
from ghbench.measure.series import CaseSeries
from ghbench.model.ratios import ratios
from ghbench.model.result import Result
from ghbench.model.run import RUN_FILE, CaseRecord, Run
from ghbench.model.verdict import Cause, Evidence
from ghbench.schedule.case_log import CaseLog
from ghbench.suite.cases import Case
from ghbench.suite.metrics import applied
from ghbench.suite.plan import Plan
from ghbench.verdict.rule import verdict_on

_SMALL_SHARD, _WORK_PER_SAVE = 100, 10


class ShardFile:
    def __init__(
        self, plan: Plan, folder: Path, testbed: str, owns_file: Callable[[], bool] = lambda: True
    ):
        self._plan, self._path, self._owns_file = plan, folder / RUN_FILE, owns_file
        self.shard = plan.shard.model_copy(update={"testbed": plan.testbed or testbed}, deep=True)
        self.shard.spent |= plan.earlier.shards[0].spent if plan.earlier else {}
        self.meter = Meter(self.shard.spent)
        self.records = CaseRecords(plan.cases, folder)
        self.series = CaseSeries(plan, testbed)
        launches = plan.calibration and plan.calibration.launches
        self.logs = {
            c.name: CaseLog(
                c.name, launches or c.settings.repeat, plan.paired, c.settings.takes_turns
            )
            for c in plan.cases
        }
        self.outputs = {c.name: CaseOutputs(c, plan, self.logs[c.name]) for c in plan.cases}
        self.capacities = {
            case.name: Capacities.of(case.settings.capacity, plan.capacities.get(case.name))
            for case in plan.cases
            if case.settings.capacity
        }
        self.stop_reason, self.is_late = KILLED, False
        self._save_due = 0.0

    def logs_with_ratios(self, together: list[Case]) -> list[CaseLog]:
        """The logs of cases that share each toss, so that their ratios can be paired too."""
        names = {case.name for case in together}
        for case in together:
            if case.partner in names:
                log = self.logs[case.name]
                log.partner, log.ratios = case.partner, partial(_ratios, case)
        return [self.logs[case.name] for case in together]

    def seed(self, case: str, number: int) -> int:
        return self.outputs[case].seed(number)

    def finish_outputs(self, cases: Iterable[Case]) -> None:
        for case in cases:
            self.outputs[case.name].finish(self._path.parent)

    def save(self) -> None:
        """Saves the run file if it can. A full disk may have room again after the next launch."""
        if (start := time.monotonic()) < self._save_due:
            return
        run = self._run()
        with contextlib.suppress(OSError):
            self._write(run)
        # A large shard is saved less often, or the cost would grow with the square of its cases.
        if len(run.results) + len(run.cases) > _SMALL_SHARD:
            self._save_due = start + _WORK_PER_SAVE * (time.monotonic() - start)

    def save_or_fail(self) -> Run:
        run = self._run()
        try:
            self._write(run)
        except OSError:
            if run.results:
                console.say(f"{RUN_FILE} cannot be written, so here it is:\n{run.to_json()}")
            raise
        return run

    def _write(self, run: Run) -> None:
        content = run.to_json()
        if self._owns_file():
            write_atomically(self._path, content)

    @property
    def _cut(self) -> Cause:
        late = Cause(kind="out-of-time")
        return late if self.is_late else Cause(kind="stopped", names=(self.stop_reason,))

    def _run(self) -> Run:
        by_case = {case.name: self._delivered(case) for case in self._plan.cases}
        results = []
        for case in self._plan.cases:
            own, paired = by_case[case.name], self.logs[case.name].series
            unpaired = _ratios(case, own, by_case.get(case.partner or "", []))
            results += [*own, *(ratio for ratio in unpaired if ratio.key not in paired)]
        cases = {case.name: self._record(case) for case in self._plan.cases} | self.records.reported
        if self.shard.pairing:
            failed = (name for name, log in self.logs.items() if "base" in log.failures)
            self.shard.pairing.base_failures = list(failed)
        if earlier := self._plan.earlier:  # it stands, until a case has been measured again
            again = {result.case for result in results if result.values}
            results = [self._unpaired(r) for r in earlier.results if r.case not in again] + results
            is_new = {name for name, case in cases.items() if case.status != "not-run"}
            cases |= {case.name: case for case in earlier.cases if case.name not in is_new}
        header = self._plan.header.header_fields()
        run = Run(**header, shards=[self.shard], results=results, cases=list(cases.values()))
        if self.stop_reason != KILLED:
            explain_unreached(run, self.stop_reason)
        return run

    def _delivered(self, case: Case) -> list[Result]:
        """A case's results. What only the base reported is there once head has run too."""
        record, results = self.records.planned[case.name], self.logs[case.name].results(self._cut)
        own = [r for r in results if r.values or r.warnings or (r.gate and not record.failed)]
        unmet = self.series.unmet_limits(case) if record.status == "ok" else []
        return own + [result for result in unmet if result.key not in self.logs[case.name].series]

    def _record(self, case: Case) -> CaseRecord:
        record, log = self.records.planned[case.name], self.logs[case.name]
        failure = log.failures.get("base", "")
        warnings = [f"on the base, {failure}"] if failure else []
        is_plain = not (log.paired or self._plan.calibration or self._plan.race)
        if record.status == "ok" and log.delivered["head"] < log.repeat and is_plain:
            warnings.append(f"{log.delivered['head']} of {log.repeat} launches: {self.stop_reason}")
        order = [launch.record for launch in log.launches]
        found = {"order": order, "warnings": record.warnings + warnings, "base_failure": failure}
        search = self.capacities.get(case.name)
        own = {"outputs": self.outputs[case.name].findings(), "capacity": search and search.record}
        return record.model_copy(update=found | own)

    def _unpaired(self, result: Result) -> Result:
        """Marks a result that history could not acquit, and that pairing has not reached."""
        if not (result.case in self.logs and (paired := self._plan.paired)):
            return result
        cut = self.logs[result.case].cut or self._cut
        finding = verdict_on(result, Evidence(new=result.value, margin=paired.margin, cause=cut))
        return result.model_copy(update={"paired": finding})


def _ratios(case: Case, results: Sequence[Result], partners: Sequence[Result]) -> Iterable[Result]:
    own = ratios([r for r in results if r.gate], case.params, partners, case.partner_params)
    return applied(own, {g: s for g, s in case.settings.metrics.items() if g.endswith("_ratio")})
