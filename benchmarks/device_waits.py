"""The time of a `ghbench.timed` step on an NVIDIA GPU, beside what CUDA events give for its work.

Its argument is `torch`, `cupy` or `jax`. A step that did not wait would last only as long as
it takes to queue the work, which is the column `queued`.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

import ghbench
from ghbench.helper import protocol, steps

REPEATS = 30


def timed_seconds(name: str, work: Callable[[], object], file: Path) -> float:
    for _ in range(REPEATS):
        with ghbench.timed(name):
            work()
    steps.session().change_turn(None)
    lines = map(json.loads, file.read_text().splitlines())
    turns = [
        each for line in lines for key, each in line["done"].items() if json.loads(key)[0] == name
    ]
    return statistics.median(seconds / count for count, seconds in turns[1:])


def median_of(measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(REPEATS))


def report(name: str, work: Callable[[], object], reference: Callable[[], float], file: Path):
    def queued() -> float:
        reference()
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    seconds = [timed_seconds(name, work, file), median_of(reference), median_of(queued)]
    print(f"{name:32}", *(f"{each * 1e6:12.1f}" for each in seconds), flush=True)


def main() -> None:
    file = Path(tempfile.mkdtemp()) / protocol.STEPS
    file.touch()
    os.environ[protocol.FOLDER] = str(file.parent)
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    print(f"{'µs':32}", *(f"{each:>12}" for each in ("timed", "reference", "queued")))
    if sys.argv[1:] == ["torch"]:
        import torch

        for size in (256, 2048, 8192):
            for stream in (torch.cuda.current_stream(), torch.cuda.Stream()):
                matrix = torch.randn(size, size, device="cuda")

                def work(matrix=matrix, stream=stream):
                    with torch.cuda.stream(stream):
                        return matrix @ matrix

                def events(work=work, stream=stream):
                    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
                    torch.cuda.synchronize()
                    start.record(stream), work(), end.record(stream), end.synchronize()
                    return start.elapsed_time(end) / 1e3

                kind = "own" if stream.cuda_stream else "default"
                report(f"torch {size}, {kind} stream", work, events, file)
    elif sys.argv[1:] == ["cupy"]:
        import cupy

        matrix = cupy.random.rand(4096, 4096, dtype="f")

        def events():
            start, end = cupy.cuda.Event(), cupy.cuda.Event()
            cupy.cuda.runtime.deviceSynchronize()
            start.record(), matrix @ matrix, end.record(), end.synchronize()
            return cupy.cuda.get_elapsed_time(start, end) / 1e3

        report("cupy 4096", lambda: matrix @ matrix, events, file)
    elif sys.argv[1:] == ["jax"]:
        import jax

        matrix, square = jax.numpy.ones((8192, 8192)), jax.jit(lambda each: each @ each)

        def blocked():
            square(matrix).block_until_ready()
            start = time.perf_counter()
            square(matrix).block_until_ready()
            return time.perf_counter() - start

        report("jax 8192, block_until_ready", lambda: square(matrix), blocked, file)
    else:
        sys.exit("Name one of torch, cupy and jax.")


if __name__ == "__main__":
    main()
