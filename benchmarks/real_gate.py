"""The real gate on this machine: 20 runs of the same code, and 20 with 30% more work."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RUNS = 20
WORK = 'import hashlib; hashlib.pbkdf2_hmac("sha256", b"k", b"s", {})'


def outcome(folder: Path, iterations: int) -> tuple[int, str]:
    for side, count in {"base": 200_000, "head": iterations}.items():
        shutil.rmtree(folder / side, ignore_errors=True)
        (folder / side).mkdir()
        (folder / side / "work.py").write_text(WORK.format(count))
    ghbench, quiet = ROOT / "bin/ghbench", {"cwd": folder / "head", "capture_output": True}
    command = f"{sys.executable} -S work.py"
    subprocess.run([ghbench, "run", "--run", command, "--baseline", "../base"], check=True, **quiet)
    gate = subprocess.run([ghbench, "compare", "--fail-on", "regression", "--json", "c"], **quiet)
    return gate.returncode, json.loads((folder / "head/c").read_text())["series"][0]["verdict"]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        same, slower = (
            Counter(outcome(Path(folder), count) for _ in range(RUNS))
            for count in (200_000, 260_000)
        )
    print(f"by exit status and verdict\nsame code: {dict(same)}\n30% more work: {dict(slower)}")
    return int(any(status for status, _ in same) or slower[1, "regressed"] < 0.9 * RUNS)


if __name__ == "__main__":
    sys.exit(main())
