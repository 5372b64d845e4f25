"""Sends requests at a fixed concurrency, and prints TensorRT-LLM's result block."""

import argparse
import http.client
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=int, required=True)
parser.add_argument("--max-concurrency", type=int, required=True)
parser.add_argument("--iterations", type=int, default=4)
parser.add_argument("--output-len", type=int, default=32)
options = parser.parse_args()


def request(_: int) -> list[float]:
    """When each token arrived."""
    start = time.perf_counter()
    connection = http.client.HTTPConnection("127.0.0.1", options.port)
    connection.request("GET", f"/generate/{options.output_len}")
    return [time.perf_counter() - start for _ in connection.getresponse()]


start = time.perf_counter()
with ThreadPoolExecutor(options.max_concurrency) as users:
    answers = list(users.map(request, range(options.max_concurrency * options.iterations)))
seconds = time.perf_counter() - start

complete = [times for times in answers if len(times) == options.output_len]
result = {
    "Successful requests": len(complete),
    "Failed requests": len(answers) - len(complete),
    "Output token throughput (tok/s)": len(complete) * options.output_len / seconds,
    "User throughput (tok/s)": statistics.mean(len(times) / times[-1] for times in complete),
    "Mean TTFT (ms)": 1000 * statistics.mean(times[0] for times in complete),
}
print(" Serving Benchmark Result ".center(50, "="))
for label, value in result.items():
    print(f"{label + ':':<40} {round(value, 2)}")
print("=" * 50)
