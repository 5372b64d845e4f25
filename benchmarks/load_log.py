"""What the check for shared builds adds to the one launch that it watches."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

from ghbench.measure.load_log import LoadLog

PYTHON = f"{sys.executable} -c"
COMMANDS = {
    "a loop that calls id": f"{PYTHON} 'for n in range(5_000_000): id(n)'",
    "importing pandas and matplotlib": f"{PYTHON} 'import pandas, matplotlib.pyplot'",
    "500 processes that do nothing": "for n in $(seq 500); do /bin/true; done",
}
TARGETS = dict(zip(COMMANDS, (0.02, 0.05, 0.4), strict=True))
PAIRS = 30


def seconds(command: str) -> float:
    start = time.perf_counter()
    subprocess.run(["bash", "-c", command], check=True)
    return time.perf_counter() - start


def added_share(command: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        watched = LoadLog(Path(folder, "log"), Path.cwd()).watching(command, os.environ)
        return seconds(watched) / seconds(command) - 1


def main() -> int:
    missed = False
    for name, command in COMMANDS.items():
        share = statistics.median(added_share(command) for _ in range(PAIRS))
        print(f"{name}: {share:+.1%}")
        missed |= share > TARGETS[name]
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
