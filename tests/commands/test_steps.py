"""The day after a step: it is listed, bisected, and accepted."""

import json
import shlex

import pytest
import support
from git_remotes import git
from history_runs import START, in_trunk, run, sha
from support import save

from ghbench.history.editing import add_note
from ghbench.history.history import open_history
from ghbench.history.notes import CulpritNote

LOWER = {"better": "lower"}


def night(number, a, b=1.0):
    return run(number, {"a": a + number % 3 / 1000, "b": b + number % 3 / 1000}, series=LOWER)


def record(tmp_path, *runs):
    open_history(tmp_path / "h").record(in_trunk(*runs))


def judged(ghbench, tmp_path, new, *options):
    ghbench("compare", save(new, tmp_path / "new.json"), "--history=h", "--json=c.json", *options)
    found = json.loads((tmp_path / "c.json").read_text())
    return [s["verdict"] for s in found["series"]], [s["benchmark"] for s in found["earlier_steps"]]


def test_an_accepted_step_is_the_baseline_at_once_and_is_named_no_more(ghbench, tmp_path):
    record(tmp_path, *(night(n, 1) for n in range(12)), night(12, 1.3, 1.3))
    assert judged(ghbench, tmp_path, night(13, 1.3, 1.3))[1] == ["a", "b"]
    accept = ["history", "accept", sha(12)[:7], "a", "--history=h"]
    ghbench(*accept, "--reason=more work")
    assert judged(ghbench, tmp_path, night(13, 1.3, 1.3)) == (["unchanged"] * 2, ["b"])
    assert judged(ghbench, tmp_path, night(13, 1.5, 1.3))[0] == ["regressed", "unchanged"]
    assert (
        "Accepted for 1 of 2 series: more work"
        in ghbench("history", "events", "--history=h").stdout
    )
    ghbench(*accept, "--undo")
    assert judged(ghbench, tmp_path, night(13, 1.3, 1.3))[1] == ["a", "b"]


def test_accepting_all_spares_only_what_stepped_there(ghbench, tmp_path):
    record(tmp_path, *(night(n, 1, 1 if n < 10 else 2) for n in range(20)), night(20, 1.3, 2))
    ghbench("history", "accept", "20", "--reason=new driver", "--history=h")
    assert judged(ghbench, tmp_path, night(21, 1.3, 2))[1] == ["b"]
    assert judged(ghbench, tmp_path, night(20, 1.3, 2), "--fail-on=suspect")[0] == [
        "new",
        "unchanged",
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["1"], "say why"),
        (["abc", "--reason=x"], "no stored run"),
        (["1", "--reason=x"], "no series stepped at run 1"),
        (["1", "--undo"], "no such note"),
        (["1", "z*", "--reason=x"], "no benchmark matches"),
    ],
)
def test_a_mistaken_acceptance_is_refused(ghbench, tmp_path, words, cause):
    record(tmp_path, night(1, 1))
    assert cause in ghbench("history", "accept", *words, "--history=h", expect=2).stderr


def accepted(tmp_path):
    notes = open_history(tmp_path / "h").reader.acceptances()
    return [series.benchmark for note in notes for series in note.series]


@pytest.mark.parametrize("words", [["5"], ["11"], ["14"], ["25"], ["12", "b"]])
def test_where_nothing_stepped_nothing_is_accepted(ghbench, tmp_path, words):
    record(tmp_path, *(night(n, 1 if n < 12 else 1.3) for n in range(30)))
    said = ghbench("history", "accept", *words, "--reason=x", "--history=h", expect=2).stderr
    assert f"stepped at run {words[0]}" in said
    assert accepted(tmp_path) == []


def test_a_commit_can_be_accepted_before_it_is_measured(ghbench, tmp_path):
    record(tmp_path, *(night(n, 1) for n in range(12)))
    said = ghbench("history", "accept", sha(12), "--reason=x", "--history=h").stdout
    assert "No run since" in said
    assert judged(ghbench, tmp_path, night(12, 1.3))[0] == ["new", "unchanged"]


def test_accepting_a_commit_spares_a_step_that_has_another_culprit(ghbench, tmp_path):
    record(tmp_path, *(night(2 * n, *[1 if n < 12 else 1.3] * 2) for n in range(24)))
    culprit = {"candidates": [sha(23)], "change": 0.3, "parent": sha(22)}
    series = night(0, 1).results[1].series_fields()
    note = CulpritNote(date=START, series=series, bad=sha(24), culprit=culprit)
    add_note(open_history(tmp_path / "h"), note)
    ghbench("history", "accept", sha(24), "--reason=x", "--history=h")
    assert accepted(tmp_path) == ["a"]


@pytest.mark.parametrize(
    ("undone", "left"), [([], []), (["?"], []), (["a"], ["b"]), (["big"], ["b"]), (["b"], ["big"])]
)
def test_an_acceptance_follows_its_series_and_is_undone_by_any_name(
    ghbench, tmp_path, undone, left
):
    record(tmp_path, *(night(n, 1) for n in range(12)), night(12, 1.3, 1.3))
    ghbench("history", "accept", "12", "?", "--reason=x", "--history=h")
    record(tmp_path, run(13, {"a": 1.3, "b": 1.3, "c": 1}, series=LOWER))
    ghbench("history", "rename", "a", "big", "--history=h")
    record(tmp_path, run(14, {"big": 1.3, "b": 1.3, "a": 9}, series=LOWER))
    assert accepted(tmp_path) == ["big", "b"]
    ghbench("history", "accept", "12", *undone, "--undo", "--history=h")
    assert accepted(tmp_path) == left


def test_compare_takes_stored_commits_with_all_their_runs(ghbench, tmp_path):
    parts = [(1, "a", 1), (1, "b", 1), (2, "a", 1), (2, "b", 2)]
    record(
        tmp_path, *(run(n, {name: v}, commit_sha=sha(at)) for n, (at, name, v) in enumerate(parts))
    )
    ghbench("compare", sha(2)[:7], "--baseline", sha(1), "--history=h", "--json=c.json")
    found = json.loads((tmp_path / "c.json").read_text())["series"]
    assert {each["benchmark"]: each["change"] for each in found} == {"a": 0, "b": 1}
    assert (
        "no file, and no run or commit"
        in ghbench("compare", "abcdef1", "--history=h", expect=2).stderr
    )


def test_the_listed_command_finds_a_culprit_between_two_nights_and_narrows_the_event(tmp_path):
    git(tmp_path, "init", "--initial-branch=main", tree := tmp_path / "tree")
    keys = {"run": "echo time_ms; cat cost", "results": "stdout"}
    (tree / "ghbench.yml").write_text(json.dumps({"benchmarks": {"step": keys}}))

    def ghbench(*words):
        return support.ghbench(*words, cwd=tree, env={"GHBENCH_CACHE": tmp_path}).stdout

    def commit(cost):
        (tree / "cost").write_text(f"{cost}\n")
        git(tree, "add", "cost", "ghbench.yml")
        git(tree, "commit", "--allow-empty", "-m", f"It costs {cost}")
        return git(tree, "rev-parse", "HEAD")

    commit(10)
    ghbench("run", "--testbed=lab")
    first = support.ghbench("show", "ghbench-out", "--output-format=json", cwd=tree).stdout
    for number in range(8):
        (tmp_path / f"{number}.json").write_text(
            json.dumps(json.loads(first) | {"run_id": str(number)})
        )
    ghbench("record", *tmp_path.glob("*.json"), "--history=../h")
    _, culprit, _ = commit(10), commit(13), commit(13)
    ghbench("run", "--testbed=lab")
    report = ghbench("compare", "--history=../h")
    ghbench("record", "ghbench-out", "--history=../h")
    [command] = [
        line.strip()
        for line in ghbench("history", "events", "--history=../h").splitlines()
        if "ghbench bisect" in line
    ]
    assert command in report
    ghbench(*shlex.split(command)[1:])
    assert f"A bisection proved {culprit[:7]}: It costs 13" in ghbench(
        "history", "events", "--history=../h"
    )
    ghbench("history", "accept", culprit, "--reason=it is right now", "--history=../h")
    assert "Accepted: it is right now" in ghbench("history", "events", "--history=../h")
    ghbench("run", "--testbed=lab")
    assert "arlier slowdown" not in ghbench("compare", "--history=../h")
