"""The launcher that a schedule gets in the product: it makes launches from real processes."""

import contextlib
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ghbench import console
from ghbench.files import write_atomically
from ghbench.measure.isolation import refuse_shared_code
from ghbench.measure.outcomes import CaseFailed, Measurement
from ghbench.measure.retries import Retries
from ghbench.measure.runners.turns import NoTurns
from ghbench.measure.series import idle_globs
from ghbench.measure.shard_file import ShardFile
from ghbench.measure.side_runner import SideRunner
from ghbench.measure.turn_taking import TurnTaking
from ghbench.model.result import Result
from ghbench.model.run import LaunchRecord, SideName
from ghbench.report.causes import words_for
from ghbench.schedule.launches import Launch, without_turns
from ghbench.suite.cases import Case
from ghbench.suite.placeholders import Words


@dataclass
class ProcessLauncher:
    cases: Mapping[str, Case]
    sides: Mapping[SideName, SideRunner]
    shard: ShardFile
    retries: Retries
    numbers: dict[str, int]  # of the cases that have been started, in that order
    _starts: Counter[SideName] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._turns = TurnTaking(self.retries)

    def prepare(self, case: Case) -> None:
        """Sets both sides up before either is measured. A failure goes into the case's log."""
        has_changed = False
        for side, runner in self.sides.items():
            try:
                has_changed |= runner.prepare(runner.workspace.side.own(case))
            except CaseFailed as failure:
                self.shard.logs[case.name].fail(side, self._failed(case, side, failure))
                return
        if has_changed and "base" in self.sides:
            refuse_shared_code(self.sides["head"].workspace, self.sides["base"].workspace)

    def launch(self, case: str, side: SideName, number: int, only: Sequence[str]) -> Launch:
        own, started = self.cases[case], time.monotonic()
        record, given = LaunchRecord(side=side, start=self._starts[side]), self._given(own, only)
        try:
            self.retries.stop.check()
            runner = self.sides[side]
            runner.prepare(runner.workspace.side.own(own))
            started = time.monotonic()
            done = self.retries.measure(own, runner, number, **given)
            done.usage = done.start + ([] if given else done.usage)  # that is of less work
            results, failure = self._results(own, side, done), ""
            record.seconds = round(done.seconds, 3)
            self._turns.alone[case, side] = max(done.seconds, self._turns.alone[case, side])
            seen = self.shard.outputs[case].take(side, number, done.outputs, bool(given))
        except CaseFailed as error:
            results, seen = [], []
            if error.delivered and side == "head":
                with contextlib.suppress(CaseFailed):
                    results = self._results(own, side, error.delivered)
            failure = self._failed(own, side, error)
        record.waited = round(time.monotonic() - started - record.seconds, 1)
        return Launch(record, results, failure, seen)

    def launch_in_turns(
        self, case: str, order: Sequence[SideName], number: int, only: Sequence[str]
    ) -> list[Launch]:
        own, runners = self.cases[case], [self.sides[side] for side in order]
        self.progress(case, f"pair {number}, in turns, {order[0]} first")
        given = self._given(own, only)
        try:
            measured = self._turns.measure(own, runners, number, **given)
        except NoTurns as refusal:
            self.warn(case, without_turns(str(refusal)))
            return []
        return [
            replace(
                self._of_a_pair(own, side, done),
                outputs=self.shard.outputs[case].take(side, number, done.outputs, bool(given)),
            )
            for side, done in zip(order, measured, strict=True)
        ]

    def _of_a_pair(self, case: Case, side: SideName, done: Measurement) -> Launch:
        seconds = round(done.seconds, 3)
        record = LaunchRecord(side=side, start=self._starts[side], seconds=seconds, in_turns=True)
        try:
            return Launch(record, self._results(case, side, done))
        except CaseFailed as error:
            return Launch(record, failure=self._failed(case, side, error))

    def end_start(self, side: SideName) -> None:
        self.sides[side].stop_server()
        self._starts[side] += 1

    def progress(self, case: str, news: str = "") -> None:
        if news:
            console.say(f"{self._heading(case)}: {news}")
        else:
            self.shard.save()

    def warn(self, case: str, warning: str) -> None:
        console.say(f"{case}: {warning}")
        self.shard.records.warn(self.cases[case], warning)

    def _heading(self, case: str) -> str:
        number = self.numbers.setdefault(case, len(self.numbers) + 1)
        return f"[{number}/{len(self.cases)}] {case}"

    def _failed(self, case: Case, side: SideName, failure: CaseFailed) -> str:
        where = " on the base" if side == "base" else ""
        console.say(f"{self._heading(case.name)} failed{where}: {failure}")
        if side == "head":
            self.shard.records.fail(case, failure)
        return str(failure) if side == "head" else failure.with_last_words

    def _results(self, case: Case, side: SideName, done: Measurement) -> list[Result]:
        """Names what was measured. What a mistake in the suite keeps out goes beside the logs."""
        self._take_note(case, side, done)
        try:
            return self._checked_results(case, side, done)
        except CaseFailed:
            folder = self.sides[side].workspace.log(case, "launch").parent
            for number, run in enumerate(done.readings, 1):
                write_atomically(folder / f"launch-unused-{side}-{number}.json", run.to_json())
            raise

    def _checked_results(self, case: Case, side: SideName, done: Measurement) -> list[Result]:
        records = self.shard.records
        reported = [result for run in done.readings for result in run.results]
        told = [each for run in done.readings for each in run.cases if each.status != "ok"]
        if side == "head" and not self.shard.logs[case.name].delivered[side]:
            for warning in idle_globs(reported, case):
                records.warn(case, warning)
        results = self.shard.series.results(case, side, done)
        usage = {result.metric for result in done.usage} - {result.metric for result in reported}
        own = [result for result in results if result.metric not in usage]
        has_values, record = any(result.values for result in own), records.planned[case.name]
        if done.evidence:
            (record.launches if side == "head" else record.base_launches).append(done.evidence)
        if side == "base" and not has_values and any(each.failed for each in told):
            raise CaseFailed(told[0].message)
        if side == "head":
            records.note_launch(case, told, bool(reported))
            # In a paired run, a later launch may have the value.
            if not (has_values or told or (own and "base" in self.sides)):
                raise CaseFailed(
                    "no results: every value that it reported is absent, or not picked"
                )
        return results

    def _given(self, case: Case, only: Sequence[str]) -> dict[str, str]:
        can_narrow = all(each.workspace.side.own(case).uses("only") for each in self.sides.values())
        return {"only": Words(only)} if only and (can_narrow or case.settings.turns) else {}

    def _take_note(self, case: Case, side: SideName, done: Measurement) -> None:
        """Tells the case's log what keeps its sides from being compared."""
        log, finding = self.shard.logs[case.name], self.sides[side].workspace.builds.ledger.findings
        if (shared := finding.get(case.name)) and not log.obstacle:
            log.obstruct(shared)
            if not log.paired:
                self.shard.records.warn(case, words_for(shared))
        told = (each.problem for run in done.readings for each in run.cases if each.failed)
        if side == "base" and (complaint := done.complaint or next(told, "")):
            log.note_complaint(complaint)
