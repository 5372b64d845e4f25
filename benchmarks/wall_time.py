"""ghbench's `wall_time` of a 50 ms command, against `hyperfine -N` on the same bash line."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMAND, ROUNDS, LAUNCHES = "sleep 0.05", 5, "20"


def timed(command: list[str | Path], output: Path, key: str) -> list[float]:
    subprocess.run(command, cwd=output.parent, capture_output=True, check=True)
    return list(json.loads(output.read_bytes())["results"][0][key])


def main() -> int:
    ours, theirs = [], []
    ghbench = [ROOT / "bin/ghbench", "run", "--run", COMMAND, "--repeat", LAUNCHES, "--output", "."]
    hyperfine = ["hyperfine", "-N", "-r", LAUNCHES, "--export-json", "h.json"]
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(ROUNDS):
            ours += timed(ghbench, Path(folder, "run.json"), "values")
            theirs += timed([*hyperfine, f"bash -c '{COMMAND}'"], Path(folder, "h.json"), "times")
    one, other = statistics.median(ours) * 1000, statistics.median(theirs) * 1000
    print(f"ghbench {one:.2f} ms, hyperfine {other:.2f} ms, difference {one - other:+.2f} ms")
    return int(abs(one - other) > 1)


if __name__ == "__main__":
    sys.exit(main())
