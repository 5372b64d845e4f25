"""What a second job is spared: with real packages, or with `keep` on a real CMake project."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"


def job(tree: Path, *words: str) -> tuple[float, dict[str, float]]:
    """The seconds until its first launch, and its bill."""
    env = os.environ | {"PYTHONPATH": str(SOURCE), "GHBENCH_CACHE": str(tree.with_name("cache"))}
    shutil.rmtree(tree / "build", ignore_errors=True)  # as actions/checkout does
    (stamps := tree.with_name("stamps")).write_text("")
    start = time.time()
    command = [sys.executable, "-m", "ghbench", "run", *words]
    subprocess.run(command, cwd=tree, env=env, check=True, capture_output=True)
    spent = json.loads((tree / "ghbench-out/run.json").read_text())["shards"][0]["spent"]
    return float(stamps.read_text().split()[0]) - start, spent


def commit(tree: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        with (tree / name).open("a") as file:
            file.write(text)
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "--all"], [*who, "commit", "--allow-empty", "-m", "A change"]):
        subprocess.run(["git", *words], cwd=tree, check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--install", help="the line for `python`, such as 'torch transformers'")
    parser.add_argument("--cmake", type=Path, help="the sources of a CMake project")
    parser.add_argument("--options", default="", help="for CMake")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        tree, case = Path(name, "tree"), {"run": f"date +%s.%N >> {name}/stamps"}
        suite = {"benchmarks": {"a": case}}
        shutil.copytree(options.cmake, tree) if options.cmake else tree.mkdir()
        if options.cmake:
            case["setup"] = f"cmake -B build {options.options} && cmake --build build -j2"
            suite["keep"] = ["build"]
        if options.install:
            suite["python"] = {"install": options.install}
        commit(tree, {"ghbench.yml": json.dumps(suite), ".gitignore": "\nbuild\nghbench-out\n"})
        for number, base in enumerate(["HEAD~1", "HEAD~2", "HEAD~1"], 1):
            commit(tree, {"NOTES": "more\n"})
            wait, spent = job(tree, f"--baseline={base}", "--max-rounds=1")
            print(f"job {number}: {wait:.1f} s until its first launch; {spent}", flush=True)


if __name__ == "__main__":
    main()
