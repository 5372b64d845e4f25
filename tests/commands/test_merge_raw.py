import json
from datetime import datetime

import pytest

from ghbench import load

FLAGS = ("--input-dir", "in", "--output", "out/all.json", "--run-id", "7", "--commit-sha", "abc")


def entry(model, latency=1.5):
    rows = [{"batch_size": 1, "latency_ms": latency, "acc_length": None}]
    return {"gpu_config": "h200", "model": model, "benchmarks": rows, "unknown": {"é": []}}


@pytest.fixture
def partition(tmp_path):
    def partition(index, *entries, folder=".", prefix="metrics", hour=1, **fields):
        header = {"run_id": "7", "timestamp": f"2026-03-01T0{hour}:00:00+00:00", "partition": index}
        path = tmp_path / "in" / folder / f"{prefix}-h200-partition-{index}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(header | fields | {"gpu_config": "h200", "results": entries}))
        return path

    return partition


@pytest.fixture
def merge(ghbench, tmp_path):
    """What it printed as errors and warnings, and the consolidated entries."""

    def merge(*arguments, expect=0):
        done = ghbench("merge", "--raw", *FLAGS, *arguments, expect=expect)
        return done.stderr, json.loads((tmp_path / "out/all.json").read_text())["results"]

    return merge


def test_the_file_is_what_json_dump_makes_of_the_entries_in_path_order(partition, merge, tmp_path):
    diffusion = {"gpu_config": "h200", "tests": [{"test_name": "t2i", "e2e_ms": 20.0}]}
    partition(0, entry("c"), folder="z/deep")
    partition(1, entry("a"), entry("b", float("nan")), folder="b")
    partition(0, diffusion, folder="a", prefix="diffusion-metrics")
    (tmp_path / "in/trace.json").write_text("{}")
    (tmp_path / "in/consolidated-metrics-7.json").write_text(json.dumps({"results": [entry("x")]}))
    merge()
    text = (tmp_path / "out/all.json").read_text()
    date = datetime.fromisoformat(json.loads(text)["run_date"]).isoformat()
    expected = {"run_id": "7", "run_date": date, "commit_sha": "abc", "branch": None}
    expected["results"] = [diffusion, entry("a"), entry("b", float("nan")), entry("c")]
    assert text == json.dumps(expected, indent=2)


def test_a_re_run_replaces_its_partition_even_one_that_died(partition, merge):
    partition(0, entry("a", 2), folder="1", hour=2)
    partition(0, entry("a", 1), folder="2")
    partition(1, folder="1")
    partition(1, entry("b"), folder="2", hour=2)
    assert merge("--expect", "2")[1] == [entry("a", 2), entry("b")]


def test_two_jobs_with_one_file_name_are_both_kept(partition, merge):
    partition(0, entry("a"), folder="1")
    partition(0, entry("b"), folder="2", hour=2)
    assert merge()[1] == [entry("a"), entry("b")]


def test_bad_partitions_fail_by_name_and_cost_no_other(partition, merge):
    partition(0, entry("a"))
    partition(0, entry("a", 9), folder="twin")
    partition(1).write_text('{"results": [')
    partition(2, entry("b"), run_id="6")
    partition(3).write_text("[]")
    errors, entries = merge("--allow-missing", expect=1)
    assert "one partition with different results" in errors
    assert "partition-1.json: broken JSON" in errors
    assert "partition-2.json is foreign" in errors
    assert "partition-3.json: it has no list of `results`" in errors
    assert entries == [entry("a")]


def test_an_empty_or_absent_partition_is_missing(partition, merge):
    partition(0, entry("a"))
    partition(1)
    errors, entries = merge("--expect", "3", expect=1)
    assert "partition-1.json (its list is empty)" in errors
    assert "1 of the 3 expected shards did not arrive" in errors
    assert entries == merge("--expect", "3", "--allow-missing")[1] == [entry("a")]


def test_no_results_is_never_a_success(partition, merge):
    assert "no shard arrived" in merge("--allow-missing", expect=1)[0]
    partition(0)
    assert "no partition holds results" in merge("--allow-missing", expect=1)[0]


def test_partitions_and_their_consolidated_file_give_one_run(partition, merge, ghbench, tmp_path):
    partition(0, entry("a", 1000))
    partition(1, entry("b", 2000))
    merge("--branch", "main")
    runs = [load(tmp_path / "out/all.json")]
    ghbench("merge", *FLAGS, "--branch", "main")
    runs.append(load(tmp_path / "out/all.json"))
    for run in runs:
        assert (run.run_id, run.commit_sha, run.branch) == ("7", "abc", "main")
        assert [(found.benchmark, found.values) for found in run.results] == [
            ("a", [1]),
            ("b", [2]),
        ]
