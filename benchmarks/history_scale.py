"""A long history on a branch: recording, comparing, building and deploying the site, opening it."""

import argparse
import functools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "tests")]

from git_remotes import bare_repository, git, served, working_repository  # noqa: E402
from history_runs import run  # noqa: E402
from rig.browser import chromium  # noqa: E402

from ghbench.git.branch import RemoteBranch  # noqa: E402
from ghbench.git.remote import Remote  # noqa: E402
from ghbench.history.history import open_history  # noqa: E402
from ghbench.model.result import Result  # noqa: E402
from ghbench.model.run import Run  # noqa: E402

RUNS_IN_A_COMMIT, REPEATS = 100, 3
PAGES = {
    "open the overview": ("", ".spark"),
    "open one benchmark": ("?view=benchmark&benchmark=kernel-0", ".chart >> nth=2 >> canvas"),
}
TARGETS = {
    "record one run": {"s": 1, "kB": 200},
    "compare a run": {"s": 1.5},
    "build the site": {"s": 10, "MB": 400},
    "deploy one more run": {"kB": 200},
    **{name: {"s": 1, "kB": 500} for name in PAGES},
}
Figures = dict[str, float]


def measured(number: int, series: int) -> Run:
    """Ten series to a benchmark, with 1% of noise and a step of 8% every 500 runs."""
    noise = random.Random(number)
    results = [
        Result(
            benchmark=f"kernel-{n // 10}",
            params={"size": 2 ** (n % 10)},
            metric="time",
            unit="ms",
            better="lower",
            values=[
                (n + 1) * 1.08 ** ((number + n // 10 * 37) // 500 % 2) * noise.gauss(1, 0.01)
                for _ in range(3)
            ],
        )
        for n in range(series)
    ]
    return run(number, results=results, subject=f"A commit message of the usual length (#{number})")


def fill(bare: Path, runs: int, series: int) -> None:
    with RemoteBranch(Remote(str(bare)), "data") as branch:
        for first in range(0, runs, RUNS_IN_A_COMMIT):
            numbers = range(runs)[first : first + RUNS_IN_A_COMMIT]
            open_history(branch).record([(measured(n, series), True) for n in numbers])
    git(bare, "gc")


def command(bare: Path, *arguments: str) -> Figures:
    with served(bare) as server:
        store = ["--history-branch=data", f"--history-remote={server.url}"]
        variables = {"PYTHONPATH": str(ROOT / "src"), "GHBENCH_HISTORY_TOKEN": "write-token"}
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "ghbench", *arguments, *store],
            cwd=bare.parent / "checkout",
            env=os.environ | variables | {"PYTHONDONTWRITEBYTECODE": ""},
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{arguments} failed")
        seconds = time.perf_counter() - start
        return {"s": seconds, "kB": server.bytes_sent / 1e3, "MB": usage.ru_maxrss * 1024e-6}


def deployed(bare: Path) -> Figures:
    """What a deploy adds to the objects of the repository, before git has repacked them."""
    pages = Path(git(bare.parent / "checkout", "remote", "get-url", "origin"))

    def size() -> int:
        return sum(path.stat().st_size for path in pages.glob("objects/*/*"))

    before = size()
    command(bare, "publish", "--deploy")
    return {"kB": (size() - before) / 1e3}


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def opened(site: Path, query: str, ready: str) -> Figures:
    """With an empty cache and no compression, in a window that shows all of the charts."""
    handler = functools.partial(_Files, directory=str(site))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, chromium() as browser:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page(viewport={"width": 1280, "height": 1600})
        sizes = []
        page.on("response", lambda response: sizes.append(int(response.headers["content-length"])))
        page.goto(f"http://127.0.0.1:{server.server_port}/{query}")
        page.locator(ready).first.wait_for()
        seconds = page.evaluate("performance.now()") / 1e3
        page.wait_for_load_state("networkidle")
        server.shutdown()
    return {"s": seconds, "kB": sum(sizes) / 1e3}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2_000)
    parser.add_argument("--series", type=int, default=200)
    size = parser.parse_args()
    rounds = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bare = bare_repository(folder / "remote.git")
        with ProcessPoolExecutor(1) as apart:  # or its memory would count as the commands'
            apart.submit(fill, bare, size.runs, size.series).result()
        checkout = folder / "checkout"
        working_repository(checkout)
        git(checkout, "remote", "add", "origin", str(bare_repository(folder / "pages.git")))
        deployed(bare)
        for number in range(size.runs, size.runs + REPEATS):
            (checkout / "run.json").write_text(measured(number, size.series).to_json())
            site = folder / f"site-{number}"
            figures = {
                "compare a run": command(bare, "compare", "run.json"),
                "record one run": command(bare, "record", "run.json"),
                "build the site": command(bare, "publish", f"--site-dir={site}"),
                "deploy one more run": deployed(bare),
            }
            rounds.append(figures | {what: opened(site, *how) for what, how in PAGES.items()})
    is_missed = False
    for what, target in TARGETS.items():
        medians = {u: statistics.median(each[what][u] for each in rounds) for u in rounds[0][what]}
        print(f"{what}:", ", ".join(f"{value:,.2f} {unit}" for unit, value in medians.items()))
        is_missed |= any(medians[unit] > most for unit, most in target.items())
    return int(is_missed and (size.runs, size.series) == (2_000, 200))


if __name__ == "__main__":
    sys.exit(main())
