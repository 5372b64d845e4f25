"""What makes a paired run cheaper, and says its price: calibration, `paths` and `--list`."""

import json
import sys

import pytest
from rig.repository import Repository, git
from suites import shard_in, write_suite

pytestmark = pytest.mark.slow

STEP = {"run": "cat time", "results": {"metric": "time", "unit": "s"}}
# About 1% of noise, in a fixed order.
NOISY = STEP | {"run": "echo >> n; set -- 1 1.02 0.99 1.005; shift $(($(wc -l < n) % 4)); echo $1"}


def sides(tmp_path, benchmarks):
    for side in ("base", "head"):
        write_suite(tmp_path / side, json.dumps({"benchmarks": benchmarks}))
    return tmp_path / "head"


@pytest.mark.parametrize("teacher", [["calibrate", "--launches=8"], ["ci", "--repeat=8"]])
def test_a_record_of_the_noise_acquits_sooner_and_gives_the_time(ghbench, tmp_path, teacher):
    head, store = sides(tmp_path, {"a": NOISY}), ["--history", tmp_path / "history"]
    paired = ["run", "--baseline=../base", *store]
    assert ghbench(*paired, "--list", cwd=head).stdout.startswith("1 case, 6 to 80 launches\n")
    ghbench(*teacher, *store, cwd=head)
    assert ghbench(*paired, "--list", cwd=head).stdout.startswith(
        "1 case, 4 to 80 launches, 1 s to"
    )
    assert "4 launches in" in ghbench(*paired, cwd=head).stdout
    assert shard_in(head).results[0].paired.verdict == "unchanged"


def test_calibrate_starts_a_server_for_each_launch_and_leaves_the_run_file_alone(ghbench, tmp_path):
    listen = f'exec "{sys.executable}" -S -m http.server --bind 127.0.0.1 {{{{ port }}}}'
    head = sides(tmp_path, {"a": NOISY | {"server": f"echo >> starts; {listen}"}})
    done = ghbench("calibrate", "--launches=4", "--json=c.json", cwd=head)
    (series,) = json.loads((head / "c.json").read_text())["series"]
    assert (series["benchmark"], series["params"], series["metric"]) == ("a", {}, "time")
    assert series["noise"] == pytest.approx(0.0124, abs=1e-4) and series["detectable"] > 0.01
    assert len((head / "starts").read_text()) == 4 and "server starts" in done.stdout
    assert (head / "ghbench-out/calibration/launches.png").read_bytes().startswith(b"\x89PNG")
    assert not (head / "ghbench-out/run.json").exists() and not (head / ".ghbench").exists()


def test_a_calibration_that_measured_nothing_fails(ghbench, tmp_path):
    head = sides(tmp_path, {"a": STEP})
    assert "exited with status 1" in ghbench("calibrate", cwd=head, expect=1).stdout


@pytest.fixture
def change(tmp_path, ghbench):
    """Commits a change to a repository of two benchmarks. Returns the cases that were run."""
    repository = Repository(tmp_path / "repository")

    def measure(files, *command, paths=("csrc/**", "!**.md"), branch="change", **top):
        cases = {"kernels": STEP | {"paths": list(paths)}, "docs": STEP | {"paths": "*.md"}}
        suite = json.dumps({"benchmarks": cases, **top})
        start = dict.fromkeys(["csrc/a/k.cu", "csrc/notes.md", "README.md", "needs.txt"], "")
        repository.commit(start | {"ghbench.yml": suite, "time": "1"})
        repository.commit({k: v.replace("SUITE", suite) for k, v in files.items()}, branch)
        checkout = repository.check_out(tmp_path / "checkout", f"refs/heads/{branch}", depth=2)
        git(checkout, "checkout", "-qB", branch)
        measure.done = ghbench(*command or ["run"], "--baseline=HEAD~1", cwd=checkout)
        measure.checkout = checkout
        return [case.name for case in shard_in(checkout).cases]

    return measure


@pytest.mark.parametrize(
    ("files", "measured"),
    [
        ({"csrc/a/k.cu": "new"}, ["kernels"]),
        ({"csrc/b é.cu": ""}, ["kernels"]),
        ({"README.md": "new"}, ["docs"]),
        ({"ghbench.yml": "SUITE\n"}, ["kernels", "docs"]),
    ],
)
def test_only_what_the_change_can_affect_is_measured(change, files, measured):
    assert change(files) == measured


@pytest.mark.parametrize("command", [["run"], ["ci"], ["ci", "--pair=suspects"]])
def test_a_change_that_affects_nothing_passes_and_is_not_called_unchanged(change, ghbench, command):
    assert change({"csrc/notes.md": "new"}, *command) == []
    report = ghbench("compare", "--fail-on=suspect", cwd=change.checkout).stdout
    assert report.startswith("The change affects no benchmark: 2 cases not measured")


def test_trunk_measures_everything(change):
    assert change({"other": ""}, branch="main") == ["kernels", "docs"]


def test_a_change_to_the_python_recipe_measures_everything(change):
    recipe = {"version": sys.executable, "install": "--no-index -r needs.txt"}
    assert change({"needs.txt": "# new"}, python=recipe) == ["kernels", "docs"]


def test_a_glob_with_a_typing_error_does_not_switch_its_benchmark_off(change):
    assert change({"csrc/a/k.cu": "new"}, paths=["crsc/**"]) == ["kernels"]
    assert "no file matches 'crsc/**'" in change.done.stderr


def test_paths_work_between_plain_folders(ghbench, tmp_path):
    head = sides(tmp_path, {name: STEP | {"run": "echo 1", "paths": name} for name in "ab"})
    for path in ("base/a", "base/b", "head/b"):
        (tmp_path / path).touch()
    ghbench("run", "--baseline=../base", cwd=head)
    assert shard_in(head).shards[0].unaffected == ["b"]


def test_an_overhead_is_gated_although_both_its_times_are_allowed_to_move(ghbench, tmp_path):
    case = STEP | {"run": "cat {{ mode }}", "matrix": {"mode": ["on", "off"]}}
    limits = {"time": {"max-change": "50%"}}
    head = sides(tmp_path, {"a": case | {"relative-to": {"mode": "off"}, "metrics": limits}})
    for path, time in {"base/on": 2, "base/off": 1, "head/on": 2.6, "head/off": 1}.items():
        (tmp_path / path).write_text(str(time))
    ghbench("run", "--baseline=../base", cwd=head)
    report = ghbench("compare", "--fail-on=regression", cwd=head, expect=1).stdout
    assert report.startswith("1 regression, 1 slower, 1 unchanged")
    (ratio,) = (each.paired for each in shard_in(head).results if each.metric == "time_ratio")
    assert (ratio.verdict, ratio.old, ratio.new) == ("regressed", 2, 2.6)
