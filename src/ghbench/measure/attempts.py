"""Repeats a launch that crashed or was disturbed, a bounded number of times."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from ghbench import console
from ghbench.machine.stopping import Stopped
from ghbench.measure.failure import CaseFailed, Crashed, NoResults
from ghbench.measure.launch import Launch
from ghbench.measure.station import Station
from ghbench.suite.cases import Case
from ghbench.suite.plan import PairedRun

_LONGEST_PAUSE = 10.0
_PAIRED_RETRIES = 2


@dataclass
class Attempts:
    warn: Callable[[Case, str], object]
    paired: PairedRun | None = None
    # While a disturbance lasts, repeating every launch would only triple the cost.
    _stays_disturbed: set[str] = field(default_factory=set)
    # By case and side.
    _has_worked: set[tuple[str, str]] = field(default_factory=set)
    _crashes: Counter[tuple[str, str]] = field(default_factory=Counter)
    _fails_in_part: set[str] = field(default_factory=set)

    def launch(self, case: Case, station: Station, number: int, **given: str) -> Launch:
        """If the repeat of a disturbed launch comes to nothing, that launch is kept."""
        station.prepare(case)
        disturbed: list[Launch] = []
        try:
            return self._until_clean(case, station, number, given, disturbed)
        except Stopped:
            if disturbed:
                return disturbed[-1]
            raise
        except CaseFailed as failure:
            failure.delivered = disturbed[-1] if disturbed else failure.delivered
            raise

    def _until_clean(
        self,
        case: Case,
        station: Station,
        number: int,
        given: dict[str, str],
        disturbed: list[Launch],
    ) -> Launch:
        crashes, side = 0, station.workspace.side.name
        allowed = 0 if case.name in self._stays_disturbed else case.settings.disturbed_retries
        while True:
            earlier = crashes + len(disturbed)
            name = f"launch-{number}" + (f"-retry-{earlier}" if earlier else "")
            try:
                done = station.measure(case, name, [number, 0 if self.paired else earlier], **given)
            except CaseFailed as failure:
                if crashes < self._retries(case, side, failure):
                    crashes += 1
                    self._crashes[case.name, side] += 1
                    whose = " of the base" if side == "base" else ""
                    self._say(
                        case,
                        f"a launch{whose} was retried after {failure}",
                    )
                    continue
                if not (side == "base" and failure.delivered):
                    station.give_up(case, failure)
                    raise
                # The change may mend one test of many, and the others can still be compared.
                self._fails_in_part.add(case.name)
                self.warn(case, f"on the base, {failure}. What it reported is compared")
                done = failure.delivered
            self._has_worked.add((case.name, side))
            if not done.disturbance:
                self._stays_disturbed.discard(case.name)
                if disturbed:
                    self._say(case, f"a launch was repeated because of {disturbed[0].disturbance}")
                return done
            if len(disturbed) == allowed:
                self._stays_disturbed.add(case.name)
                return done
            disturbed.append(done)
            console.say(f"{case.name}: disturbed by {done.disturbance}. Repeating the launch")
            if self.paired:  # a server would remember these requests
                station.stop_server()
            station.lessor.stop.sleep(min(done.seconds, _LONGEST_PAUSE))

    def _retries(self, case: Case, side: str, failure: CaseFailed) -> int:
        """A paired run repeats what may be a flake, since one accident would cost its verdict."""
        asked = case.settings.retries if isinstance(failure, Crashed) else 0
        has_worked = (case.name, side) in self._has_worked
        if not self.paired:
            return asked
        if side == "base":
            is_expected = case.name in (
                *self._fails_in_part,
                *(() if has_worked else self.paired.added),
            )
            may_pass = not is_expected and (has_worked or isinstance(failure, Crashed))
        else:
            is_heads_own = self._crashes[case.name, "head"] >= _PAIRED_RETRIES
            is_heads_own &= not self._crashes[case.name, "base"]
            is_flake = isinstance(failure, Crashed) or (
                has_worked and isinstance(failure, NoResults)
            )
            may_pass = is_flake and not is_heads_own
        return max(asked, _PAIRED_RETRIES * may_pass)

    def _say(self, case: Case, warning: str) -> None:
        console.say(f"{case.name}: {warning}")
        self.warn(case, warning)
