"""A paired run: rounds of ABBA or BAAB, until each series is decided or the budget is spent."""

import itertools
import random
import time
from dataclasses import dataclass, field

from ghbench import console
from ghbench.errors import counted
from ghbench.measure.attempts import Attempts
from ghbench.measure.failure import CaseFailed
from ghbench.measure.isolation import refuse_shared_code
from ghbench.measure.ledger import Ledger
from ghbench.measure.repeats import measure_repeats
from ghbench.measure.station import Station
from ghbench.model.units import format_value
from ghbench.stats.paired import round_budget
from ghbench.suite.cases import Case
from ghbench.suite.placeholders import Words, names_in
from ghbench.suite.plan import PairedRun
from ghbench.suite.sharing import grouped, server_key


@dataclass
class Rounds:
    settings: PairedRun
    head: Station
    base: Station
    ledger: Ledger
    _only: dict[str, Words] = field(default_factory=dict)

    def measure(self, cases: list[Case]) -> None:
        """The cases of one server go through their rounds together, and so do those of none."""
        self._attempts = Attempts(self.ledger.warn, self.settings)
        for group in grouped(cases, server_key).values():
            until = self._time_share(len(group))
            self._measure_group([case for case in group if self._prepare(case)], until)
            unpaired = [case for case in group if self.ledger.needs_head_alone(case)]
            measure_repeats(unpaired, self.head, self.ledger)

    def _time_share(self, cases: int) -> float:
        """So that the first cases do not spend all of --max-time."""
        if (deadline := self.head.lessor.stop.deadline) is None:
            return float("inf")
        return time.time() + (deadline - time.time()) * cases / max(self.ledger.unstarted, cases)

    def _prepare(self, case: Case) -> bool:
        setups = sum(len(side.workspace.setups) for side in (self.head, self.base))
        is_first = not self.head.is_described
        for station in (self.head, self.base):
            try:
                station.prepare(case)
            except CaseFailed as failure:
                self._fail(case, station, failure)
                return False
        if is_first or setups < sum(len(side.workspace.setups) for side in (self.head, self.base)):
            refuse_shared_code(self.head.workspace, self.base.workspace)
        return True

    def _measure_group(self, cases: list[Case], until: float) -> None:
        for number in itertools.count(1):
            started = time.time()
            outer, inner = random.sample([self.head, self.base], 2)
            for station, pairs in [(outer, [1]), (inner, [1, 2]), (outer, [2])]:
                try:
                    for pair in pairs:
                        cases = [
                            case for case in cases if self._launch(case, station, number, pair)
                        ]
                finally:  # one start of a server is one sample
                    station.stop_server()
            seconds = time.time() - started
            cases = [case for case in cases if self._goes_on(case, number, seconds)]
            if not cases:
                return
            if time.time() + seconds > until:
                for case in cases:
                    more = format_value((self._budget(case) - number) * seconds, "s")
                    self.ledger.cut_short(case, f"--max-time ended it. Allow up to {more} more")
                return

    def _launch(self, case: Case, station: Station, number: int, pair: int) -> bool:
        side, only = station.workspace.side.name, self._only.get(case.name, Words())
        console.say(f"{self.ledger.heading(case)}: round {number}, {side}")
        try:
            done = self._attempts.launch(case, station, 2 * number - 2 + pair, only=only)
            done.usage = [] if only else done.usage  # they would be of less work
            self.ledger.add_launch(case, done, side, number)
        except CaseFailed as failure:
            self._fail(case, station, failure)
            return False
        self.ledger.save()
        return True

    def _fail(self, case: Case, station: Station, failure: CaseFailed) -> None:
        if station is self.base:
            self.ledger.fail_on_base(case, str(failure))
            return
        self.ledger.fail(case, failure)

    def _budget(self, case: Case) -> int:
        terms = self.ledger.terms(case)
        assert terms
        return self.settings.max_rounds or round_budget(terms.share)

    def _goes_on(self, case: Case, rounds: int, seconds: float) -> bool:
        undecided, left = self.ledger.close_settled(case), self._budget(case) - rounds
        names = dict.fromkeys(result.benchmark for result in undecided)
        is_part = len(names) < len({r.benchmark for r in self.ledger.results_of(case) if r.gate})
        texts = (case.settings.run, *case.settings.env.values())
        if is_part and any("only" in names_in(text) for text in texts):
            self._only[case.name] = Words(names)
        if undecided and left:
            changes = (r.paired.change for r in undecided if r.paired and r.paired.change)
            console.say(
                f"{self.ledger.heading(case)}: {counted(len(undecided), 'series')} open, at up to "
                f"{max(changes, key=abs, default=0):+.1%}; at most {left * seconds:.0f} s left"
            )
        elif undecided:
            limit = f"it had {counted(rounds, 'round')}. Raise --max-rounds"
            self.ledger.cut_short(case, limit)
        return bool(undecided and left)
