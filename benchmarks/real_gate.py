"""The real gate on this machine: 20 runs of the same code, and 20 with 30% more work."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RUNS = 20
WORK = 'import hashlib; hashlib.pbkdf2_hmac("sha256", b"k", b"s", {})'


def outcome(folder: Path, iterations: int) -> tuple[int, str, int]:
    for side, count in {"base": 200_000, "head": iterations}.items():
        shutil.rmtree(folder / side, ignore_errors=True)
        (folder / side).mkdir()
        (folder / side / "work.py").write_text(WORK.format(count))
    ghbench, quiet = ROOT / "bin/ghbench", {"cwd": folder / "head", "capture_output": True}
    command = f"{sys.executable} -S work.py"
    subprocess.run([ghbench, "run", "--run", command, "--baseline", "../base"], check=True, **quiet)
    gate = subprocess.run([ghbench, "compare", "--fail-on", "regression", "--json", "c"], **quiet)
    series = json.loads((folder / "head/c").read_text())["series"][0]
    return gate.returncode, series["verdict"], series["launches"]


def main() -> int:
    ends = []
    with tempfile.TemporaryDirectory() as folder:
        for name, count in {"same code": 200_000, "30% more work": 260_000}.items():
            runs = [outcome(Path(folder), count) for _ in range(RUNS)]
            ends.append(Counter(run[:2] for run in runs))
            launches = [run[2] for run in runs]
            cost = f"{statistics.fmean(launches):.1f} launches on average, {max(launches)} at most"
            print(f"{name}, by exit status and verdict: {dict(ends[-1])}; {cost}")
    same, slower = ends
    return int(any(status for status, _ in same) or slower[1, "regressed"] < 0.9 * RUNS)


if __name__ == "__main__":
    sys.exit(main())
