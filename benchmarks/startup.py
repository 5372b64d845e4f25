"""What `run-bench` costs on a warm runner: the time of one trivial case, and the disk space."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_SECONDS, MOST_MEGABYTES = 0.6, 150


def main() -> int:
    environment = Path(
        subprocess.check_output([ROOT / "bin/environment", "measure"], text=True)[:-1]
    )
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), folder], check=True)
        job = {"GITHUB_ACTIONS": "true", "GITHUB_RUN_ID": "1", "GHBENCH_INPUT_RUN": "true"}
        job |= {f"GITHUB_{name}": f"{folder}/{name}" for name in ("OUTPUT", "STEP_SUMMARY")}
        command = [ROOT / "bin/ghbench", "run", "--from-action-inputs"]
        times = []
        for _ in range(21):
            start = time.perf_counter()
            subprocess.run(
                command, cwd=folder, env=os.environ | job, capture_output=True, check=True
            )
            times.append(time.perf_counter() - start)
    seconds = statistics.median(times[1:])
    megabytes = sum(path.lstat().st_size for path in environment.rglob("*")) / 1e6
    print(f"one trivial case: {seconds:.2f} s; the measure environment: {megabytes:.0f} MB")
    return int(seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
