"""A file of each format, with invented numbers and any number of entries. Entry 0 is checked."""

import json

import samples_of_engines
import samples_of_harnesses

COMMIT = {
    "id": "a" * 40,
    "message": "Tune\n\nBy a@example.com",
    "author": {"email": "a@example.com"},
}
NCCL_HEAD = """\
# Collective test starting: all_reduce_perf
# nThread 1 nGpus 2 minBytes 8 maxBytes 8 step: 2(factor)
#  Rank  0 Group  0 Pid  11 on  node7 device  0 [0x1b] NVIDIA H200
#  Rank  1 Group  0 Pid  11 on  node7 device  1 [0x43] NVIDIA H200
#                                          out-of-place                     in-place
#    size  count  type  redop  root   time  algbw  busbw #wrong   time  algbw  busbw #wrong
"""
NCCL_END = "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 1.5\n"


def lines(rows):
    return "".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows)


def vllm_serve(n=0, **changes):
    return {
        **{"date": "20260105-030000", "backend": "vllm", "model_id": "/models/llama-70b/"},
        **{"num_prompts": 80, "completed": 80, "request_rate": "inf", "max_concurrency": 8 + n},
        **{"duration": 9.5, "total_input_tokens": 8000, "total_output_tokens": 800, "rtfx": 0.0},
        **{"output_throughput": 800.5, "request_goodput:": None, "mean_e2el_ms": 250.0},
        **{"std_e2el_ms": 9.0, "ttfts": [0.1], "generated_texts": ["private words"]},
    } | changes


def sglang_serve(n=0, **changes):
    return {
        **{"backend": "sglang", "dataset_name": "sharegpt", "request_rate": float("inf")},
        **{"max_concurrency": 8 + n, "random_input_len": 1024, "completed": 80, "concurrency": 7.9},
        **{"output_throughput": 800.5, "mean_e2e_latency_ms": 250.0, "accept_length": None},
        "server_info": {"model_path": "/models/llama-70b", "api_key": "private words"},
    } | changes


def llama_bench(n=0, **changes):
    return {
        **{"build_commit": "1c14", "gpu_info": "NVIDIA L4, NVIDIA L4", "backends": "CUDA,RPC"},
        **{"model_filename": "/m/a.gguf", "model_type": "llama 8B Q4_0", "n_threads": 8},
        **{"n_batch": 2048, "n_prompt": 0, "n_gen": 128 + n, "test_time": "2026-01-05T03:00:00Z"},
        **{"avg_ns": 2e9, "avg_ts": 64.0, "stddev_ts": 0.5, "samples_ts": [63.5, 64.5]},
    } | changes


def nvbench_state(n=0, **changes):
    def summary(tag, value):
        return {"tag": f"nv/cold/{tag}", "data": [{"name": "value", "value": value}]}

    return {
        **{"name": f"Device=1 Size=2^{n}", "device": 1, "is_skipped": False},
        "axis_values": [{"name": "Size", "type": "int64", "value": str(64 + n)}],
        "summaries": [
            *(summary("sample_size", "400"), summary("walltime", "0.6")),
            *(summary("time/gpu/mean", "0.002"), summary("time/gpu/stdev/relative", "0.25")),
        ],
    } | changes


def nvbench(states):
    devices = [{"id": 0, "name": "Tesla T4"}, {"id": 1, "name": "NVIDIA H200"}]
    return json.dumps({"devices": devices, "benchmarks": [{"name": "copy", "states": states}]})


def nccl_row(n=0, wrong=0):
    return f"  {2_000_000 + n} 500000 float sum -1  1000.0 2.00 3.00 {wrong} 500.0 4.00 6.00 0"


def pytorch(n=0, **extra_info):
    return {
        "benchmark": {
            "name": "suite",
            "extra_info": {"description": "private words", **extra_info},
        },
        "model": {"name": f"resnet{n}", "backend": "inductor"},
        "metric": {"name": "latency_ms", "benchmark_values": [2, 4, 9]},
    }


def data_js(tool, *entries, suite="Benchmark"):
    """Each entry is a list of benches, a day and a commit after the last."""
    stored = [
        {"commit": COMMIT | {"id": f"{n + 1:040x}"}, "date": 1767225600000 + n * 86_400_000}
        | {"tool": tool, "benches": benches}
        for n, benches in enumerate(entries)
    ]
    content = {"lastUpdate": 1, "repoUrl": "https://example.com/a/b", "entries": {suite: stored}}
    return f"window.BENCHMARK_DATA = {json.dumps(content, indent=2)};\n"


def _each(make):
    return lambda count: [make(n) for n in range(count)]


def _json(make, wrap=lambda rows: rows):
    return lambda count: json.dumps(wrap(_each(make)(count)), indent=1)


def _text(make, head="", end=""):
    return lambda count: head + lines(_each(make)(count)) + end


def _serving_block(n):
    fields = f"Successful requests: 8\nMaximum request concurrency: {8 + n}\nMean TTFT (ms): 250.00"
    return f"{' Serving Benchmark Result ':=^50}\n{fields}\n{'=' * 50}"


def _sglang_entry(n):
    row = {"batch_size": 1 + n, "latency_ms": 250.0}
    return {"gpu_config": "8-gpu-h200", "model": "m", "benchmarks": [row]}


def _benchmarks(**more):
    return lambda rows: {**more, "benchmarks": rows}


SAMPLES = {
    **samples_of_engines.SAMPLES,
    **samples_of_harnesses.SAMPLES,
    "run": _json(
        lambda n: {"benchmark": f"b{n}", "metric": "time", "unit": "ms", "values": [250]},
        lambda rows: {"schema_version": 1, "results": rows},
    ),
    "sglang-metrics": _json(_sglang_entry, lambda rows: {"results": rows}),
    "pytest-benchmark": _json(lambda n: {"name": f"t{n}", "stats": {"mean": 0.25}}, _benchmarks()),
    "google-benchmark": _json(
        lambda n: {"name": f"BM_a/{n}/threads:2", "real_time": 250, "time_unit": "ms"},
        _benchmarks(context={}),
    ),
    "nvbench": lambda count: nvbench(_each(nvbench_state)(count)),
    "pyperf": _json(
        lambda n: {
            "metadata": {"name": f"b{n}"},
            "runs": [{"warmups": []}, {"values": [0.2, 0.3]}],
        },
        _benchmarks(version="1.0"),
    ),
    "hyperfine": _json(
        lambda n: {"command": f"/home/me/build/tool {n}", "mean": 0.25, "exit_codes": [0]},
        lambda rows: {"results": rows},
    ),
    "vllm-serve": _text(vllm_serve),
    "sglang-serve": _text(sglang_serve),
    "vllm-latency": lambda count: json.dumps({"avg_latency": 0.25, "latencies": [0.25] * count}),
    "vllm-throughput": _text(
        lambda n: {"num_requests": 8 + n, "requests_per_second": 0.5, "tokens_per_second": 90}
    ),
    "llama-bench": _json(llama_bench),
    "pytorch": _text(pytorch),
    "data-js": lambda count: data_js(
        "cargo", [{"name": f"b{n}", "value": 250, "unit": "ms/iter"} for n in range(count)]
    ),
    "custom-json": _json(lambda n: {"name": f"b{n}", "value": 250, "unit": "ms"}),
    "bmf": _json(lambda n: (f"b{n}", {"latency": {"value": 250}}), dict),
    "serving-text": _text(_serving_block),
    "nccl-tests": _text(nccl_row, NCCL_HEAD, NCCL_END),
    "go": _text(lambda n: f"BenchmarkSum/n={n}-8 \t 100\t 250.0 ns/op", "pkg: a/b\n"),
    "cargo": _text(lambda n: f"test sum::b{n} ... bench:   1,250.50 ns/iter (+/- 34)"),
    "numbers": _text(lambda n: "250 ms"),
    "triton": _text(lambda n: f"{512 + n}.000000,31.250000,29.800000", "M,cuBLAS,Triton\n"),
    "csv": _text(lambda n: f"b{n},250", "benchmark,time_ms\n"),
}
