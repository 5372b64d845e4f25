"""How each reader grows at ten times the size, a 200 MB log, and the import of a data.js."""

import argparse
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "tests")]

from git_remotes import bare_repository  # noqa: E402
from samples import SAMPLES  # noqa: E402
from support import ghbench  # noqa: E402

from ghbench.readers.formats import read  # noqa: E402
from ghbench.readers.identity import public  # noqa: E402
from ghbench.readers.source import ReadOptions  # noqa: E402

USUAL = 500
INPUTS = {name: (make, ReadOptions()) for name, make in SAMPLES.items()} | {
    "pattern": (SAMPLES["csv"], ReadOptions(pattern=r"(?P<benchmark>b\d+),(?P<value>\d+)")),
    "json-paths": (SAMPLES["custom-json"], ReadOptions(fields={"name": "name", "value": "value"})),
}


def cost(text: str, options: ReadOptions) -> tuple[float, int]:
    """The best of three times, and the peak of allocated bytes."""
    times = []
    for _ in range(3):
        public.cache_clear()  # it would hold all the names of the small input, and not of the large
        start = time.process_time()
        read("file", text, options)
        times.append(time.process_time() - start)
    tracemalloc.start()
    read("file", text, options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak


def seconds(*arguments: object, cwd: Path) -> float:
    start = time.perf_counter()
    ghbench(*arguments, cwd=cwd)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_js", type=Path, help="a history of github-action-benchmark")
    data_js, worst = parser.parse_args().data_js.resolve(), 0.0
    for name, (make, options) in INPUTS.items():
        small, large = cost(make(USUAL), options), cost(make(10 * USUAL), options)
        growth = [more / less for less, more in zip(small, large, strict=True)]
        print(f"{name:18} {large[0]:.2f} s; time ×{growth[0]:.1f}, memory ×{growth[1]:.1f}")
        worst = max(worst, *growth)
    with tempfile.TemporaryDirectory() as name:
        folder, line = (
            Path(name),
            "\x1b[32mINFO\x1b[0m 01-05 03:00:00 [loggers.py:1] ██ 12 tokens/s\n",
        )
        blocks = SAMPLES["serving-text"](100).split("=" * 50 + "\n")
        filler = "=" * 50 + "\n" + line * (2_000_000 // len(line.encode()))
        (folder / "log").write_text(filler.join(blocks))
        log = seconds("show", "log", cwd=folder)
        remote = bare_repository(folder / "remote.git")
        imported = seconds("import", data_js, "--history-remote", remote, cwd=folder)
        commits = int(
            subprocess.check_output(["git", "-C", remote, "rev-list", "--all", "--count"])
        )
    print(f"a 200 MB log: {log:.2f} s; the import: {imported:.2f} s, in {commits} commit")
    return int(worst > 20 or max(log, imported) > 5 or commits != 1)


if __name__ == "__main__":
    sys.exit(main())
