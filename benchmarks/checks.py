"""What checking outputs costs a launch, and how often outputs that vary fail a clean run."""

import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support import ROOT
from varying_outputs import VARYING, simulated

WITH_PEAK = """from ghbench.cli.main import main
try: main()
finally: print(open("/proc/self/status").read())
"""
PROGRAM = """import sys, numpy, ghbench
y = numpy.full(25_000_000, {}, "float32")
if sys.argv[1] == "checked":
    ghbench.check("y", y)
print(1)
"""


def cost(folder: Path, way: str, head: float) -> tuple[float, float]:
    """The whole command's seconds for each launch, and the peak MB of ghbench itself."""
    work = {"run": f"{sys.executable} work.py {way}", "results": {"metric": "time", "unit": "s"}}
    for side, value in (("base", 1), ("head", head)):
        (folder / side).mkdir(exist_ok=True)
        (folder / side / "ghbench.yml").write_text(json.dumps({"benchmarks": {"work": work}}))
        (folder / side / "work.py").write_text(PROGRAM.format(value))
    command = [sys.executable, "-c", WITH_PEAK, "run", "--baseline=../base"]
    start = time.perf_counter()
    env = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    done = subprocess.run(command, cwd=folder / "head", env=env, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    [case] = json.loads((folder / "head/ghbench-out/run.json").read_bytes())["cases"]
    return seconds / len(case["order"]), int(done.stdout.split(b"VmHWM:")[1].split()[0]) / 1000


def main() -> bool:
    is_met = True
    with tempfile.TemporaryDirectory() as name:
        for kind, head in (("identical", 1), ("within the tolerance", 1.000001)):
            costs = [
                [cost(Path(name), way, head) for way in ("plain", "checked")] for _ in range(5)
            ]
            added = statistics.median(checked[0] - plain[0] for plain, checked in costs)
            print(f"100 MB, {kind}: {added:.2f} s a launch, {costs[0][1][1]:.0f} MB in ghbench")
            is_met &= added <= 0.3
    for kind, draw in VARYING.items():
        for shift in (0, 10):
            runs = [simulated(draw, shift, random.Random(seed)) for seed in range(1000)]
            statuses, launches = Counter(s for s, _ in runs), statistics.fmean(n for _, n in runs)
            print(f"{kind}, off by {shift}: {dict(statuses)}, {launches:.1f} launches")
            is_met &= bool(shift) or statuses["differs"] <= math.floor(0.02 * len(runs))
    return is_met


if __name__ == "__main__":
    sys.exit(not main())
