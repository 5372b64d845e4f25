"""Servers of known capacity, searched through the product's own schedule."""

import math

from ghbench.model.capacity import CAPACITY
from ghbench.model.result import Result
from ghbench.model.run import LaunchRecord
from ghbench.schedule.capacity import CapacitySearch
from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.launches import Launch
from ghbench.schedule.paired import PairedSchedule
from ghbench.schedule.simulation import SimulatedLauncher
from ghbench.suite.plan import PairedRun


def queue(busy):
    """Its latency meets the limit when it is this busy."""
    return lambda share: (1 - busy) / max(1 - busy * share, 0.005)


# From the load, as a share of the capacity, to the latency, as a share of the limit.
SERVERS = {
    "a queue, 80% busy at the limit": queue(0.8),
    "a queue, 50% busy at the limit": queue(0.5),
    "a queue, 95% busy at the limit": queue(0.95),
    "a cliff": lambda share: 0.3 if share <= 1 else math.inf,
    "latency in proportion to the load": lambda share: share,
}


class Served(SimulatedLauncher):
    def __init__(self, latency, capacities, dice, start, is_whole):
        super().__init__(None)
        self.latency, self.capacities, self.dice = latency, capacities, dice
        self.search, self.runs = CapacitySearch(start, is_whole), 0

    def launch(self, case, side, number, only):
        own = self.capacities[side] * self.dice.gauss(1, 0.01)

        def ask(load):
            self.runs += 1
            return 1 / (self.latency(load / own) * self.dice.gauss(1, 0.03))

        values = [self.search.run(ask).capacity]
        result = Result(benchmark="serve", metric=CAPACITY, better="higher", values=values)
        return Launch(LaunchRecord(side=side), [result])


def searched(latency, change, dice, is_whole=False):
    """The verdict, the error of head's estimate, and the client's runs."""
    base = 20 * 2 ** dice.uniform(0.5, 2.5)
    capacities = {"base": base, "head": base * (1 + change)}
    launcher = Served(latency, capacities, dice, 20, is_whole)
    log = CaseLog("serve", paired=PairedRun(cases=1, margin=0.05))
    PairedSchedule(launcher.clock, lambda: dice.random() < 0.5).run([[log]], launcher)
    [result] = log.results()
    return result.paired, result.value / capacities["head"] - 1, launcher.runs
