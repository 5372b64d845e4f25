"""A calibration: the same code is launched again and again, as a paired run would launch it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.launches import Launch, Launcher
from ghbench.schedule.paired import Bundle

LEAST_LAUNCHES = 6  # for a case, however long they take


def run_calibration(
    bundles: Sequence[Bundle], launcher: Launcher, has_time: Callable[[], bool]
) -> None:
    """Launches each case `repeat` times, with a new server each time, while there is time."""
    for number in range(1, max(log.repeat for own in bundles for log in own) + 1):
        if number > LEAST_LAUNCHES and not has_time():
            return
        for bundle in bundles:
            for log in (log for log in bundle if not log.failures):
                if pair := _in_turns(log, launcher, number):
                    log.add(_as_one(*pair, log=log), number)
                else:
                    log.turns = False
                    launcher.progress(log.name, f"launch {number} of at most {log.repeat}")
                    log.add(launcher.launch(log.name, "head", number, ()), number)
                launcher.progress(log.name)
            launcher.end_start("head")


def _in_turns(log: CaseLog, launcher: Launcher, number: int) -> list[Launch]:
    """As in a paired run, a launch alone first shows that it works, and how long it may take."""
    if not log.turns or (number == 1 and launcher.launch(log.name, "head", 0, ()).failure):
        return []
    return launcher.launch_in_turns(log.name, ("head", "head"), number, ())


def _as_one(first: Launch, second: Launch, *, log: CaseLog) -> Launch:
    """A pair in turns, as one launch with just the noise that turns leave."""
    others, results = {each.key: each.values for each in second.results}, []
    for result in first.results:
        level = log.series[result.key].first.values if result.key in log.series else result.values
        values = [*result.values, *others.get(result.key, ()), *level]
        if len(values) == 3 and min(values) > 0:
            own, other, usual = values
            lead = math.log(own / other) / math.sqrt(2) if result.key in log.series else 0
            result = result.model_copy(update={"values": [usual * math.exp(lead)]})
        results.append(result)
    return replace(first, results=results, failure=first.failure or second.failure)
