"""A plain run: each case is launched `repeat` times."""

from ghbench import console
from ghbench.measure.attempts import Attempts
from ghbench.measure.failure import CaseFailed
from ghbench.measure.ledger import Ledger
from ghbench.measure.station import Station
from ghbench.suite.cases import Case


def measure_repeats(cases: list[Case], station: Station, ledger: Ledger) -> None:
    attempts = Attempts(ledger.warn)
    for case in cases:
        try:
            for number in range(1, case.settings.repeat + 1):
                station.lessor.stop.check()
                console.say(f"{ledger.heading(case)}: launch {number} of {case.settings.repeat}")
                ledger.add_launch(case, attempts.launch(case, station, number))
                ledger.save()
        except CaseFailed as failure:
            ledger.fail(case, failure)
    station.stop_server()
