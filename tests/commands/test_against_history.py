"""What `compare` and `ci` make of a history."""

import json

import pytest
from git_remotes import git, working_repository
from history_runs import in_trunk, run, sha
from suites import write_suite
from support import save

from ghbench.history.history import open_history
from ghbench.model.run import Gate

pytestmark = pytest.mark.slow
LOWER = {"better": "lower"}


@pytest.fixture
def judge(ghbench, tmp_path):
    def compared(new, *options, expect):
        save(new, tmp_path / "new.json")
        arguments = ["new.json", "--history=history", "--fail-on=suspect", "--json=c.json"]
        done = ghbench("compare", *arguments, *options, expect=expect)
        compared.content = json.loads((tmp_path / "c.json").read_text())
        return done.stdout

    compared.history = open_history(tmp_path / "history")
    return compared


def at(number, level, **fields):
    return run(number, {"a": level * (1 + number % 3 / 1000)}, series=LOWER, **fields)


def test_a_step_fails_once_and_is_named_until_it_is_undone(judge):
    judge.history.record(in_trunk(*(at(n, 1) for n in range(12))))
    assert judge(at(12, 1.2), expect=1).startswith("1 suspect")
    judge.history.record(in_trunk(at(12, 1.2)))
    report = judge(at(13, 1.2), expect=0)
    assert report.startswith("No regression found: 1 unchanged, 1 earlier slowdown")
    assert f"{sha(11)[:7]}…{sha(12)[:7]}" in report
    assert "earlier slowdown" not in judge(at(13, 1), expect=0)


def test_the_change_from_a_median_to_a_mean_is_no_step(judge, ghbench):
    def of_means(number, level):
        measured = at(number, level)
        measured.results[0].statistic = "mean"
        return measured

    judge.history.record(in_trunk(*(at(n, 1) for n in range(12))))
    assert "used to take the median" in judge(of_means(12, 1.3), expect=0)
    for numbers in (range(12, 14), range(14, 24)):
        judge.history.record(in_trunk(*(of_means(n, 1.3) for n in numbers)))
        assert "slowdown" not in judge(of_means(30, 1.3), expect=0).partition("\n")[0]
        assert "+30" not in ghbench("history", "events", "--history=history").stdout
    assert judge(of_means(24, 1.6), expect=1).startswith("1 suspect")
    judge.history.record(in_trunk(*(of_means(n, 1.6) for n in range(24, 30))))
    assert "+23" in ghbench("history", "events", "--history=history").stdout


def test_the_last_report_carries_a_step_beyond_the_baselines_reach(judge):
    judge.history.record(in_trunk(*(at(n, 1 if n < 12 else 1.2) for n in range(14))))
    judge(at(14, 1.2), expect=0)
    steps = judge.content["earlier_steps"]
    gate = Gate(fail_on="error", passed=True, headline="", earlier_steps=steps)
    judge.history.record(in_trunk(*(at(n, 1.2, shard={"gate": gate}) for n in range(14, 90))))
    assert "1 earlier slowdown" in judge(at(90, 1.2), expect=0)


def test_less_work_than_history_had_is_not_faster(judge):
    def doing(number, level, tokens):
        return run(number, {"a": level}, series=LOWER | {"work": {"tokens": [tokens]}})

    judge.history.record(in_trunk(*(doing(n, 1, 100) for n in range(9))))
    assert judge(doing(9, 0.5, 50), expect=1).startswith("1 not comparable")


def test_damage_that_takes_the_baseline_does_not_pass(judge, tmp_path):
    judge.history.record(in_trunk(at(1, 1)))
    next(tmp_path.glob("history/layouts/*")).write_text("{")
    assert "Restore that file" in judge(at(2, 2), "--fail-on=regression", expect=1)


@pytest.mark.parametrize(
    ("own_runs", "level", "new", "status"),
    [(10, 0.5, 0.75, 1), (3, 0.5, 0.75, 1), (10, 2, 2, 0), (2, 2, 2, 1)],
    ids=["faster", "faster and young", "slower", "slower and young"],
)
def test_a_branch_is_judged_by_its_own_runs_too(judge, tmp_path, own_runs, level, new, status):
    git(tmp_path, "init", "--initial-branch=main")

    def commit(number, value, branch):
        git(tmp_path, "commit", "--allow-empty", "-m", str(number))
        return at(number, value, branch=branch, commit_sha=git(tmp_path, "rev-parse", "HEAD"))

    runs = [(commit(n, 1, "main"), True) for n in range(10)]
    judge.history.record([*runs, *((commit(10 + n, level, "1.x"), False) for n in range(own_runs))])
    judge(commit(30, new, "1.x"), expect=status)


def test_suspects_are_paired_where_history_ran_them_otherwise_or_not_at_all(ghbench, tmp_path):
    tree, store = working_repository(tmp_path / "tree"), tmp_path / "history"
    suite = "vars: {n: 100}\ndefaults: {results: {unit: ms}}\nbenchmarks:\n"
    suite += "  a: {run: 'echo $(( {{ n }} * $(cat file) + 1 ))'}\n"
    write_suite(tree, suite)
    (tree / "file").write_text("1")
    git(tree, "add", ".")
    git(tree, "commit", "-m", "Base")
    ghbench("run", cwd=tree)
    measured = json.loads((tree / "ghbench-out/run.json").read_text())
    for number in range(8):
        (tmp_path / f"{number}.json").write_text(json.dumps(measured | {"run_id": str(number)}))
    ghbench("record", "?.json", "--history", store)
    options = ["ci", "--pair=suspects", "--history", store, "--fail-on=regression", "--no-record"]

    write_suite(tree, suite + "  added: {run: cat added}\n")
    (tree / "added").write_text("1")
    assert "1 unchanged, 1 new" in ghbench(*options, cwd=tree).stdout
    (tree / "file").write_text("2")
    assert "1 regression" in ghbench(*options, "--set=n=50", cwd=tree, expect=1).stdout
