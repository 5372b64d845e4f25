"""A paired run: rounds of ABBA or BAAB, until each series is settled or the budget is spent."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ghbench.errors import counted
from ghbench.model.run import SideName
from ghbench.model.units import format_value
from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.launches import Launcher
from ghbench.schedule.plain import run_plain
from ghbench.stats.paired import round_budget


@dataclass
class PairedSchedule:
    launcher: Launcher
    clock: Callable[[], float]
    coin: Callable[[], bool]
    _only: dict[str, list[str]] = field(default_factory=dict)

    def run(self, logs: Sequence[CaseLog], until: float = float("inf")) -> None:
        """Runs the cases through their rounds together, since they may share a server."""
        going = [log for log in logs if not log.failures]
        for number in itertools.count(1):
            if not going:
                break
            started = self.clock()
            self._round(going, number)
            seconds = self.clock() - started
            has_time = self.clock() + seconds <= until
            going = [log for log in going if self._goes_on(log, number, seconds, has_time)]
        run_plain((log for log in logs if "base" in log.failures), self.launcher)

    def _round(self, logs: Sequence[CaseLog], number: int) -> None:
        sides: list[SideName] = ["head", "base"]
        outer, inner = sides if self.coin() else sides[::-1]
        for side, pairs in [(outer, [1]), (inner, [1, 2]), (outer, [2])]:
            for pair, log in itertools.product(pairs, logs):
                if not log.failures:
                    self.launcher.progress(log.name, f"round {number}, {side}")
                    only = self._only.get(log.name, ())
                    log.add(
                        self.launcher.launch(log.name, side, 2 * number - 2 + pair, only), number
                    )
                    self.launcher.progress(log.name)
            self.launcher.end_start(side)

    def _goes_on(self, log: CaseLog, rounds: int, seconds: float, has_time: bool) -> bool:
        if log.failures or not (undecided := log.close_settled()):
            return False
        terms = log.terms()
        assert log.paired and terms
        left = (log.paired.max_rounds or round_budget(terms.share)) - rounds
        names = list(dict.fromkeys(result.benchmark for result in undecided))
        if len(names) < len({result.benchmark for result in log.results() if result.gate}):
            self._only[log.name] = names
        if not left:
            log.cut = f"it had {counted(rounds, 'round')}. Raise --max-rounds"
        elif not has_time:
            log.cut = f"--max-time ended it. Allow up to {format_value(left * seconds, 's')} more"
        else:
            change = max((r.paired.change or 0 for r in undecided if r.paired), key=abs)
            news = f"{counted(len(undecided), 'series')} open, at up to {change:+.1%}"
            self.launcher.progress(log.name, f"{news}; at most {left * seconds:.0f} s left")
        return not log.cut
