import json

import pytest
from samples import SAMPLES, data_js

from ghbench.history.history import open_history

pytestmark = pytest.mark.slow

STORE = ("--history", "history")
GO_LINE = {"name": "BenchmarkSum/n=0", "value": 500, "extra": "100 times\n8 procs"}
OLD_BENCHES = {
    "pytest-benchmark": ("pytest", [{"name": "t0", "value": 2, "unit": "iter/sec"}]),
    "cargo": ("cargo", [{"name": "sum::b0", "value": 2501, "unit": "ns/iter", "range": "± 3"}]),
    "google-benchmark": (
        "googlecpp",
        [{"name": "BM_a/0/threads:2", "value": 500, "unit": "ms/iter"}],
    ),
    "custom-json": ("customSmallerIsBetter", [{"name": "b0", "value": 0.5, "unit": "s"}]),
    "catch2": ("catch2", [{"name": "b0", "value": 500, "unit": "ms", "range": "± 900"}]),
    "jmh": ("jmh", [{"name": 'a.B.sort ( {"n":"0"} )', "value": 500, "unit": "ms/op"}]),
    "benchmarkdotnet": ("benchmarkdotnet", [{"name": "A.B.Sum(N: 0)", "value": 5e8, "unit": "ns"}]),
    "benchmarkjs": ("benchmarkjs", [{"name": "b0 ", "value": 2500, "unit": "ops/sec"}]),
    "julia-benchmarktools": ("julia", [{"name": "sum/b0", "value": 5e8, "unit": "ns"}]),
    "go": (
        "go",
        [
            GO_LINE | {"unit": "ns/op\t 8 B/op"},
            GO_LINE | {"name": "BenchmarkSum/n=0 - ns/op", "unit": "ns/op"},
        ],
    ),
}


def trends(tmp_path):
    return open_history(tmp_path / "history").trends()


def test_commits_dates_suites_units_ranges_and_directions_arrive_once(ghbench, tmp_path):
    def benches(value):
        return [
            {"name": "ttft", "value": value, "unit": "ms", "range": "±10%"},
            {"name": "score", "value": 7, "unit": ""},
        ]

    file = tmp_path / "data.js"
    file.write_text(data_js("customBiggerIsBetter", benches(20), suite="GPU"))
    assert "--testbed" in ghbench("import", file, *STORE).stderr
    file.write_text(data_js("customBiggerIsBetter", benches(20), benches(30), suite="GPU"))
    assert "Imported 1 run into history, and 1 were" in ghbench("import", file, *STORE).stdout

    ttft, score = trends(tmp_path)
    assert (ttft.series.suite, ttft.values, ttft.deviations) == (
        "GPU",
        [0.02, 0.03],
        [0.002, 0.003],
    )
    assert (ttft.series.better, score.series.better) == ("lower", "higher")
    assert [(run.commit_sha[-1], run.run_date.day, run.subject) for run in ttft.runs] == [
        ("1", 1, "Tune"),
        ("2", 2, "Tune"),
    ]
    assert not any(b"@" in path.read_bytes() for path in tmp_path.glob("history/**/*.json*"))


@pytest.mark.parametrize("name", OLD_BENCHES)
def test_the_next_run_of_the_same_tool_continues_the_series(ghbench, tmp_path, name):
    (tmp_path / "data.js").write_text(data_js(*OLD_BENCHES[name], suite="My Suite"))
    (tmp_path / "new").write_text(SAMPLES[name](1))
    ghbench("import", "data.js", *STORE, "--testbed", "rig")

    ghbench("compare", "new", *STORE, "--testbed", "rig", "--json", "verdict.json")
    ghbench("record", "new", *STORE, "--testbed", "rig")

    outcome, *memory = json.loads((tmp_path / "verdict.json").read_text())["series"]
    assert outcome["change"] == pytest.approx(-0.5)
    assert [len(trend.values) for trend in trends(tmp_path)] == [2] + [1] * len(memory)


def test_another_testbed_or_suite_does_not_continue_it(ghbench, tmp_path):
    (tmp_path / "data.js").write_text(data_js(*OLD_BENCHES["cargo"], suite="My Suite"))
    (tmp_path / "new").write_text(SAMPLES["cargo"](1))
    ghbench("import", "data.js", *STORE, "--testbed", "rig")
    ghbench("record", "new", *STORE, "--testbed", "other")
    ghbench("record", "new", *STORE, "--testbed", "rig", "--suite-name", "Another")
    assert [len(trend.values) for trend in trends(tmp_path)] == [1, 1, 1]


def test_a_file_that_is_cut_or_foreign_imports_nothing(ghbench, tmp_path):
    (tmp_path / "cut").write_text(data_js(*OLD_BENCHES["cargo"])[:-30])
    (tmp_path / "other").write_text(SAMPLES["cargo"](1))
    assert "ends early" in ghbench("import", "cut", *STORE, expect=2).stderr
    assert "ghbench record" in ghbench("import", "other", *STORE, expect=2).stderr
    assert not (tmp_path / "history").exists()
