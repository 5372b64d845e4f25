"""Runs a bisection's paired runs, and keeps what they showed for the next call."""

import contextlib
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pydantic import Field

from ghbench import console
from ghbench.app.candidates import Trees
from ghbench.app.measure import execute_where_planned
from ghbench.app.pairing import paired_plan
from ghbench.errors import BadInput, suggest
from ghbench.files import write_atomically
from ghbench.machine.stopping import Stop, Stopped
from ghbench.model.base import Model
from ghbench.model.bisection import Candidate, Trial
from ghbench.model.outputs import NamedOutput, OutputFinding, OutputStatus
from ghbench.model.result import Result, Series
from ghbench.model.run import Pairing, Run
from ghbench.model.verdict import Verdict
from ghbench.report.causes import note_on
from ghbench.report.paired_outputs import finding_words
from ghbench.schedule.bisection import Undecided
from ghbench.schedule.trials import most_moved, rounds_for, with_outcome
from ghbench.suite.cases import Case
from ghbench.suite.focus import Focus
from ghbench.suite.plan import PairedRun, Plan
from ghbench.suite.selection import select

_STATE = "state.json"


class State(Model):
    key: str
    focus: Focus
    inputs: dict[str, str] = Field(default_factory=dict)  # at the first call
    series: Series | None = None  # as the suite describes it
    trials: list[Trial] = Field(default_factory=list)


@dataclass
class Trials:
    trees: Trees
    candidates: list[Candidate]
    state: State
    stop: Stop
    output: Path

    def resume(self) -> None:
        """Takes up what an earlier call left: on this runner, or in a restored output folder."""
        folder = self.trees.folder
        inputs = self.state.inputs
        for place in (folder, self.output):
            with contextlib.suppress(FileNotFoundError, ValueError):
                found = State.model_validate_json((place / _STATE).read_bytes())
                if found.key != self.state.key:
                    continue
                # A file that has come since, such as the first call's report, changes nothing.
                if changed := [
                    name for name, was in found.inputs.items() if inputs.get(name) != was
                ]:
                    console.say(f"Not going on from {place}, since {changed[0]} has changed")
                    shutil.rmtree(place)
                elif len(found.trials) > len(self.state.trials):
                    self.state = found
        if self.state.trials:
            console.say(
                f"Going on from the {len(self.state.trials)} paired runs of an earlier call"
            )
        else:
            for earlier in self.output.glob("run-[0-9]*"):
                shutil.rmtree(earlier)

    def save(self) -> None:
        for place in (self.trees.folder, self.output):
            write_atomically(place / _STATE, self.state.model_dump_json())

    def clear(self) -> None:
        shutil.rmtree(self.trees.folder, ignore_errors=True)
        (self.output / _STATE).unlink(missing_ok=True)

    def folder_of(self, number: int) -> Path:
        return self.output / f"run-{number + 1}"

    def measure(self, old: int, new: int, pairs: int | None, margin: float) -> Trial:
        self.save()
        self.stop.check()
        was, now = self.candidates[old].short, self.candidates[new].short
        console.say(
            f"Measuring {now} against {was}{', briefly' if pairs else ', until it is decided'}"
        )
        start, plan = time.monotonic(), self._plan(old, new, pairs, margin)
        run = execute_where_planned(plan, self.folder_of(len(self.state.trials)), self.stop)
        launches = [launch for case in run.cases for launch in case.order]
        seconds = sum(launch.seconds + launch.waited for launch in launches)
        trial = Trial(
            old=old,
            new=new,
            is_proof=not pairs,
            launches=len(launches),
            launch_seconds=seconds,
            build_seconds=max(0, time.monotonic() - start - seconds),
        )
        found = most_moved(run.results)
        if output := self._output_to_follow(run, found[1].verdict if found else None):
            return self._of_an_output(trial, output)
        if not found:
            return self._without_values(trial, run)
        result, outcome = found
        is_first = not self.state.focus.series
        if is_first and outcome.verdict in ("regressed", "improved"):
            self._follow(result, run, is_better=outcome.verdict == "improved")
        trial = with_outcome(trial, result, outcome)
        trial.note = note_on(outcome)
        if is_first and outcome.verdict == "improved":
            trial.verdict = "moved"
        if is_first and trial.verdict != "moved":
            trial.ratios = []  # another series may be the one to follow
            if failed := run.failed_cases:
                trial.verdict, trial.note = "open", f"{now}: {failed[0].problem}"
            elif lacking := run.shards[0].pairing and run.shards[0].pairing.base_failures:
                trial.verdict, trial.note = "open", f"{was} cannot run {lacking[0]}"
        if outcome.ending == "incomparable" and not is_first:
            trial.broken = {new: trial.note}
        if trial.verdict == "open":
            is_late = outcome.cause is not None and outcome.cause.kind == "out-of-time"
            self._end_if_stopped(trial, is_late)
        return trial

    def _output_to_follow(self, run: Run, timing: Verdict | None) -> OutputFinding | None:
        """A regression comes first. An improvement comes before what nobody asked to check."""
        focus, own = self.state.focus, [each for each in run.outputs if each.gate is not False]
        if focus.output or (focus.metric and not timing):
            is_whole = not any(case.failed or case.base_failure for case in run.cases)
            own = [each for each in own if is_whole]
        else:
            own = [each for each in own if each.is_changed and (each.gate or timing != "improved")]
            own = [each for each in own if each.launches and timing != "regressed"]
        return min(own, key=lambda each: get_args(OutputStatus).index(each.status), default=None)

    def _of_an_output(self, trial: Trial, output: OutputFinding) -> Trial:
        self._end_if_stopped(trial, is_late=False)
        is_asked_for = self.state.focus.output or self.state.focus.metric
        has_moved = output.is_changed or (output.status == "new" and is_asked_for)
        trial.verdict = "moved" if has_moved else "open" if output.status == "varies" else "same"
        trial.note = f"{output.label}{output.part}: {finding_words(output)}"
        if has_moved:
            self.state.focus = Focus(output=NamedOutput(**dict(output)))
        return trial

    def _end_if_stopped(self, trial: Trial, is_late: bool) -> None:
        """Keeps a trial that was cut short, and counts it as no failed proof."""
        try:
            self.stop.check()
            if is_late:
                raise Stopped("--max-time was reached")
        except Stopped:
            self.state.trials.append(trial)
            raise

    def _follow(self, result: Result, run: Run, is_better: bool) -> None:
        self.state.series = Series(**result.series_fields())
        followed = self.state.series.model_copy()
        if is_better:
            followed.better = "lower" if result.better == "higher" else "higher"
        others = {
            each.benchmark for each in run.results if each.case == result.case and each.paired
        }
        others -= {result.benchmark, *(case.benchmark for case in run.cases)}
        self.state.focus = Focus(series=followed, only=[result.benchmark] * bool(others))

    def _without_values(self, trial: Trial, run: Run) -> Trial:
        """The trial, with the side that gave no value and the reason."""
        self._end_if_stopped(trial, is_late=False)
        failed = run.failed_cases
        if unreached := [case for case in failed if case.status == "not-run"]:
            self.state.trials.append(trial)
            raise Undecided(unreached[0].problem)
        wanted = [result for result in run.results if result.is_gated]
        if failed:
            trial.broken = {trial.new: failed[0].message}
        elif on_base := [case.base_failure for case in run.cases if case.base_failure]:
            trial.broken = {trial.old: on_base[0]}
        elif self.state.focus.output:
            trial.verdict = "same"  # neither side gives it
            return trial
        elif wanted or self.state.focus.series:
            lacks = trial.old if any(each.values for each in wanted) else trial.new
            trial.broken = {lacks: "it does not report the series"}
        else:
            names = [*(each.metric for each in run.results), *(each.name for each in run.outputs)]
            known = suggest(self.state.focus.metric or "", names)
            raise BadInput(f"there is no such series to bisect. Name one with --metric. {known}")
        [(place, why)] = trial.broken.items()
        trial.note = f"{self.candidates[place].short} cannot be measured: {why}"
        return trial

    def _plan(self, old: int, new: int, pairs: int | None, margin: float) -> Plan:
        plan, focus = self.trees.plan, self.state.focus
        base = self.trees.side(old, self.candidates[old], "base")
        head = self.trees.side(new, self.candidates[new], "head")
        cases = select(plan.cases, [focus.case]) if focus.case else plan.cases
        is_last = not pairs and new - old == 1
        own = [_for_a_trial(head.own(case), is_last) for case in cases]
        shas = [
            each.name if each.is_commit else None
            for each in (self.candidates[old], self.candidates[new])
        ]
        settings = PairedRun(
            cases=1 if focus.case else len(cases),
            margin=margin,
            max_rounds=rounds_for(pairs),
            focus=focus,
        )
        header = {"commit_sha": shas[1], "subject": self.candidates[new].subject, "dirty": False}
        changes = {
            "header": plan.header.model_copy(update=header if shas[1] else {}),
            "cases": own,
            "checkout": plan.sides[0],
        }
        plan = plan.model_copy(update=changes)
        return paired_plan(plan, head, base, Pairing(commit_sha=shas[0]), settings)


def _for_a_trial(case: Case, is_profiled: bool) -> Case:
    settings = case.settings.model_copy(update={} if is_profiled else {"profile": None})
    return case.model_copy(update={"due_metrics": [], "settings": settings})
