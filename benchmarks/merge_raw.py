"""Time and peak memory of `ghbench merge --raw`, against a plain script that checks nothing."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PARTITIONS, ROWS_PER_MODEL = 12, 10
METRICS = ("latency_ms", "ttft_ms", "input_throughput", "output_throughput", "overall_throughput")
PLAIN = """
import json, pathlib
results = []
for path in sorted(pathlib.Path("in").rglob("metrics-*.json")):
    with path.open() as file:
        results += json.load(file)["results"]
with open("plain.json", "w") as file:
    json.dump({"run_id": "1", "commit_sha": "abc", "results": results}, file, indent=2)
"""
MERGE = "merge --raw --input-dir in --output ghbench.json --run-id 1 --commit-sha abc"
COMMANDS = {"plain": ["-c", PLAIN], "ghbench": ["-m", "ghbench", *MERGE.split()]}


def write_partitions(folder: Path, rows: int) -> None:
    folder.mkdir()
    noise = random.Random(0)
    for partition in range(PARTITIONS):
        job = {"gpu_config": "8-gpu-h200", "partition": partition}
        results = [
            job | {"model": f"model-{model}", "variant": None, "benchmarks": model_rows(noise)}
            for model in range(partition, rows // ROWS_PER_MODEL, PARTITIONS)
        ]
        path = folder / f"metrics-8-gpu-h200-partition-{partition}.json"
        with path.open("w") as file:
            json.dump({"run_id": "1", **job, "results": results}, file, indent=2)


def model_rows(noise: random.Random) -> list[dict[str, float | None]]:
    return [
        {"batch_size": 2**power, "input_len": 4096, "output_len": 512, "acc_length": None}
        | {metric: noise.uniform(10, 10_000) for metric in METRICS}
        for power in range(ROWS_PER_MODEL)
    ]


def measure(arguments: list[str], folder: Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and peak MB."""
    variables = {"PYTHONPATH": str(ROOT / "src")}
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, env=variables, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024e-6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_partitions(folder / "in", options.rows)
        rounds = [
            {tool: measure(arguments, folder) for tool, arguments in COMMANDS.items()}
            for _ in range(options.rounds)
        ]
        plain, ours = (json.loads((folder / f"{tool}.json").read_bytes()) for tool in COMMANDS)
    if plain["results"] != ours["results"]:
        sys.exit("the two outputs differ")
    clock = {}
    for tool in COMMANDS:
        columns = zip(*(figures[tool] for figures in rounds), strict=True)
        clock[tool], cpu, memory = map(statistics.median, columns)
        print(f"{tool}: {clock[tool]:.2f} s, {cpu:.2f} s of CPU, {memory:.0f} MB")
    return int(clock["ghbench"] > clock["plain"])


if __name__ == "__main__":
    sys.exit(main())
