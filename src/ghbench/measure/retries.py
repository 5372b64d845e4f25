"""Repeats a launch that crashed or was disturbed, a bounded number of times."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from ghbench import console
from ghbench.machine.stopping import Stop, Stopped
from ghbench.measure.capacity import Capacities
from ghbench.measure.outcomes import CaseFailed, Crashed, Measurement, NoResults
from ghbench.measure.side_runner import SideRunner
from ghbench.suite.cases import Case
from ghbench.suite.plan import PairedRun

_LONGEST_PAUSE = 10.0
_PAIRED_RETRIES = 2


@dataclass
class Retries:
    warn: Callable[[Case, str], object]
    stop: Stop
    paired: PairedRun | None
    seed: Callable[[str, int], int]  # from a case and a launch's number
    capacities: Mapping[str, Capacities]
    # While a disturbance lasts, repeating every launch would only triple the cost.
    _stays_disturbed: set[str] = field(default_factory=set)
    _fails_in_part: set[str] = field(default_factory=set)
    # By case and side.
    _has_worked: set[tuple[str, str]] = field(default_factory=set)
    _crashes: Counter[tuple[str, str]] = field(default_factory=Counter)

    def measure(self, case: Case, runner: SideRunner, number: int, **given: str) -> Measurement:
        """Measures once. If the repeat of a disturbed launch comes to nothing, that one is kept."""
        allowed = 0 if case.name in self._stays_disturbed else case.settings.disturbed_retries
        disturbed: list[Measurement] = []
        tries = itertools.count()
        try:
            while (done := self._outliving_flakes(case, runner, number, tries, given)).disturbance:
                if len(disturbed) == allowed:
                    self._stays_disturbed.add(case.name)
                    return done
                disturbed.append(done)
                console.say(f"{case.name}: disturbed by {done.disturbance}. Repeating the launch")
                if self.paired:  # the seed stays, and a server would remember these requests
                    runner.stop_server()
                self.stop.sleep(min(done.seconds, _LONGEST_PAUSE))
        except Stopped:
            if disturbed:
                return disturbed[-1]
            raise
        except CaseFailed as failure:
            failure.delivered = disturbed[-1] if disturbed else failure.delivered
            raise
        self._stays_disturbed.discard(case.name)
        if disturbed:
            self._say(case, f"a launch was repeated because of {disturbed[0].disturbance}")
        return done

    def fails_in_part(self, case: str, side: str) -> bool:
        """Whether the side is known to fail, and what it reports all the same is compared."""
        return side == "base" and case in self._fails_in_part

    def _outliving_flakes(
        self,
        case: Case,
        runner: SideRunner,
        number: int,
        tries: Iterator[int],
        given: dict[str, str],
    ) -> Measurement:
        side, crashes = runner.workspace.side.name, 0
        own = runner.workspace.side.own(case)
        while True:
            earlier = next(tries)
            name = f"launch-{number}" + (f"-retry-{earlier}" if earlier else "")
            seed = [self.seed(case.name, number), 0 if self.paired else earlier]
            try:
                if search := self.capacities.get(case.name):
                    done = search.measure(own, runner, name, seed)
                else:
                    done = runner.measure(own, name, seed, **given)
            except CaseFailed as failure:
                if crashes < self._allowed(case, side, failure):
                    crashes += 1
                    self._crashes[case.name, side] += 1
                    whose = " of the base" if side == "base" else ""
                    self._say(case, f"a launch{whose} was retried after {failure}")
                    continue
                if not (side == "base" and failure.delivered):
                    runner.give_up(own, failure)
                    raise
                # The change may mend one test of many, and the others can still be compared.
                self._fails_in_part.add(case.name)
                self.warn(case, f"on the base, {failure}. What it reported is compared")
                done = replace(failure.delivered, complaint=failure.with_last_words)
            self._has_worked.add((case.name, side))
            for warning in dict.fromkeys(done.warnings):
                self._say(case, "on the base, " * (side == "base") + warning)
            return done

    def _allowed(self, case: Case, side: str, failure: CaseFailed) -> int:
        """How often to retry. A paired run retries a flake, which would cost its verdict."""
        asked = case.settings.retries if isinstance(failure, Crashed) else 0
        if not self.paired:
            return asked
        has_worked = (case.name, side) in self._has_worked
        if side == "base":
            is_expected = case.name in self._fails_in_part
            is_expected |= case.name in self.paired.added and not has_worked
            is_flake = has_worked or isinstance(failure, Crashed)
        else:
            is_expected = self._crashes[case.name, "head"] >= _PAIRED_RETRIES
            is_expected &= not self._crashes[case.name, "base"]
            is_flake = isinstance(failure, (Crashed, NoResults) if has_worked else Crashed)
        return max(asked, _PAIRED_RETRIES if is_flake and not is_expected else 0)

    def _say(self, case: Case, warning: str) -> None:
        console.say(f"{case.name}: {warning}")
        self.warn(case, warning)
