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
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "tests")]

import noises  # noqa: E402

from ghbench.stats import judge  # noqa: E402

SHIFTS = (0.02, 0.05, 0.10, 0.25)
KINDS = noises.KINDS | {"normal 2%": noises.normal(0.02)}


class Cell(NamedTuple):
    noise: str
    series: int
    slowdown: float = 0.0
    record: float = 0.0  # its size against today's noise
    most_launches: float = 80
    least_caught: float = 0.0


COSTS = [
    Cell("normal 1%", 1, most_launches=7),
    Cell("normal 1%", 20, most_launches=9),
    *(Cell("normal 1%", series, record=1, most_launches=5) for series in (1, 20)),
    Cell("normal 1%", 1, 0.3, most_launches=10),
    Cell("normal 1%", 20, 0.3, most_launches=16),
    Cell("normal 2%", 20, 0.1, most_launches=18, least_caught=0.95),
    Cell("two levels", 20, 0.25, most_launches=18, least_caught=0.95),
    Cell("two levels", 20, 0.1, least_caught=0.8),
    *(Cell(noise, 20, most_launches=28) for noise in ("two levels", "spikes")),
]
# A record matters only to the first four launches, and most with a single series.
ERRORS = [
    Cell(noise, series, slowdown, record)
    for noise in noises.KINDS
    for series, record in [(1, 0), (1, 0.2), (1, 1), (1, 5), (20, 0.2)]
    for slowdown in (0, 0.1)
]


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


def simulated(cell: Cell, runs: int) -> tuple[str, bool]:
    """The cell's figures, from the product's own schedule, and whether they meet its targets."""
    dice, kind = random.Random(str(cell)), KINDS[cell.noise]
    sample = kind(dice)
    record = cell.record * statistics.stdev(sample(dice.random() < 0.5) for _ in range(40))
    logs = [noises.run(dice, kind, cell.series, cell.slowdown, record) for _ in range(runs)]
    launches = statistics.fmean(len(log.launches) for log in logs)
    verdicts = [noises.verdicts(log) for log in logs]
    failed = statistics.fmean("regressed" in each for each in verdicts)
    cleared = statistics.fmean(each[0] == "unchanged" for each in verdicts)
    is_right = cleared <= 0.03 and failed >= cell.least_caught if cell.slowdown else failed <= 0.02
    about = f"{cell.noise}, {cell.series} series, {cell.slowdown:+.0%}, record x{cell.record}"
    figures = f"{launches:.1f} launches, {failed:.1%} fail, {cleared:.1%} unchanged"
    return f"{about}: {figures}", is_right and launches <= cell.most_launches


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=Path, help="the folder that holds taskA.jsonl.gz")
    parser.add_argument("--runs", type=int, default=1000)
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
        cells = [*COSTS, *ERRORS]
        for outcome in pool.map(simulated, cells, [options.runs] * len(cells)):
            show(*outcome)
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main())
