"""Bisects the commits of `real_model`, beside `asv find` and `git bisect run` with a threshold."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from traced_model import COMMITS, ROOT, SLOW_FROM, Repository, ghbench, git

# One launch in a folder, which is how both peers measure.
MEASURE = f"""import json, os, subprocess, sys
def track_embed():
    folder = os.environ.get("ASV_BUILD_DIR", ".")
    subprocess.run(["{ROOT}/bin/ghbench", "run"], cwd=folder, check=True, capture_output=True)
    return json.load(open(folder + "/ghbench-out/run.json"))["results"][0]["values"][0]
if __name__ == "__main__":
    print(value := track_embed())
    sys.exit(value > float(sys.argv[1]))
"""


def output(tree: Path, *command: object) -> str:
    return subprocess.run(list(map(str, command)), cwd=tree, capture_output=True, text=True).stdout


def ours(tree: Path, commits: list[str], _: str) -> str:
    ghbench(tree, "bisect", commits[0], commits[-1], "--json=../found.json", check=False)
    found = json.loads((tree.parent / "found.json").read_bytes())
    print({key: found[key] for key in ("status", "launches", "builds")}, file=sys.stderr)
    return " ".join(name for each in found["culprits"] for name in each["candidates"])


def with_git(tree: Path, commits: list[str], python: str) -> str:
    measure, ends = [python, tree.parent / "peers/measure.py"], []
    for commit in (commits[0], commits[-1]):
        git(tree, "checkout", commit)
        ends.append(float(output(tree, *measure, "inf")))
    git(tree, "checkout", "main")
    git(tree, "bisect", "start", commits[-1], commits[0])
    said = output(tree, "git", "bisect", "run", *measure, statistics.fmean(ends))
    git(tree, "bisect", "reset")
    return "".join(re.findall(r"(\w{40}) is the first bad commit", said))


def with_asv(tree: Path, commits: list[str], python: str) -> str:
    asv = Path(python).with_name("asv")
    said = output(tree.parent, asv, "find", f"{commits[0]}..{commits[-1]}", "track_embed")
    return "".join(re.findall(r"Greatest regression found: (\w+)", said))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="one that has torch, transformers, asv and virtualenv")
    parser.add_argument("--runs", type=int, default=10)
    options, right = parser.parse_args(), {tool: [] for tool in (ours, with_git, with_asv)}
    with tempfile.TemporaryDirectory() as name:
        repository, folder = Repository(Path(name), options.python), Path(name)
        commits = [repository.commit(6 * (n >= SLOW_FROM)) for n in range(1, COMMITS + 1)]
        (folder / "peers").mkdir()
        (folder / "peers/__init__.py").touch()
        (folder / "peers/measure.py").write_text(MEASURE)
        settings = {"version": 1, "project": "model", "repo": "tree", "branches": ["main"]}
        settings |= {"benchmark_dir": "peers", "environment_type": "virtualenv"}
        settings |= {f"{step}_command": [] for step in ("build", "install", "uninstall")}
        (folder / "asv.conf.json").write_text(json.dumps(settings))
        output(folder, Path(options.python).with_name("asv"), "machine", "--yes")
        for _ in range(options.runs):
            for tool, own in right.items():
                start, named = time.monotonic(), tool(repository.tree, commits, options.python)
                own.append(bool(named) and commits[SLOW_FROM - 1].startswith(named))
                seconds = time.monotonic() - start
                print(
                    f"{tool.__name__}: {named[:7]}, {sum(own)} right; {seconds:.0f} s",
                    flush=True,
                )
    return int(statistics.fmean(right[ours]) < 0.9)


if __name__ == "__main__":
    sys.exit(main())
