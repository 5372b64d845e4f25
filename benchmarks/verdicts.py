"""How often verdicts are right: `judge` on real histories, and paired runs in seeded simulation."""

import argparse
import gzip
import json
import random
import statistics
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "tests")]

import noises  # noqa: E402

from ghbench.stats import judge  # noqa: E402

SHIFTS = (0.02, 0.05, 0.10, 0.25)
KINDS = noises.KINDS | {"normal 2%": noises.normal(0.02)}


class Cell(NamedTuple):
    """Some simulated runs, and the least and the most that each of their figures may be."""

    noise: str
    series: int
    how: dict[str, Any]
    targets: dict[str, tuple[float, float]]


def cell(noise: str, series: int, how: dict[str, Any] | None = None, **targets: Any) -> Cell:
    return Cell(noise, series, how or {}, targets)


def most(figure: float) -> tuple[float, float]:
    return 0, figure


def least(figure: float) -> tuple[float, float]:
    return figure, 1


SELDOM, COVERS = most(0.02), least(0.93)
GROUPS = {
    "launches": [
        cell("normal 1%", 1, launches=most(7)),
        cell("normal 1%", 20, launches=most(7.5)),
        *(cell("normal 1%", series, {"record": 1}, launches=most(5)) for series in (1, 20)),
        cell("normal 1%", 1, {"slowdown": 0.3}, launches=most(10)),
        cell("normal 1%", 20, {"slowdown": 0.3}, launches=most(16)),
        cell("normal 1%", 1, {"slowdown": -0.3}, launches=most(10), improved=least(0.95)),
        cell("normal 2%", 20, {"slowdown": 0.1}, launches=most(18), fail=least(0.95)),
        cell("two levels", 20, {"slowdown": 0.25}, fail=least(0.95)),
        cell("two levels", 20, {"slowdown": 0.1}, fail=least(0.8)),
        cell("spikes", 20, launches=most(18)),
        cell("two levels", 20, launches=most(27)),
    ],
    "sometimes": [
        cell(
            "normal 1%", 1, {"slowdown": size, "how_often": often}, fail=least(n), blind=most(0.03)
        )
        for size, often, n in [(1, 1 / 3, 0.6), (0.5, 1 / 2, 0.85)]
    ],
    "short": [cell(f"normal {size}%", 5, {"seconds": 8}, fail=most(0.05)) for size in (1, 2, 5)],
    "intervals": [
        cell(noise, 1, {"slowdown": size}, covered=COVERS)
        for noise in noises.KINDS
        for size in (0, 0.05, 0.3)
    ],
    "records": [
        cell(noise, 1, {"slowdown": size, "record": record}, **target)
        for noise in noises.KINDS
        for record in (0, 0.2, 1, 5)
        for size, target in [(0, {"fail": SELDOM}), (0.1, {"unchanged": most(0.03)})]
    ],
    "same": [
        cell(noise, series, how, fail=SELDOM, improved=SELDOM)
        for series in (1, 20)
        for noise in noises.KINDS
        for how in ({}, {"work": 0.05}, {"max_change": 0.05})
    ],
}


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


def one_run(cell: Cell, dice: random.Random, usual: float) -> dict[str, float]:
    """What the product's own schedule and gate made of one run."""
    how = cell.how | {"record": cell.how.get("record", 0) * usual}
    if spread := how.pop("work", None):
        how["tokens"] = lambda side: round(20_000 * dice.gauss(1, spread))
    log = noises.run(dice, KINDS[cell.noise], cell.series, **how)
    passed, comparison = noises.judged(log, max_change=how.get("max_change"))
    first, slowdown = comparison.series[0], how.get("slowdown", 0)
    low, high = first.interval
    saw_slow = max(log.results()[0].values) > 1 + slowdown / 2
    return {
        "launches": len(log.launches),
        "fail": not passed,
        "improved": bool(comparison.having("improved")),
        "unchanged": first.verdict == "unchanged",
        "covered": low <= slowdown * how.get("how_often", 1) <= high,
        "blind": saw_slow and high < 0.1,  # it saw a slow launch, and still ruled out 10%
    }


def simulated(cell: Cell, runs: int) -> tuple[str, bool]:
    """The cell's figures, and whether they meet its targets."""
    dice = random.Random(str(cell[:3]))
    sample = KINDS[cell.noise](dice)
    usual = statistics.stdev(sample(dice.random() < 0.5) for _ in range(40))
    found = [one_run(cell, dice, usual) for _ in range(runs)]
    means = {name: statistics.fmean(each[name] for each in found) for name in found[0]}
    about = [cell.noise, f"{cell.series} series", *(f"{k} {v:.3g}" for k, v in cell.how.items())]
    figures = [f"{means['launches']:.1f} launches"]
    figures += [f"{means[name]:.1%} {name}" for name in cell.targets if name != "launches"]
    is_met = all(low <= means[name] <= high for name, (low, high) in cell.targets.items())
    return f"{', '.join(about)}: {', '.join(figures)}", is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=Path, help="the folder that holds taskA.jsonl.gz")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS))
    options, missed = parser.parse_args(), []

    def show(figures: str, is_met: bool) -> None:
        print(figures + "  MISSED" * (not is_met), flush=True)
        missed.append(not is_met)

    targets = [(["new"], 0.01, 0.34), (["new", "confirm"], 0.005, 0.45)]
    for fields, most, least in targets if options.histories else ():
        alarms, recall = on_histories(options.histories, fields)
        figures = f"judge, {len(fields)} new: {alarms:.2%} false alarms, {recall:.1%} caught"
        show(figures, alarms <= most and recall >= least)
    with ProcessPoolExecutor() as pool:
        cells = [each for name in options.only for each in GROUPS[name]]
        for outcome in pool.map(simulated, cells, [options.runs] * len(cells)):
            show(*outcome)
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main())
