"""Files of each released format open whole. `expected` has what that release made of them."""

import csv
import json
import sys
from pathlib import Path

import pytest
from git_remotes import git

import ghbench as package
from ghbench.git.branch import RemoteBranch
from ghbench.git.remote import Remote
from ghbench.history.history import open_history

pytestmark = pytest.mark.slow

each_format = pytest.mark.parametrize(
    "kept", sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name
)


def within(old, new):
    """`new`, less the fields that have been added since `old` was written."""
    if isinstance(old, dict):
        return {key: within(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [within(*pair) for pair in zip(old, new, strict=True)]
    return new


def assert_holds(path, new):
    old = json.loads(path.read_bytes())
    assert within(old, new) == old


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


@each_format
def test_a_run_file(kept):
    assert_holds(kept / "run.json", package.load(kept / "run.json").model_dump(mode="json"))


@each_format
def test_a_history_branch_is_read_and_takes_a_new_run(kept, ghbench, tmp_path):
    git(tmp_path, "clone", "--bare", kept / "history.bundle", remote := tmp_path / "remote.git")
    store = ["--history-remote", remote, "--history-branch=ghbench-data"]

    assert ghbench("history", "export", *store, "--output=all.csv").stderr == "Wrote all.csv.\n"
    old = rows(kept / "expected/history.csv")
    assert within(old, rows(tmp_path / "all.csv")) == old
    with RemoteBranch(Remote(str(remote)), "ghbench-data") as branch:
        stored = open_history(branch).find(package.load(kept / "run.json").run_id)
    assert_holds(kept / "expected/stored-run.json", stored.model_dump(mode="json"))

    assert "Nothing new" in ghbench("record", kept / "run.json", *store).stdout
    (tmp_path / "new.csv").write_text("benchmark,time (s)\nnew,1\n")
    assert "Recorded 1 shard" in ghbench("record", "new.csv", *store).stdout


@each_format
def test_a_recording_agrees_with_a_new_one_of_the_same_function(kept, ghbench, tmp_path):
    """So a case's inputs are also still the same."""
    options = ["--cases", kept / "cases.txt", "--python", sys.executable, "--output=new"]
    ghbench("outputs", "record", f"{kept}/ops.py:run", *options)
    ghbench("outputs", "compare", kept / "recording", "new", "--bitwise", "--json=compared.json")
    cases = json.loads((tmp_path / "compared.json").read_bytes())["cases"]
    assert [case["status"] for case in cases] == ["pass", "pass", "skipped"]


@each_format
def test_a_history_in_a_directory_opens_whole(kept, ghbench, tmp_path):
    git(tmp_path, "clone", "--branch=ghbench-data", kept / "history.bundle", "history")
    ghbench("history", "export", "--history=history", "--output=all.csv")
    old = rows(kept / "expected/history.csv")
    assert within(old, rows(tmp_path / "all.csv")) == old
    stored = open_history(tmp_path / "history").find(package.load(kept / "run.json").run_id)
    assert_holds(kept / "expected/stored-run.json", stored.model_dump(mode="json"))


@each_format
def test_a_paired_run_opens_whole_and_keeps_its_verdicts(kept, ghbench, tmp_path):
    file = kept / "paired-run.json"
    assert_holds(file, package.load(file).model_dump(mode="json"))
    ghbench("compare", file, "--fail-on=regression", "--json=c.json", expect=1)
    old = json.loads((kept / "expected/paired-comparison.json").read_bytes())
    new = json.loads((tmp_path / "c.json").read_bytes())
    # The first release stored launches and no findings, so its figures are by today's rule.
    redone = {"change", "old", "new", "interval"} if kept.name == "format-1" else set()
    for series in old["series"]:
        for key in {"note", "threshold", "is_cleared"} | redone:
            series.pop(key, None)
    old["means"] = new["means"] if redone else old["means"]
    assert within(old, new) == old


@each_format
def test_a_comparison_of_outputs_is_written_as_it_was(kept, ghbench, tmp_path):
    ghbench("outputs", "compare", kept / "recording", kept / "recording", "--json=c.json")
    written = json.loads((tmp_path / "c.json").read_bytes())
    assert_holds(kept / "expected/outputs-comparison.json", written)
