"""Races in simulation, through the product's own schedule."""

import math
import random
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import noises
from races import field_of, is_right, raced

RUNS = 300


def race(levels, kind, seed):
    dice = random.Random(seed)
    noise = noises.KINDS[kind](dice)
    return raced(levels(dice), lambda: math.exp(noise("head")), dice)


def main() -> bool:
    is_met = True
    for count, most in ((8, 30), (32, 100)):
        found = [race(lambda dice: field_of(count, dice), "normal 1%", n) for n in range(RUNS)]  # noqa: B023
        right = statistics.fmean(is_right(ranked) and n <= most for ranked, n in found)
        launches = statistics.fmean(n for _, n in found)
        print(f"{count}: {right:.1%} right within {most} launches, {launches:.1f} on average")
        is_met &= right >= 0.95
    for kind in [kind for kind in noises.KINDS if kind != "warm cache"]:
        for count in (2, 8):
            found = [race(lambda dice: [1] * count, kind, n) for n in range(RUNS)]  # noqa: B023
            worse = statistics.fmean(any(e.status == "worse" for e, _ in own) for own, _ in found)
            launches = statistics.fmean(n for _, n in found)
            print(f"{count} equals, {kind}: one is worse in {worse:.1%}; {launches:.0f} launches")
            is_met &= worse <= 0.05
    bests = [race(lambda dice: [1] * 8, "normal 1%", n)[0][0][0].estimate for n in range(RUNS)]
    print(f"the best of 8 equal candidates is off by {statistics.fmean(bests) - 1:+.2%} on average")
    return is_met


if __name__ == "__main__":
    sys.exit(not main())
