"""Files of load generators, trainers and device tools, as in `samples`, and their first results."""

import json

AIPERF_CSV = """\
Metric,avg,min,max,p50,p99
Time To First Token (ms),120.50,80.25,310.75,110.00,300.50
Request Latency (ms),"2,400.50","1,900.25","3,100.75","2,300.00","3,000.50"
Inter Token Latency (ms),11.50,9.25,14.75,11.00,14.50
Output Sequence Length (tokens),200.00,200.00,200.00,200.00,200.00

Metric,Value
Output Token Throughput (tokens/sec),"1,250.50"
Request Count (count),80.00
"""


def hey(count=1, answers="  [200]\t100 responses\n"):
    return count * (
        "\nSummary:\n  Total:\t2.0000 secs\n  Slowest:\t0.9000 secs\n  Fastest:\t0.1000 secs\n"
        "  Average:\t0.2500 secs\n  Requests/sec:\t50.0000\n\n"
        "Response time histogram:\n  0.100 [1]\t|\n  0.900 [99]\t|■■■■\n\n\n"
        "Latency distribution:\n  10% in 0.1500 secs\n  50% in 0.2000 secs\n"
        "  99% in 0.8000 secs\n\n"
        f"Status code distribution:\n{answers}\n\n"
    )


def aiperf(n=0, **changes):
    def latency(*numbers):
        return {"unit": "ms", **dict(zip(("avg", "p50", "p99"), numbers, strict=True))}

    return {
        "time_to_first_token": latency(120.5, 110, 300.5),
        "request_latency": latency(2400.5, 2300, 3000.5),
        "inter_token_latency": latency(11.5, 11, 14.5),
        "output_sequence_length": {"unit": "tokens", "avg": 200},
        "output_token_throughput": {"unit": "tokens/sec", "avg": 1250.5},
        "request_count": {"unit": "requests", "avg": 80},
        "min_request_timestamp": {"unit": "ns", "avg": 1.7e18},
        "input_config": {
            "endpoint": {"model_names": ["acme/7b"], "type": "chat", "api_key": "private words"},
            "loadgen": {"concurrency": 8 + n},
        },
    } | changes


def guidellm_benchmark(strategy, profile="concurrent", index=0, errored=0, **config):
    def summary(mean):
        successful = {"mean": mean, "median": mean / 2, "percentiles": {"p99": mean * 2}}
        return {"successful": successful, "errored": {"mean": 0}}

    return {
        "config": {"strategy": strategy, "profile": {"kind": profile}, "run_index": index}
        | {"backend": {"model": "acme/7b", "api_key": "private words"}, **config},
        "metrics": {
            "request_totals": {"successful": 80, "errored": errored, "incomplete": 3},
            **{"requests_per_second": summary(4.5), "request_latency": summary(0.5)},
            **{"inter_token_latency_ms": summary(8), "time_per_output_token_ms": summary(9)},
            "output_token_count": summary(64),
        },
        "requests": {"successful": [{"output": "private words"}]},
    }


def guidellm(benchmarks):
    data = [{"kind": "synthetic_text", "prompt_tokens": 32, "first_output_tokens": 5}]
    return {"config": {"spec": {"data": data}}, "benchmarks": benchmarks}


def mlperf(scenario="Server", result="VALID", errors="No errors encountered during test."):
    return f"""\
================================================
MLPerf Results Summary
================================================
SUT name : PySUT
Scenario : {scenario}
Mode     : PerformanceOnly
Completed samples per second    : 77.50
Result is : {result}
  Min duration satisfied : {"Yes" if result == "VALID" else "NO"}

Scheduled samples per second : 80.25
Mean latency (ns)               : 250000000
99.00 percentile latency (ns)   : 500000000
99.90 percentile latency (ns)   : 900000000
50.00 percentile first token latency (ns)   : 20000000
Mean Time per Output Token (ns)               : 4000000

Test Parameters Used
samples_per_query : 1
target_qps : 80
target_latency (ns): 800000000

{errors}
"""


def trainer(**changes):
    return {
        **{"train_runtime": 50.5, "train_samples_per_second": 40.0, "train_samples": 1010},
        **{"train_steps_per_second": 0.004, "train_loss": 0.5, "epoch": 2.0, "eval_wer": 24.5},
    } | changes


def lm_eval(count=1):
    scores = {"alias": "t", "sample_len": 50, "acc,none": 0.25, "acc_stderr,none": "N/A"}
    tasks = [f"t{n}" for n in range(count)]
    return {
        "results": dict.fromkeys(tasks, scores | {"misses,strict-match": 0.0}),
        "versions": dict.fromkeys(tasks, 1.0),
        "n-shot": dict.fromkeys(tasks, 5),
        "higher_is_better": {task: {"acc": True, "misses": False} for task in tasks},
        "n-samples": {task: {"original": 900, "effective": 50} for task in tasks},
        "config": {"model_args": "api_key=private words,pretrained=/models/acme-7b"},
        "total_evaluation_time_seconds": "12.5",
    }


TRTEXEC_SUMMARY = """\
=== Performance summary ===
Throughput: 500.5 qps
Latency: min = 1 ms, max = 9 ms, mean = 3 ms, median = 2 ms, percentile(99%) = 8 ms
End-to-End Host Latency: min = 2 ms, max = 19 ms, mean = 6 ms, median = 5 ms
H2D Latency: min = 0 ms, max = 0 ms, mean = 0 ms, median = 0 ms, percentile(99%) = 0 ms
GPU Compute Time: min = 0.5 ms, max = 7 ms, mean = 2.5 ms, median = 1.5 ms
Total GPU Compute Time: 2.9 s"""


def trtexec(batch=1, summary=TRTEXEC_SUMMARY, end="PASSED"):
    lines = [
        *("=== Model Options ===", "Model: /models/net.onnx", "Precision: FP32+FP16"),
        *(f"Input inference shape : x={batch}x3", "Inference Streams: 1"),
        *("Selected Device: NVIDIA L4", "Starting inference", *summary.splitlines()),
    ]
    body = "".join(f"[01/05/2026-03:00:00] [I] {line}\n" for line in lines)
    return f"&&&& RUNNING TensorRT.trtexec # trtexec\n{body}&&&& {end} TensorRT.trtexec # trtexec\n"


def nvbandwidth_matrix(name, title="bandwidth (GB/s)", value="25.50"):
    return (
        f"memcpy CE GPU(row) <-> GPU(column) {title}\n           0         1\n"
        f" 0       N/A     {value}\n 1     26.00       N/A\n\nSUM {name} 51.50\n\n"
    )


def nvbandwidth(count=1):
    tests = (f"Running copy{n}.\n{nvbandwidth_matrix(f'copy{n}')}" for n in range(count))
    return f"nvbandwidth Version: v0.8\nDevice 0: NVIDIA L4 (00000000:01:00)\n\n{''.join(tests)}"


def _levels(count):
    return [guidellm_benchmark({"type_": "concurrent", "streams": 1 + n}) for n in range(count)]


SAMPLES = {
    "hey": hey,
    "aiperf": lambda count: "".join(json.dumps(aiperf(n)) + "\n" for n in range(count)),
    "guidellm": lambda count: json.dumps(guidellm(_levels(count))),
    "mlperf-loadgen": lambda count: count * mlperf(),
    "hf-trainer": lambda count: json.dumps(trainer(**{f"eval_s{n}": 1 for n in range(count)})),
    "lm-eval": lambda count: json.dumps(lm_eval(count)),
    "trtexec": lambda count: "".join(trtexec(1 + n) for n in range(count)),
    "nvbandwidth": nvbandwidth,
}
FIRST_RESULT = {
    "hey": ("serving request_throughput", 50, "req/s", "higher"),
    "aiperf": ("acme/7b endpoint=chat concurrency=8 output_throughput", 1250.5, "tok/s", "higher"),
    "guidellm": (
        "acme/7b strategy=concurrent concurrency=1 input_len=32 request_throughput",
        *(4.5, "req/s", "higher"),
    ),
    "mlperf-loadgen": (
        "mlperf scenario=Server target_qps=80 request_throughput",
        *(77.5, "req/s", "higher"),
    ),
    "hf-trainer": ("trainer train_runtime", 50.5, "s", "lower"),
    "lm-eval": ("acme-7b task=t0 num_fewshot=5 version=1 acc", 0.25, "", "higher"),
    "trtexec": ("net precision=FP32+FP16 shapes=x=1x3 throughput", 500.5, "req/s", "higher"),
    "nvbandwidth": ("copy0 row=0 column=1 bandwidth", 25.5e9, "B/s", "higher"),
}
