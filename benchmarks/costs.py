"""Slowdowns that a median or turns would hide, and a real DataLoader, through the real gate."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from traced_model import gate

PRELUDE = """import fcntl, queue, threading, time, ghbench
SLOWER = {}
def step(seconds):
    with ghbench.timed("step"):
        time.sleep(seconds)
"""
PROGRAMS = {
    "stall": "for n in range(40): step(0.005 + 0.05 * SLOWER * (n % 10 == 9))",
    "extra steps": "for n in range(20 + 4 * SLOWER): step(0.005 if n < 20 else 0.03)",
    "loader": """
batches = queue.Queue(2)
def load():
    while True:
        time.sleep(0.035 if SLOWER else 0.01)
        batches.put(1)
threading.Thread(target=load, daemon=True).start()
for _ in range(15):
    with ghbench.timed("step"):
        batches.get()
        time.sleep(0.02)
""",
    "memory": """
seconds = 0.013 if SLOWER else 0.01
try:
    fcntl.flock(memory := open("../memory", "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)
except OSError:
    seconds *= 5
for _ in range(8): step(seconds)
""",
}
TRAINING = """
import torch
torch.set_num_threads(1)
class Images(torch.utils.data.Dataset):
    def __len__(self):
        return 480
    def __getitem__(self, index):
        time.sleep(0.008 if SLOWER else 0.001)  # as for a read from the network
        return torch.randn(512), index % 10
model = torch.nn.Sequential(torch.nn.Linear(512, 4096), torch.nn.ReLU(), torch.nn.Linear(4096, 10))
optimiser = torch.optim.SGD(model.parameters(), 0.01)
batches = iter(torch.utils.data.DataLoader(Images(), batch_size=8, num_workers=2))
for _ in range(60):
    with ghbench.timed("step"):
        images, labels = next(batches)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimiser.step()
"""


def failures(name: str, code: str, python: str, turns: bool, is_slower: bool, runs: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        for side, slower in {"base": False, "head": is_slower}.items():
            (tree := Path(folder, side)).mkdir()
            (tree / "b.py").write_text(PRELUDE.format(slower) + code)
            case = {"run": f"{python} b.py", "turns": turns}
            (tree / "ghbench.yml").write_text(json.dumps({"benchmarks": {"b": case}}))
        verdicts = [gate(tree, "--baseline=../base") for _ in range(runs)]
    failed, words = sum(each.status for each in verdicts), {each.words["step"] for each in verdicts}
    print(f"{name}, turns {turns}: {failed} of {runs} failed the gate {sorted(words)}", flush=True)
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", help="a Python that has it. The training loop is then run")
    parser.add_argument("--runs", type=int, default=10)
    options, missed = parser.parse_args(), False
    runs, python = options.runs, options.torch
    if python:
        missed |= failures("a slower __getitem__", TRAINING, python, True, True, runs) < 0.9 * runs
        missed |= failures("the same loop", TRAINING, python, True, False, runs) > 0
    for name, code in () if python else PROGRAMS.items():
        for turns in (True, False):
            missed |= failures(name, code, f"{sys.executable} -S", turns, True, runs) < 0.9 * runs
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
