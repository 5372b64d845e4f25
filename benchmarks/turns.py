"""What turns gain and what they cost, in real runs. Name the part to measure."""

import argparse
import json
import math
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from traced_model import EMBED, Repository, Verdict, gate, ghbench

STEP = """import ghbench, json, zlib
data = [{{"id": n, "name": str(n) * 3, "score": n / 7}} for n in range(1000)]
text = json.dumps(data).encode()
for _ in range(400):
    with ghbench.timed("step"):
        {}
"""
# The same call on its own clock inside the step, so that the difference is what the step adds.
INSIDE = """import ghbench, statistics, time
def call():
    start = time.perf_counter()
    sum(range(500))
    return time.perf_counter() - start
own = []
for _ in range(50_000):
    with ghbench.timed("step"):
        own.append(call())
with open("{}", "a") as file:
    print(statistics.median(own), file=file)
"""


def pairs_of(tree: Path, script: str, python: str, turns: bool, runs: int) -> list[list[float]]:
    """The base's and head's value in each pair of processes of the same code."""
    tree.mkdir(exist_ok=True)
    (tree / "work.py").write_text(script)
    benchmark = {"run": f"{python} work.py", "turns": turns}
    (tree / "ghbench.yml").write_text(json.dumps({"benchmarks": {"work": benchmark}}))
    (base := tree.parent / "base").mkdir(exist_ok=True)
    (base / "work.py").write_text(script)
    pairs = []
    for _ in range(runs):
        ghbench(tree, "run", f"--baseline={base}", "--max-rounds=1", "--output=../pair")
        result = json.loads((tree.parent / "pair/run.json").read_bytes())["results"][0]
        pairs += map(list, zip(result["base_values"], result["values"], strict=False))
    return pairs


def noise(folder: Path, python: str, runs: int) -> bool:
    weights = Repository(folder, python).weights
    scripts = {
        "zlib": STEP.format("zlib.compress(text)"),
        "json": STEP.format("json.loads(text)"),
        "PyTorch": EMBED.format(number=1, weights=weights, extra=0),
    }
    shares = []
    for name, script in scripts.items():
        noises = []
        for turns in (False, True):
            pairs = pairs_of(folder / "head", script, python, turns, runs // 2)
            noises.append(math.sqrt(statistics.fmean(math.log(b / a) ** 2 for a, b in pairs)))
        shares.append(noises[1] / noises[0])
        print(f"{name}: {noises[0]:.1%} one after the other, {noises[1]:.1%} in turns")
    return max(shares) <= 0.25


def overhead(folder: Path, python: str, runs: int) -> bool:
    pairs = pairs_of(folder / "head", INSIDE.format(folder / "own"), python, True, runs // 4)
    own = statistics.median(map(float, (folder / "own").read_text().split()))
    timed = statistics.median(value for pair in pairs for value in pair)
    print(f"a call of {own * 1e6:.2f} µs is timed as {timed * 1e6:.2f} µs")
    return timed - own < 1e-6


def summary(name: str, verdicts: list[Verdict]) -> Counter[str]:
    words = Counter(each.words["embed"] for each in verdicts)
    launches, seconds = (statistics.fmean(each[n] for each in verdicts) for n in (2, 3))
    print(f"{name}: {dict(words)}; {launches:.1f} launches and {seconds:.0f} s", flush=True)
    return words


def small(folder: Path, python: str, runs: int) -> bool:
    repository = Repository(folder, python)
    repository.commit(extra=0), repository.commit(extra=1)
    verdicts = [gate(repository.tree, "--baseline=HEAD~1", "--margin=2%") for _ in range(runs)]
    return summary("5% more work", verdicts)["regressed"] >= 0.9 * runs


def same(folder: Path, python: str, runs: int) -> bool:
    repository = Repository(folder, python)
    repository.commit(extra=0)
    verdicts = [gate(repository.tree, "--baseline=HEAD", "--margin=1%") for _ in range(runs)]
    return not summary("the same code at a margin of 1%", verdicts)["regressed"]


def price(folder: Path, python: str, runs: int) -> bool:
    repository, seconds = Repository(folder, python), []
    for turns in (True, False):
        repository.commit(extra=0, turns=turns)
        verdicts = [gate(repository.tree, "--baseline=HEAD") for _ in range(runs)]
        summary(f"the same code, turns: {turns}", verdicts)
        seconds.append(sum(each.seconds for each in verdicts))
    return seconds[0] <= seconds[1] / 3


def main() -> int:
    parts = {part.__name__: part for part in (noise, overhead, small, same, price)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("python", help="one that has torch and transformers")
    parser.add_argument("--runs", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        return int(not parts[options.part](Path(folder), options.python, options.runs))


if __name__ == "__main__":
    sys.exit(main())
