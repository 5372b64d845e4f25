import itertools

import pytest
from support import result, run, save

from ghbench import load
from ghbench.model.run import Split

pytestmark = pytest.mark.slow


@pytest.fixture
def shard(tmp_path):
    def shard(name, value=1.0, folder=None, **fields):
        content = run(result(name, [value]), shard=name, **{"run_id": "7"} | fields)
        return save(content, tmp_path / "in" / (folder or name) / "run.json")

    return shard


@pytest.fixture
def merge(ghbench, tmp_path):
    """What it printed, and the merged file's values by benchmark."""

    def merge(*arguments, **settings):
        done = ghbench("merge", "--input-dir", "in", "--output", "all.json", *arguments, **settings)
        results = load(tmp_path / "all.json").results
        return done.stdout + done.stderr, {found.benchmark: found.value for found in results}

    return merge


def test_the_newest_attempt_of_each_shard_is_kept_from_any_depth(shard, merge, tmp_path):
    shard("a", 1, folder="first")
    shard("a", 10, folder="deep/er", attempt=10)
    shard("a", 2, folder="second", attempt=2)
    logs = shard("größe | $(id)::", folder=".").parent / "logs"
    logs.mkdir()
    (logs / "trace.json").write_text("{")
    assert merge()[1] == {"a": 10, "größe | $(id)::": 1}


def test_a_gap_in_a_split_plan_fails_unless_it_is_allowed(shard, merge, tmp_path):
    shard("a", split=Split(plan="nightly", index=1, count=2))
    output, values = merge(expect=1)
    assert "shard 2/2 of nightly did not arrive" in output
    assert values == {"a": 1}
    assert "shard 2/2 of nightly did not arrive" in merge("--allow-missing")[0]
    assert load(tmp_path / "all.json").missing_shards == ["shard 2/2 of nightly"]


@pytest.mark.parametrize(
    ("expected", "status", "said"),
    [
        ("2", 0, "2 shards"),
        ("3", 1, "1 of the 3 expected shards did not arrive"),
        ("a, folder-b", 0, "2 shards"),
        ("a\nb\nc d\n", 1, "shard 'c d' did not arrive"),
    ],
)
def test_expect_takes_a_count_or_names(shard, merge, expected, status, said):
    shard("a", folder="folder-a")
    shard("b", folder="folder-b")
    assert said in merge("--expect", expected, expect=status)[0]


def test_corrupt_and_foreign_shards_fail_by_name_and_cost_no_other(shard, merge):
    shard("good", commit_sha="abc123")
    shard("cut").write_text('{"schema_version": 1, "resu')
    shard("old", run_id="6")
    shard("other", commit_sha="fff000")
    output, values = merge("--run-id", "7", "--commit-sha", "abc123", "--allow-missing", expect=1)
    assert "in/cut/run.json: broken JSON" in output
    assert "in/old/run.json is foreign: it is from run 6, not 7" in output
    assert "in/other/run.json is foreign: it measured commit fff000" in output
    assert values == {"good": 1}


def test_no_shard_at_all_fails_even_where_missing_ones_are_allowed(merge):
    output, values = merge("--allow-missing", expect=1)
    assert "no shard arrived in in" in output
    assert values == {}


def test_a_named_file_that_is_absent_is_missing(shard, merge):
    shard("a")
    assert "b.json: No such file" in merge("b.json", expect=1)[0]
    assert "b.json did not arrive" in merge("b.json", "--allow-missing")[0]


def test_one_series_in_two_shards_names_both(shard, merge, tmp_path):
    shard("a")
    save(run(result("a", [2]), shard="b", run_id="7"), tmp_path / "in/b/run.json")
    assert "'a' (in/a/run.json) and 'b' (in/b/run.json) both hold" in merge(expect=1)[0]


def test_tools_own_files_take_their_header_from_the_options(merge, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/metrics-a.json").write_text('[{"name": "a", "value": 1}]')
    (tmp_path / "in/b.csv").write_text("name,time\nb,2\n")
    header = ("--run-id", "7", "--commit-sha", "abc", "--branch", "dev", "--testbed", "h200")
    assert merge(*header, "--expect", "metrics-a,b.csv")[1] == {"a": 1, "b": 2}
    merged = load(tmp_path / "all.json")
    assert (merged.run_id, merged.commit_sha, merged.branch) == ("7", "abc", "dev")
    assert {found.testbed for found in merged.results} == {"h200"}


def test_a_late_shard_completes_a_merged_run(shard, merge, ghbench, tmp_path):
    shard("a")
    merge("--expect", "a,b", expect=1)
    ghbench("merge", "all.json", shard("b").parent, "--output", "all.json")
    assert [shard.name for shard in load(tmp_path / "all.json").shards] == ["a", "b"]


def test_in_a_workflow_it_knows_its_run_and_sets_outputs(shard, merge, tmp_path):
    shard("a")
    shard("b", run_id="8")
    shard("c", run_id="8")
    files = {"GITHUB_OUTPUT": tmp_path / "outputs", "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
    for path in files.values():
        path.touch()
    assert merge(env={"GITHUB_ACTIONS": "true", "GITHUB_RUN_ID": 7, **files}, expect=1)[1] == {
        "a": 1
    }
    lines = files["GITHUB_OUTPUT"].read_text().splitlines()
    outputs = {key.partition("<<")[0]: value for key, value in itertools.pairwise(lines)}
    assert (outputs["shards"], outputs["complete"]) == ("1", "false")
    assert "is foreign" in files["GITHUB_STEP_SUMMARY"].read_text()


def test_no_input_is_bad_use(ghbench):
    assert "Give files, or --input-dir" in ghbench("merge", expect=2).stderr
