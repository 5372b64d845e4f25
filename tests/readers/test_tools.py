"""Each tool's own traps. The files in recorded/ were written by the real tools."""

import json
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
import samples
from samples import NCCL_END, NCCL_HEAD, lines, nccl_row

from ghbench import load
from ghbench.errors import BadInput

RECORDED = Path(__file__).with_name("recorded")


def statuses(run):
    return {case.name: (case.status, case.message) for case in run.cases}


def by_label(run):
    return {result.label: result for result in run.results}


def test_google_benchmark_aggregates_are_no_samples_and_an_error_is_no_result(read):
    path = RECORDED / "google-benchmark-1.7.json"
    run, rows = load(path), json.loads(path.read_text())["benchmarks"]
    times = [row["real_time"] / 1e6 for row in rows if row["name"].endswith("/64/repeats:3")]
    found = by_label(run)["BM_fill arg0=64 time"]
    assert (found.values, found.samples) == ([statistics.median(times)], times)
    assert {result.metric for result in run.results} == {"time", "cpu_time", "bandwidth"}
    assert statuses(run) == {"BM_broken": ("failed", "no device")}

    aggregates = read({"benchmarks": [row for row in rows if row["run_type"] == "aggregate"]})
    alone = by_label(aggregates)["BM_fill arg0=64 time"]
    assert (alone.value, alone.spread) == pytest.approx((found.value, found.spread))
    old_rows = [{k: v for k, v in r.items() if not k.startswith(("run_", "agg"))} for r in rows]
    assert read({"benchmarks": old_rows}).results == run.results


def test_hyperfine_gives_a_sweep_one_name_and_an_exit_code_is_a_failure():
    run = load(RECORDED / "hyperfine-1.15.json")
    assert {r.name for r in run.results} == {
        "expr {n} + 1 n=1",
        "expr {n} + 1 n=2",
        "test {n} = 1 n=1",
    }
    assert statuses(run) == {
        "test {n} = 1 n=2": ("failed", "it exited with status 1 in 3 of its runs")
    }


def test_hyperfine_commands_lose_folders_and_secrets_and_stay_apart(read):
    commands = [
        "/w/old/bin/a",
        "/w/new/bin/a",
        "b",
        "b",
        "HF_TOKEN=abcdefgh c --api-key k3y --num-tokens 8",
    ]
    run = read({"results": [{"command": command, "mean": 1} for command in commands]})
    assert [result.name for result in run.results] == [
        *("old/bin/a", "new/bin/a", "b", "b position=2"),
        "HF_TOKEN=*** c --api-key *** --num-tokens 8",
    ]


def test_go_keeps_packages_apart_and_finds_numbers_after_a_benchmarks_own_output():
    run = load(RECORDED / "go-1.19.txt")
    found = by_label(run)
    assert found["BenchmarkFill pkg=example.com/m/a size=64 procs=2 time"].samples == pytest.approx(
        [32.66e-9, 37.07e-9], abs=1e-18
    )
    assert (
        found["BenchmarkFill pkg=example.com/m/b size=64 procs=2 tokens_per_s"].better == "higher"
    )
    assert found["BenchmarkOther pkg=example.com/m/b procs=2 allocations"].values == [0]
    assert statuses(run) == {
        "BenchmarkOther pkg=example.com/m/a": ("failed", "x_test.go:5: no device")
    }


@pytest.mark.slow
def test_what_the_real_pyperf_writes_gzipped(tmp_path):
    path = tmp_path / "out.json.gz"
    options = ["--name=sum", "--processes=2", "--values=3", "--min-time=0.001", f"--output={path}"]
    subprocess.run([sys.executable, "-m", "pyperf", "timeit", "1 + 1", *options], check=True)
    (found,) = load(path).results
    assert (found.label, found.unit, len(found.values), len(found.samples)) == (
        "sum time",
        "s",
        2,
        6,
    )
    assert statistics.fmean(found.values) == pytest.approx(statistics.fmean(found.samples))


def test_criterion(read):
    run = read(
        "     Running benches/a.rs (target/release/deps/a-0123abcd)\n"
        "a very long name with spaces\n"
        "                        time:   [900.00 ns 1.0000 µs 1.1000 µs]\n"
        "                        thrpt:  [1.0 GiB/s 2.0 GiB/s 3.0 GiB/s]\n"
        "                 change:\n"
        "                        time:   [-2.0565% -0.2521% +1.6377%] (p = 0.79 > 0.05)\n"
        "                        thrpt:  [-1.6% +0.2% +2.1%]\n"
        "Benchmarking gpu: Warming up for 3.0000 s\nthread 'main' panicked at src/a.rs:1:1:\n"
    )
    assert {r.label: r.value for r in run.results} == {
        "a very long name with spaces time": 1e-6,
        "a very long name with spaces throughput": 2 * 2**30,
    }
    assert run.results[0].spread == pytest.approx(1e-7)
    assert statuses(run) == {"gpu": ("failed", "it panicked")}


@pytest.mark.parametrize(
    ("name", "cut"), [("go", 4), ("cargo", 9), ("nccl-tests", len(NCCL_END) + 14)]
)
def test_a_cut_line_of_a_log_is_named(read, name, cut):
    with pytest.raises(BadInput, match=r"(line \d|2000002 bytes) is cut off"):
        read(samples.SAMPLES[name](3)[:-cut])


def test_engines_share_metric_names_and_settings_are_no_metrics(read):
    engines = [read(samples.vllm_serve()), read(samples.sglang_serve())]
    assert [{r.metric: r.value for r in run.results} for run in engines] == 2 * [
        {"output_throughput": 800.5, "mean_e2el": 0.25}
    ]


@pytest.mark.parametrize(
    "record",
    [samples.vllm_serve(completed=60), samples.sglang_serve(completed=60, errors=["x"] * 20)],
)
def test_failed_requests_are_a_status(read, record):
    run = read(record)
    assert (run.results, run.cases[0].message) == ([], "20 of 80 requests failed")


def test_vllms_metadata_is_identity_where_it_is_stable_and_public(read):
    metadata = {
        "tp": "8",
        "commit": "abc",
        "started": "2026-01-05",
        "hf_token": "x",
        "at": "/tmp/a",
    }
    assert read(samples.vllm_serve(**metadata)).results[0].params == {
        "concurrency": 8,
        "num_prompts": 80,
        "tp": 8,
    }


def test_records_that_differ_only_in_their_work_stay_apart_and_repeats_are_launches(read):
    longer = samples.vllm_serve(total_input_tokens=80_000)
    run = read(lines([samples.vllm_serve(), longer, longer]))
    assert {(r.params["input_len"], len(r.values)) for r in run.results} == {(100, 1), (1000, 2)}


def test_an_absent_value_is_a_warning_and_no_zero(read):
    found = read(samples.vllm_serve(output_throughput=float("nan"))).results[0]
    assert found.values == []
    assert "absent" in found.warnings[0]


def test_llama_benchs_settings_count_where_they_vary_or_leave_the_default(read):
    rows = [samples.llama_bench(n_threads=count, flash_attn=True, poll=50) for count in (4, 8)]
    first, _ = read(rows).results
    assert first.params == {"backend": "CUDA", "n_gen": 128, "flash_attn": True, "n_threads": 4}
    assert (first.testbed, first.spread, first.samples) == ("nvidia-l4", 0.5, [63.5, 64.5])


def test_nvbench_in_both_schemas(read):
    legacy = {
        "device": 1,
        "axis_values": {"Size": {"type": "float64", "value": "64.000000000000003"}},
        "summaries": {
            "Average GPU Time (Cold)": {"value": {"value": "0.002"}},
            "GPU Relative Standard Deviation (Cold)": {"value": {"value": "0.25"}},
        },
    }
    (found,) = read(samples.nvbench([samples.nvbench_state()])).results
    assert (found.testbed, found.spread) == ("nvidia-h200", 0.0005)
    assert read(samples.nvbench({"Device=1": legacy})).results == [found]


def test_nvbench_skips_errors_and_empty_states(read):
    states = [
        samples.nvbench_state(0, is_skipped=True, skip_reason="Too small.", summaries=None),
        samples.nvbench_state(1, is_skipped=True, skip_reason="Unexpected error: bad_alloc"),
        samples.nvbench_state(2, summaries=[]),
    ]
    assert [case.status for case in read(samples.nvbench(states)).cases] == [
        "skipped",
        "failed",
        "failed",
    ]


def test_nccl_rows_survive_the_librarys_log_and_wrong_elements_fail(read):
    broken = nccl_row().replace("  1000.0", " node7:11:11 [0] NCCL INFO Launch mode\n  1000.0")
    run = read(
        NCCL_HEAD + lines([broken, nccl_row(1, wrong=5)]) + NCCL_END.replace("0 OK", "5 FAILED")
    )
    assert [(r.value, r.unit, r.testbed) for r in run.results[:3]] == [
        (value, unit, "nvidia-h200") for value, unit in [(0.001, "s"), (2e9, "B/s"), (3e9, "B/s")]
    ]
    assert [(c.params["size"], c.message) for c in run.cases] == [
        (2000001, "5 elements were wrong")
    ]
    assert len(run.results) == 9


def test_nccls_old_columns_and_a_test_that_died(read):
    head = NCCL_HEAD.partition("\n")[2].replace("#wrong", "error")
    rows = [
        "0 0 float 1.6 0.00 0.00 N/A 1.3 0.00 0.00 N/A",
        "8 2 float 4.0 0.00 0.00 2e-07 4.0 0.00 0.00 0e+00",
    ]
    run = read(head + lines(rows))
    assert by_label(run)["bench ranks=2 size=8 type=float placement=in-place algbw"].value == 2e6
    assert "cut off" in run.cases[0].message


def test_pytorchs_extras_are_identity_without_a_devices_index(read):
    rows = [samples.pytorch(device=device, args={"tp": 1}) for device in ("cuda:3", "cpu")]
    assert [result.params["device"] for result in read(rows).results] == ["cuda", "cpu"]


@pytest.mark.parametrize(
    "text",
    [
        "M,N,cuBLAS (TFLOPS),Triton (TFLOPS)\n512.000000,8.000000,31.250000,\n",
        "Matmul\n\nM; N ;CUBLAS (TFLOPS);triton (TFLOPS)\r\n512;8;31,25;\r\n",
    ],
)
def test_tritons_label_is_its_unit_and_an_empty_cell_is_absent(read, text):
    assert {r.label: (r.values, r.unit, r.better) for r in read(text).results} == {
        "bench m=512 n=8 provider=cublas throughput": ([31.25e12], "FLOP/s", "higher"),
        "bench m=512 n=8 provider=triton throughput": ([], "FLOP/s", "higher"),
    }


def test_a_table_of_metrics_with_six_decimals_is_not_tritons(values):
    assert values("batch,latency_ms\n8.000000,2.500000\n") == {"bench batch=8 latency": [0.0025]}


def test_nccls_json_and_its_columns_on_iterations_give_the_plain_tables_series(read):
    half = {"time": 12.5, "alg_bw": 83.9, "bus_bw": 125.8, "nwrong": 0.0}
    row = {"size": 1048576, "count": 262144, "type": "float", "redop": "sum", "root": "    -1"}
    report = {
        "args": ["./build/all_reduce_perf", "-J", "out.json"],
        "nccl_version": 22800,
        "config": {"devices": [{"device_info": "NVIDIA H100"}]},
        "results": [row | {"out_of_place": half, "in_place": half | {"time": 11.0}}],
        "out_of_bounds": {"count": 0, "okay": "true"},
    }

    def table(header, cells):
        return lines(
            [
                "# Collective test starting: all_reduce_perf",
                "# nThread 1 nGpus 1",
                "#  Rank  0 Group  0 Pid 7 on a device  0 [0000:19:00] NVIDIA H100",
                "# size count type redop root" + f" time algbw busbw #wrong{header}" * 2,
                f"1048576 262144 float sum -1 12.5 83.9 125.8 0{cells} 11.0 83.9 125.8 0{cells}",
                "# Out of bounds values : 0 OK",
            ]
        )

    texts = [table("", ""), table(" i_min i_max i_p99 i_cv%", " 9 99 98 4.2"), json.dumps(report)]
    plain, *others = ({r.key: r.values for r in read(text).results} for text in texts)
    assert len(plain) == 6
    assert others == [plain, plain]
    report["results"][0]["in_place"] = half | {"nwrong": 3.0}
    assert read(json.dumps(report)).problems[0].endswith("elements were wrong")
    del report["out_of_bounds"]
    assert "cut off" in read(json.dumps(report)).problems[0]
