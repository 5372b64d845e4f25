"""A paired run: rounds of ABBA or BAAB, until each series is decided or the budget is spent."""

import itertools
import random
import time
from dataclasses import dataclass, field

from ghbench import console
from ghbench.compare.outcome import is_decided
from ghbench.measure.attempts import Attempts
from ghbench.measure.failure import CaseFailed
from ghbench.measure.isolation import refuse_shared_code
from ghbench.measure.ledger import Ledger
from ghbench.measure.repeats import measure_repeats
from ghbench.measure.station import Station
from ghbench.stats.paired import error_share, round_budget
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
        self._attempts = Attempts(self.ledger.warn, keeps_seed=True)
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
            cases = [case for case in cases if self._goes_on(case, number)]
            if not cases:
                return
            if 2 * time.time() - started > until:
                for case in cases:
                    self.ledger.warn(case, f"--max-time left it only {number} of its rounds")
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

    def _goes_on(self, case: Case, rounds: int) -> bool:
        results = self.ledger.results_of(case)
        gated = sum(result.is_gated and bool(result.base_values) for result in results)
        share, margin = error_share(self.settings.cases, gated), self.settings.margin
        undecided = [result for result in results if not is_decided(result, share, margin)]
        # A decided series takes no more values, which could only unsettle it.
        open_keys = {result.key for result in undecided}
        self.ledger.close(r.key for r in results if r.is_gated and r.key not in open_keys)
        names = dict.fromkeys(result.benchmark for result in undecided)
        is_part = len(names) < len({result.benchmark for result in results if result.gate})
        texts = (case.settings.run, *case.settings.env.values())
        if is_part and any("only" in names_in(text) for text in texts):
            self._only[case.name] = Words(names)
        return bool(undecided) and rounds < (self.settings.max_rounds or round_budget(share))
