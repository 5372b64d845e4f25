"""`--baseline`, in real repositories. The benchmarks print what their tree holds."""

import json
import re
import sys

import pytest
from rig.repository import Repository, git
from suites import shard_in
from support import wheel

pytestmark = pytest.mark.slow

STEP = {"run": "cat time", "results": {"metric": "time", "unit": "s"}}


@pytest.fixture
def pair(tmp_path, ghbench):
    """Commits base and head, and judges a depth-1 checkout of head. Returns the verdicts."""
    repository, checkout = Repository(tmp_path / "repository"), tmp_path / "checkout"

    def judge(benchmarks, base, head, *options, top=(), status=0, env=None):
        suite = {"ghbench.yml": json.dumps({"benchmarks": benchmarks, **dict(top)})}
        repository.commit(suite | base)
        repository.commit(head, "change")
        repository.check_out(checkout, "refs/heads/change")
        env = {"LOG": tmp_path / "log", **(env or {})}
        judge.done = ghbench(
            "run", "--baseline", "auto", *options, cwd=checkout, env=env, expect=status
        )
        if status > 1:
            return judge.done.stderr
        ghbench("compare", "--json", tmp_path / "c.json", "--fail-on", "never", cwd=checkout)
        judge.shard, judge.checkout = shard_in(checkout), checkout
        judge.comparison = json.loads((tmp_path / "c.json").read_text())
        return {
            each["benchmark"]: each["verdict"]
            for each in judge.comparison["series"]
            if each["gate"]
        }

    judge.repository, judge.log = repository, lambda: (tmp_path / "log").read_text().splitlines()
    return judge


def test_a_pair_shares_its_seed_and_each_case_ends_when_it_is_decided(pair):
    logged = STEP | {"run": "echo $(cat time) {{ seed }} >> $LOG; cat time"}
    verdicts = pair(
        {"slower": logged, "same": STEP | {"run": "echo 1"}}, {"time": "1"}, {"time": "2"}
    )

    assert verdicts == {"slower": "regressed", "same": "unchanged"}
    assert [len(case.order) for case in pair.shard.cases] == [10, 6]
    sides, seeds = zip(*map(str.split, pair.log()), strict=True)
    assert [{"1": "base", "2": "head"}[side] for side in sides] == [
        launch.side for launch in pair.shard.cases[0].order
    ]
    assert {*sides[:2]} == {"1", "2"} and seeds[0] == seeds[1] != seeds[2]
    assert "16 launches in" in pair.done.stdout
    assert "git checkout" not in pair.done.stdout
    assert f"--baseline {pair.repository.head()[:12]} -- slower" in pair.done.stdout


def test_the_users_checkout_stays_as_it_was(pair):
    pair({"step": STEP}, {"time": "1"}, {"time": "1"})
    assert git(pair.checkout, "status", "--porcelain") == b"?? ghbench-out/\n"
    assert (
        git(pair.checkout, "cat-file", "--batch-all-objects", "--batch-check").count(b" commit ")
        == 1
    )
    assert pair.shard.shards[0].pairing.commit_sha == pair.repository.head()


def test_undecided_is_inconclusive(pair):
    assert pair({"step": STEP}, {"time": "1"}, {"time": "2"}, "--max-rounds", "2") == {
        "step": "inconclusive"
    }
    assert pair.done.stdout.startswith("1 not examined")
    assert "it ran out of launches. Raise --max-rounds to 4" in pair.done.stdout


def test_max_time_is_shared_so_that_every_case_is_measured(pair):
    cases = {
        name: STEP | {"run": "sleep 0.6; cat time", "gpus": gpus}
        for name, gpus in [("a", 0), ("b", None)]
    }
    verdicts = pair(cases, {"time": "1"}, {"time": "2"}, "--max-time", "8s")
    assert verdicts == {"a": "inconclusive", "b": "inconclusive"}


def test_a_case_that_crashes_on_the_base_is_new_and_one_that_crashes_on_head_fails(pair):
    cases = {
        "fixed": STEP | {"run": "cat new", "repeat": 2},
        "broken": STEP | {"run": "test ! -e new; echo 1"},
    }
    verdicts = pair(cases, {}, {"new": "1"}, status=1)
    assert verdicts == {"fixed": "new"}
    reason = "it exited with status 1 (cat: new: No such file or directory)"
    assert f"fixed: on the base, {reason}" in pair.comparison["warnings"]
    assert [case["benchmark"] for case in pair.comparison["failed_cases"]] == ["broken"]


def test_only_repeats_just_the_undecided_benchmarks_of_a_launch(pair):
    run = 'set -- {{ only }}; echo "$#" >> $LOG; echo name,time_s; '
    run += 'for name in "${@:-}"; do grep "^$name" times; done'
    base, head = {"times": "a b,1\nsame,1\ngone,1\n"}, {"times": "a b,2\nsame,1\nadded,1\n"}
    verdicts = pair({"all": {"run": run, "results": "stdout"}}, base, head)
    assert verdicts == {"a b": "regressed", "same": "unchanged", "gone": "removed", "added": "new"}
    assert re.fullmatch("0{4}2+1*", "".join(pair.log()))
    assert [each for each in pair.comparison["warnings"] if "too few digits" not in each] == []


def test_budgets_and_exact_metrics_come_from_the_suite(pair):
    cases = {
        "exact": STEP | {"metrics": {"time": {"exact": True}}},
        "ceiling": STEP | {"metrics": {"time": {"max": "1000ms"}}},
        "allowed": STEP | {"metrics": {"time": {"max-change": "20%"}}},
    }
    verdicts = pair(cases, {"time": "1"}, {"time": "1.1"})
    assert verdicts == {"exact": "regressed", "ceiling": "regressed", "allowed": "unchanged"}
    assert pair.shard.results[0].paired.launches <= 4


def test_each_side_has_its_own_setup_and_server_and_the_evidence_of_the_same_gpu(pair, gpus):
    listen = f'exec "{sys.executable}" -S -m http.server --bind 127.0.0.1 {{{{ port }}}}'
    server = f"echo $(cat built) >> $LOG; {listen}"
    case = STEP | {"setup": "cp time built", "run": "cat built", "server": server, "gpus": 1}
    pair({"step": case}, {"time": "1"}, {"time": "2"}, "--max-rounds", "2")
    found = pair.shard.results[0]
    assert sorted(pair.log()) == [f"{value:.0f}" for value in (*found.base_values, *found.values)]
    assert (set(found.values), set(found.base_values)) == ({2}, {1})
    (record,) = pair.shard.cases
    assert [each.gpus for each in (*record.launches, *record.base_launches)] == [["GPU-00aa"]] * 8


@pytest.mark.parametrize("is_replayed", [False, True])
def test_each_side_installs_its_own_requirements(pair, tmp_path, is_replayed):
    for version in "12":
        wheel(tmp_path / "wheels", "dep", f"print({version})", version)
    recipe = {
        "version": sys.executable,
        "install": [f"--no-index -f {tmp_path}/wheels -r needs.txt"],
    }
    recorded = json.dumps({"recipe": recipe, "folder": str(tmp_path / "checkout")})
    how = (
        {"env": {"GHBENCH_PYTHON_RECIPE": recorded}} if is_replayed else {"top": {"python": recipe}}
    )
    case = STEP | {"run": "python -m dep"}
    pair(
        {"step": case}, {"needs.txt": "dep==1"}, {"needs.txt": "dep==2"}, "--max-rounds", "1", **how
    )
    assert (pair.shard.results[0].values, pair.shard.results[0].base_values) == ([2, 2], [1, 1])
    assert pair.comparison["environment_changes"] == ["packages: dep 1 → 2"]


@pytest.mark.parametrize("way", ["path", "editable"])
def test_a_base_that_would_import_from_heads_tree_is_refused(pair, tmp_path, way):
    info = tmp_path / "site/mine-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "direct_url.json").write_text(json.dumps({"url": (tmp_path / "checkout").as_uri()}))
    extra = tmp_path / ("checkout/src" if way == "path" else "site")
    path = f"{sys.modules['ghbench'].__path__[0]}/..:{extra}"
    said = pair({"step": STEP}, {"src/mine.py": ""}, {}, status=2, env={"PYTHONPATH": path})
    assert "base would import from head's tree" in said
    assert ("PYTHONPATH" if way == "path" else "mine is installed from") in said


def test_a_suite_outside_the_tree_reaches_each_side_through_tree(ghbench, tmp_path):
    for side, seconds in {"old": 1, "new": 2}.items():
        (tmp_path / side).mkdir()
        (tmp_path / side / "time").write_text(f"{seconds}")
    options = [
        "run",
        "--tree",
        "new",
        "--baseline",
        "old",
        "--results",
        "stdout",
        "--max-rounds",
        1,
    ]
    ghbench(*options, "--run", "cat {{ tree }}/time")
    assert shard_in(tmp_path).results[0].base_values == [1, 1]
    assert "both sides would run the same" in ghbench(*options, "--run", "echo 1", expect=2).stderr


def test_an_unknown_baseline_is_bad_input(pair):
    assert "'nowhere' is no folder" in pair(
        {"step": STEP}, {}, {}, "--baseline", "nowhere", status=2
    )


def test_ci_can_pair_only_what_history_suspects(pair, ghbench, tmp_path):
    pair(
        {"slower": STEP, "same": STEP | {"run": "echo 1"}},
        {"time": "1"},
        {"time": "2"},
        "--max-rounds",
        "1",
    )
    old = json.loads(pair.shard.to_json()) | {
        "branch": "main",
        "commit_sha": pair.repository.head(),
    }
    old["results"] = [each | {"values": [1], "paired": None} for each in old["results"]]
    for number in range(8):
        (tmp_path / f"old-{number}.json").write_text(json.dumps(old | {"run_id": str(number)}))
    ghbench("record", "old-*.json", "--history", "history")

    options = [
        "--pair",
        "suspects",
        "--history",
        tmp_path / "history",
        "--json",
        tmp_path / "c.json",
    ]
    ghbench("ci", *options, "--fail-on", "regression", cwd=pair.checkout, expect=1)

    found = [
        each for each in json.loads((tmp_path / "c.json").read_text())["series"] if each["gate"]
    ]
    assert {each["benchmark"]: (each["verdict"], each["evidence"]) for each in found} == {
        "slower": ("regressed", "paired"),
        "same": ("unchanged", "history"),
    }


@pytest.mark.parametrize("baseline", ["auto", "main", "origin/main"])
def test_an_earlier_jobs_origin_main_is_not_the_base(ghbench, tmp_path, baseline):
    repository = Repository(tmp_path / "repository")
    stale = repository.commit({"ghbench.yml": json.dumps({"benchmarks": {"a": STEP}}), "time": "1"})
    base = repository.commit({"time": "2"})
    repository.commit({"NEWS": ""}, "change")
    checkout = repository.check_out(tmp_path / "checkout", "refs/heads/change", depth=5)
    git(checkout, "update-ref", "refs/remotes/origin/main", stale)
    ghbench("run", "--baseline", baseline, "--max-rounds=1", cwd=checkout)
    assert shard_in(checkout).shards[0].pairing.commit_sha == base
