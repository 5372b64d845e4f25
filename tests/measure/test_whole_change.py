"""The base of a push, and the `paths` that a change touches."""

import itertools
import json

import pytest
from rig.repository import git
from sides import suite

pytestmark = pytest.mark.slow

NOTHING = "0" * 40


@pytest.fixture
def push(change):
    """Runs `ci` for a push that left the branch at this commit. Returns the base's commit."""
    change.first = change.repository.commit(suite(b={"run": "cat n"}) | {"n": "1"})

    numbers = itertools.count(1)

    def run(commit, before, branch="main", status=0, **payload):
        change.repository.git("update-ref", f"refs/heads/{branch}", commit)
        change.repository.check_out(change.checkout, f"refs/heads/{branch}")
        event = {"before": before, "repository": {"default_branch": "main"}, **payload}
        (file := change.folder / "event.json").write_text(json.dumps(event))
        known = {"ACTIONS": "true", "EVENT_NAME": "push", "EVENT_PATH": file, "SHA": commit}
        known |= {"REF": f"refs/heads/{branch}", "RUN_ID": next(numbers)}
        change.env |= {f"GITHUB_{name}": value for name, value in known.items()}
        options = ["--baseline=auto", "--history=../history", "--fail-on=regression"]
        run.done = change.ghbench("ci", *options, expect=status)
        file = change.checkout / "ghbench-out/run.json"
        return status < 2 and json.loads(file.read_text())["shards"][0]["pairing"]["commit_sha"]

    return run


def commits(change, *costs, branch="main"):
    return [change.repository.commit({"n": str(cost)}, branch) for cost in costs]


def test_a_push_is_paired_with_the_last_measured_commit_or_else_with_before(change, push):
    _, measured, _, cancelled, last = commits(change, 3, 3, 9, 9, 9)
    assert push(measured, change.first, status=1) == change.first
    assert push(last, cancelled, status=1) == measured
    assert push(last, cancelled, status=1) == measured  # and not with itself, when run again


def test_a_new_or_rebased_branch_is_paired_with_where_it_left_trunk(change, push):
    _, tip = commits(change, 3, 3, branch="topic")
    assert push(tip, NOTHING, "topic", status=1) == change.first
    [trunk] = commits(change, 9)
    _, rebased = commits(change, 9, 9, branch="rebased")
    assert push(rebased, tip, "topic", forced=True) == trunk


def test_a_force_push_of_trunk_is_paired_with_what_it_replaced(change, push):
    slow, fast = commits(change, 3, 1)
    assert push(slow, fast, status=1, forced=True) == fast


def test_a_force_push_whose_before_is_gone_needs_a_measured_commit(change, push):
    measured, _, last = commits(change, 1, 3, 3)
    push(last, "1" * 40, status=2, forced=True)
    assert "Name the baseline" in push.done.stderr
    push(measured, change.first)
    assert push(last, "1" * 40, status=1, forced=True) == measured


def test_the_deletion_of_a_branch_measures_nothing(change, push):
    push(*commits(change, 3), change.first, deleted=True)
    assert "deletes a branch" in push.done.stderr and "launch" not in push.done.stderr


def test_paths_follow_links_and_cover_what_the_command_names(change):
    runs = {"linked": "cat src/deep/n", "named": "cd tools; cat n", "spared": "echo 1"}
    runs["module"] = "python3 -B -m tools.m"
    cases = {name: {"run": run, "paths": "other/**"} for name, run in runs.items()}
    cases["linked"] = {"run": "cat $(echo src)/de*/n", "paths": "src/**/n"}
    files = {"lib/n": "1", "tools/n": "1", "tools/m.py": "print(1)", "other/a": "", "src/a": ""}
    change.commit(suite(**cases) | files, {})
    (change.checkout / "src/deep").symlink_to("../lib")
    git(change.checkout, "add", ".")
    git(change.checkout, "commit", "-qm", "Link")
    for name in ("lib/n", "tools/n", "tools/m.py"):
        (change.checkout / name).write_text(files[name] + "\n")
    states = change.gate("--baseline=HEAD", passes=True)
    assert sorted(states) == ["linked", "module", "named"]
