"""`ghbench history`, on a directory and on a branch."""

import csv
from datetime import datetime, timezone

import pytest
from git_remotes import bare_repository, git
from history_runs import run, sha, values_of
from support import result, save

from ghbench.files import read_tree
from ghbench.history.history import open_history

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
