import pytest
from suites import measure, statuses, values

from ghbench import load

pytestmark = pytest.mark.slow


def test_a_failed_case_keeps_its_status_and_log_and_the_others_go_on(tmp_path):
    suite = """
        benchmarks:
          exits: {run: seq 100; echo out of memory >&2; exit 7}
          killed: {run: kill -KILL $$}
          piped: {run: false | cat}
          unprepared: {setup: exit 4, run: touch ran}
          partly: {run: echo 5; exit 1, results: stdout}
          second-time: {run: mkdir once; echo 2, results: stdout, repeat: 3}
          fine: {run: echo 1, results: stdout}
    """
    shard, done = measure(tmp_path, suite, expect=1)
    assert [case.exit_status for case in shard.failed_cases] == [7, -9, 1, 4, 1, 1]
    assert values(shard) == {"partly value": [5], "second-time value": [2], "fine value": [1]}
    exits = shard.cases[0]
    assert exits.log_tail.endswith("100\nout of memory")
    assert (tmp_path / "ghbench-out" / exits.log).read_text().startswith("1\n2\n")
    assert "exits (it exited with status 7)" in done.stderr
    assert not (tmp_path / "ran").exists()


def test_no_results_is_a_failure_and_an_old_file_is_none(tmp_path):
    (tmp_path / "old.txt").write_text("1\n")
    suite = """
        benchmarks:
          stale: {run: "true", results: old.txt}
          stale-glob: {run: "true", results: "*.txt"}
          silent: {run: "true", results: stdout}
          empty: {run: touch new.csv, results: new.csv}
          absent: {run: echo nan, results: stdout}
          unreadable: {run: "echo hours of work > {{ out }}/r", results: "{{ out }}/r"}
    """
    shard, _ = measure(tmp_path, suite, expect=1)
    assert all(case.failed and "no results" in case.message for case in shard.cases)
    assert not any(values(shard).values())
    assert "old.txt was there before" in shard.cases[0].message
    kept = tmp_path.glob("ghbench-out/logs/unreadable/*")
    assert "hours of work\n" in [path.read_text() for path in kept]


def test_a_file_that_is_rewritten_or_appended_to_gives_only_what_is_new(tmp_path):
    (tmp_path / "rows.csv").write_text("name,time (s)\nold,9\n")
    (tmp_path / "lines.txt").write_text("9\n")
    suite = """
        defaults: {repeat: 2}
        benchmarks:
          rewritten: {run: echo 3 > same.txt, results: same.txt}
          rows: {run: "echo new,2 >> rows.csv", results: rows.csv}
          lines: {run: echo 1 >> lines.txt, results: lines.txt}
    """
    shard, _ = measure(tmp_path, suite)
    assert values(shard) == {"rewritten value": [3, 3], "new time": [2, 2], "lines value": [1, 1]}


def test_a_glob_never_reads_ghbenchs_own_logs(tmp_path):
    suite = "benchmarks: {b: {run: echo 9; sleep 0.1; echo 1 > a.log, results: '**/*.log'}}"
    assert values(measure(tmp_path, suite)[0]) == {"b value": [1]}


def test_numbers_are_reduced_to_one_value_for_each_launch(tmp_path):
    suite = """
        benchmarks:
          b:
            run: printf '%s\\n' 100 1 2 6; echo 50 >&2
            matrix: {how: [median, mean, min, last]}
            results: {skip-first: 1, reduce: "{{ how }}"}
    """
    shard, _ = measure(tmp_path, suite)
    assert list(values(shard).values()) == [[2], [3], [1], [6]]
    assert shard.results[0].samples == [1, 2, 6]


def test_two_cases_that_report_one_series_are_both_named(tmp_path):
    suite = """
        defaults: {run: "printf 'name,time\\\\ngemm,1\\\\n'", results: stdout}
        benchmarks: {first: {}, second: {}}
    """
    shard, _ = measure(tmp_path, suite, expect=1)
    assert statuses(shard) == {"first": "ok", "second": "failed"}
    assert "'gemm time', and so does the case 'first'" in shard.cases[1].message


def test_a_benchmark_gets_no_token_and_its_output_is_no_workflow_command(tmp_path):
    job = {"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": tmp_path / "outputs", "KEPT": "kept"}
    tokens = dict.fromkeys(["GITHUB_TOKEN", "GH_TOKEN", "GHBENCH_INPUT_TOKEN"], "made-up-token")
    suite = "benchmarks: {b: {run: 'env > seen; printf ::error::forged'}}"
    _, done = measure(tmp_path, suite, "--show-output", env=job | tokens)
    seen = (tmp_path / "seen").read_text()
    assert "KEPT=kept" in seen and "made-up-token" not in seen and "GITHUB_OUTPUT" not in seen
    first, *between, last = done.stderr.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    assert "::error::forged" in between and last not in between


def test_what_a_timeout_or_a_wrong_glob_keeps_out_of_the_shard_is_beside_the_logs(tmp_path):
    suite = """
        defaults: {results: "{{ out }}/r.txt"}
        benchmarks:
          late: {run: "echo 41 > {{ out }}/r.txt; sleep 60", timeout: 1s}
          unpicked: {run: "echo 42 > {{ out }}/r.txt", metrics: [absent]}
    """
    measure(tmp_path, suite, expect=1)
    logs = tmp_path / "ghbench-out/logs"
    assert next(logs.glob("late/*r-txt*")).read_text() == "41\n"
    assert load(logs / "unpicked/launch-unused-head-1.json").results[0].values == [42]
