"""How often a bisection of 64 commits is right, and what it costs, in seeded simulation."""

import argparse
import random
import statistics
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "tests")]

import noises  # noqa: E402
from bisections import launches, ranges, search  # noqa: E402

# The noise and the steps, then the least share that is right, and the most launches and builds.
CELLS = {
    "10% at 2% noise": (noises.normal(0.02), [0.1], 0.95, 60, 10),
    "25% between levels 13% apart": (noises.two_levels(), [0.25], 0.9, 100, 12),
    "no step, 2% noise": (noises.normal(0.02), [], 0.98, 60, 10),
    "no step, two levels": (noises.two_levels(), [], 0.98, 100, 12),
    "two steps of 10% at 2% noise": (noises.normal(0.02), [0.1, 0.1], 0, 200, 20),
    "50%, its revert, then 10% at 2% noise": (noises.normal(0.02), [0.5, -1 / 3, 0.1], 0, 400, 30),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    runs, misses = parser.parse_args().runs, 0
    for name, (noise, changes, least, most_launches, most_builds) in CELLS.items():
        rows = []
        for dice in map(random.Random, range(runs)):
            places = sorted(dice.sample(range(1, 65), len(changes)))
            found = search(dice, noise, dict(zip(places, changes, strict=True)))
            standing = places[2:] if min(changes, default=0) < 0 else places
            is_right = ranges(found) == [(at - 1, at) for at in standing]
            is_right &= found.is_decided or not places
            rows.append((is_right, not found.is_decided, launches(found), len(found.built)))
        right, undecided, spent, builds = map(statistics.fmean, zip(*rows, strict=True))
        cost = f"{spent:.1f} launches and {builds:.1f} builds"
        print(f"{name}: right in {right:.1%} and undecided in {undecided:.1%}, with {cost}")
        misses += right < least or spent > most_launches or builds > most_builds
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
