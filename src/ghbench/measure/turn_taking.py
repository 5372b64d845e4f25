"""A pair of launches in turns, and the reasons to launch one after the other instead."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial

from ghbench.machine.telemetry import Watch
from ghbench.measure.launch import USAGE_METRICS, Attempt, attempt
from ghbench.measure.outcomes import CaseFailed, Measurement
from ghbench.measure.retries import Retries
from ghbench.measure.runners.turns import NoTurns, Seat, take_turns
from ghbench.measure.side_runner import SideRunner, seeded
from ghbench.model.run import Run, SideName
from ghbench.schedule.turns import Referee
from ghbench.suite.cases import Case
from ghbench.suite.metrics import applied

_CHANCES = 3  # for a pair, once turns have worked
# No stretch of a launch in turns should take much longer than all of it took alone.
_PATIENCE_SECONDS, _PATIENCE_FACTOR = 10, 3


@dataclass
class TurnTaking:
    retries: Retries
    # The longest launch of each case and side by itself. Each has had one before it takes turns.
    alone: dict[tuple[str, SideName], float] = field(default_factory=lambda: defaultdict(float))
    _one_sided: dict[str, frozenset[str]] = field(default_factory=dict)  # once a pair has worked

    def measure(
        self, case: Case, runners: Sequence[SideRunner], number: int, **given: str
    ) -> list[Measurement]:
        """Both measurements. Raises NoTurns."""
        _refuse_gated_usage(case)
        lease = runners[0].preparation.lease
        if lease and any(map(lease.vendor.takes_one_process, lease.gpus)):
            raise NoTurns("the GPU is in exclusive-process mode")
        chances = _CHANCES if case.name in self._one_sided else 1
        while True:
            try:
                return self._in_turns(
                    case,
                    runners,
                    number,
                    seeded(case, [self.retries.seed(case.name, number), 0], given),
                )
            except CaseFailed as failure:
                if not (chances := chances - 1):
                    raise NoTurns(
                        "the two do not fit together, as when memory is short. Each works alone, "
                        f"but with both loaded, {failure.with_last_words}"
                    ) from None
                self.retries.warn(case, f"a pair was retried after {failure}")

    def _in_turns(
        self, case: Case, runners: Sequence[SideRunner], number: int, given: dict[str, str]
    ) -> list[Measurement]:
        settings, preparation = case.settings, runners[0].preparation
        hidden = [runner.workspace.runner.hidden_pids for runner in runners]
        watch = Watch(
            preparation.lease, preparation.pool.tolerance, (), lambda: hidden[0]() | hidden[1]()
        )
        with contextlib.ExitStack() as stack:
            attempts = []
            for place, runner in zip(("first", "second"), runners, strict=True):
                log = runner.workspace.log(case, f"launch-{number}-{place}")
                runner.prepare(own := runner.workspace.side.own(case))
                attempts.append(stack.enter_context(attempt(own, runner.workspace, log, given)))
            # Two outputs at once would be unreadable. The other one is in its log.
            shown = next(each for each in attempts if each.workspace.side.name == "head")
            seats = [
                Seat(each.steps, partial(each.start, each is shown), self._patience(each))
                for each in attempts
            ]
            with watch, seats[0], seats[1]:
                referee = Referee(self._one_sided.get(case.name, frozenset()))
                limit, is_budget = settings.run_for or settings.timeout, bool(settings.run_for)
                take_turns(seats, referee, limit, is_budget, preparation.pool.stop.check)
            readings = [self._readings(*each) for each in zip(attempts, seats, strict=True)]
            _refuse_shared_outputs(attempts)
            outputs = [
                a.outputs(s.process) for a, s in zip(attempts, seats, strict=True) if s.process
            ]
            for each, runs in zip(attempts, readings, strict=True):
                _refuse_own_clocks(each, runs)
                each.workspace.builds.after_launch(each.case, each.workspace.runner)
        keys = [frozenset(seat.steps.player.done) for seat in seats]
        self._one_sided[case.name] = keys[0] ^ keys[1]
        return [
            Measurement(runs, seat.held, evidence=watch.evidence(), outputs=own)
            for runs, seat, own in zip(readings, seats, outputs, strict=True)
        ]

    def _patience(self, launch: Attempt) -> float:
        alone = self.alone[launch.case.name, launch.workspace.side.name]
        return _PATIENCE_SECONDS + _PATIENCE_FACTOR * alone

    def _readings(self, ended: Attempt, seat: Seat) -> list[Run]:
        assert seat.process
        try:
            return ended.readings(seat.process, seat.has_exited)
        except CaseFailed as failure:
            is_known = self.retries.fails_in_part(ended.case.name, ended.workspace.side.name)
            if is_known and failure.delivered:
                return failure.delivered.readings
            raise


def _refuse_gated_usage(case: Case) -> None:
    for glob, settings in case.settings.metrics.items():
        for metric in USAGE_METRICS if settings.gate or settings.has_limit else ():
            if fnmatchcase(metric, glob):
                raise NoTurns(f"`metrics` gates {metric}, which two loaded sides share")


def _refuse_shared_outputs(attempts: Sequence[Attempt]) -> None:
    first, second = (
        {path.resolve() for paths in each.places.written().values() for path in paths}
        if each.places
        else set()
        for each in attempts
    )
    if shared := first & second:
        raise NoTurns(f"both write {min(shared)}. Put that output into {{{{ out }}}}")


def _refuse_own_clocks(ended: Attempt, readings: list[Run]) -> None:
    """Refuses a time that the program took itself, as its clock ran in the other side's turns."""
    steps = {result.key for result in ended.steps.results()}
    others = (result for run in readings for result in run.results if result.key not in steps)
    for result in applied(others, ended.case.settings.metrics):
        if result.gate and (result.unit == "s" or result.unit.endswith("/s")):
            raise NoTurns(
                f"it times '{result.label}' itself, which would count the other side's turns. "
                "Mark that step with ghbench.timed, or drop the metric"
            )
