"""Each side runs what its own suite says, with head's harness."""

import json
import re

import pytest
from rig.repository import git
from rig.tools import runner_env
from sides import READ, suite
from suites import write_suite

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("keys", "top", "key"),
    [
        ({"run": "echo COST"}, {}, "run"),
        ({"run": "echo $N", "env": {"N": "COST"}}, {}, "env.N"),
        ({"run": "echo {{ n }}"}, {"vars": {"n": "COST"}}, "vars.n"),
        ({"run": "cat built", "setup": "echo COST > built"}, {}, "setup"),
        ({"run": "echo {{ n }}", "matrix": {"n": ["COST"]}, "not-params": "n"}, {}, "vars.n"),
    ],
)
def test_a_slowdown_in_the_suite_file_fails(change, keys, top, key):
    text = suite(top, b=keys)["ghbench.yml"]
    base, head = ({"ghbench.yml": text.replace("COST", cost)} for cost in "13")
    assert change(base, head, passes=False) == {"b": "regressed"}
    assert re.search(rf"b +{key} .*1.* .*3.* each side ran its own", change.report)


def test_a_slow_start_of_a_server_is_named_and_costs_no_launch(change):
    serve = "sleep {}; exec python3 -S -m http.server -b 127.0.0.1 {{{{ port }}}}"
    base, head = (suite(b={"run": "echo 1", "server": serve.format(n)}) for n in (0, 2))
    assert change(base, head, passes=True) == {"b": "unchanged"}
    assert "Head starts far more slowly in every pair: b startup_time" in change.report
    assert len(change.shard.cases[0].order) == 6


def test_a_pin_of_a_real_package_is_each_sides_own(change):
    run = "python -c 'import six; print(six.__version__.split(\".\")[1])'"
    base, head = (suite({"python": {"install": f"six==1.{n}.0"}}, b={"run": run}) for n in (12, 16))
    change.env = {"GHBENCH_CACHE": runner_env()["GHBENCH_CACHE"]}
    assert change(base, head, passes=False) == {"b": "regressed"}
    assert "packages: six 1.12.0 → 1.16.0" in change.report


def test_head_says_what_is_read_and_set_reaches_both(change):
    old = {"run": "echo $(({{ n }} * 2)) > {{ out }}/a", "results": {"path": "{{ out }}/a"}}
    new = {"run": "echo $(({{ n }} * {{ m }})) > {{ out }}/b"}
    new["results"] = READ["results"] | {"path": "{{ out }}/b"}
    base, head = suite({"vars": {"n": 1}}, b=old), suite({"vars": {"n": 1, "m": 9}}, b=new)
    assert change(base, head, "--set=n=5", "--set=m=2", passes=True) == {"b": "unchanged"}
    assert (change.shard.results[0].metric, change.shard.results[0].base_values[0]) == ("time", 10)


def test_setups_that_differ_only_on_the_base_do_not_undo_each_other(change):
    built = [{"run": "cat built", "setup": f"echo {n} > built"} for n in (1, 2)]
    base, head = suite(a=built[0], b=built[1]), suite(a=built[1], b=built[1])
    assert change(base, head, passes=False)["a"] == "regressed"


def test_a_base_that_fails_with_its_own_command_is_no_new_case(change):
    base, head = suite(b={"run": "false"}), suite(b={"run": "echo 1"}, c={"run": "cat n"})
    assert change(base, head | {"n": "1"}, passes=False) == {"b": "base-failed", "c": "new"}


def test_an_unreadable_suite_on_the_base_is_said(change):
    assert change({"ghbench.yml": "{"}, suite(b={"run": "echo 1"}), passes=True)
    assert "The base's suite cannot be read" in change.report


@pytest.mark.parametrize("how", ["harness", "ref", "outside"])
def test_a_suite_that_serves_both_sides_says_that_the_edit_was_not_measured(change, how):
    top = {"harness": "ghbench.yml"} if how == "harness" else {}
    base, head = (suite(top, b={"run": f"echo {cost} # {{{{ tree }}}}"}) for cost in (1, 3))
    write_suite(change.folder / "outside", head["ghbench.yml"])
    options = {"ref": ["--suite-ref=main"], "outside": ["--suite=../outside"]}.get(how, [])
    assert change(base, head, *options, passes=True) == {"b": "unchanged"}
    assert "was not measured" in change.report


def test_what_loosens_the_gate_is_named_and_secrets_are_not(change):
    limits = {"metrics": {"time": {"max": "2s"}}, "must-match": "1", "env": {"A": "1"}}
    looser = {"metrics": {"time": {"max": "9s", "max-change": "50%"}}}
    looser["env"] = {"A": "1", "API_TOKEN": "invented-secret-value"}
    base = suite(b={"run": "echo 1"} | limits, gone={"run": "echo 1"})
    change(base, suite(b={"run": "echo 1"} | looser), passes=True)
    assert "limit: must-match, metrics.time.max, metrics.time.max-change." in change.report
    assert "removes gone from the suite" in change.report
    assert "invented-secret-value" not in change.shard.to_json()


def test_a_tighter_limit_is_not_called_looser(change):
    base, head = (suite(b={"run": "echo 1", "metrics": {"time": {"max": n}}}) for n in ("9s", "2s"))
    change(base, head, passes=True)
    assert "loose" not in change.report


def halved_loop(top=()):
    files = (
        {"cost": cost, "bench/b.sh": f"echo $(({n} * $(cat cost)))"} for cost, n in ("18", "24")
    )
    return [suite(top, b={"run": "bash bench/b.sh"}) | each for each in files]


def test_an_edited_benchmark_is_named_at_the_top(change):
    assert change(*halved_loop(), passes=True) == {"b": "unchanged"}
    assert "The change edits bench/b.sh" in change.report.partition("unchanged:")[0]


def test_heads_harness_serves_both_sides(change):
    assert change(*halved_loop({"harness": ["bench/**"]}), passes=False) == {"b": "regressed"}
    assert "harness: head's bench/b.sh on both sides" in change.report
    assert "The change edits" not in change.report


def test_a_folder_of_the_users_keeps_its_own_harness(change):
    change.commit(*halved_loop({"harness": ["bench/**"]}))
    base = change.repository.check_out(change.folder / "base")
    assert change.gate("--baseline=../base", passes=False) == {"b": "regressed"}
    assert git(base, "status", "--porcelain") == b""


def test_one_benchmarks_harness_is_anothers_program(change):
    cases = suite(a={"run": "cat n", "harness": "n"}, b={"run": "cat n"})
    states = change(cases | {"n": "1"}, {"n": "2"}, "--measure-on", passes=False)
    assert states == {"a": "unchanged", "b": "regressed"}


def test_what_head_removed_or_built_is_not_in_the_bases_harness(change):
    run = {"run": "ls bench | grep -v program | wc -l; test ! -e bench/program -o -e is-head"}
    change.commit(
        suite({"harness": "bench"}, b=run) | {"bench/a": "", "bench/b": ""}, {"is-head": ""}
    )
    (change.checkout / "bench/b").unlink()
    (change.checkout / "bench/program").write_bytes(b"\x7fELF")
    assert change.gate(passes=True) == {"b": "unchanged"}


def test_a_base_that_cannot_run_heads_harness_is_not_compared(change):
    base = suite({"harness": "b.py"}, b={"run": "python3 -B b.py"})
    base |= {"b.py": "import lib; print(lib.old)", "lib.py": "old = 1"}
    head = {"b.py": "import lib; print(lib.new)", "lib.py": "new = 1"}
    assert change(base, head, passes=False) == {"b": "unfit-harness"}
    assert change.report.startswith("1 not compared")
    assert "has no attribute 'new'" in change.report


@pytest.mark.parametrize(("name", "state"), [("added", "new"), ("edited", "unfit-harness")])
def test_a_base_that_runs_part_of_the_harness_passes_only_what_is_new(change, name, state):
    script = "echo name,time_s; echo kept,1; {} echo {},1"
    base = suite({"harness": "b.sh"}, b={"run": "bash -e b.sh", "results": "stdout"})
    head = {"b.sh": script.format("test -e api;", name), "api": ""}
    states = change(base | {"b.sh": script.format("", "edited")}, head, passes=state == "new")
    assert states == {"kept": "unchanged", name: state}


def test_a_bisection_runs_each_commits_suite_with_the_checkouts_harness(change):
    commits = [
        change.repository.commit(
            suite({"harness": "b.sh"}, b={"run": "bash b.sh", "env": {"N": n}})
            | {"b.sh": f"echo $((N * {loops}))"}
        )
        for n, loops in [(1, 4), (1, 4), (2, 2), (2, 8), (2, 2)]
    ]
    change.repository.check_out(change.checkout, depth=9)
    change.ghbench("bisect", commits[0], commits[-1], "--json", file := change.folder / "b.json")
    assert [each["candidates"] for each in json.loads(file.read_text())["culprits"]] == [
        commits[2:3]
    ]
