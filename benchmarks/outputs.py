"""Comparing 2 GB a side against NumPy's assert_allclose, and 20,000 tiny cases end to end."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# In a process of its own, since a child's peak memory starts at its parent's.
WRITE = """
import numpy as np, os
x = np.random.default_rng(0).standard_normal(500_000_000, np.float32)
for side in "ab":
    os.mkdir(side); np.save(f"{side}/x.npy", x); x *= np.float32(1 + 1e-6)
"""
PLAIN = """
import numpy as np
np.testing.assert_allclose(np.load("b/x.npy"), np.load("a/x.npy"), rtol=1e-4, atol=1e-5)
"""
TINY = "def run(case):\n    x = case.input('x', (4, 4))\n    return {'y': x @ x, 'grads': [x.T]}"


def cost(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds, and peak MB."""
    env, start = os.environ | {"PYTHONPATH": str(ROOT / "src")}, time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, env=env, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024e-6


def main() -> int:
    outputs = ("-m", "ghbench", "outputs")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cost(folder, "-c", WRITE)
        plain, ours = cost(folder, "-c", PLAIN), cost(folder, *outputs, "compare", "a", "b")
        (folder / "ops.py").write_text(TINY)
        (folder / "cases").write_text("".join(f"matmul {n}\n" for n in range(20_000)))
        record = (*outputs, "record", "ops.py", "--cases", "cases", "--python", sys.executable)
        steps = [(*record, "--output", side) for side in "cd"] + [(*outputs, "compare", "c", "d")]
        seconds = sum(cost(folder, *step)[0] for step in steps)
        files = len(list((folder / "c").iterdir()))
    print(
        "2 GB a side: ghbench {:.1f} s, {:.0f} MB; NumPy {:.1f} s, {:.0f} MB".format(*ours, *plain)
    )
    print(f"20,000 cases, recorded twice and compared: {seconds:.1f} s, {files} files a side")
    return int(3 * ours[0] > plain[0] or ours[1] > 150 or seconds > 60)


if __name__ == "__main__":
    sys.exit(main())
