"""Which number is taken, what `show` says of its reading, and options that do not apply."""

import json

import pytest
from samples import SAMPLES
from suites import measure, values

from ghbench.errors import BadInput

STATS = {"mean": 9, "median": 5, "min": 4, "stddev": 2}


def pytest_report(*names):
    return {"machine_info": {}, "benchmarks": [{"name": name, "stats": STATS} for name in names]}


@pytest.mark.parametrize(
    ("reduce", "value", "spread"), [(None, 9, 2), ("median", 5, 2), ("min", 4, None)]
)
def test_reduce_chooses_among_a_tools_statistics(read, reduce, value, spread):
    [found] = read(pytest_report("t"), reduce=reduce).results
    assert (found.value, found.spread) == (value, spread)


def test_reduce_takes_samples_and_refuses_what_the_file_lacks(read):
    assert read({"avg_latency": 2, "latencies": [1, 3]}, reduce="max").results[0].value == 3
    assert read("3 ms\n1 ms\n", pattern=r"(?P<time>\d)", reduce="min").results[0].value == 1
    with pytest.raises(BadInput, match="asks for the max, and it gives only the mean, median, min"):
        read(pytest_report("t"), reduce="max")


def test_an_objects_address_is_no_part_of_a_name(values):
    names = [f"t[<function <lambda> at 0x7f3a5c1d2e{end}>]" for end in (50, 90)]
    assert list(values(pytest_report(*names))) == [
        "t[<function <lambda>>] time",
        "t[<function <lambda>>] #2 time",
    ]


def test_show_says_the_statistic_and_each_guess_with_its_cure(ghbench, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(pytest_report("t")))
    (tmp_path / "b.csv").write_text("drop,time_ms\n0.1,9\n0.5,6\n")
    assert "the mean is taken" in ghbench("show", "a.json").stdout
    guess = "'drop' is read as a setting. `param-columns`"
    assert guess in ghbench("show", "b.csv").stdout
    assert guess in ghbench("show", "b.csv", "--output-format=json").stderr
    assert "is read as" not in ghbench("show", "b.csv", "--param-column=drop").stdout


@pytest.mark.parametrize(
    "option", ["--reduce=min", "--skip-first=1", "--decimal=comma", "--rows=a"]
)
def test_an_option_that_changes_nothing_is_refused(ghbench, tmp_path, option):
    (tmp_path / "a.json").write_text(SAMPLES["vllm-serve"](1))
    for command in ("show", "merge"):
        assert "does not apply" in ghbench(command, "a.json", option, expect=2).stderr


def test_an_option_may_be_meant_for_one_of_several_files_or_benchmarks(ghbench, tmp_path):
    (tmp_path / "a.csv").write_text("name,time\na,1\n")
    (tmp_path / "b.txt").write_text("2\n3\n")
    ghbench("merge", "a.csv", "b.txt", "--reduce=min")
    benchmarks = {"a": {"run": "cat a.csv"}, "b": {"run": "cat b.txt"}}
    reading = {"results": {"reduce": "min"}}
    shard, _ = measure(tmp_path, json.dumps({"defaults": reading, "benchmarks": benchmarks}))
    assert values(shard) == {"a time": [1], "b value": [2]}
    shard, _ = measure(
        tmp_path, json.dumps({"benchmarks": {"a": benchmarks["a"] | reading}}), expect=1
    )
    assert "`reduce` does not apply" in shard.cases[0].message


def test_a_unit_under_metrics_settles_a_doubt(tmp_path):
    keys = {"run": "echo name,iter_s; echo a,2", "results": "stdout"}
    suite = {"benchmarks": {"b": keys | {"metrics": {"iter": {"unit": "it/s"}}}}}
    shard, _ = measure(tmp_path, json.dumps(suite))
    assert [(r.better, r.warnings) for r in shard.results if r.gate] == [("higher", [])]
