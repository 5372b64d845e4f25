"""Only a tool's words for success pass. Any other fails the case, and is quoted."""

import pytest
import samples_of_engines as engines
import samples_of_harnesses as harnesses
from samples import NCCL_END, NCCL_HEAD, SAMPLES, lines, nccl_row, pytorch


def failures(run):
    return {case.name: case.message for case in run.failed_cases}


def pytorch_with(name, **metric):
    return [pytorch(0), pytorch(1) | {"metric": {"name": name, **metric}}]


def pytorch_saying(name, *words):
    return pytorch_with(name, extra_info={"benchmark_values": words})


def hyperfine(*codes):
    return {"results": [{"command": "x", "mean": 1, "exit_codes": codes}]}


def catch2(counts):
    test = harnesses.catch2_test("A", harnesses.catch2_rows("a"))
    return harnesses.catch2(test, tally=f"test cases: 2 | {counts}\n")


NCCL = NCCL_HEAD + lines([nccl_row()])
RCCL = NCCL + "# Errors with asterisks indicate errors that have exceeded the maximum threshold.\n"
NCCL_DIED = "# Collective test starting: gather_perf\nnode7: Test CUDA failure a.cu:9 'no device'\n"
GO, CARGO = SAMPLES["go"](1), SAMPLES["cargo"](1)
GOOGLE_CSV = "name,iterations,real_time,cpu_time,time_unit,error_occurred,error_message\n"
GOOGLE_ROWS = [
    {"name": "a", "skipped": True, "skip_message": "later"},
    {"name": "a", "error_occurred": True, "error_message": "no device"},
]
FAILED = [
    *((pytorch_saying("accuracy", word), word) for word in ("OOM", "timeout", "fail_accuracy")),
    (pytorch_saying("accuracy", "pass", "eager_two_runs_differ"), "eager_two_runs_differ"),
    (pytorch_with("speedup", benchmark_values=[0.0]), "speedup: 0"),
    (pytorch_with("FAILURE_REPORT", benchmark_values=0), "failure_report"),
    (hyperfine(0.0, 2.0), "exited with status 2 in 1 of"),
    (hyperfine(0, None), "was killed"),
    (engines.mlperf(result="UNSURE"), "its result is UNSURE"),
    (engines.trtexec(end="ABORTED"), "trtexec says ABORTED"),
    (engines.nvbandwidth() + " Invalid value when checking the pattern at 0x1\n", "Invalid value"),
    (RCCL + NCCL_END.replace("0 OK", "3 FAILED"), "Out of bounds values : 3 FAILED"),
    (NCCL + NCCL_END.replace("OK", "UNCHECKED"), "UNCHECKED"),
    (NCCL + NCCL_END.replace("1.5", "1.5 FAILED"), "Avg bus bandwidth : 1.5 FAILED"),
    (NCCL + "node7: Test NCCL failure a.cu:9\n" + NCCL_END, "Test NCCL failure"),
    (NCCL_DIED + NCCL + NCCL_END, "no device"),
    (NCCL + NCCL_END + NCCL_DIED, "no device"),
    ({"context": {}, "benchmarks": GOOGLE_ROWS}, "no device"),
    (GOOGLE_CSV + '"a",,,,,yes,"no device"\n', "no device"),
    (catch2("1 passed | 1 aborted"), "1 aborted"),
    (GO + "FAIL\n", "FAIL"),
    (GO + "FAIL    a/b 0.1s\n", "FAIL a/b"),
    (GO + "fatal error: out of memory\nFAIL\ta/b\t0.1s\nFAIL\n", "fatal error: out of memory"),
    (CARGO + "test slow ... FAILED (time limit exceeded)\n", "time limit exceeded"),
    (CARGO + "test result: FAILED. 0 passed; 1 failed\n", "test result: FAILED"),
    (CARGO + "error: failed to run custom build command for `a`\n", "custom build command"),
    ("n,time_ms,result\n1,1,PASS\n2,2,FAIL\n", "its `result` is FAIL"),
    ("name,time_ms,outcome\na,1,SEGFAULT\n", "its `outcome` is SEGFAULT"),
]
PASSED = [
    pytorch_saying("accuracy", "pass", "pass_due_to_skip"),
    pytorch_saying("tag", "fix-an-error"),
    pytorch_saying("ratio", "1.250"),
    hyperfine(0, 0.0),
    RCCL + NCCL_END.replace("1.5", "1.5 OK"),
    catch2("2 passed |  0 failed"),
    GO + "PASS\nok  \ta/b\t0.1s\n",
    CARGO + "test t ... ignored\ntest result: ok. 0 passed; 0 failed\n",
    "name,time_ms,pass\na,1,forward\nb,2,backward\n",
    "name,time_ms,check\na,1,passed\nb,2,false\nc,3,skipped\nd,4,\n",
    "name,time_ms,correct\na,1,87\n",
    "name,time_ms,error\na,1,2.0\n",
    "name,time_ms,errors\na,1,2%\n",
]


@pytest.mark.parametrize(("content", "words"), FAILED, ids=[words for _, words in FAILED])
def test_a_mark_of_failure_fails_one_case_in_the_tools_words(read, content, words):
    (message,) = failures(read(content)).values()
    assert words in message


@pytest.mark.parametrize("content", PASSED, ids=range(len(PASSED)))
def test_a_mark_of_success_or_a_word_that_is_no_verdict_passes(read, content):
    run = read(content)
    assert run.results
    assert not run.cases


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("verdict", "ok", "killed"),
        ("valid", "True", "False"),
        ("correct", "yes", "diverged"),
        ("success", "1.0", "0.0"),
        ("result", "PASS", "SEGFAULT"),
        ("accuracy", "pass_due_to_skip", "eager_two_runs_differ"),
        ("test_status", "passed", "aborted"),
        ("exit_code", "0.0", "137.0"),
        ("exit_code", "0", "killed"),
        ("errors", "N/A", "3"),
        ("load_ms", "3", "crashed"),
    ],
)
def test_a_tables_row_fails_unless_its_verdict_is_one_of_success(read, column, good, bad):
    run = read(f"name,time_ms,{column}\na,1,{good}\nb,2,{bad}\n")
    assert {result.benchmark for result in run.results} == {"a"}
    assert failures(run) == {"b": f"its `{column}` is {bad}"}


def test_what_trtexec_waived_is_skipped(read):
    (case,) = read(engines.trtexec(summary="", end="WAIVED")).cases
    assert (case.status, case.message) == ("skipped", "trtexec says WAIVED")


def test_one_go_packages_failure_does_not_hide_the_next(read):
    run = read(GO + "--- FAIL: BenchmarkA\nFAIL\nFAIL\ta/b\t0.1s\nFAIL\ta/c [build failed]\n")
    assert list(failures(run)) == ["BenchmarkA pkg=a/b", "a/c"]


def test_the_panic_that_libtest_prints_last_belongs_to_the_benchmark_that_failed(read):
    report = (
        "---- a stdout ----\nthread 'main' panicked at a.rs:1:1:\ntest result: FAILED. 1 failed\n"
    )
    run = read("test a ... FAILED\n" + CARGO + report)
    assert (list(failures(run)), len(run.results)) == (["a"], 1)
