"""A team with 300 benchmarks and four runners, simulated with the product's own schedule and split.

`launches` gives what a clean run costs and how often it errs, `shards` how even the split is, and
`week` the GPU hours of a week. `--source` takes another release's src folder, to compare.
"""

import argparse
import inspect
import math
import random
import statistics
import sys
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="+", choices=["launches", "shards", "week"])
parser.add_argument("--source", type=Path, default=Path(__file__).resolve().parents[1] / "src")
parser.add_argument("--runs", type=int, default=10)
OPTIONS = parser.parse_args()
sys.path.insert(0, str(OPTIONS.source))

from ghbench.model.noise import Experience, SeriesNoise  # noqa: E402
from ghbench.schedule import price  # noqa: E402
from ghbench.schedule.case_log import CaseLog  # noqa: E402
from ghbench.schedule.paired import PairedSchedule  # noqa: E402
from ghbench.schedule.simulation import SimulatedLauncher, timing  # noqa: E402
from ghbench.suite.cases import expand_suite  # noqa: E402
from ghbench.suite.document import Document  # noqa: E402
from ghbench.suite.plan import PairedRun  # noqa: E402
from ghbench.suite.selection import split  # noqa: E402

CASES, RUNNERS, MARGIN = 300, 4, 0.05
NAMES = [f"case{number}" for number in range(CASES)]
SUITE = expand_suite(Document("", {"benchmarks": {n: {"run": "x"} for n in NAMES}}), {}, {}).cases
HAS_COSTS = "costs" in inspect.signature(split).parameters
# A week: ten pull requests a day, and a new base, with new packages, each morning.
DAYS, PULL_REQUESTS_A_DAY = 5, 10
# Seconds for one side, and about the shares that are left with reuse, as reuse.py measures.
BUILD, ENVIRONMENT, KEPT_BUILD, KEPT_ENVIRONMENT = 600, 70, 0.02, 0.06


def records(noises):
    return [SeriesNoise(**timing(n, 1, n).series_fields(), noise=s) for n, s in noises.items()]


def run(dice, noises, recorded=None, slow=(), slowdown=MARGIN):
    """The logs of one job. The cases in `slow` get only the launches that could clear them."""

    def draw(case, side):
        factor = 1 + slowdown * (side == "head" and case in slow)
        return {case: factor * math.exp(dice.gauss(0, noises[case]))}

    usual = {"cases": CASES, "margin": MARGIN, "noise": records(recorded or {})}
    terms = [PairedRun(**usual), PairedRun(**usual, max_rounds=10)]
    logs = [CaseLog(name, paired=terms[name in slow]) for name in noises]
    launcher = SimulatedLauncher(draw)
    schedule = PairedSchedule(launcher.clock, lambda: dice.random() < 0.5, measures_on=True)
    schedule.run([[log] for log in logs], launcher)
    return logs


def verdict(log):
    return log.results()[0].paired.verdict


def launches():
    dice = random.Random(1)
    unlike = {name: 0.02 * math.exp(dice.gauss(0, 0.6)) for name in NAMES}
    kinds = {"3%": dict.fromkeys(NAMES, 0.03), "1%": dict.fromkeys(NAMES, 0.01), "unlike": unlike}
    for label, is_recorded in [("3%", 0), ("3%", 1), ("1%", 1), ("unlike", 0), ("unlike", 1)]:
        noises = kinds[label]
        recorded = noises if is_recorded else None
        clean = [run(dice, noises, recorded) for _ in range(OPTIONS.runs)]
        cost = statistics.fmean(sum(len(log.launches) for log in logs) for logs in clean)
        alarms = sum(any(verdict(log) == "regressed" for log in logs) for logs in clean)
        slow = NAMES[:15]
        logs = [log for _ in clean * 3 for log in run(dice, noises, recorded, slow)[: len(slow)]]
        missed = statistics.fmean(verdict(log) == "unchanged" for log in logs)
        print(
            f"noise {label}{', recorded' * is_recorded}: {cost:,.0f} launches, {alarms} of "
            f"{len(clean)} clean runs fail, {missed:.1%} of {len(logs)} with +5% are cleared",
            flush=True,
        )


def team(dice):
    """Each case's seconds for a launch, and its noise."""
    seconds = {name: 3 * math.exp(dice.gauss(0, 1.3)) for name in NAMES}
    return seconds, {name: 0.015 * math.exp(dice.gauss(0, 0.6)) for name in NAMES}


def dealt(seconds, noises, count):
    if not HAS_COSTS:
        return split(SUITE, count)
    known = Experience(
        series=records(noises), seconds=seconds, start_seconds=dict.fromkeys(NAMES, 0)
    )
    return split(SUITE, count, price.expected_seconds(SUITE, known, MARGIN))


def shard_seconds(dice, shards, seconds, noises):
    own = ({case.name: noises[case.name] for case in shard} for shard in shards)
    return [sum(len(g.launches) * seconds[g.name] for g in run(dice, n, n)) for n in own]


def shards():
    dice, excess = random.Random(2), []
    for _ in range(OPTIONS.runs):
        seconds, noises = team(dice)
        split_up = dealt(seconds, noises, RUNNERS)
        runs = [shard_seconds(dice, split_up, seconds, noises) for _ in range(4)]
        usual = list(map(statistics.fmean, zip(*runs, strict=True)))
        excess.append([max(own) / statistics.fmean(own) - 1 for own in (usual, *runs)])
    single = statistics.fmean(each for own in excess for each in own[1:])
    print(
        f"over four runs, the longest shard is {statistics.fmean(e[0] for e in excess):.1%} above"
    )
    print(f"the mean, and at most {max(e[0] for e in excess):.1%}. In one run it is {single:.1%}")


def week():
    dice, hours, waits = (
        random.Random(3),
        dict.fromkeys(["launches", "builds", "environments"], 0),
        [],
    )
    seconds, noises = team(dice)
    split_up = dealt(seconds, noises, RUNNERS)
    for number in range(DAYS * PULL_REQUESTS_A_DAY):
        is_kept = HAS_COSTS and number % PULL_REQUESTS_A_DAY > 0
        builds = BUILD * (1 + (KEPT_BUILD if is_kept else 1))
        environments = 2 * ENVIRONMENT * (KEPT_ENVIRONMENT if is_kept else 1)
        measuring = shard_seconds(dice, split_up, seconds, noises)
        for name, spent in zip(
            hours, (sum(measuring) / RUNNERS, builds, environments), strict=True
        ):
            hours[name] += RUNNERS * spent / 3600
        waits.append(max(measuring) + builds + environments)
    print(f"{sum(hours.values()):.0f} GPU hours:", *(f"{n} {h:.0f}," for n, h in hours.items()))
    print(f"a pull request waits {statistics.fmean(waits) / 60:.0f} minutes")


for part in OPTIONS.parts:
    {"launches": launches, "shards": shards, "week": week}[part]()
