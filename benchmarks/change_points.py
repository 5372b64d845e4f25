"""How well `change_points` finds a step that was put into real histories."""

import argparse
import gzip
import json
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

from ghbench.stats import change_points

WITHIN, LEAST_F1, MOST_QUIET = 2, 0.67, 0.02


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path, help="the folder that holds taskB.jsonl.gz")
    with gzip.open(parser.parse_args().histories / "taskB.jsonl.gz") as file:
        stretches = [json.loads(line) for line in file]
    pairs = [(each["changes"], change_points(each["values"])) for each in stretches]
    hits = sum(any(abs(f - t) <= WITHIN for f in found) for true, found in pairs for t in true)
    precision = hits / sum(len(found) for _, found in pairs)
    recall = hits / sum(len(true) for true, _ in pairs)
    f1 = statistics.harmonic_mean([precision, recall])
    quiet = statistics.fmean(bool(found) for true, found in pairs if not true)
    print(f"precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}, quiet flagged {quiet:.1%}")
    return int(f1 < LEAST_F1 or quiet > MOST_QUIET)


if __name__ == "__main__":
    sys.exit(main())
