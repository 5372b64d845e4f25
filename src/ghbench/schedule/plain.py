"""A plain run: head is launched `repeat` times for each case."""

from collections.abc import Iterable

from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.launches import Launcher


def run_plain(logs: Iterable[CaseLog], launcher: Launcher) -> None:
    for log in logs:
        while "head" not in log.failures and (number := log.delivered["head"] + 1) <= log.repeat:
            launcher.progress(log.name, f"launch {number} of {log.repeat}")
            log.add(launcher.launch(log.name, "head", number, ()))
            launcher.progress(log.name)
    launcher.end_start("head")
