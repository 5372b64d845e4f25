"""Kinds of noise for simulated launches. Each takes dice, and gives a function of the side."""

import math
import random

from ghbench.app.job import Job
from ghbench.app.judge import Gating, judge
from ghbench.app.notifying import Notifying
from ghbench.app.store import Trunk
from ghbench.model.noise import SeriesNoise
from ghbench.model.run import Pairing, Run, Shard
from ghbench.model.verdict import Cause
from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.paired import PairedSchedule, TimeLimit
from ghbench.schedule.simulation import SimulatedLauncher, timing
from ghbench.suite.plan import PairedRun
from ghbench.verdict.baseline import Baseline


def normal(size):
    return lambda dice: lambda side: dice.gauss(0, size)


def heavy_tailed(dice):
    return lambda side: 0.02 * dice.gauss(0, 1) / math.sqrt(dice.gammavariate(1.5, 2) / 3)


def spiky(dice):
    return lambda side: math.log(1.3) * (dice.random() < 0.05) + dice.gauss(0, 0.005)


def two_levels(stay=0.0):
    def made(dice):
        level = dice.random() < 0.5

        def draw(side):
            nonlocal level
            level = level if dice.random() < stay else dice.random() < 0.5
            return math.log(1.13) * level + dice.gauss(0, 0.003)

        return draw

    return made


def drifting(dice):
    level = 0.0

    def draw(side):
        nonlocal level
        level += dice.gauss(0.003, 0.01)
        return level + dice.gauss(0, 0.01)

    return draw


def warm_cache(dice):
    """A launch is 10% faster after one of the same side."""
    before = None

    def draw(side):
        nonlocal before
        is_warm, before = side == before, side
        return dice.gauss(-0.1 * is_warm, 0.01)

    return draw


KINDS = {
    "normal 1%": normal(0.01),
    "normal 5%": normal(0.05),
    "heavy-tailed": heavy_tailed,
    "two levels": two_levels(),
    "two lasting levels": two_levels(0.7),
    "spikes": spiky,
    "drift": drifting,
    "warm cache": warm_cache,
}


class Counting(SimulatedLauncher):
    """Each result comes with a count of its work, which `tokens` draws for a side."""

    tokens = None

    def launch(self, case, side, number, only):
        launch = super().launch(case, side, number, only)
        for result in launch.results if self.tokens else ():
            result.work = {"tokens": [self.tokens(side)]}
        return launch


def run(
    dice: random.Random,
    noise,
    series=1,
    slowdown=0.0,
    record=None,
    *,
    how_often=1.0,
    tokens=None,
    seconds=math.inf,
    **settings,
):
    """The log of a paired run, with a second for each launch.

    The first series is slower by `slowdown`, in the share `how_often` of head's launches.
    """
    noises = {str(number): noise(dice) for number in range(series)}

    def draw(case, side):
        factor = {"0": 1 + slowdown} if side == "head" and dice.random() < how_often else {}
        return {name: factor.get(name, 1) * math.exp(own(side)) for name, own in noises.items()}

    known = [SeriesNoise(**timing(n, 1).series_fields(), noise=record) for n in noises if record]
    log = CaseLog("case", paired=PairedRun(cases=1, margin=0.05, noise=known, **settings))
    launcher = Counting(draw)
    launcher.tokens = tokens
    schedule = PairedSchedule(launcher.clock, lambda: dice.random() < 0.5)
    schedule.run([[log]], launcher, TimeLimit(seconds, seconds))
    return log


def verdicts(log):
    return [result.paired.verdict for result in log.results()]


class Silent(Job):
    def show(self, blocks):
        """The report is made, and goes nowhere."""


def judged(*logs, max_change=None):
    """The gate's own answer to these logs: whether they passed, and the comparison."""
    ended = Cause(kind="stopped", names=("the job ended",))
    results = [result for log in logs for result in log.results(ended)]
    measured = Run(results=results, shards=[Shard(name="simulated", pairing=Pairing())])
    nobody = Notifying(False, None, None, "accepted", False)
    gating = Gating("regression", max_change, None, None, None, nobody, Trunk(trunk=False))
    comparison = judge(Silent(), measured, Baseline(), gating)
    return measured.shards[0].gate.passed, comparison
