"""Repeats a launch that crashed or was disturbed, a bounded number of times."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ghbench import console
from ghbench.machine.stopping import Stopped
from ghbench.measure.failure import CaseFailed, Crashed
from ghbench.measure.launch import Launch
from ghbench.measure.station import Station
from ghbench.suite.cases import Case

_LONGEST_PAUSE = 10.0


@dataclass
class Attempts:
    warn: Callable[[Case, str], object]
    keeps_seed: bool = False  # both sides of a pair must do the same work
    # While a disturbance lasts, repeating every launch would only triple the cost.
    _stays_disturbed: set[str] = field(default_factory=set)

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
        crashes = 0
        allowed = 0 if case.name in self._stays_disturbed else case.settings.disturbed_retries
        while True:
            earlier = crashes + len(disturbed)
            name = f"launch-{number}" + (f"-retry-{earlier}" if earlier else "")
            try:
                done = station.measure(
                    case, name, [number, 0 if self.keeps_seed else earlier], **given
                )
            except CaseFailed as failure:
                if not isinstance(failure, Crashed) or crashes == case.settings.retries:
                    station.give_up(case, failure)
                    raise
                crashes += 1
                self._say(case, f"a launch was retried after {failure}")
                continue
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
            if self.keeps_seed:  # a server would remember these requests
                station.stop_server()
            station.lessor.stop.sleep(min(done.seconds, _LONGEST_PAUSE))

    def _say(self, case: Case, warning: str) -> None:
        console.say(f"{case.name}: {warning}")
        self.warn(case, warning)
