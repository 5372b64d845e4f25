"""A pair of launches in turns, and the reasons to launch one after the other instead."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial

from ghbench.machine.telemetry import Watch
from ghbench.measure.launch import USAGE_METRICS, Attempt, attempt
from ghbench.measure.outcomes import CaseFailed, Measurement
from ghbench.measure.retries import Retries
from ghbench.measure.runners.turns import NoTurns, Seat, take_turns
from ghbench.measure.side_runner import SideRunner, seeded
from ghbench.measure.steps import cancel_drift
from ghbench.model.run import Run, SideName
from ghbench.schedule.turns import Referee
from ghbench.suite.cases import Case
from ghbench.suite.metrics import applied

_NO_MEMORY = re.compile(r"(?i)out ?of ?memory|MemoryError|RESOURCE_EXHAUSTED|ALLOC_FAILED")
_CHANCES = 3  # pairs that may fail for no known cause


@dataclass
class TurnTaking:
    retries: Retries
    warn: Callable[[str, str], None]
    _one_sided: dict[str, frozenset[str]] = field(default_factory=dict)
    _failures: Counter[str] = field(default_factory=Counter)
    # Why a pair had no turns, and the sides that have yet to show that they work without.
    _refusals: dict[str, tuple[str, set[SideName]]] = field(default_factory=dict)

    def is_possible(self, case: str) -> bool:
        return self._failures[case] < _CHANCES

    def measure(
        self, case: Case, runners: Sequence[SideRunner], number: int, **given: str
    ) -> list[Measurement]:
        """Both measurements, or none if this pair must be launched one after the other."""
        try:
            _refuse_gated_usage(case)
            for runner in runners:
                runner.prepare(runner.workspace.side.own(case))
                runner.warm_up(runner.workspace.side.own(case), [number, 0], given)
            return self._in_turns(case, runners, number, seeded(case, [number, 0], given))
        except CaseFailed as failure:
            if _NO_MEMORY.search(failure.log_tail):
                refusal = NoTurns("the two do not fit in memory together")
            else:
                refusal = NoTurns(f"while both were loaded, {failure}", is_lasting=False)
        except NoTurns as error:
            refusal = error
        self._failures[case.name] += _CHANCES if refusal.is_lasting else 1
        self._refusals[case.name] = str(refusal), {each.workspace.side.name for each in runners}
        return []

    def note_success(self, case: str, side: SideName) -> None:
        """Says why there were no turns, once both sides have worked without them."""
        reason, untried = self._refusals.get(case, ("", set()))
        untried.discard(side)
        if reason and not untried:
            del self._refusals[case]
            if self.retries.fails_in_part(case, "base") and self._failures[case] == 1:
                return  # it was that failure, and the next pair will allow for it
            which = "a pair was" if self.is_possible(case) else "its sides are"
            self.warn(case, f"{which} measured one after the other, and not in turns: {reason}")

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
                own = runner.workspace.side.own(case)
                attempts.append(stack.enter_context(attempt(own, runner.workspace, log, given)))
            # Two outputs at once would be unreadable. The other one is in its log.
            shown = next(each for each in attempts if each.workspace.side.name == "head")
            seats = [Seat(each.steps, partial(each.start, each is shown)) for each in attempts]
            with watch, seats[0], seats[1]:
                referee = Referee(self._one_sided.get(case.name, frozenset()))
                limit, is_budget = settings.run_for or settings.timeout, bool(settings.run_for)
                take_turns(seats, referee, limit, is_budget, preparation.pool.stop.check)
            readings = [self._readings(*each) for each in zip(attempts, seats, strict=True)]
            for each, runs in zip(attempts, readings, strict=True):
                _refuse_own_clocks(each, runs)
                each.workspace.builds.after_launch(each.case, each.workspace.runner)
            cancel_drift([each.steps for each in attempts], readings)
        keys = [frozenset(seat.steps.player.done) for seat in seats]
        self._one_sided[case.name] = keys[0] ^ keys[1]
        return [
            Measurement(runs, seat.held, evidence=watch.evidence())
            for runs, seat in zip(readings, seats, strict=True)
        ]

    def _readings(self, ended: Attempt, seat: Seat) -> list[Run]:
        assert seat.process
        try:
            return ended.readings(seat.process, seat.has_exited)
        except CaseFailed as failure:
            is_known = self.retries.fails_in_part(ended.case.name, ended.workspace.side.name)
            if is_known and failure.delivered and not _NO_MEMORY.search(failure.log_tail):
                return failure.delivered.readings
            raise


def _refuse_gated_usage(case: Case) -> None:
    for glob, settings in case.settings.metrics.items():
        for metric in USAGE_METRICS if settings.gate or settings.has_limit else ():
            if fnmatchcase(metric, glob):
                raise NoTurns(f"`metrics` gates {metric}, which two loaded sides share")


def _refuse_own_clocks(ended: Attempt, readings: list[Run]) -> None:
    """Refuses a time that the program took itself, as its clock ran in the other side's turns."""
    steps = {result.key for result in ended.steps.results().values()}
    others = (result for run in readings for result in run.results if result.key not in steps)
    for result in applied(others, ended.case.settings.metrics):
        if result.gate and (result.unit == "s" or result.unit.endswith("/s")):
            raise NoTurns(
                f"it times '{result.label}' itself, which would count the other side's turns. "
                "Mark that step with ghbench.timed, or drop the metric"
            )
