"""40 commits of a real model's inference on a CPU, of which the 20th does 30% more work.

Each is paired with its parent, and measured alone, for two histories. Importing PyTorch would take
most of every launch, so a launch is a fork of one process that has loaded it and the weights.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "tests")]

from git_remotes import git  # noqa: E402

COMMITS, SLOW_FROM = 40, 20
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WARM_PROCESS = f"""
import os, runpy, socketserver, sys
import torch, transformers

torch.set_num_threads(1)
model = transformers.AutoModel.from_pretrained("{MODEL}").eval()
tokenizer = transformers.AutoTokenizer.from_pretrained("{MODEL}")
tokens = tokenizer("Did this commit make the model slower?", return_tensors="pt")

class Launch(socketserver.StreamRequestHandler):
    def handle(self):
        os.dup2(self.connection.fileno(), 1)
        runpy.run_path(self.rfile.readline().decode().strip(), {{"model": model, "tokens": tokens}})
        sys.stdout.flush()

class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer): ...

with Server(sys.argv[1], Launch) as server:
    print("ready", flush=True)
    server.serve_forever()
"""
CLIENT = """
import os, socket
with socket.socket(socket.AF_UNIX) as line:
    line.connect(os.environ["WARM_PROCESS"])
    line.sendall(f"{os.getcwd()}/embed.py\\n".encode())
    print(line.makefile().read())
"""
EMBED = """# Revision {number}
import time, torch
with torch.inference_mode():
    model(**tokens)
    start = time.perf_counter()
    for _ in range({passes}):
        model(**tokens)
print("latency (s)", time.perf_counter() - start, sep="\\n")
"""
SUITE = f"benchmarks: {{embed: {{run: {sys.executable} -S client.py, results: stdout, repeat: 5}}}}"


def ghbench(tree: Path, *arguments: str | Path) -> None:
    command = [sys.executable, "-m", "ghbench", *arguments]
    env = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    subprocess.run(command, cwd=tree, env=env, capture_output=True, check=True)


def develop(tree: Path) -> dict[int, str]:
    """The gate's verdict on each commit after the first."""
    git(tree.parent, "init", "--initial-branch=main", tree)
    for name, text in {"client.py": CLIENT, "ghbench.yml": SUITE}.items():
        (tree / name).write_text(text)
    verdicts = {}
    for number in range(1, COMMITS + 1):
        passes = 13 if number >= SLOW_FROM else 10
        (tree / "embed.py").write_text(EMBED.format(number=number, passes=passes))
        git(tree, "add", "client.py", "ghbench.yml", "embed.py")
        git(tree, "commit", "-m", f"Commit {number}")
        if number > 1:
            ghbench(tree, "run", "--baseline=HEAD~1", f"--output=../gate-{number}")
            ghbench(tree, "compare", f"../gate-{number}", "--json=../verdict.json")
            series = json.loads((tree.parent / "verdict.json").read_bytes())["series"]
            verdicts[number] = next(each["verdict"] for each in series if each["gate"])
            print(number, verdicts[number], file=sys.stderr)
        ghbench(tree, "run", "--output=../trunk")
        ghbench(tree, "record", "../trunk", "--history=../alone")
        ghbench(
            tree, "record", f"../gate-{number}" if verdicts else "../trunk", "--history=../paired"
        )
    return verdicts


def events_of(tree: Path, history: str) -> list[tuple[str, str, float, list[str]]]:
    ghbench(tree, "publish", f"--history=../{history}", f"--site-dir=../{history}-site")
    script = (tree.parent / f"{history}-site/dashboard/data/events.js").read_text()
    events = json.loads(script[script.index("[") : script.rindex("]") + 1])
    return [
        (e["before"]["subject"], e["after"]["subject"], e["steps"][0]["change"], e["alsoChanged"])
        for e in events
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="one that has torch and transformers")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="ghbench-model-"))
    os.environ["WARM_PROCESS"] = str(folder / "socket")
    command = [options.python, "-c", WARM_PROCESS, folder / "socket"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as warm:
        try:
            if not warm.stdout.readline():
                return 3
            verdicts = develop(folder / "tree")
        finally:
            warm.kill()
    named = {v: [n for n in verdicts if verdicts[n] == v] for v in sorted(set(verdicts.values()))}
    alone, events = (events_of(folder / "tree", history) for history in ("alone", "paired"))
    print(f"the gate: {named}\nevents, measured alone: {alone}\nevents, paired: {events}")
    print(f"The runs and the sites are in {folder}")
    wanted = [(f"Commit {SLOW_FROM - 1}", f"Commit {SLOW_FROM}")]
    blamed = [(before, after) for before, after, _, other_causes in events if not other_causes]
    return int(named.get("regressed") != [SLOW_FROM] or blamed != wanted)


if __name__ == "__main__":
    sys.exit(main())
