import pytest

from ghbench.errors import BadInput

VLLM = """\
============ Serving Benchmark Result ============
Successful requests:                     80
Maximum request concurrency:             8
Benchmark duration (s):                  102.40
Total input tokens:                      81920
Request throughput (req/s):              0.78
Output token throughput (tok/s):         800.00
Peak output token throughput (tok/s):    900.00
Total Token throughput (tok/s):          1600.00
----------------End-to-end Latency----------------
P99 E2EL (ms):                           10400.00
==================================================
"""
SGLANG = (
    VLLM.replace("Maximum request", "Traffic request rate: inf\nConcurrency: 7.9\nMax request")
    .replace("E2EL", "E2E Latency")
    .replace("Total Token", "Total token")
)
TENSORRT = VLLM.replace("Successful", "Total requests: 80\nFailed requests: 0\nSuccessful")
EXPECTED = {
    "serving concurrency=8 request_throughput": ([0.78], "req/s", "higher"),
    "serving concurrency=8 output_throughput": ([800], "tok/s", "higher"),
    "serving concurrency=8 total_token_throughput": ([1600], "tok/s", "higher"),
    "serving concurrency=8 p99_e2el": ([10.4], "s", "lower"),
}


def found(run):
    return {r.label: (r.values, r.unit, r.better) for r in run.results}


@pytest.mark.parametrize("block", [VLLM, SGLANG, TENSORRT])
@pytest.mark.parametrize(
    "prefix",
    ["", "2026-01-05T03:00:00.1234567Z ", "\x1b[32m[rank0]:\x1b[0m ", " 0: ", "(Client pid=12) "],
)
def test_every_dialect_gives_the_same_names_in_any_log(read, block, prefix):
    log = "".join(f"{prefix}{line}\r\n" for line in f"loading\n{block}done".splitlines())
    assert found(read(log)) == EXPECTED


def test_blocks_are_told_apart_by_what_they_say(read):
    other = VLLM.replace("  80\n", "  160\n")
    run = read(VLLM + VLLM + other)
    rates = {r.name: r.values for r in run.results if r.metric == "output_throughput"}
    assert rates == {
        "serving concurrency=8 num_prompts=80": [800, 800],
        "serving concurrency=8 num_prompts=160": [800],
    }


def test_blocks_that_do_not_name_their_load_never_collapse(read):
    vague = VLLM.replace("Maximum request concurrency", "Other")
    run = read(vague + vague.replace("800.00", "70.00"))
    assert found(run)["serving block=2 output_throughput"][0] == [70]


def test_tensorrt_llms_configuration_line_is_identity(read):
    params = read(f"Server-Config: llama-70b_tp4-con8\n{TENSORRT}").results[0].params
    assert params == {"concurrency": 8, "server": "llama-70b_tp4", "client": "con8"}


@pytest.mark.parametrize(
    ("block", "message"),
    [
        (TENSORRT.replace("requests: 0", "requests: 20"), "20 of 100 requests failed"),
        (VLLM.replace("  80\n", "  0\n"), "no request succeeded"),
    ],
)
def test_failed_requests_are_a_status_and_no_fast_result(read, block, message):
    run = read(block)
    assert (run.results, run.cases[0].status, run.cases[0].message) == ([], "failed", message)


def test_a_latency_of_zero_is_absent_and_a_rate_that_was_rounded_away_is_worked_out(read):
    block = VLLM.replace("10400.00", "-0.00").replace("0.78", "0.00").replace("102.40", "40000")
    results = found(read(block))
    assert results["serving concurrency=8 p99_e2el"][0] == []
    assert results["serving concurrency=8 request_throughput"][0] == [0.002]


def test_a_cut_block_names_its_line(read):
    with pytest.raises(BadInput, match="block at line 13 is cut off"):
        read(VLLM + VLLM[:200])
