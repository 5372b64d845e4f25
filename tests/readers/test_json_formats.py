import json
import subprocess
import sys

import pytest

import ghbench
from ghbench.errors import BadInput

SERIES = {"benchmark": "llama", "params": {"tp": "8"}, "metric": "ttft", "unit": "ms"}
RUN = {"schema_version": 1, "run_id": 12, "results": [SERIES | {"values": [9, 11]}]}


def test_a_run_file_from_a_users_script_is_made_canonical(read):
    run = read(RUN)
    [found] = run.results
    assert (run.run_id, found.params) == ("12", {"tp": 8})
    assert (found.unit, found.values, found.better) == ("s", [0.009, 0.011], None)
    assert read(run.to_json()) == run


@pytest.mark.slow
def test_what_the_real_pytest_benchmark_writes(tmp_path):
    for module in ("a", "b"):
        code = "def test_sum(benchmark):\n    benchmark.pedantic(sum, [range(999)], rounds=5)\n"
        (tmp_path / f"test_{module}.py").write_text(code)
    pytest_command = [sys.executable, "-m", "pytest", "--benchmark-json", "out.json"]
    subprocess.run(pytest_command, cwd=tmp_path, env={}, check=True, capture_output=True)
    stats = [row["stats"] for row in json.loads((tmp_path / "out.json").read_text())["benchmarks"]]
    results = ghbench.load(tmp_path / "out.json").results
    assert [r.label for r in results] == ["test_a.py::test_sum time", "test_b.py::test_sum time"]
    assert [(r.values, r.spread, r.samples, r.unit, r.better) for r in results] == [
        ([own["mean"]], own["stddev"], own["data"], "s", "lower") for own in stats
    ]


@pytest.mark.parametrize(
    ("unit", "stored", "value", "better"),
    [
        ("ns/iter", "s", 2e-9, "lower"),
        ("req/s", "req/s", 2, "higher"),
        ("Megabytes", "B", 2e6, None),
        ("widgets", "widgets", 2, None),
    ],
)
def test_custom_json_takes_its_direction_from_the_unit(read, unit, stored, value, better):
    [found] = read([{"name": "a | b", "value": 2, "unit": unit, "extra": "x"}]).results
    assert (found.benchmark, found.values) == ("a | b", [value])
    assert (found.unit, found.better) == (stored, better)


@pytest.mark.parametrize(
    ("text", "spread"),
    [(3, 3), ("± 35", 35), ("+/- 2,802", 2802), ("±1.5%", 3), ("stddev: 5 ms", 0.005), ("?", None)],
)
def test_a_custom_range_is_the_spread(read, text, spread):
    assert (
        read([{"name": "a", "value": 200, "unit": "s", "range": text}]).results[0].spread == spread
    )


def test_options_fill_in_what_a_file_does_not_say(read):
    options = {"metric": "free", "unit": "KiB", "better": "higher", "params": {"tp": 2}}
    [found] = read('{"name": "a", "value": 1}\n{"name": "a", "value": "2"}\n', **options).results
    assert (found.label, found.values, found.better) == ("a tp=2 free", [1024, 2048], "higher")


@pytest.mark.parametrize("no_speculation", [None, -1, "-1"])
def test_an_sglang_partition(read, no_speculation):
    row = {"batch_size": 4, "input_len": 64, "output_len": 16, "acc_length": no_speculation}
    row |= {"latency_ms": 1500, "ttft_ms": None, "overall_throughput": 320}
    entry = {"model": "org/m", "variant": None, "partition": 3, "benchmarks": [row]}
    entry["benchmarks_by_io_len"] = {"64_16": {"benchmarks": [row]}}
    run = read({"run_id": "7", "gpu_config": "h200", "partition": 3, "results": [entry]})
    assert (run.run_id, run.shards[0].name) == ("7", "h200-partition-3")
    assert {(r.name, r.testbed) for r in run.results} == {
        ("org/m batch_size=4 input_len=64 output_len=16", "h200")
    }
    assert [(r.metric, r.values, r.unit, r.better) for r in run.results] == [
        ("latency", [1.5], "s", "lower"),
        ("ttft", [], "s", "lower"),
        ("total_token_throughput", [320], "tok/s", "higher"),
    ]


def test_sglangs_consolidated_file_mixes_text_and_diffusion(read):
    text = {"model": "m", "server_args": ["--tp", 8], "benchmarks": [{"acc_length": 2.5}]}
    video = {"test_name": "t2v", "e2e_ms": 4000, "frames_per_second": 8, "total_frames": 32}
    video["stage_metrics"] = {"Decode": 500}
    entries = [text | {"gpu_config": "b200"}, {"gpu_config": "h100", "tests": [video]}]
    run = read({"run_id": "7", "commit_sha": "abc", "branch": "main", "results": entries})
    assert (run.commit_sha, run.branch) == ("abc", "main")
    assert [(r.label, r.testbed, r.values, r.better) for r in run.results] == [
        ("m server_args=--tp 8 accept_length", "b200", [2.5], "higher"),
        ("t2v e2e", "h100", [4], "lower"),
        ("t2v stage_decode", "h100", [0.5], "lower"),
        ("t2v frame_rate", "h100", [8], "higher"),
    ]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (" \n", {}, "it is empty"),
        (json.dumps(RUN)[:-20], {}, "line 1, column .*: the file ends early"),
        ("[" * 200_000, {}, "nested too deeply"),
        ("```json\n{}\n```", {}, "not recognised: it starts with '```json'"),
        (RUN | {"schema_version": 2}, {}, "schema_version 2, and this ghbench reads up to 1"),
        (RUN | {"results": RUN["results"] * 2}, {}, "'llama tp=8 ttft' occurs twice"),
        (RUN | {"results": [SERIES]}, {}, "values"),
        (RUN | {"results": []}, {}, "holds no results"),
        ({"machine_info": {}, "benchmarks": []}, {}, "holds no results"),
        ({"gpu_config": "h200", "partition": 0, "results": []}, {}, "holds no results"),
        ([{"name": "a", "value": "fast"}], {}, "expected a number, found 'fast'"),
        ([{"name": "a", "value": 1}, {"name": "b"}], {}, "an entry lacks 'value'"),
        (RUN, {"format": "pytest-benchmark"}, "not a valid pytest-benchmark file"),
        (RUN, {"format": "custom_json"}, "Did you mean 'custom-json'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(read, content, options, cause):
    with pytest.raises(BadInput, match=f"bench.out: .*{cause}"):
        read(content, **options)
