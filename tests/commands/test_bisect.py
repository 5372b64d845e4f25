"""Bisections of real repositories. A benchmark prints the number that its commit was built with."""

import json
import signal
import sys

import pytest
import support
from git_remotes import git

SETUP = "cat cost >> $LOG; test ! -e broken && cp cost built"
KEYS = {"setup": SETUP, "run": "echo time_ms; cut -d' ' -f1 built", "results": "stdout"}


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("GHBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LOG", str(tmp_path / "builds"))


def develop(folder, costs, broken=(), **keys):
    git(folder.parent, "init", "--initial-branch=main", folder)
    (folder / "ghbench.yml").write_text(json.dumps({"benchmarks": {"step": KEYS | keys}}))
    commits = []
    for number, cost in enumerate(costs):
        (folder / "cost").write_text(f"{cost} {number}\n")
        (folder / "broken").touch() if number in broken else (folder / "broken").unlink(
            missing_ok=True
        )
        git(folder, "add", "-A")
        git(folder, "commit", "-m", f"Change {number} (#{100 + number})")
        commits.append(git(folder, "rev-parse", "HEAD"))
    return commits


def bisect(folder, *arguments, expect=0):
    places = ["--json", folder.parent / "b.json", "--output", folder.parent / "out"]
    done = support.ghbench("bisect", *places, *arguments, cwd=folder, expect=expect)
    return json.loads((folder.parent / "b.json").read_text()), done.stdout


def blamed(found):
    return [culprit["candidates"] for culprit in found["culprits"]]


def builds(tmp_path):
    return (tmp_path / "builds").read_text().splitlines()


def test_it_names_the_culprit_from_a_depth_1_checkout_and_builds_nothing_twice(tmp_path):
    commits = develop(tmp_path / "origin", [10] * 5 + [13] * 4)
    git(tmp_path, "clone", "--depth=1", f"file://{tmp_path}/origin", clone := tmp_path / "clone")
    found, shown = bisect(clone, commits[0][:8], "HEAD")
    assert (found["status"], blamed(found)) == ("found", [[commits[5]]])
    assert found["culprits"][0]["change"] == pytest.approx(0.3)
    assert all(word in shown for word in (commits[5][:7], "#105", "Test", "+30.0%"))
    assert len(builds(tmp_path)) == len(set(builds(tmp_path))) == found["builds"] <= 5
    assert (tmp_path / "out/bisection/measurements.png").stat().st_size
    assert (git(clone, "status", "--porcelain"), git(clone, "rev-list", "--count", "--all")) == (
        "",
        "1",
    )
    assert not list((tmp_path / "cache").glob("bisection-*/*"))


def test_a_commit_that_does_not_build_widens_the_answer_and_a_gain_is_found_too(tmp_path):
    commits = develop(tree := tmp_path / "tree", [13, 13, 13, 10, 10], broken=[2])
    found, shown = bisect(tree, commits[0], commits[-1])
    assert (found["status"], blamed(found)) == ("found", [commits[2:4]])
    assert found["culprits"][0]["change"] == pytest.approx(10 / 13 - 1)
    assert list(found["skipped"]) == [commits[2]]
    assert "its setup exited with status 1" in shown


def test_it_goes_on_past_a_slowdown_that_was_reverted(tmp_path):
    commits = develop(tree := tmp_path / "tree", [10, 30, 30, 30, 10, 11])
    found, shown = bisect(tree, commits[0], commits[-1])
    assert (found["status"], blamed(found)) == ("found", [[commits[5]]])
    assert [(s["candidates"], s["change"], s["cancels"]) for s in found["other_steps"]] == [
        ([commits[1]], pytest.approx(2), commits[4]),
        ([commits[4]], pytest.approx(-2 / 3), commits[1]),
    ]
    assert f"It and {commits[4][:7]} cancel each other" in shown


def test_ends_that_are_alike_say_what_else_changed(tmp_path):
    commits = develop(tree := tmp_path / "tree", [10, 10, 10])
    for commit, threads in [(commits[0], 1), (commits[2], 2)]:
        git(tree, "checkout", "-B", "main", commit)
        support.ghbench("run", cwd=tree, env={"OMP_NUM_THREADS": threads})
        support.ghbench("record", "ghbench-out", "--history=../h", cwd=tree)
    found, shown = bisect(tree, "HEAD~2", "HEAD", "--history=../h")
    assert (found["status"], found["culprits"], found["builds"]) == ("no_change", [], 2)
    assert "OMP_NUM_THREADS 1 → 2" in shown


@pytest.mark.parametrize("end", [0, 2])
def test_an_end_that_cannot_run_is_undecided(tmp_path, end):
    commits = develop(tree := tmp_path / "tree", [10, 10, 13], broken=[end])
    found, _ = bisect(tree, commits[0], commits[2], expect=1)
    assert (found["status"], found["culprits"]) == ("undecided", [])
    assert f"{commits[end][:7]} cannot be measured" in found["reason"]


def test_a_cancelled_bisection_says_what_it_knows_and_the_next_call_goes_on(tmp_path):
    pause = f"; if grep -q ' 2$' built && mkdir {tmp_path}/held; then sleep 50; fi"
    commits = develop(
        tree := tmp_path / "tree", [10, 10, 13, 13, 13, 13, 13, 13, 13], run=KEYS["run"] + pause
    )
    places = ["--json", tmp_path / "b.json", "--output", tmp_path / "out"]
    process = support.start("bisect", commits[0], "HEAD", *places, cwd=tree)
    support.wait_until((tmp_path / "held").exists)
    process.send_signal(signal.SIGINT)
    support.finish(process, expect=130)
    first = json.loads((tmp_path / "b.json").read_text())
    assert (first["status"], blamed(first)) == ("undecided", [commits[1:5]])
    found, _ = bisect(tree, commits[0], "HEAD")
    assert (found["status"], blamed(found)) == ("found", [[commits[2]]])
    assert len(builds(tmp_path)) == len(set(builds(tmp_path)))


def test_a_build_that_was_cut_off_starts_again_in_a_fresh_tree(tmp_path):
    pause = f"if grep -q ^13 cost && mkdir {tmp_path}/held; then sleep 50; fi"
    setup = f"test -e built || {{ echo 10 > built; {pause}; cp cost built; }}"
    commits = develop(tree := tmp_path / "tree", [10, 13], setup=setup)
    process = support.start("bisect", commits[0], "HEAD", "--output", tmp_path / "out", cwd=tree)
    support.wait_until((tmp_path / "held").exists)
    process.terminate()
    support.finish(process, expect=143)
    assert blamed(bisect(tree, commits[0], "HEAD")[0]) == [[commits[1]]]


def test_a_build_that_failed_half_way_starts_again_in_a_fresh_tree(tmp_path):
    setup = f"test -e built || {{ echo 10 > built; test -e {tmp_path}/mended && cp cost built; }}"
    commits = develop(tree := tmp_path / "tree", [10, 13], setup=setup)
    bisect(tree, commits[0], "HEAD", expect=1)
    (tmp_path / "mended").touch()
    assert blamed(bisect(tree, commits[0], "HEAD")[0]) == [[commits[1]]]


@pytest.mark.parametrize("changed", ["costs", "CFLAGS"])
def test_kept_trees_and_measurements_are_dropped_if_an_input_has_changed(
    tmp_path, monkeypatch, changed
):
    step = {
        "setup": 'echo "$(sed -n {{ line }}p costs)${CFLAGS:+{{ line }}}" > built',
        "run": f"test -e {tmp_path}/mended && echo time_ms && cat built",
        "results": "stdout",
    }
    (tree := tmp_path / "tree").mkdir()
    (tree / "ghbench.yml").write_text(json.dumps({"vars": {"line": 1}, "benchmarks": {"b": step}}))
    (tree / "costs").write_text("1\n1\n")
    monkeypatch.delenv("CFLAGS", raising=False)
    bisect(tree, "--over", "line=1,2", expect=1)
    (tmp_path / "mended").touch()
    if changed == "costs":
        (tree / "costs").write_text("1\n2\n")
    else:
        monkeypatch.setenv("CFLAGS", "-O0")
    assert blamed(bisect(tree, "--over", "line=1,2")[0]) == [["2"]]


def test_too_little_time_is_undecided(tmp_path):
    commits = develop(tree := tmp_path / "tree", [10, 10, 13], run="sleep 1; " + KEYS["run"])
    found, shown = bisect(tree, commits[0], "HEAD", "--max-time=3s", expect=1)
    assert found["status"] == "undecided"
    assert "The same command goes on" in shown


@pytest.mark.parametrize(
    "keys",
    [
        {"setup": "echo {{ lib }} > built", "run": "echo time_ms; tr -d a-z < built"},
        {"env": {"LIB": "{{ lib }}"}, "run": "echo time_ms; echo $LIB | tr -d a-z"},
    ],
)
def test_it_searches_the_values_of_a_variable(tmp_path, keys):
    suite = {"vars": {"lib": "a10"}, "benchmarks": {"step": keys | {"results": "stdout"}}}
    (tree := tmp_path / "tree").mkdir()
    (tree / "ghbench.yml").write_text(json.dumps(suite))
    found, _ = bisect(tree, "--over", "lib=a10,b10,c10,d14,e14", "step")
    assert (found["status"], blamed(found)) == ("found", [["d14"]])
    assert [path.name for path in tree.iterdir()] == ["ghbench.yml"]


def test_each_version_of_a_library_gets_its_own_python(tmp_path, monkeypatch):
    monkeypatch.delenv("GHBENCH_CACHE")  # uv is in the usual one
    for version, cost in [("1", 10), ("2", 10), ("3", 13)]:
        support.wheel(tmp_path / "wheels", "dep", f"print('time_ms'); print({cost})", version)
    python = {
        "version": sys.executable,
        "install": "--no-index -f " + str(tmp_path / "wheels") + " dep=={{ v }}",
    }
    keys = {"run": "python -m dep", "results": "stdout"}
    (tree := tmp_path / "tree").mkdir()
    (tree / "ghbench.yml").write_text(
        json.dumps({"vars": {"v": 1}, "python": python, "benchmarks": {"b": keys}})
    )
    found, _ = bisect(tree, "--over", "v=1,2,3")
    assert (blamed(found), found["builds"]) == ([["3"]], 3)


def test_a_project_that_is_imported_from_the_checkout_is_refused(tmp_path):
    develop(tree := tmp_path / "tree", [10, 13])
    refusal = support.ghbench(
        "bisect",
        "HEAD~1",
        "HEAD",
        cwd=tree,
        expect=2,
        env={"PYTHONPATH": f"{support.ROOT}/src:{tree}"},
    )
    assert "would import from your checkout" in refusal.stderr


def test_metric_chooses_a_series_even_if_it_is_not_gated(tmp_path):
    run = (
        "echo name,time_ms,peak; echo a,$(cut -d' ' -f1 built),$((2 + $(cut -d' ' -f2 built) / 3))"
    )
    commits = develop(tree := tmp_path / "tree", [10, 13, 13, 13, 13], run=run)
    assert blamed(bisect(tree, commits[0], "HEAD", "--metric=peak")[0]) == [[commits[3]]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["HEAD"], "name the good commit and the bad one"),
        (["HEAD", "HEAD~1"], "Name the older, good commit first"),
        (["nothing", "HEAD"], "'nothing' is no branch, tag or commit"),
        (["HEAD~1", "HEAD", "--metric=tmie"], "Did you mean 'time'"),
        (["--over", "lib=1,2"], "no such entry under `vars`"),
    ],
)
def test_a_mistake_is_named(tmp_path, arguments, cause):
    develop(tree := tmp_path / "tree", [10, 13])
    assert cause in support.ghbench("bisect", *arguments, cwd=tree, expect=2).stderr


def test_each_value_of_a_variable_is_profiled_with_its_own_command(tmp_path):
    capture = "echo 'main;work {{ cost }}' > {{ out }}/stacks"
    step = {
        "run": "echo time_ms; echo {{ cost }}",
        "results": "stdout",
        "profile": {"run": capture, "results": "{{ out }}/stacks"},
    }
    (tree := tmp_path / "tree").mkdir()
    suite = {"vars": {"cost": 100}, "benchmarks": {"step": step}}
    (tree / "ghbench.yml").write_text(json.dumps(suite))
    _, shown = bisect(tree, "--over", "cost=100,200,300")
    first, second = shown.split("Where the time went in step, from ")[1:]
    assert first.startswith("100 to 200") and "(+100.0%). The largest increase is in work." in first
    assert second.startswith("200 to 300") and "(+50.0%)" in second
