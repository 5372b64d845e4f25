"""Times prefill and decode in a toy attention model, and writes one of sglang's partition files."""

import argparse
import json
import math
import operator
import os
import random
import time
from datetime import datetime, timezone
from pathlib import Path

WIDTHS = {"toy-small": 16, "toy-large": 32}
INPUT_LEN, OUTPUT_LEN = 32, 8


def dot(left, right):
    return sum(map(operator.mul, left, right))


def next_state(weights, cache, state):
    query = [math.tanh(dot(row, state)) for row in weights]
    cache.append(query)
    scores = [math.exp(dot(query, key) / len(query)) for key in cache]
    return [dot(scores, column) / sum(scores) for column in zip(*cache, strict=True)]


def measure(width, batch_size):
    def vectors(count):
        return [[random.gauss(0, 1) for _ in range(width)] for _ in range(count)]

    weights, prompt = vectors(width), vectors(INPUT_LEN)
    caches = [[] for _ in range(batch_size)]

    start = time.perf_counter()
    for token in prompt:
        states = [next_state(weights, cache, token) for cache in caches]
    ttft = time.perf_counter() - start
    for _ in range(OUTPUT_LEN):
        states = [next_state(weights, *request) for request in zip(caches, states, strict=True)]
    latency = time.perf_counter() - start

    return {
        "batch_size": batch_size,
        "input_len": INPUT_LEN,
        "output_len": OUTPUT_LEN,
        "latency_ms": latency * 1000,
        "ttft_ms": ttft * 1000,
        "output_throughput": batch_size * OUTPUT_LEN / (latency - ttft),
    }


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", choices=WIDTHS)
parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 4, 16])
parser.add_argument("--partition", type=int, default=0)
parser.add_argument("--output", type=Path, required=True)
args = parser.parse_args()

random.seed(0)
machine = {"gpu_config": "cpu", "partition": args.partition}
rows = [measure(WIDTHS[args.model], batch_size) for batch_size in args.batch_sizes]
document = {
    "run_id": os.environ.get("GITHUB_RUN_ID", "local"),
    "timestamp": datetime.now(timezone.utc).isoformat(),
    **machine,
    "results": [{**machine, "model": args.model, "variant": None, "benchmarks": rows}],
}
args.output.write_text(json.dumps(document, indent=2))
