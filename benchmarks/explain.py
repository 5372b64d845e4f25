"""How well `ghbench explain` finds a slowdown in a real model, and what a large trace costs.

    explain.py planted PYTHON    five slowdowns, each in another operator
    explain.py same PYTHON       20 comparisons of the same code
    explain.py large             a trace of 500 MB, with and without a GPU

PYTHON has torch and transformers, with all-MiniLM-L6-v2.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from traced_model import ROOT, TRACE, ghbench

CAPTURES = 5  # a side, as the `profile` key takes
# The operator that each should be found in, and what it adds to a pass.
PLANTS = {
    "aten::addmm": "[layer.intermediate(hidden) for layer in layers]",
    "aten::copy_": "[spare.copy_(wide.t()) for _ in range(2)]",
    "aten::_softmax": "wide.softmax(-1)",
    "aten::native_layer_norm": "[torch.layer_norm(wide, [1024]) for _ in range(3)]",
    "aten::sort": "hidden.sort()",
}
# Each capture is a process of its own. It is forked, to save the import of PyTorch.
CAPTURE = """
import json, os, sys, torch
torch.set_num_threads(1)
with torch.profiler.profile():
    pass
for path, plant in json.load(sys.stdin):
    if os.fork():
        assert os.wait()[1] == 0
        continue
    model, tokens = torch.jit.load(sys.argv[1]), torch.arange(1000, 1010)[None]
    layers, extra = list(model.model.encoder.layer.children()), compile(plant, "plant", "eval")
    wide, spare = torch.rand(512, 1024), torch.empty(1024, 512)
    def passes(count):
        for _ in range(count):
            eval(extra, globals() | {"hidden": model(tokens)})
    with torch.inference_mode():
        passes(4)
        with torch.profiler.profile() as profiler:
            passes(10)
    profiler.export_chrome_trace(path)
    os._exit(0)
"""


def compared(folder: Path, python: str, plants: list[str]) -> list[dict]:
    """For each plant, the explanation of fresh captures with and without it, taken in turns."""
    subprocess.run([python, "-c", TRACE, folder / "model.pt"], check=True, capture_output=True)
    jobs = [
        (str(folder / f"{case}-{side}-{number}.json"), plant if side == "new" else "0")
        for case, plant in enumerate(plants)
        for number in range(CAPTURES)
        for side in (("new", "old") if number % 2 else ("old", "new"))
    ]
    command = [python, "-c", CAPTURE, folder / "model.pt"]
    subprocess.run(command, input=json.dumps(jobs), text=True, check=True, capture_output=True)
    found = []
    for case in range(len(plants)):
        old = (f"--baseline={path}" for path in folder.glob(f"{case}-old-*"))
        ghbench(folder, "explain", *folder.glob(f"{case}-new-*"), *old, "--json=found.json")
        found.append(json.loads((folder / "found.json").read_text()))
        total, parts = found[-1]["total"], found[-1]["parts"]
        named = [f"{p['name']} {(p['new'] - p['old']) / total['old']:+.1%}" for p in parts]
        print(f"{total['new'] / total['old'] - 1:+.1%}, drift {found[-1]['drift']:.0%}: {named}")
    return found


def planted(folder: Path, python: str) -> bool:
    found = compared(folder, python, list(PLANTS.values()))
    firsts = [each["parts"][0]["name"] if each["parts"] else None for each in found]
    right = sum(first == operator for first, operator in zip(firsts, PLANTS, strict=True))
    print(f"The operator was named first in {right} of {len(PLANTS)}")
    return right == len(PLANTS)


def same(folder: Path, python: str) -> bool:
    quiet = sum(not each["parts"] for each in compared(folder, python, ["0"] * 20))
    print(f"Nothing was named in {quiet} of 20")
    return quiet >= 18


def write_trace(path: Path, has_gpu: bool) -> None:
    """Nested operators in Kineto's layout, at about 230 bytes an event."""
    event = (
        '  {{\n    "ph": "X", "cat": "{}", "name": "{}", "pid": 4711, "tid": {},\n'
        '    "ts": {:.3f}, "dur": {:.3f},\n    "args": {{\n      "External id": {n}, '
        '"correlation": {n}, "Record function id": 0, "Ev Idx": {n}\n    }}\n  }},\n'
    )
    with path.open("w") as file:
        size, n = file.write('{"schemaVersion": 1, "traceEvents": [\n'), 0
        while size < 500e6:
            n += 1
            spans = [("cpu_op", f"aten::outer_{n % 50}", 1), ("cpu_op", f"aten::op_{n % 70}", 1)]
            spans += [
                ("cuda_runtime", "cudaLaunchKernel", 1),
                ("kernel", f"k<{n % 90}>", 7),
            ] * has_gpu
            for depth, span in enumerate(spans):
                size += file.write(event.format(*span, 6e12 + 20 * n + depth, 15 - 3 * depth, n=n))
        file.write('{"ph": "i", "name": "Record Window End"}]}')


def large(folder: Path) -> bool:
    is_met = True
    for has_gpu in (True, False):
        write_trace(folder / "trace.json", has_gpu)
        command = [sys.executable, "-m", "ghbench", "explain", folder / "trace.json"]
        env, start = os.environ | {"PYTHONPATH": str(ROOT / "src")}, time.monotonic()
        child = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, megabytes = time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6
        busy = usage.ru_utime + usage.ru_stime
        print(f"GPU {has_gpu}: {seconds:.1f} s ({busy:.1f} s of CPU), {megabytes:.0f} MB")
        is_met &= status == 0 and seconds <= 15 and megabytes <= 500
    return is_met


if __name__ == "__main__":
    figure = {"planted": planted, "same": same, "large": large}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not figure(Path(scratch), *sys.argv[2:]))
