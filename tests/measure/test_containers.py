"""In a real Podman. Only the options that hand GPUs over are checked against a stand-in."""

import itertools
import json
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest
from rig.engine import Engine
from rig.podman import IMAGE, Podman
from rig.tools import export_actions, runner_env, tools
from suites import is_alive, measure, shard_in, statuses, values, write_suite
from support import finish, start, wait_until

pytestmark = pytest.mark.slow
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


@pytest.fixture(scope="module")
def private_podman():
    with tempfile.TemporaryDirectory(
        ignore_cleanup_errors=True
    ) as folder:  # its path must be short
        podman = Podman(Path(folder))
        yield podman
        podman("rm", "--force", "--all", "--time=0")


@pytest.fixture
def podman(private_podman, monkeypatch):
    for name, value in private_podman.env.items():
        monkeypatch.setenv(name, value)
    return private_podman


def suite(container=(), **benchmarks):
    container = {"image": IMAGE, "engine": "podman", **dict(container)}
    return json.dumps({"defaults": {"container": container}, "benchmarks": benchmarks})


def test_one_container_is_set_up_serves_its_cases_and_is_removed(podman, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/size").write_text("7\n")
    container = {"mounts": ["./models:/models:ro"], "options": "--shm-size 32m"}
    container |= {"pass-env": ["SECRET"], "setup": "echo $SECRET >> set-up"}
    run = "test ! -e /usr/bin; ! touch /models/x; echo $((N * $(cat /models/size))) > {{ out }}/n"
    case = {"run": run, "results": "{{ out }}/n", "env": {"N": "{{ n }}"}, "matrix": {"n": [1, 2]}}
    shard, _ = measure(tmp_path, suite(container, b=case), env={"SECRET": "hush"})

    assert values(shard) == {"b n=1 value": [7], "b n=2 value": [14]}
    assert (tmp_path / "set-up").read_text() == "hush\n"
    assert shard.shards[0].environment.images[IMAGE].digest.startswith("sha256:")
    assert podman.containers == []


def test_docker_may_be_podmans_shim(podman, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/docker").write_text('#!/bin/sh\nexec podman "$@"\n')
    (tmp_path / "bin/docker").chmod(0o755)
    path = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    shard, _ = measure(tmp_path, suite({"engine": "docker"}, b={"run": "true"}), env=path)
    assert (statuses(shard), podman.containers) == ({"b": "ok"}, [])


def test_the_engines_own_delay_is_not_timed(podman, tmp_path):
    """The delay is made long, so that this does not depend on the machine's speed."""
    (tmp_path / "bin").mkdir()
    slow = (
        f'#!/bin/sh\ncase "$*" in *--workdir*) sleep 3;; esac\nexec {shutil.which("podman")} "$@"\n'
    )
    (tmp_path / "bin/podman").write_text(slow)
    (tmp_path / "bin/podman").chmod(0o755)
    path = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    shard, _ = measure(tmp_path, suite(b={"run": "sleep 0.2"}), env=path)
    assert 0.1 < shard.results[0].value < 3


def test_each_side_of_a_paired_run_has_its_own_setup_and_server(podman, ghbench, tmp_path):
    case = {"setup": "cp time built", "server": "httpd -f -p 127.0.0.1:{{ port }}"}
    case |= {"run": "wget -qO- http://127.0.0.1:{{ port }}/built"}
    for side, seconds in {"base": 1, "head": 2}.items():
        write_suite(tmp_path / side, suite(b=case | {"results": {"unit": "s"}}))
        (tmp_path / side / "time").write_text(str(seconds))
    ghbench("run", "--baseline=../base", "--max-rounds=1", cwd=tmp_path / "head")
    (result,) = (each for each in shard_in(tmp_path / "head").results if each.gate)
    assert (result.base_values, result.values, podman.containers) == ([1, 1], [2, 2], [])


@pytest.mark.parametrize("mount", ["{}/shared:/shared", "shared-builds:/shared"])
def test_a_build_that_two_containers_share_is_not_comparable(podman, ghbench, tmp_path, mount):
    (tmp_path / "shared").mkdir()
    case = {"setup": "cp k.sh /shared; echo > /own.sh", "results": {"unit": "s"}}
    cases = {"b": case | {"run": "sh /shared/k.sh"}, "apart": case | {"run": "sh /own.sh; echo 1"}}
    for side, seconds in {"base": 1, "head": 2}.items():
        write_suite(tmp_path / side, suite({"mounts": [mount.format(tmp_path)]}, **cases))
        (tmp_path / side / "k.sh").write_text(f"echo {seconds}")
    report = ghbench("run", "--baseline=../base", cwd=tmp_path / "head").stdout
    assert report.startswith("1 not comparable, 1 unchanged")
    assert "head ran /shared/k.sh, which base wrote" in report


def test_each_side_has_the_container_and_the_caches_of_its_own_suite(podman, ghbench, tmp_path):
    run = "mkdir -p $VLLM_CACHE_ROOT; cp -n /n $VLLM_CACHE_ROOT; cat $VLLM_CACHE_ROOT/n"
    for side, seconds in {"base": 1, "head": 2}.items():
        container = {"setup": f"echo {seconds} > /n"}
        write_suite(tmp_path / side, suite(container, b={"run": run, "results": {"unit": "s"}}))
    ghbench("run", "--baseline=../base", "--max-rounds=1", cwd=tmp_path / "head")
    (result,) = shard_in(tmp_path / "head").results
    assert (result.base_values, result.values) == ([1, 1], [2, 2])


def test_a_container_that_fails_costs_only_its_cases(podman, tmp_path):
    text = suite(
        a={
            "run": "true",
            "container": {"image": "absent", "pull": "never"},
            "matrix": {"n": [1, 2]},
        },
        b={"run": "true", "container": {"setup": "exit 4"}},
        c={"run": "exit 5"},
        d={"run": "true"},
    )
    shard, done = measure(tmp_path, text, expect=1)
    assert [case.exit_status for case in shard.cases] == [125, 125, 4, 5, None]
    assert "image not known" in shard.cases[1].log_tail
    assert (done.stderr.count("Starting the container"), podman.containers) == (3, [])


def test_a_timeout_ends_the_command_its_session_and_its_daemons(podman, tmp_path):
    family = "env -i sleep 600 & echo $! > pids; setsid sleep 600 & echo $! $$ >> pids; wait"
    slow = {"run": f"trap 'touch told' TERM; {family}", "timeout": "2s"}
    after = {"run": "test -e told; for pid in $(cat pids); do test ! -e /proc/$pid/exe; done"}
    shard, _ = measure(tmp_path, suite(slow=slow, next=after), expect=1)
    assert statuses(shard) == {"slow": "timeout", "next": "ok"}


@as_root
def test_what_it_wrote_belongs_to_the_runners_user_afterwards(podman, tmp_path):
    measure(tmp_path, suite(b={"run": "mkdir -m 700 d; touch d/f; chown -R 4242 d"}))
    assert [(tmp_path / name).stat().st_uid for name in ("d", "d/f")] == [0, 0]
    assert (tmp_path / "d").stat().st_mode & 0o777 == 0o700


@as_root
def test_rootless():
    user = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home = Path(name)
        os.chown(home, user.pw_uid, user.pw_gid)
        ids = (f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}", "--clear-groups")
        as_user = ("setpriv", *ids, "env", f"HOME={home}", f"XDG_RUNTIME_DIR={home}")
        if subprocess.run([*as_user, "unshare", "--map-root-user", "true"]).returncode:
            pytest.skip("this kernel gives users no namespaces")
        podman = Podman(home, as_user)
        write_suite(home, suite(b={"run": "touch made; id -u", "results": "stdout"}))
        try:
            env = (
                runner_env()
                | podman.env
                | {"GHBENCH_CACHE": str(home / "cache"), "GHBENCH_LEASE_DIR": str(home / "leases")}
            )
            command = [*as_user, export_actions(home / "action") / "bin/ghbench", "run"]
            done = subprocess.run(command, cwd=home, env=env, capture_output=True, text=True)
        finally:
            podman("system", "migrate")  # ends the process that keeps its namespace
        assert done.returncode == 0, done.stdout
        assert values(shard_in(home)) == {"b value": [0]}
        assert (home / "made").stat().st_uid == user.pw_uid


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_job_that_is_cancelled_or_killed_removes_it(podman, ghbench, tmp_path, number):
    write_suite(tmp_path, suite(b={"run": "touch in; sleep 600"}))
    job = start("run", cwd=tmp_path)
    wait_until((tmp_path / "in").exists)
    ghbench("run", "--run", "true", "--output", "other")
    assert len(podman.containers) == 1, "a live job keeps its container"
    job.send_signal(number)
    finish(job, None)
    wait_until(lambda: not podman.containers)
    ghbench("run", "--run", "true")
    assert not list(tmp_path.glob("ghbench-out/ghbench-*"))


def test_the_next_run_removes_a_container_whose_guardian_was_killed_too(podman, ghbench, tmp_path):
    write_suite(tmp_path, suite(b={"run": "touch in; sleep 600"}))
    job = start("run", cwd=tmp_path, env={"MARK": tmp_path})
    wait_until((tmp_path / "in").exists)
    guardian_of(tmp_path).kill()
    job.kill()
    finish(job, None)
    assert len(podman.containers) == 1
    ghbench("run", "--run", "true", "--output", "other")
    assert podman.containers == []


def guardian_of(mark):
    def is_it(process):
        env = process.info["environ"] or {}
        return (env.get("GHBENCH_PROCESS"), env.get("MARK")) == ("guardian", str(mark))

    return next(filter(is_it, psutil.process_iter(["environ"])))


def test_podmans_monitor_is_left_alone_and_a_commands_daemon_is_not(podman, tmp_path):
    daemon = {"run": "setsid sleep 600 & echo $! > pid", "container": None}
    text = suite(a={"run": "true", "repeat": 2}, b=daemon)
    assert statuses(measure(tmp_path, text)[0]) == {"a": "ok", "b": "ok"}
    assert not is_alive((tmp_path / "pid").read_text())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("docker", {("--gpus", '"device=GPU-00aa,GPU-11aa"')}),
        ("podman", {("--device", f"nvidia.com/gpu=GPU-{n}aa") for n in ("00", "11")}),
    ],
)
def test_the_leased_gpus_are_handed_over(gpus, tmp_path, name, expected):
    engine = Engine(tmp_path / "engine", name)
    text = suite({"engine": name}, b={"run": "true", "gpus": 2})
    measure(tmp_path, text, env={"PATH": engine.path})
    assert set(itertools.pairwise(engine.calls("run")[0])) >= expected | {
        ("--ulimit", "memlock=-1")
    }


def test_a_process_of_our_container_is_no_stranger_on_the_gpu(gpus, tmp_path):
    engine = Engine(tmp_path / "engine")
    (tmp_path / "engine/pids").mkdir()
    (tmp_path / "engine/pids/99999999").touch()
    lasting = {"run": f"echo 99999999 5 > {gpus.folder}/0/processes", "gpus": 1}
    shard, _ = measure(tmp_path, suite({"engine": "docker"}, b=lasting), env={"PATH": engine.path})
    assert shard.results[0].disturbed == {}


def test_two_containers_take_turns(podman, tmp_path):
    python = tools() / "python3.10"
    libraries = [f"{path}:{path}:ro" for path in ("/lib", "/lib64", python) if Path(path).exists()]
    code = "import ghbench\nfor _ in range(9):\n  with ghbench.timed('step'): sum(range(10**5))"
    case = {"run": f'{python}/bin/python -c "{code}"', "turns": True}
    write_suite(tmp_path / "base", "")
    options = ("--baseline=../base", "--max-rounds=1")
    shard, _ = measure(tmp_path / "head", suite({"mounts": libraries}, b=case), *options)

    assert [launch.in_turns for launch in shard.cases[0].order][:4] == [False, False, True, True]
    assert len(values(shard)["step time"]) == 2


def test_a_bisection_builds_and_measures_each_value_in_its_container(podman, tmp_path):
    run = "test ! -e /usr/bin; echo time_ms; cat /built"
    keys = {"setup": "echo {{ n }} | tr -d a-z > /built", "run": run, "results": "stdout"}
    write_suite(tmp_path, json.dumps(json.loads(suite(b=keys)) | {"vars": {"n": 1}}))
    cache = {"GHBENCH_CACHE": tmp_path / "cache"}
    search = start("bisect", "--over", "n=a10,b10,c13", cwd=tmp_path, env=cache)
    assert "Found: c13" in finish(search).stdout
    assert podman.containers == []
