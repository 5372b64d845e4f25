"""Profiles both sides of each case that has regressed. Nothing here can change a verdict."""

import contextlib
import time
from collections.abc import Iterator

from ghbench.errors import GhbenchError
from ghbench.machine.process import GRACE_SECONDS
from ghbench.machine.stopping import Stop, Stopped
from ghbench.measure.capture import capture
from ghbench.measure.launcher import ProcessLauncher
from ghbench.measure.outcomes import CaseFailed
from ghbench.model.profile import Profile
from ghbench.model.run import SideName
from ghbench.suite.cases import Case

_CAPTURES, _CAPTURES_OF_A_SERVER = 5, 3  # a server starts anew for each
_SIDES: tuple[SideName, ...] = ("base", "head")
Captures = dict[SideName, list[Profile]]


def profile_regressions(cases: list[Case], launcher: ProcessLauncher) -> None:
    logs, stop = launcher.shard.logs, launcher.retries.stop
    due = [case for case in cases if case.settings.profile and logs[case.name].has_regressed]
    if not due:
        return
    launcher.shard.save()  # the verdicts outlive a profiler that takes the job down
    end = _end_of_spare_time(cases, launcher)
    for done, case in enumerate(due):
        now = time.time()
        with _deadline(stop, None if end is None else now + (end - now) / (len(due) - done)):
            _profile(case, launcher)
        launcher.shard.save()


def _profile(case: Case, launcher: ProcessLauncher) -> None:
    from ghbench.stats.explanation import explain, for_history  # NumPy is slow to import

    captures: Captures = {side: [] for side in _SIDES}
    problem = _capture_in_turns(case, launcher, captures)
    if all(captures.values()):
        try:
            found = for_history(explain(captures["base"], captures["head"]))
            launcher.shard.records.planned[case.name].explanation = found
        except GhbenchError as error:
            problem = f"its profiles cannot be compared: {error}"
    if problem:
        launcher.warn(case.name, problem)


def _capture_in_turns(case: Case, launcher: ProcessLauncher, captures: Captures) -> str:
    """Fills `captures`, and returns what cut that short, if anything did."""
    rounds, stop = (
        _CAPTURES_OF_A_SERVER if case.settings.server else _CAPTURES,
        launcher.retries.stop,
    )
    for number in range(1, rounds + 1):
        for side in _SIDES if number % 2 else reversed(_SIDES):
            try:
                stop.check()
                _stop_servers(launcher)
                launcher.progress(case.name, f"profile {number} of {rounds}, {side}")
                captures[side].append(capture(case, launcher.sides[side], number))
            except Stopped as reason:
                cause = reason if stop.signal else "--max-time left too little for it. Raise that"
                return f"its profiling ended after {number - 1} of {rounds} rounds: {cause}"
            except (CaseFailed, GhbenchError, OSError) as error:
                log = error.log if isinstance(error, CaseFailed) else None
                where = f". See logs/{log.parent.name}/{log.name}" if log else ""
                return f"its profile failed on {side}: {error}{where}"
            finally:
                _stop_servers(launcher)
    return ""


def _stop_servers(launcher: ProcessLauncher) -> None:
    for runner in launcher.sides.values():
        runner.stop_server()


def _end_of_spare_time(cases: list[Case], launcher: ProcessLauncher) -> float | None:
    """When what these cases left of their own share of --max-time is used up."""
    if (deadline := launcher.retries.stop.deadline) is None:
        return None
    waiting = launcher.cases.keys() - launcher.numbers.keys() - {case.name for case in cases}
    records = [each.record for case in cases for each in launcher.shard.logs[case.name].launches]
    spent, now = sum(record.seconds + record.waited for record in records), time.time()
    share = (deadline - now + spent) * len(cases) / (len(cases) + len(waiting))
    return now + share - spent - GRACE_SECONDS


@contextlib.contextmanager
def _deadline(stop: Stop, moment: float | None) -> Iterator[None]:
    """Brings the deadline forward for a while, so that it also ends the wait for a server."""
    usual, stop.deadline = stop.deadline, moment
    try:
        yield
    finally:
        stop.deadline = usual
