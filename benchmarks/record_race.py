"""How many of 32 jobs that run `ghbench record` on one branch at once land their run."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "tests")]

from git_remotes import bare_repository, served  # noqa: E402

from ghbench.git.branch import RemoteBranch  # noqa: E402
from ghbench.git.remote import Remote  # noqa: E402
from ghbench.history.history import open_history  # noqa: E402

BRANCH = "ghbench-data"


def run_file(folder: Path, job: int) -> Path:
    results = [{"benchmark": f"kernel-{n}", "metric": "time", "values": [job]} for n in range(200)]
    path = folder / f"run-{job}.json"
    run = {"schema_version": 1, "run_id": str(job), "branch": "main", "results": results}
    path.write_text(json.dumps(run))
    return path


def race(folder: Path, url: str, jobs: int) -> list[int]:
    """The jobs' exit statuses."""
    record = [sys.executable, "-m", "ghbench", "record"]
    store = ["--history-branch", BRANCH, "--history-remote", url]
    variables = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT / "src")}
    commands = [[*record, run_file(folder, job), *store] for job in range(jobs)]
    processes = [
        subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL)
        for command in commands
    ]
    return [process.wait() for process in processes]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=32)
    jobs = parser.parse_args().jobs
    with tempfile.TemporaryDirectory() as folder:
        bare = bare_repository(Path(folder) / "remote.git")
        with served(bare) as server:
            start = time.perf_counter()
            statuses = race(Path(folder), server.url.replace("//", "//job:write-token@"), jobs)
            seconds = time.perf_counter() - start
        with RemoteBranch(Remote(str(bare)), BRANCH) as branch:
            trends = open_history(branch).trends()
    landed = min((len(set(trend.values)) for trend in trends), default=0)
    print(f"{landed} of {jobs} runs landed in {seconds:.1f} s; {statuses.count(0)} jobs exited 0")
    return int(landed < jobs or any(statuses))


if __name__ == "__main__":
    sys.exit(main())
