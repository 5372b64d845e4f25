"""`ghbench init`. tests/actions runs the workflows that it writes."""

import pytest
import yaml
from adoptable import OLD_ACTION, PYTEST, lay_out
from suites import shard_in

from ghbench.files import read_tree

pytestmark = pytest.mark.slow

WORKFLOW = ".github/workflows/ghbench.yml"


def written(folder, name):
    return yaml.safe_load((folder / name).read_text())


def test_a_command_is_measured_as_it_was_given(ghbench, tmp_path):
    ghbench("init", "--run", "echo 'time (ms)' # a: b\necho 5", "--results=stdout", "--runs-on=gpu")
    ghbench("run")
    assert shard_in(tmp_path).results[0].values == [0.005] * 3
    jobs = written(tmp_path, WORKFLOW)["jobs"]
    assert {name: (job["runs-on"], job["permissions"]) for name, job in jobs.items()} == {
        "pull-request": (["gpu"], {"contents": "read", "pull-requests": "write"}),
        "trunk": (["gpu"], {"contents": "write", "pull-requests": "read"}),
    }


def test_pytest_benchmarks_are_found_outside_environments(ghbench, tmp_path):
    lay_out(tmp_path, PYTEST | {".venv/test_theirs.py": "def test_x(benchmark): ..."})
    ghbench("init")
    suite = written(tmp_path, "ghbench.yml")
    assert (
        "pytest 'my tests/test_speed.py' --benchmark-only" in suite["benchmarks"]["pytest"]["run"]
    )
    assert suite["python"]["install"] == ["-e .", "pytest pytest-benchmark"]


@pytest.mark.parametrize(
    ("files", "harness"),
    [
        (["lib/core.py"], ["tests/benchmarks/**"]),
        (["lib/core.py", "tests/benchmarks/kernel.py"], None),
        ([], None),
    ],
)
def test_a_folder_of_benchmarks_is_the_harness_if_the_code_is_apart(
    ghbench, tmp_path, files, harness
):
    lay_out(tmp_path, dict.fromkeys(files, "") | {"tests/benchmarks/run.py": ""})
    ghbench("init", "--run", "python3 tests/benchmarks/run.py")
    assert written(tmp_path, "ghbench.yml").get("harness") == harness


def test_a_job_of_github_action_benchmark_is_taken_over(ghbench, tmp_path):
    lay_out(tmp_path, OLD_ACTION)
    assert "ghbench import" in ghbench("init").stdout
    ghbench("run")
    result = shard_in(tmp_path).results[0]
    assert (result.benchmark, result.value, result.better) == ("score", 42, "higher")
    steps = written(tmp_path, WORKFLOW)["jobs"]["trunk"]["steps"]
    assert [step.get("run") for step in steps] == [None, 'echo GREETING=hi >> "$GITHUB_ENV"', None]


def test_its_pip_lines_become_the_python_of_each_side(ghbench, tmp_path):
    lay_out(tmp_path, OLD_ACTION)
    old = tmp_path / ".github/workflows/bench.yml"
    step = "      - run: python -m pip install --user -e .[gpu]\n"
    old.write_text(old.read_text().replace("    steps:\n", f"    steps:\n{step}"))
    ghbench("init")
    assert written(tmp_path, "ghbench.yml")["python"] == {"install": ["-e .[gpu]"]}


@pytest.mark.parametrize("tool", ["benchmarkdotnet", "benchmarkjs", "catch2", "jmh", "julia"])
def test_a_step_of_any_harness_is_taken_over(ghbench, tmp_path, tool):
    lay_out(
        tmp_path, {n: text.replace("customBiggerIsBetter", tool) for n, text in OLD_ACTION.items()}
    )
    ghbench("init")
    assert written(tmp_path, "ghbench.yml")["benchmarks"][tool]["results"] == "out/result.json"


def test_an_existing_suite_gets_a_workflow_and_nothing_is_overwritten(ghbench, tmp_path):
    (tmp_path / "ghbench.yml").write_text("mine")
    assert "ghbench.yml exists" in ghbench("init", "--run=true", expect=2).stderr
    ghbench("init")
    before = read_tree(tmp_path)
    assert f"{WORKFLOW} exists" in ghbench("init", "--deploy", expect=2).stderr
    assert (read_tree(tmp_path), before["ghbench.yml"]) == (before, b"mine")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("benchmark-action/", "other/", "ghbench init --run COMMAND"),
        ("customBiggerIsBetter", "benchmarkluau", "no reader for benchmarkluau"),
        ("bench.py", "bench.py ${{ matrix.size }}", "its commands use ${{ }}"),
        ("jobs:", "jobz:", "is not a valid workflow"),
    ],
)
def test_what_cannot_be_taken_over_is_named_and_nothing_is_written(
    ghbench, tmp_path, old, new, message
):
    lay_out(tmp_path, {name: text.replace(old, new) for name, text in OLD_ACTION.items()})
    before = read_tree(tmp_path)
    assert message in ghbench("init", expect=2).stderr
    assert read_tree(tmp_path) == before


def test_a_projects_own_settings_are_followed_where_they_help(ghbench, tmp_path):
    settings = """
[project.optional-dependencies]
tiny = []
other = []
[dependency-groups]
lint = ["ruff"]
test = ["pytest", "pytest-benchmark"]
[tool.pytest.ini_options]
addopts = "--benchmark-disable --cov --import-mode=importlib"
"""
    benchmark = PYTEST["my tests/test_speed.py"]
    files = {"bench/test_a.py": benchmark, "bench/more/test_b.py": benchmark, ".gitignore": "*.o"}
    lay_out(tmp_path, PYTEST | files | {"pyproject.toml": PYTEST["pyproject.toml"] + settings})
    ghbench("init")

    suite = written(tmp_path, "ghbench.yml")
    paths = "bench 'my tests/test_speed.py' -o addopts= --import-mode=importlib"
    assert suite["benchmarks"]["pytest"]["run"].startswith(f"python -m pytest {paths} ")
    assert suite["python"]["install"] == ["-e '.[tiny]'", "--group test", "pytest pytest-benchmark"]
    assert (tmp_path / ".gitignore").read_text() == "*.o\nghbench-out/\n"
    assert written(tmp_path, WORKFLOW)["jobs"]["pull-request"]["steps"][-1]["with"]["max-time"]


def test_on_a_machine_with_a_gpu_the_suite_leases_one(ghbench, gpus, tmp_path):
    ghbench("init", "--run=true")
    assert written(tmp_path, "ghbench.yml")["defaults"]["gpus"] == 1


def test_benchmarks_of_a_mixin_are_run_from_the_file_that_inherits_them(ghbench, tmp_path):
    mixins = "class Plain:\n    def test_a(self): ...\n\nclass Timed(Plain):\n\n"
    files = {
        "tests/mixins.py": mixins + "    def test_b(self, benchmark): ...\n",
        "tests/benchmark.py": "from . import mixins\nclass TestLru(mixins.Timed): ...\n",
        "tests/test_plain.py": "from . import mixins\nclass TestLru(mixins.Plain): ...\n",
    }
    lay_out(tmp_path, files)
    ghbench("init")
    run = written(tmp_path, "ghbench.yml")["benchmarks"]["pytest"]["run"]
    assert "pytest tests/benchmark.py --benchmark-only" in run
