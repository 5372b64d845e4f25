"""Kinds of noise for simulated launches. Each takes dice, and gives a function of the side."""

import math
import random

from ghbench.model.noise import SeriesNoise
from ghbench.schedule.simulation import simulate, timing
from ghbench.suite.plan import PairedRun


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


def run(dice: random.Random, noise, series=1, slowdown=0.0, record=None, **settings):
    """The log of a paired run in which the first series is slower by `slowdown`."""
    noises = {str(number): noise(dice) for number in range(series)}

    def draw(case, side):
        factor = {"0": 1 + slowdown} if side == "head" else {}
        return {name: factor.get(name, 1) * math.exp(own(side)) for name, own in noises.items()}

    known = [SeriesNoise(**timing(n, 1).series_fields(), noise=record) for n in noises if record]
    return simulate(draw, PairedRun(cases=1, margin=0.05, noise=known, **settings), dice)


def verdicts(log):
    return [result.paired.verdict for result in log.results()]
