"""A repository whose benchmark is all-MiniLM-L6-v2 under PyTorch, for the scripts beside this one.

The model is traced once, so that a launch imports only PyTorch and loads the weights.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "tests")]

from git_remotes import git  # noqa: E402

COMMITS, SLOW_FROM = 40, 20
TRACE = """
import sys, torch, transformers

class Embedder(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.model = transformers.AutoModel.from_pretrained(
            "sentence-transformers/all-MiniLM-L6-v2", attn_implementation="eager"
        )

    def forward(self, tokens):
        return self.model(tokens)[0]

torch.jit.trace(Embedder().eval(), torch.arange(1000, 1010)[None]).save(sys.argv[1])
"""
# One more feed-forward projection is 5.6% more multiplications, and six are a third more.
EMBED = """# Revision {number}
import torch, ghbench
torch.set_num_threads(1)
model, tokens = torch.jit.load("{weights}"), torch.arange(1000, 1010)[None]
again = [layer.intermediate for layer in model.model.encoder.layer.children()][:{extra}]
with torch.inference_mode():
    for _ in range(100):
        with ghbench.timed("embed"):
            hidden = model(tokens)
            for projection in again:
                projection(hidden)
"""


class Verdict(NamedTuple):
    words: dict[str, str]  # by series
    status: int
    launches: int
    seconds: float


def ghbench(tree: Path, *arguments: str | Path, check: bool = True) -> int:
    command = [sys.executable, "-m", "ghbench", *arguments]
    env = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    return subprocess.run(command, cwd=tree, env=env, capture_output=True, check=check).returncode


def gate(tree: Path, *arguments: str, output: str = "../gate") -> Verdict:
    start = time.monotonic()
    ghbench(tree, "run", *arguments, f"--output={output}", check=False)
    seconds, report = time.monotonic() - start, tree / output / "verdict.json"
    status = ghbench(
        tree, "compare", output, f"--json={report}", "--fail-on=regression", check=False
    )
    gated = [each for each in json.loads(report.read_bytes())["series"] if each["gate"]]
    words = {each["benchmark"]: each["verdict"] for each in gated}
    return Verdict(words, status, max(each["launches"] for each in gated), seconds)


class Repository:
    def __init__(self, folder: Path, python: str):
        self.tree, self.weights, self.python = folder / "tree", folder / "model.pt", python
        subprocess.run([python, "-c", TRACE, self.weights], check=True, capture_output=True)
        git(folder, "init", "--initial-branch=main", self.tree)
        self.count = 0

    def commit(self, extra: int, turns: bool = True) -> str:
        self.count += 1
        script = EMBED.format(number=self.count, weights=self.weights, extra=extra)
        (self.tree / "embed.py").write_text(script)
        benchmark = {"run": f"{self.python} embed.py", "turns": turns}
        (self.tree / "ghbench.yml").write_text(json.dumps({"benchmarks": {"embed": benchmark}}))
        git(self.tree, "add", "ghbench.yml", "embed.py")
        git(self.tree, "commit", "-m", f"Commit {self.count}")
        return git(self.tree, "rev-parse", "HEAD")
