"""The capacity search in simulation, with 1% of noise between starts and 3% in each latency."""

import random
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from served import SERVERS, searched

RUNS = 500


def main() -> bool:
    is_met = True
    for (kind, latency), is_whole in ((s, w) for s in SERVERS.items() for w in (False, True)):
        clean, drops = (
            [searched(latency, change, random.Random(seed), is_whole) for seed in range(RUNS)]
            for change in (0, -0.2)
        )
        near = statistics.fmean(abs(error) <= 0.03 for _, error, _ in clean + drops)
        fails = statistics.fmean(f.verdict == "regressed" or not f.is_cleared for f, _, _ in clean)
        proven = statistics.fmean(finding.verdict == "regressed" for finding, _, _ in drops)
        costs = [statistics.fmean(runs for _, _, runs in own) for own in (clean, drops)]
        print(
            f"{kind}{', whole loads' * is_whole}: {near:.1%} within 3%; "
            f"clean: {costs[0]:.1f} runs, {fails:.1%} fail; "
            f"20% lower: {costs[1]:.1f} runs, {proven:.1%} proven"
        )
        is_met &= near >= 0.95 and costs[0] <= 30 and fails <= 0.02 and costs[1] <= 45
    return is_met


if __name__ == "__main__":
    sys.exit(not main())
