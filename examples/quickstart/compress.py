"""Compresses half a megabyte of log lines, and prints the speed and the size as CSV."""

import importlib
import random
import sys
import time

codec = importlib.import_module(sys.argv[1])
losses = random.Random(0)
log = "".join(f"step {step} loss {losses.random():.4f}\n" for step in range(22_000)).encode()

start = time.perf_counter()
compressed = codec.compress(log)
seconds = time.perf_counter() - start

print("throughput (MB/s),size (B)")
print(f"{len(log) / seconds / 1e6:.3f},{len(compressed)}")
