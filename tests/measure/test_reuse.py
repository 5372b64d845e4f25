"""What one job leaves on a runner for the next: environments, builds, and no more than fits."""

import fcntl
import json
import os
import re
import subprocess
import sys
import time

import pytest
import support

from ghbench.machine.python_env import find_uv

pytestmark = pytest.mark.slow

CMAKE_LIKE = """\
build/bench: build/main.o build/slow.o
\tcc -o $@ $^
build/%.o: %.c
\tmkdir -p build && echo $< >> $(LOG) && cc $(DEPS) -c -o $@ $<
-include build/*.d
"""
SOURCES = {
    "main.c": '#include <stdio.h>\nint cost(void);\nint main() { printf("%d\\n", cost()); }\n',
    "slow.c": '#include "cost.h"\nint cost(void) { return COST; }\n',
    "cost.h": "#define COST 100\n",
    ".gitignore": "build\nghbench-out\n.ghbench\n",
}


class Project:
    def __init__(self, folder):
        self.tree, self.cache, self.log = folder / "project", folder / "cache", folder / "compiled"
        self.tree.mkdir()
        self.git("init", "-q", "-b", "main")

    def git(self, *words):
        return subprocess.run(["git", *words], cwd=self.tree, check=True, capture_output=True)

    def commit(self, files):
        for name, text in files.items():
            (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                (self.tree / name).unlink()
            else:
                (self.tree / name).write_text(text if isinstance(text, str) else json.dumps(text))
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "a commit")

    def ghbench(self, *words, env={}, expect=0):  # noqa: B006
        own = {"GHBENCH_CACHE": str(self.cache), "LOG": str(self.log)}
        return support.ghbench(*words, cwd=self.tree, env=own | env, expect=expect)

    def job(self, *words, **how):
        """The base's value, and the files that its build compiled."""
        subprocess.run(["rm", "-rf", "build"], cwd=self.tree, check=True)
        self.log.write_text("")
        self.said = self.ghbench("run", "--baseline=HEAD", "--max-rounds=1", *words, **how)
        found = json.loads((self.tree / "ghbench-out/run.json").read_text())["results"]
        values = {value for each in found if each.get("gate", 1) for value in each["base_values"]}
        return *values, self.log.read_text().split()[2:]  # head's two come first


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def suite(setup="make DEPS=-MMD", **keys):
    results = {"pattern": r"(?P<time>\d+)", "unit": "s"}
    case = {"setup": setup, "run": "build/bench", "results": results, **keys}
    return {"ghbench.yml": {"keep": ["build"], "benchmarks": {"bench": case}}}


@pytest.fixture
def built(project):
    project.commit(SOURCES | {"Makefile": CMAKE_LIKE} | suite())
    assert project.job() == (100, ["main.c", "slow.c"])
    return project


def test_a_kept_build_does_only_what_is_needed_and_is_never_stale(built):
    assert built.job() == (100, [])
    built.commit({"README": "words"})
    assert built.job() == (100, [])
    built.commit({"cost.h": "#define COST 200\n"})
    assert built.job() == (200, ["slow.c"])
    built.git("checkout", "-q", "HEAD~1")  # back in time, with a file of the same length
    assert built.job() == (100, ["slow.c"])


def test_what_make_would_not_notice_drops_the_build(built, tmp_path):
    built.commit({"cost.h": "#ifndef COST\n#define COST 100\n#endif\n"})
    built.job()
    built.commit(
        {"Makefile": CMAKE_LIKE.replace("$(DEPS)", "$(DEPS) $(CFLAGS) -DCOST=$(or $(N),3)")}
    )
    assert built.job()[0] == 3
    built.commit(suite("make DEPS=-MMD N=4"))
    assert built.job()[0] == 4
    assert built.job(env={"CFLAGS": "-O1"})[1] == ["main.c", "slow.c"]
    (compiler := tmp_path / "bin/cc").parent.mkdir()
    path = {"PATH": f"{compiler.parent}:{os.environ['PATH']}"}
    for cost in (5, 66):
        compiler.write_text(f'#!/bin/sh\nexec gcc "$@" -UCOST -DCOST={cost}\n')
        compiler.chmod(0o755)
        assert built.job(env=path)[0] == cost


def test_a_header_drops_a_build_that_does_not_track_headers(project):
    project.commit(SOURCES | {"Makefile": CMAKE_LIKE} | suite("make"))
    project.job()
    project.commit({"cost.h": "#define COST 200\n"})
    assert project.job()[0] == 200


@pytest.mark.parametrize("ending", ["exit 1", "kill -9 $PPID; sleep 9"])
def test_a_build_that_was_cut_off_is_dropped(project, ending):
    cut = f'if [ -n "${{CUT-}}" ] && [ "$PWD" != "$CUT" ]; then : > build/slow.o; {ending}; fi'
    project.commit(SOURCES | {"Makefile": CMAKE_LIKE} | suite(f"make DEPS=-MMD; {cut}"))
    project.job()
    project.ghbench("run", "--baseline=HEAD", env={"CUT": str(project.tree)}, expect=None)
    assert project.job() == (100, ["main.c", "slow.c"])


def test_a_forks_job_uses_the_build_and_stores_none(project, tmp_path):
    def on_github(owner):
        event = {"pull_request": {"number": 1, "head": {"repo": {"full_name": owner}}}}
        (tmp_path / "event").write_text(json.dumps(event))
        names = {"ACTIONS": "true", "REPOSITORY": "us/it", "EVENT_NAME": "pull_request"}
        names |= {"EVENT_PATH": str(tmp_path / "event"), "WORKSPACE": str(project.tree)}
        return project.job(
            f"--history={tmp_path}/h", env={f"GITHUB_{n}": v for n, v in names.items()}
        )

    project.commit(SOURCES | {"Makefile": CMAKE_LIKE} | suite())
    assert [len(on_github(who)[1]) for who in ("them/it", "us/it", "them/it")] == [2, 2, 0]
    project.commit({"cost.h": "#define COST 200\n"})
    assert [on_github(who) for who in ("them/it", "us/it")] == [(200, ["slow.c"])] * 2


def test_two_jobs_at_once_each_get_a_tree(project, tmp_path):
    meet = f"cd {tmp_path}; touch $$.here; until [ $(ls *.here | wc -l) = 2 ]; do sleep .1; done"
    setup = f'make; [ "$PWD" = {project.tree} ] || {{ {meet}; }}'
    project.commit(SOURCES | {"Makefile": CMAKE_LIKE} | suite(setup))
    subprocess.run(["make", f"LOG={project.log}"], cwd=project.tree, check=True)
    env = os.environ | {"GHBENCH_CACHE": str(project.cache), "LOG": str(project.log)}
    env["PYTHONPATH"] = str(support.ROOT / "src")
    command = [sys.executable, "-m", "ghbench", "run", "--baseline=HEAD", "--max-time=60s"]
    jobs = [
        subprocess.Popen([*command, f"--output={tmp_path / name}"], cwd=project.tree, env=env)
        for name in "ab"
    ]
    assert [job.wait() for job in jobs] == [0, 0]
    assert len(list(project.cache.glob("build-*/kept/*/bench"))) == 2


def test_a_bisection_builds_from_commit_to_commit(built):
    for number in range(6):
        built.commit({"cost.h": f"#define COST {200 if number >= 3 else 100}\n", "n": str(number)})
    built.log.write_text("")
    culprit = built.git("rev-parse", "HEAD~2").stdout.decode().strip()
    built.ghbench("bisect", "HEAD~6", "HEAD", "--json=../b.json")
    [found] = json.loads((built.tree / "../b.json").read_text())["culprits"]
    assert found["candidates"] == [culprit]
    assert built.log.read_text().count("main.c") == 1


@pytest.mark.parametrize("name", ["../build", "/build", ".", "build/*", ".git"])
def test_keep_takes_only_folders_inside_the_tree(project, name):
    project.commit({"ghbench.yml": {"keep": [name], "benchmarks": {"a": {"run": "true"}}}})
    assert "is no folder inside the tree" in project.ghbench("run", expect=2).stderr


PACKAGE = """[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "own"
version = "1"
dependencies = ["six==1.16.0"]
"""
REPORT = """import json, os, six, sys, own
inode = os.stat(six.__cached__).st_ino, os.stat(six.__cached__).st_ctime_ns
marks = [own.VALUE, hasattr(six, "EDITED"), os.path.exists(six.__file__ + ".extra")]
with open(os.environ["LOG"], "a") as log:
    print(json.dumps([os.getcwd() == os.environ["HEAD"], marks, inode]), file=log)
"""
EDIT = """file=$(python -c 'import six; print(six.__file__)')
if [ "$PWD" = "${EDIT-}" ]; then
  touch -r $file $file.extra; echo EDITED = 1 >> $file; touch -r $file.extra $file
fi"""


def test_an_environment_is_reused_and_carries_nothing_over(project):
    def job(**env):
        project.log.write_text("")
        env["HEAD"] = str(project.tree)
        project.ghbench("run", "--baseline=HEAD~1", "--max-rounds=1", env=env)
        seen = {is_head: rest for is_head, *rest in map(json.loads, project.log.open())}
        return [seen[is_head][0] for is_head in (False, True)], seen[False][1]

    case = {"setup": EDIT, "run": "python bench/report.py"}
    files = {"ghbench.yml": {"python": {"install": "."}, "benchmarks": {"a": case}}}
    project.commit(
        files
        | {"pyproject.toml": PACKAGE, "bench/report.py": REPORT}
        | {"own/__init__.py": "VALUE = 1"}
    )
    project.commit({"own/__init__.py": "VALUE = 2"})
    first, bytecode = job(EDIT=str(project.tree))
    assert first == [[1, False, False], [2, True, True]]
    project.commit({"own/__init__.py": "VALUE = 3"})
    assert job() == ([[2, False, False], [3, False, False]], bytecode)


def test_the_cache_is_kept_within_its_size_by_last_use(built):
    for age, name in enumerate(["measure-" + "0" * 16, "python-" + "1" * 16, "mine"], 1):
        (built.cache / name).mkdir()
        (built.cache / name / "complete").write_bytes(os.urandom(10**6))
        os.utime(built.cache / name, (time.time() - age * 1000,) * 2)

    def left(size, **how):
        built.job(env={"GHBENCH_CACHE_SIZE": size}, **how)
        kinds = {path.name.partition("-")[0] for path in built.cache.iterdir() if path.is_dir()}
        return sorted(kinds - {"flashinfer"})

    assert left("10MB") == ["build", "measure", "mine", "python"]
    assert left("1.9MB") == ["build", "measure", "mine"]
    with (built.cache / f"measure-{'0' * 16}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        assert left("1B") == ["measure", "mine"]
    said = built.ghbench("run", env={"GHBENCH_CACHE_SIZE": "big"}, expect=2).stderr
    assert "GHBENCH_CACHE_SIZE: 'big' is not a size" in said


def test_the_report_ends_with_the_bill(project):
    case = {"setup": "sleep 1.5", "run": "true"}
    project.commit({"ghbench.yml": {"benchmarks": {"a": case}}})
    end = " ".join(project.ghbench("run", "--baseline=HEAD", "--max-rounds=1").stdout.split())
    assert float(re.search(r"The job's time was .* builds (\S+) s", end)[1]) >= 3
    assert end.endswith("name the base's build folder under `keep`.")


def test_shards_are_split_by_cost_and_agree_whatever_is_recorded_since(project, tmp_path):
    def record(name, dear):
        cases = [
            {"benchmark": f"c{n}", "status": "ok", "order": [{"seconds": 9 if n == dear else 1}]}
            for n in range(10)
        ]
        run = {"run_id": name, "run_date": "2020-01-0" + name, "schema_version": 1, "cases": cases}
        run["results"] = [support.result().model_dump(mode="json")]
        run["run_date"] += "T00:00:00Z"
        (tmp_path / "run.json").write_text(json.dumps(run | {"branch": "main"}))
        project.ghbench("record", str(tmp_path / "run.json"), history)

    def shard(index, *words):
        project.ghbench("run", f"--shard={index}/2", f"--output=../{index}", "--run-id=7", *words)
        run = json.loads((tmp_path / f"{index}/run.json").read_text())
        return [case["benchmark"] for case in run["cases"]]

    history = f"--history={tmp_path / 'history'}"
    project.commit({"ghbench.yml": {"benchmarks": {f"c{n}": {"run": "true"} for n in range(10)}}})
    record("1", dear=4)
    assert shard(1, history) == ["c4"]
    record("2", dear=7)
    assert len(rest := shard(2, history)) == 9
    assert "c4" not in rest
    time.sleep(1)
    project.commit({})
    assert shard(1, history) == ["c7"]
    record("3", dear=0)
    assert shard(1, history) == ["c7"]
    assert shard(2) == ["c1", "c3", "c5", "c7", "c9"]
    said = project.ghbench("merge", "../1/run.json", "../2/run.json", expect=None)
    assert said.returncode


def test_a_link_that_leads_elsewhere_drops_the_build(built):
    built.commit({"a.h": "#define COST 100\n", "b.h": "#define COST 200\n", "cost.h": None})
    for target, cost in (("a.h", 100), ("b.h", 200)):
        (built.tree / "cost.h").unlink(missing_ok=True)
        (built.tree / "cost.h").symlink_to(target)
        built.commit({})
        assert built.job()[0] == cost


def test_without_a_setup_the_command_that_builds_and_its_variables_count(project):
    run = "mkdir -p build; [ -e build/n ] || echo $N > build/n; cat build/n"
    for cost in (100, 200):
        project.commit(suite(None, run=run, env={"N": cost}) | {".gitignore": "build"})
        assert project.job()[0] == cost


def test_one_setups_options_do_not_reach_another_in_the_next_job(project):
    def case(option):
        setup = f"mkdir -p build; [ -e build/n ] || echo 100 > build/n; {option}"
        return {"setup": setup, "run": "cat build/n", "results": "stdout"}

    cases = {"plain": case(":"), "fast": case("echo 50 > build/n")}
    project.commit({"ghbench.yml": {"keep": "build", "benchmarks": cases}, ".gitignore": "build"})
    assert [sorted(project.job()[:2]) for _ in "12"] == [[50, 100]] * 2


def test_uv_does_not_take_a_kept_tree_for_an_earlier_commit(project):
    setup = f"mkdir -p build; {find_uv()} pip install -q -r requirements.txt"
    case = {"setup": setup, "run": "python -Ic 'import own; print(own.V)'", "results": "stdout"}
    suite = {"keep": "build", "python": {"install": ""}, "benchmarks": {"a": case}}
    project.commit({"ghbench.yml": suite, "pyproject.toml": PACKAGE, "requirements.txt": "."})
    for value in (100, 200):
        project.commit({"own/__init__.py": f"V = {value}"})
        assert project.job(env={"UV_CACHE_DIR": str(project.cache / "users")})[0] == value
