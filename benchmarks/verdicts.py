"""How often verdicts are right: `judge` on real histories, and paired runs in seeded simulation."""

import argparse
import gzip
import json
import random
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

from ghbench.stats import judge
from ghbench.stats.paired import error_share, judge_rounds, round_budget

SHIFTS, SERIES = (0.02, 0.05, 0.10, 0.25), 20
Noise = Callable[[random.Random], Iterator[float]]


def on_histories(folder: Path, fields: list[str]) -> tuple[float, float]:
    """The share of false alarms, and the mean recall over the shifts."""
    with gzip.open(folder / "taskA.jsonl.gz") as file:
        windows = [json.loads(line) for line in file]

    def alarms(shift: float) -> Iterator[bool]:
        for window in windows:
            better, factor = (
                ("higher", 1 / (1 + shift)) if window["higher_is_better"] else ("lower", 1 + shift)
            )
            new = [window[field] * factor for field in fields]
            yield judge(window["history"], new, better).verdict == "regressed"

    return statistics.fmean(alarms(0)), statistics.fmean(a for s in SHIFTS for a in alarms(s))


def normal(size: float) -> Noise:
    return lambda dice: iter(lambda: dice.lognormvariate(0, size), None)


def heavy_tailed(dice: random.Random) -> Iterator[float]:
    """Student's t with two degrees of freedom, on the slow side only where it is large."""
    while True:
        t = dice.gauss(0, 1) / dice.expovariate(1) ** 0.5
        yield 1 + 0.02 * max(t, -5)


def two_level(stay: float) -> Noise:
    def launches(dice: random.Random) -> Iterator[float]:
        level = 1.0
        while True:
            level = level if dice.random() < stay else dice.choice([1, 1.13])
            yield level * dice.lognormvariate(0, 0.002)

    return launches


def drifting(dice: random.Random) -> Iterator[float]:
    level = 1.0
    while True:
        level *= dice.lognormvariate(0.003, 0.01)
        yield level * dice.lognormvariate(0, 0.01)


def one_series(dice: random.Random, noise: Noise, factor: float) -> tuple[str, int]:
    """Its verdict, and the rounds that it took. This is the loop of a paired run."""
    launches, rounds, share = noise(dice), [], error_share(SERIES, 1)
    while True:
        a, b, c, d = (next(launches) for _ in range(4))
        base, head = dice.sample([[a, d], [b, c]], 2)
        rounds.append((base, [value * factor for value in head]))
        verdict = judge_rounds(rounds, "lower", share, 0.05).verdict
        if verdict != "inconclusive" or len(rounds) == round_budget(share):
            return verdict, len(rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path, help="the folder that holds taskA.jsonl.gz")
    parser.add_argument("--runs", type=int, default=1000)
    options, dice, missed = parser.parse_args(), random.Random(0), []

    def show(what: str, figure: float, is_met: bool, form: str = ".1%") -> None:
        print(f"{what}: {figure:{form}}{'' if is_met else '  MISSED'}")
        missed.append(not is_met)

    def share_of(verdict: str, noise: Noise, factor: float) -> float:
        return statistics.fmean(
            one_series(dice, noise, factor)[0] == verdict for _ in range(options.runs)
        )

    for fields, most, least in [(["new"], 0.01, 0.34), (["new", "confirm"], 0.005, 0.45)]:
        alarms, recall = on_histories(options.histories, fields)
        show(f"judge, {len(fields)} new: false alarms", alarms, alarms <= most, ".2%")
        show(f"judge, {len(fields)} new: mean recall", recall, recall >= least)
    kinds = {"normal": normal(0.05), "heavy-tailed": heavy_tailed, "drifting": drifting}
    for name, noise in (
        kinds | {"two-level": two_level(0), "two-level, lasting": two_level(0.7)}
    ).items():
        runs = ([one_series(dice, noise, 1)[0] for _ in range(SERIES)] for _ in range(options.runs))
        failed = statistics.fmean("regressed" in run for run in runs)
        show(f"same code, {name} noise: runs that fail", failed, failed <= 0.02)
    for what, verdict, noise, factor, least in [
        ("10% worse, 2% noise: caught", "regressed", normal(0.02), 1.1, 0.95),
        ("25% worse, levels 13% apart: caught", "regressed", two_level(0), 1.25, 0.9),
        ("30% better, 2% noise: improved", "improved", normal(0.02), 0.7, 0.95),
    ]:
        show(what, caught := share_of(verdict, noise, factor), caught >= least)
    show("5% worse, 2% noise: called unchanged", share_of("unchanged", normal(0.02), 1.05), True)
    rounds = statistics.fmean(one_series(dice, normal(0.01), 1)[1] for _ in range(options.runs))
    show("same code, 1% noise: rounds", rounds, rounds <= 6, ".2f")
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main())
