"""Load generators, trainers and device tools."""

import pytest
import samples
import samples_of_engines as engines
from samples_of_engines import AIPERF_CSV

from ghbench.errors import BadInput


def by_metric(run):
    return {r.metric: r.value for r in run.results}


def failure(run):
    (case,) = run.cases
    assert (run.results, case.status) == ([], "failed")
    return case.message


@pytest.mark.parametrize("sign", ["%", "%%"])
def test_heys_summary(read, sign):
    run = read(engines.hey().replace("%", sign))
    assert by_metric(run) == {
        "request_throughput": 50,
        **{"mean_e2el": 0.25, "median_e2el": 0.2, "p99_e2el": 0.8},
    }
    assert run.results[0].work == {}  # with -z, a faster server answers more requests


def test_heys_mean_is_right_beyond_a_million_requests(read):
    summary = engines.hey(answers="  [200]\t1000000 responses\n").replace("50.0000", "1000000")
    assert by_metric(read(summary))["mean_e2el"] == pytest.approx(0.125, rel=1e-3)


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [
        ({"value": 512.0}, 512),
        ({"mean": 512.0, "stddev": 9.0}, 512),
        ({"p50": 512.0, "p99": 900.0, "mean": None}, 512),
        ({"points": [{"value": 8.0, "weight": 2}, {"value": 64.0}]}, "8+64"),
        ({"peaks": [{"distribution": {"mean": 8.0}}, {"distribution": {"value": 64.0}}]}, "8+64"),
    ],
)
def test_aiperfs_lengths_name_a_series_in_each_of_their_forms(read, lengths, expected):
    config = {"datasets": [{"prompts": {"isl": lengths, "osl": lengths}}]}
    params = read(engines.aiperf(input_config=config)).results[0].params
    assert params == {"input_len": expected, "output_len": expected}


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (
            "  [200]\t70 responses\n  [401]\t30 responses\n",
            "30 of 100 requests failed: 30 had status 401",
        ),
        (
            '\nError distribution:\n  [100]\tGet "x": EOF\n',
            "100 of 100 requests failed: 100 had no response",
        ),
    ],
)
def test_hey_fails_on_any_answer_but_2xx(read, answers, message):
    assert failure(read(engines.hey(answers=answers))) == message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (engines.hey(answers=""), "cut off"),
        (engines.hey(answers="  [200]\t70 responses\n"), "cut off"),
        ("response-time,DNS+dialup,DNS\n0.1,0.1,0.1\n", "without `-o csv`"),
        (AIPERF_CSV.partition("\nMetric,Value")[0], "cut off"),
        (AIPERF_CSV[:-5], "cut off"),
        (AIPERF_CSV * 2, "several runs"),
        ("Run Info,Run Info,Benchmark\nVersion,Id,Type\n1,2,3\n", "JSON report"),
        (engines.mlperf(errors=""), "cut off"),
        ({"global_step": 5, "log_history": [{"loss": 1}]}, "has not ended"),
    ],
)
def test_a_file_that_may_hide_a_failure_is_refused(read, text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        AIPERF_CSV,
        AIPERF_CSV.replace("Metric,avg,", "METRIC , AVG ,"),
        AIPERF_CSV + "\nMetric,GPU,avg,min\nGPU Power Usage (W),gpu0,70.00,60.00\n",
        AIPERF_CSV + "\nEndpoint,GPU_Index,Metric,avg\nlocal,0,GPU Power Usage (W),70.00\n",
        AIPERF_CSV.replace('"1,', '"1')
        .replace('"2,', '"2')
        .replace('"3,', '"3')
        .replace(",", ";")
        .replace(".", ","),
    ],
)
def test_aiperfs_csv_reads_as_its_json(read, text):
    run = read(text)
    assert run.results == read(engines.aiperf(input_config={})).results
    assert by_metric(run).items() >= {"mean_e2el": 2.4005, "p99_tpot": 0.0145}.items()
    assert run.results[0].work == {"requests": [80], "output_len": [200]}


def test_a_latency_of_aiperf_has_the_unit_of_its_label(read):
    assert by_metric(read(AIPERF_CSV.replace("(ms)", "(ns)")))["mean_ttft"] == 120.5e-9


@pytest.mark.parametrize(
    "config",
    [
        {
            "models": {"items": [{"name": "m"}]},
            "datasets": [{"prompts": {"isl": {"mean": 16.0}}}],
            "phases": [{"kind": "warmup", "concurrency": 1}, {"concurrency": 4}],
        },
        {
            "model_names": ["m"],
            "perf_analyzer": {"stimulus": {"concurrency": 4}},
            "input": {"synthetic_tokens": {"mean": 16}, "output_tokens": {"mean": ""}},
        },
        {"model": ["m"], "concurrency": 4, "request_rate": None, "synthetic_input_tokens_mean": 16},
    ],
)
def test_the_layouts_of_aiperf_and_genai_perf_give_one_identity(read, config):
    assert (
        read(engines.aiperf(input_config=config)).results[0].name == "m concurrency=4 input_len=16"
    )


def test_without_streaming_there_is_no_first_token(read):
    assert "mean_ttft" not in by_metric(read(engines.aiperf(input_config={"streaming": False})))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (engines.aiperf(error_summary=[{"count": 20}]), "20 of 100 requests failed"),
        ({"records": engines.aiperf(error_request_count={"avg": 20})}, "20 of 100 requests failed"),
        (engines.aiperf(was_cancelled=True), "it was cancelled before its end"),
        ("Metric,Value\nError Request Count,8.00\n", "8 of 8 requests failed"),
        (
            engines.guidellm([engines.guidellm_benchmark({"type_": "synchronous"}, errored=20)]),
            "20 of 100 requests failed",
        ),
        (engines.mlperf(result="INVALID"), "its result is INVALID. Not met: min duration"),
        (engines.mlperf(errors="2 ERRORS encountered."), "errors in its detailed log: 2"),
        (engines.trtexec(end="FAILED"), "trtexec says FAILED"),
        (engines.trtexec().replace("[I] === P", "[E] no memory\n[I] === P"), "no memory"),
        (engines.trtexec()[:-50], "its log is cut off, so trtexec did not run to its end"),
        (engines.nvbandwidth()[:-30], "its output is cut off, so it did not run to its end"),
        ({"nvbandwidth": {"testcases": [{"name": "a", "status": "Error"}]}}, "its status is Error"),
    ],
)
def test_a_failed_run_is_a_status(read, content, message):
    assert failure(read(content)) == message


def test_guidellms_units_and_its_time_per_token(read):
    run = read(engines.SAMPLES["guidellm"](1))
    assert by_metric(run) == {
        **{"request_throughput": 4.5, "mean_e2el": 0.5, "median_e2el": 0.25, "p99_e2el": 1},
        **{"mean_tpot": 0.008, "median_tpot": 0.004, "p99_tpot": 0.016},
    }


@pytest.mark.parametrize(
    ("profile", "load"), [("sweep", "step=2"), ("constant", "request_rate=3.5")]
)
def test_a_rate_that_guidellm_measured_is_no_identity(read, profile, load):
    benchmark = engines.guidellm_benchmark({"type_": "constant", "rate": 3.5}, profile, 2)
    name = read(engines.guidellm([benchmark])).results[0].name
    assert name == f"acme/7b strategy=constant {load} input_len=32"


def test_guidellms_older_layout(read):
    newer = engines.guidellm_benchmark({"type_": "synchronous"})
    older = {
        "args": {"strategy": {"type_": "synchronous"}, "profile": {"type_": "sweep"}},
        "worker": {"backend_model": "acme/7b"},
        "request_loader": {"data": "prompt_tokens=32"},
        "request_totals": newer["metrics"]["request_totals"],
        "metrics": newer["metrics"] | {"request_totals": None},
    }
    assert read({"benchmarks": [older]}).results == read(engines.guidellm([newer])).results


def test_under_a_time_limit_the_count_of_requests_is_no_work(read):
    timed = engines.guidellm_benchmark(
        {"type_": "throughput"}, constraints={"max_duration": {"s": 9}}
    )
    assert read(engines.guidellm([timed])).results[0].work == {"output_len": [64]}
    timed = engines.aiperf(input_config={"loadgen": {"benchmark_duration": 60}})
    assert read(timed).results[0].work == {"output_len": [200]}


def test_loadgens_offered_load_and_its_targets_are_no_results(read):
    assert by_metric(read(engines.mlperf())) == {
        **{"request_throughput": 77.5, "mean_e2el": 0.25, "p99_e2el": 0.5},
        **{"median_ttft": 0.02, "mean_tpot": 0.004},
    }
    assert read(engines.mlperf("Single Stream")).results[0].params == {"scenario": "SingleStream"}


def test_the_trainers_speeds_scores_and_work(read):
    run = read(engines.trainer())
    assert {r.metric: (r.unit, r.better, r.is_gated) for r in run.results} == {
        "train_runtime": ("s", "lower", True),
        "train_samples_per_second": ("sample/s", "higher", True),
        "train_steps_per_second": ("step/s", "higher", False),  # it has one digit
        "train_loss": ("", "lower", True),
        "eval_wer": ("", None, False),
    }
    assert run.results[0].work == {"samples": [1010], "epochs": [2]}
    state = {"global_step": 8, "log_history": [{"loss": 3, "train_runtime": 1}, engines.trainer()]}
    assert read(state).results == run.results


def test_lm_evals_filters_directions_and_true_zeros(read):
    _, misses, time = read(engines.lm_eval()).results
    assert (misses.params["filter"], misses.values, misses.better) == ("strict-match", [0], "lower")
    assert (misses.work, misses.spread) == ({"questions": [50]}, None)
    assert (time.label, time.value, time.gate) == ("acme-7b tasks=t0 evaluation_time", 12.5, False)


def test_lm_evals_older_layout(read):
    results = {"t": {"ppl": 26.5, "ppl_stderr": 0.5, "acc": 0.25, "mine": 3}}
    config = {"model": "gpt2", "model_args": "pretrained=acme/7b", "num_fewshot": 0}
    run = read({"results": results, "versions": {"t": 0}, "config": config})
    assert {r.name for r in run.results} == {"acme/7b task=t num_fewshot=0 version=0"}
    assert {r.metric: r.better for r in run.results} == {
        "ppl": "lower",
        "acc": "higher",
        "mine": None,
    }


@pytest.mark.parametrize(("reduce", "times"), [(None, (0.002, 0.0015)), ("min", (0.001, 0.0005))])
def test_trtexec_takes_the_median_unless_told(read, reduce, times):
    run = read(engines.trtexec(), reduce=reduce)
    expected = dict(zip(("latency", "gpu_time"), times, strict=True))
    assert by_metric(run) == {"throughput": 500.5, "p99_latency": 0.008, **expected}
    assert run.results[0].testbed == "nvidia-l4"


def test_trtexecs_older_layout(read):
    summary = (
        "Host Latency\nmin: 1 ms (end to end 4 ms)\nmax: 9 ms (end to end 19 ms)\n"
        "median: 2 ms (end to end 5 ms)\npercentile: 8 ms at 99% (end to end 18 ms at 99%)\n"
        "throughput: 0 qps\nGPU Compute\nmax: 7 ms\nmedian: 1.5 ms\ntotal compute time: 2.9 s"
    )
    run = read(engines.trtexec(summary=summary))
    assert by_metric(run) == {"latency": 0.002, "p99_latency": 0.008, "gpu_time": 0.0015}


def test_trtexec_names_a_loaded_engine_and_skips_a_build(read):
    loaded = engines.trtexec().replace("Model: /models/net.onnx", r"Load engine: D:\a\net.plan")
    run = read(engines.trtexec(summary="") + loaded)
    assert (run.cases[0].status, run.results[0].name) == ("skipped", "net shapes=x=1x3")


def test_nvbandwidths_json_reads_as_its_text(read):
    parts = {"Read1": "25.50", "Read2": "24.50", "Total": "50.00"}
    text = engines.nvbandwidth(0) + "Waived peers: no access\nRunning both_read.\n"
    for part, value in parts.items():
        title = f"{part} bandwidth (GB/s)"
        text += engines.nvbandwidth_matrix(f"both_read_{part.lower()}", title, value)
    text += f"Running wait.\n{engines.nvbandwidth_matrix('wait', '(ns)')}"

    def passed(name, title, values):
        rows = [row for value in values for row in (["N/A", value], ["26", "N/A"])]
        matrix = {"bandwidth_description": f"memcpy CE {title}", "bandwidth_matrix": rows}
        return {"name": name, "status": "Passed", **matrix}

    cases = [
        {"name": "peers", "status": "Waived", "waiver_reason": "no access"},
        passed("both_read", "Total bandwidth (GB/s)", parts.values()),
        passed("wait", "(ns)", ["25.5"]),
    ]
    gpus = ["0: NVIDIA L4 (00000000:01:00): (host)"]
    run, other = read(text), read({"nvbandwidth": {"GPU Device list": gpus, "testcases": cases}})
    assert (run.results, run.cases) == (other.results, other.cases)
    found = {r.label: (r.value, r.better, r.testbed) for r in run.results}
    assert found["both_read_total row=0 column=1 bandwidth"] == (50e9, "higher", "nvidia-l4")
    assert found["wait row=0 column=1 latency"] == (25.5e-9, "lower", "nvidia-l4")
    assert read(text.partition("SUM both_read_total")[0]).cases[0].failed


@pytest.mark.parametrize(
    "text", [engines.hey(), engines.mlperf(), engines.trtexec(), engines.nvbandwidth()]
)
def test_runs_that_do_not_say_how_they_differ_are_not_pooled(read, text):
    assert {(r.params.get("block"), len(r.values)) for r in read(text * 2).results} == {
        (None, 1),
        (2, 1),
    }


def test_inferencemax_is_in_seconds(read):
    settings = {"hw": "h200", "model": "acme/70b", "conc": 4, "tp": 8, "ep": 1, "disagg": False}
    run = read(
        settings | {"tput_per_gpu": 50, "mean_ttft": 0.25, "p99.9_e2el": 20.5, "std_ttft": 1}
    )
    assert by_metric(run) == {"tput_per_gpu": 50, "mean_ttft": 0.25, "p99_9_e2el": 20.5}
    assert {(r.name, r.testbed) for r in run.results} == {
        ("acme/70b concurrency=4 tp=8", "nvidia-h200")
    }


def test_a_latency_has_no_unit_but_that_of_its_key(read):
    run = read(samples.vllm_serve(mean_ttft=0.25, mean_tpot_s=0.5))
    found = {r.metric: (r.value, r.unit) for r in run.results}
    assert (found["mean_ttft"], found["mean_tpot"]) == ((0.25, ""), (0.5, "s"))


@pytest.mark.parametrize(("mean", "expected"), [(2.5, 2.5), (0, None)])
def test_a_metric_that_is_an_object_gives_its_mean(read, mean, expected):
    record = samples.vllm_serve(avg_decoded_tokens_per_iter={"mean": mean, "max": 3.5})
    assert by_metric(read(record)).get("accept_length") == expected


def test_the_requests_that_sglang_completed_are_work_and_no_identity(read):
    short = samples.sglang_serve(completed=60)
    run = read([samples.sglang_serve(), short])
    assert {(r.params.get("block"), *r.work["requests"]) for r in run.results} == {
        (None, 80),
        (2, 60),
    }
    assert all("num_prompts" not in r.params for r in run.results)
    assert failure(read(short, params={"num_prompts": 80})) == "20 of 80 requests failed"
