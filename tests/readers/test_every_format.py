"""What holds for every reader."""

import contextlib
import gzip

import pytest
import samples_of_engines
import samples_of_harnesses
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import SAMPLES

from ghbench import loading
from ghbench.errors import BadInput
from ghbench.readers import formats
from ghbench.readers.source import ReadOptions

FIRST_RESULT = {
    **samples_of_engines.FIRST_RESULT,
    **samples_of_harnesses.FIRST_RESULT,
    "run": ("b0 time", 0.25, "s", None),
    "sglang-metrics": ("m batch_size=1 latency", 0.25, "s", "lower"),
    "pytest-benchmark": ("t0 time", 0.25, "s", "lower"),
    "google-benchmark": ("BM_a arg0=0 threads=2 time", 0.25, "s", "lower"),
    "nvbench": ("copy Size=64 gpu_time", 0.002, "s", "lower"),
    "pyperf": ("b0 time", 0.25, "s", "lower"),
    "hyperfine": ("tool 0 time", 0.25, "s", "lower"),
    "vllm-serve": (
        "llama-70b concurrency=8 num_prompts=80 output_throughput",
        800.5,
        "tok/s",
        "higher",
    ),
    "sglang-serve": (
        "llama-70b backend=sglang dataset=sharegpt concurrency=8 output_throughput",
        *(800.5, "tok/s", "higher"),
    ),
    "vllm-latency": ("bench latency", 0.25, "s", "lower"),
    "vllm-throughput": ("bench num_prompts=8 request_throughput", 0.5, "req/s", "higher"),
    "llama-bench": (
        "llama 8B Q4_0 backend=CUDA n_gen=128 output_throughput",
        64,
        "tok/s",
        "higher",
    ),
    "pytorch": ("resnet0 group=suite backend=inductor latency", 0.004, "s", "lower"),
    "data-js": ("b0 time", 0.25, "s", "lower"),
    "custom-json": ("b0 value", 0.25, "s", "lower"),
    "bmf": ("b0 latency", 250, "", "lower"),
    "serving-text": ("serving concurrency=8 mean_ttft", 0.25, "s", "lower"),
    "nccl-tests": (
        "all_reduce ranks=2 size=2000000 type=float op=sum placement=out-of-place time",
        *(0.001, "s", "lower"),
    ),
    "go": ("BenchmarkSum pkg=a/b n=0 procs=8 time", 250e-9, "s", "lower"),
    "cargo": ("sum::b0 time", 1250.5e-9, "s", "lower"),
    "numbers": ("bench value", 0.25, "s", "lower"),
    "triton": ("bench m=512 provider=cublas value", 31.25, "", None),
    "csv": ("b0 time", 0.25, "s", "lower"),
}
each_format = pytest.mark.parametrize("name", formats.RECOGNISED)


@each_format
def test_it_is_recognised_with_the_right_identity_value_unit_and_direction(read, name):
    run = read(SAMPLES[name](3))
    first = run.results[0]
    assert (first.label, first.value, first.unit, first.better) == FIRST_RESULT[name]
    assert run == read(SAMPLES[name](3), format=name)
    assert all(len(result.values) == 1 for result in run.results)
    assert "private words" not in run.to_json()
    assert "a@example.com" not in run.to_json()


@each_format
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: gzip.compress(text.encode()),
        lambda text: "".join(f"2026-01-05T03:00:00.12Z {line}\n" for line in text.splitlines()),
        lambda text: "".join(f"[rank0]: \x1b[1m{line}\x1b[0m\n" for line in text.splitlines()),
    ],
    ids=["windows", "gzip", "time stamps", "rank and colour"],
)
def test_it_reads_the_same_however_it_was_saved(read, name, saved):
    text = SAMPLES[name](3)
    if name == "data-js":  # in a log, only its JSON form
        text = text.removeprefix("window.BENCHMARK_DATA = ")
    assert read(saved(text)).results == read(text).results


@pytest.mark.parametrize("name", [n for n, make in SAMPLES.items() if make(1)[0] in "[{w"])
def test_a_cut_json_file_names_where_it_broke(read, name):
    with pytest.raises(BadInput, match=r"line \d+, column \d+: the file ends early"):
        read(SAMPLES[name](3).rstrip(";\n")[:-1])


@each_format
@settings(max_examples=40)
@given(data=st.data())
def test_a_damaged_file_gives_a_result_or_our_own_error(name, data):
    text = SAMPLES[name](2)
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.integers(0, 12))
    junk = data.draw(
        st.sampled_from(["", "null", '"', "[]", "{}", "\n", "-1e999", "0", ",", " N/A "])
    )
    with contextlib.suppress(BadInput):
        run = formats.read("f", text[:start] + junk + text[end:], ReadOptions())
        assert formats.read("f", run.to_json(), ReadOptions()).results == run.results


def test_json_between_the_lines_of_a_log_and_a_log_that_starts_with_json(read):
    assert read(f"loading\n{SAMPLES['hyperfine'](1)}\ndone").results[0].value == 0.25
    assert read('{"level": "info"}\n' + SAMPLES["go"](1)).results[0].value == 250e-9


def test_an_unknown_file_says_what_a_table_needs_and_points_to_the_pattern(read):
    with pytest.raises(BadInput, match=r"commas.*nvbench.*nccl-tests.*`pattern`"):
        read("step 1 took 3 ms\n")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_past_the_limit_is_refused_also_inside_gzip(read, monkeypatch, pack):
    monkeypatch.setattr(loading, "MOST_BYTES", 1000)
    with pytest.raises(BadInput, match="more than the limit"):
        read(pack(b"1\n" * 501))


def test_cut_gzip_and_deep_nesting_are_named(read):
    with pytest.raises(BadInput, match="gzip data is cut off"):
        read(gzip.compress(b"1\n" * 500)[:-9])
    with pytest.raises(BadInput, match="nested too deeply"):
        read("[" * 1_000_000)
