"""A project's own pytest-benchmark tests, under the suite that `ghbench init` writes for them.

HEAD is the slower commit. It is paired with its parent, and then with itself.
"""

import argparse
import statistics
import sys
from collections import Counter
from pathlib import Path

from traced_model import gate


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--runs", type=int, nargs=2, default=(10, 10), help="slower, and the same")
    options = parser.parse_args()
    failed = []
    for base, runs in zip(("HEAD~1", "HEAD"), options.runs, strict=True):
        verdicts = []
        for _ in range(runs):
            verdicts.append(last := gate(options.project, f"--baseline={base}", "--max-time=5m"))
            slower = [name for name, word in last.words.items() if word == "regressed"]
            print(base, last.status, dict(Counter(last.words.values())), slower, flush=True)
        seconds = statistics.fmean(each.seconds for each in verdicts)
        failed.append(sum(each.status for each in verdicts) / runs)
        print(
            f"against {base}: {failed[-1]:.0%} failed the gate, after {seconds:.0f} s", flush=True
        )
    return int(failed[0] < 0.9 or failed[1] > 0)


if __name__ == "__main__":
    sys.exit(main())
