"""`ghbench history`, on a directory and on a branch."""

import csv
import json
from datetime import datetime, timezone

import pytest
from git_remotes import bare_repository, git
from history_runs import run, sha, values_of
from support import result, save

from ghbench.files import read_tree
from ghbench.history.history import open_history
from ghbench.model.base import digest

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "history"


@pytest.fixture
def tend(ghbench):
    def call(*arguments, **settings):
        done = ghbench("history", *arguments, "--history=history", **settings)
        return done.stdout + done.stderr

    return call


def record(folder, *runs):
    open_history(folder).record([(each, not each.pr) for each in runs])


def baseline(folder, new):
    found = open_history(folder).baseline(new, lambda: None)
    return [trend.values for trend in found.trends.values()], found.gone


def test_export_has_every_run_and_series_with_text_as_text(tend, folder, tmp_path):
    odd = result("=a,\n1", [1, 2, 4], params={"tp": 8, "value": "x"})
    record(folder, run(1, results=[odd, result("b", [])]), run(2, pr={"number": 7}), run(3))
    tend("exclude", "3", "--reason=hot")
    tend("export", "--output=all.csv")
    with (tmp_path / "all.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    columns = ["run_id", "benchmark", "tp", "param_value", "value", "values", "pr", "excluded"]
    assert [[row[name] for name in columns] for row in rows] == [
        ["1", "'=a,\n1", "8", "x", "2.0", "1.0 2.0 4.0", "", ""],
        ["1", "b", "", "", "", "", "", ""],
        ["2", "a", "", "", "2.0", "2.0", "7", ""],
        ["3", "a", "", "", "3.0", "3.0", "", "hot"],
    ]


def test_a_damaged_run_is_named_and_the_others_are_listed(tend, folder):
    record(folder, run(1, subject="First"), run(2, subject="Second"))
    damaged = min(folder.glob("trunk/**/*.jsonl"))
    damaged.write_text("{")
    said = tend("list")
    assert "Second" in said
    assert damaged.name in said


def test_an_excluded_run_stays_stored_and_can_be_taken_in_again(tend, folder):
    record(folder, run(1), run(2), run(3))
    before = read_tree(folder)
    tend("exclude", sha(3)[:7], "--reason", "the fan had failed")
    history = open_history(folder)
    assert (values_of(history.trends()), history.latest()) == ({"a": [1, 2]}, run(2))
    assert baseline(folder, run(4)) == ([[1, 2]], [])
    assert [entry.excluded for entry in history.timeline([]).others] == ["the fan had failed"]
    assert "run 3 is excluded: the fan had failed" in tend("list")
    tend("exclude", "3", "--undo")
    assert read_tree(folder) == before


def test_a_renamed_series_continues_for_both_names(tend, folder):
    record(folder, run(1, {"old": 1}), run(2, {"old": 2}))
    before = read_tree(folder)
    assert "Would rename 1 series" in tend("rename", "old", "new", "--dry-run")
    assert read_tree(folder) == before
    tend("rename", "old", "new")
    record(folder, run(3, {"new": 3}))
    assert values_of(open_history(folder).trends()) == {"new": [1, 2, 3]}
    for name in ("old", "new"):
        assert baseline(folder, run(4, {name: 4})) == ([[1, 2, 3]], [])
    tend("rename", "new", "newer")
    assert values_of(open_history(folder).trends()) == {"newer": [1, 2, 3]}
    tend("rename", "old", "new", "--undo")
    assert values_of(open_history(folder).trends()) == {"old": [1, 2], "newer": [3]}


def trends(folder):
    return values_of(open_history(folder).trends())


@pytest.mark.parametrize("is_ahead", [False, True])
def test_a_name_that_is_used_again_after_a_rename_is_another_series(tend, folder, is_ahead):
    runs = [run(1, {"old": 1}), run(2, {"old": 2}), run(3, {"new": 3})]
    record(folder, *runs[: 1 if is_ahead else 3])
    tend("rename", "old", "new")
    record(folder, *runs, run(4, {"old": 40}), run(5, {"new": 5}), run(6, {"old": 60}))
    assert trends(folder) == {"new": [1, 2, 3, 5], "old": [40, 60]}
    assert baseline(folder, run(7, {"old": 70}))[0] == [[40, 60]]
    tracks = open_history(folder).timeline([]).tracks
    assert {each.series.name: each.values.tolist() for each in tracks} == trends(folder)
    tend("rename", "old", "small")
    assert trends(folder) == {"new": [1, 2, 3, 5], "small": [40, 60]}


def test_a_run_with_both_names_in_two_shards_keeps_them_apart(tend, folder):
    record(folder, run(1, {"old": 1}))
    tend("rename", "old", "new")
    results = [result("new", [2], shard="x"), result("old", [20], shard="y")]
    both = run(2, results=results, shards=[{"name": "x"}, {"name": "y"}])
    assert baseline(folder, both)[0] == [[1]]
    record(folder, both)
    assert trends(folder) == {"new": [1, 2], "old": [20]}


def test_a_pull_request_with_the_old_name_does_not_end_a_rename(tend, folder):
    record(folder, run(1, {"old": 1}), run(2, {"new": 2}))
    tend("rename", "old", "new")
    record(folder, run(3, {"old": 3}, pr={"number": 7}))
    assert [each.name for each in open_history(folder).timeline([]).series] == ["new"]
    assert baseline(folder, run(4, {"old": 4}))[0] == [[1, 2]]


def test_a_glob_renames_only_the_series_that_it_matched_then(tend, folder):
    move = ["rename", "*", "--where", "testbed=default", "--to", "testbed=x"]

    def testbeds():
        return {t.series.name: t.series.testbed for t in open_history(folder).trends()}

    record(folder, run(1, {"a": 1}))
    tend(*move)
    record(folder, run(2, {"b": 2}))
    assert testbeds() == {"a": "x", "b": "default"}
    tend(*move)
    assert testbeds() == {"a": "x", "b": "x"}
    tend(*move, "--undo")
    assert testbeds() == {"a": "x", "b": "default"}


def test_a_rename_by_an_earlier_release_holds_and_can_be_undone(tend, folder):
    record(folder, run(1, {"old": 1}), run(2, {"new": 2}))
    note = {"date": "2026-01-01T02:30:00Z", "where": {"benchmark": "old"}}
    note["changes"] = {"benchmark": "new"}
    (folder / "notes").mkdir()
    name = f"notes/rename-{digest([note['where'], note['changes']])}.json"
    (folder / name).write_text(json.dumps(note))
    record(folder, run(3, {"new": 3}), run(4, {"old": 40}))
    assert trends(folder) == {"new": [1, 2, 3], "old": [40]}
    tend("rename", "old", "new", "--undo")
    assert trends(folder) == {"new": [2, 3], "old": [1, 40]}


def test_a_new_param_goes_only_to_the_series_that_lacked_it(tend, folder):
    swept = [result("a", [tp], params={"tp": tp}) for tp in (4, 8)]
    record(folder, run(1, results=[result("a", [1])]), run(2, results=swept))
    tend("rename", "a", "--to", "tp=8")
    tend("rename", "*", "--where", "testbed=default", "--to", "testbed=nvidia-h200")
    found = {(t.series.name, t.series.testbed): t.values for t in open_history(folder).trends()}
    assert found == {("a tp=4", "nvidia-h200"): [4], ("a tp=8", "nvidia-h200"): [1, 8]}


def test_prune_deletes_only_idle_pull_requests_from_a_branch(ghbench, tmp_path):
    remote, today = bare_repository(tmp_path / "remote.git"), datetime.now(timezone.utc)
    old = {"run_date": "2020-01-01T00:00:00Z"}
    runs = [run(1, **old), run(2, pr={"number": 7}, **old), run(3, pr={"number": 8}, **old)]
    runs.append(run(4, pr={"number": 8}, run_date=today))
    store = ["--history-remote", remote, "--history-branch=data"]
    ghbench("record", *(save(each, tmp_path / f"{each.run_id}.json") for each in runs), *store)
    prune = ["history", "prune", "--older-than=90d", *store]
    assert "Would delete 1 run of 1 pull" in ghbench(*prune, "--dry-run").stdout
    assert "Deleted 1 run of 1 pull" in ghbench(*prune).stdout
    paths = git(remote, "ls-tree", "-r", "--name-only", "data").split()
    assert [path[:5] for path in paths if "T" in path] == ["pr/8/", "pr/8/", "trunk"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["exclude", "1"], "--reason"),
        (["exclude", "9", "--reason=x"], "no run or commit '9'"),
        (["exclude", sha(1), "--reason=x"], "has 2 runs. Name one by its id"),
        (["exclude", "1", "--undo"], "no such note"),
        (["rename", "gemn", "x"], "Did you mean 'gemm'"),
        (["rename", "*", "x"], "would both become"),
        (["rename", "gemm", "conv"], "the latest run has both"),
        (["prune", "--older-than=90"], "as in 90d"),
        (["rename", "gemm"], "give the new name"),
        (["prune", "--older-than=soon"], "not a duration"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(tend, folder, arguments, message):
    record(folder, run(1), run(2, {"gemm": 1, "conv": 2}, commit_sha=sha(1)))
    before = read_tree(folder)
    assert message in tend(*arguments, expect=2)
    assert read_tree(folder) == before


def test_an_old_file_can_be_recorded_under_its_own_date(ghbench, tend, tmp_path):
    (tmp_path / "old.csv").write_text("benchmark,time (s)\na,1\n")
    ghbench("record", "old.csv", "--run-date=2025-02-01T04:00+01:00", "--history=history")
    assert "2025-02-01 03:00" in tend("list")
