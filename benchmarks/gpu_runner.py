"""The cost of sampling, leases under competition, and clean-up after a cancellation.

The GPUs and the container engine are the tests' stand-ins. Slurm is real, and needs root.
"""

import json
import os
import random
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "tests")]

from rig.engine import Engine  # noqa: E402
from rig.nvml import Gpus, build_library  # noqa: E402
from rig.slurm import running_cluster  # noqa: E402
from suites import is_alive, write_suite  # noqa: E402
from support import start, wait_until  # noqa: E402

# A second holder finds the GPU's file locked. The lock dies with a killed job's command.
USE_GPUS = """
for gpu in ${CUDA_VISIBLE_DEVICES//,/ }; do
  exec {held}> ../$gpu.in-use; flock --nonblock $held || touch ../held-twice
done
echo $$ > draft; mv draft pid; read -t 0.7 <> <(:) || true
"""


def sampling_share(folder: Path, seconds: int = 30) -> float:
    """All the CPU time of ghbench during a launch on 4 GPUs."""
    job = start("run", "--run", f"touch on; sleep {seconds + 2}", "--gpus", 4, cwd=folder)
    wait_until((folder / "on").exists)
    before = sum(psutil.Process(job.pid).cpu_times()[:2])
    time.sleep(seconds)
    used = sum(psutil.Process(job.pid).cpu_times()[:2]) - before
    job.communicate()
    return used / seconds


def compete(folder: Path) -> tuple[int, int, bool]:
    """Survivors, those of them that finished, and whether a GPU was held twice."""
    dice, jobs = random.Random(0), {}
    for number in range(16):
        (own := folder / str(number)).mkdir()
        count = dice.choice([1, 1, 2, 3, 4])
        jobs[own] = start("run", "--run", USE_GPUS, "--gpus", count, "--repeat", 2, cwd=own)
    doomed = dice.sample(sorted(jobs), 5)
    time.sleep(dice.uniform(0, 5))
    jobs.pop(doomed.pop()).kill()  # whatever it is doing; the others, while they hold a lease
    while doomed:
        for own in [own for own in doomed if (own / "pid").exists()]:
            doomed.remove(own)
            # The stand-in lists no process, so the command must die with its job, as on a runner.
            family = psutil.Process(jobs[own].pid).children(recursive=True)
            for process in [*family, jobs.pop(own)]:
                process.kill()
        time.sleep(0.01)
    finished = sum(job.communicate() and job.returncode == 0 for job in jobs.values())
    return len(jobs), finished, (folder / "held-twice").exists()


def seconds_to_clean_up(folder: Path, keys: dict, leftovers: Callable[[], list]) -> float:
    """With a server and a client that both ignore SIGINT and SIGTERM."""
    deaf = "trap '' INT TERM; setsid sleep 600 & echo $! $$ >> pids; "
    listen = f"exec {sys.executable} -m http.server --bind 127.0.0.1 {{{{ port }}}}"
    case = {"server": deaf + listen, "run": f"{deaf}touch on; wait"}
    write_suite(folder, json.dumps({**keys, "benchmarks": {"b": case}}))
    job = start("run", cwd=folder)
    wait_until((folder / "on").exists)
    begun = time.perf_counter()
    job.send_signal(signal.SIGINT)
    job.communicate()
    pids = (folder / "pids").read_text().split()
    wait_until(lambda: not (leftovers() or any(map(is_alive, pids))))
    return time.perf_counter() - begun


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        gpus, engine = Gpus(folder / "gpus", build_library(folder), 4), Engine(folder / "engine")
        os.environ.update(gpus.env, GHBENCH_LEASE_DIR=f"{folder}/leases", PATH=engine.path)
        share = sampling_share(folder)
        print(f"watching a launch on 4 GPUs: {share:.2%} of a core")
        survivors, finished, twice = compete(folder)
        print(f"16 jobs, 4 GPUs: {finished} of {survivors} survivors finished; held twice: {twice}")
        container = {"defaults": {"container": "image"}}
        seconds = {
            "processes": seconds_to_clean_up(folder / "p", {}, list),
            "container": seconds_to_clean_up(folder / "c", container, lambda: engine.containers),
        }
        with running_cluster() as cluster:
            os.environ.update(cluster.env)
            seconds["Slurm"] = seconds_to_clean_up(
                folder / "s", {"slurm": {"time": "5m"}}, lambda: cluster.live_jobs
            )
    print("nothing left after SIGINT:", ", ".join(f"{k} {v:.1f} s" for k, v in seconds.items()))
    return int(share >= 0.01 or twice or finished < survivors or max(seconds.values()) > 7)


if __name__ == "__main__":
    sys.exit(main())
