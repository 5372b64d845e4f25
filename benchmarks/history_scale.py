"""The time and traffic of a long history on a branch, served by `git http-backend` on loopback."""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "tests")]

from git_remotes import bare_repository, git, served  # noqa: E402
from history_runs import in_trunk, run, sha  # noqa: E402

from ghbench.git.branch import RemoteBranch  # noqa: E402
from ghbench.git.remote import Remote  # noqa: E402
from ghbench.history.history import open_history  # noqa: E402
from ghbench.model.result import Result  # noqa: E402
from ghbench.model.run import Run  # noqa: E402

RUNS_IN_A_COMMIT = 100


def measured(number: int, series: int) -> Run:
    noise = random.Random(number)
    results = [
        Result(
            benchmark=f"kernel-{n // 10}",
            params={"size": 2 ** (n % 10)},
            metric="time",
            values=[noise.gauss(n + 1, 0.01) for _ in range(3)],
        )
        for n in range(series)
    ]
    return run(number, results=results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2_000)
    parser.add_argument("--series", type=int, default=200)
    size = parser.parse_args()
    new = measured(size.runs, size.series)
    ancestry = [sha(number) for number in range(size.runs, -1, -1)]
    tasks = {
        "record one run": lambda history: history.record(in_trunk(new)),
        "find its baseline": lambda history: history.baseline(new, lambda: ancestry),
        "read every trend": lambda history: history.trends(),
    }
    with tempfile.TemporaryDirectory() as folder:
        bare = bare_repository(Path(folder) / "remote.git")
        with RemoteBranch(Remote(str(bare)), "data") as branch:
            for first in range(0, size.runs, RUNS_IN_A_COMMIT):
                numbers = range(size.runs)[first : first + RUNS_IN_A_COMMIT]
                open_history(branch).record([(measured(n, size.series), True) for n in numbers])
        git(bare, "gc")
        for name, task in tasks.items():
            with served(bare) as server:
                start = time.perf_counter()
                with RemoteBranch(Remote(server.url, "write-token"), "data") as branch:
                    task(open_history(branch))
                seconds = time.perf_counter() - start
                print(f"{name}: {seconds:.2f} s, {server.bytes_sent / 1000:,.0f} kB fetched")


if __name__ == "__main__":
    main()
