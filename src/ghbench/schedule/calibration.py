"""A calibration: the same code is launched again and again, as a paired run would launch it."""

from collections.abc import Callable, Sequence

from ghbench.schedule.launches import Launcher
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
                launcher.progress(log.name, f"launch {number} of at most {log.repeat}")
                log.add(launcher.launch(log.name, "head", number, ()), number)
                launcher.progress(log.name)
            launcher.end_start("head")
