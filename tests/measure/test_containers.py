"""Against a stand-in client. tests/hardware/test_docker.py has the real engine."""

import itertools
import json
import os
import signal
import subprocess

import pytest
from rig.engine import DIGEST, Engine
from suites import is_alive, measure, statuses, values, write_suite
from support import ROOT, finish, start, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def engine(tmp_path, monkeypatch, request):
    stand_in = Engine(tmp_path / "engine", getattr(request, "param", "docker"))
    monkeypatch.setenv("PATH", stand_in.path)
    return stand_in


def suite(container="image", **benchmarks):
    return json.dumps({"defaults": {"container": container}, "benchmarks": benchmarks})


def test_one_container_serves_its_cases_and_is_removed(engine, gpus, tmp_path):
    (tmp_path / "models").mkdir()
    container = {"image": "image", "mounts": ["./models:/models:ro"], "pull": "always"}
    container |= {"options": "--shm-size 2g", "pass-env": ["HF_TOKEN"], "setup": "echo >> set-up"}
    case = {"run": "echo $N > {{ out }}/n", "results": "{{ out }}/n", "env": {"N": "{{ n }}"}}
    text = suite(container, b=case | {"matrix": {"n": [1, 2]}, "gpus": 2})
    shard, _ = measure(tmp_path, text, env={"HF_TOKEN": "hf_secret"})

    assert values(shard) == {"b n=1 value": [1], "b n=2 value": [2]}
    (run,) = engine.calls("run")
    assert set(itertools.pairwise(run)) >= {
        *(("--gpus", '"device=GPU-00aa,GPU-11aa"'), ("--ipc", "host"), ("--pull", "always")),
        *(("--ulimit", "memlock=-1"), ("--ulimit", "stack=67108864"), ("--shm-size", "2g")),
        *(("--volume", f"{tmp_path}/models:/models:ro"), ("--volume", f"{tmp_path}:{tmp_path}")),
        ("--env", "HF_TOKEN"),
    }
    assert "hf_secret" not in str(run + engine.calls("exec"))
    assert (tmp_path / "set-up").read_text() == "\n"
    assert shard.shards[0].environment.images["image"].digest == DIGEST
    assert engine.containers == []


@pytest.mark.parametrize("engine", ["podman"], indirect=True)
def test_podman_gets_its_gpus_as_devices(engine, gpus, tmp_path):
    measure(tmp_path, suite({"image": "i", "engine": "podman"}, b={"run": "true", "gpus": 1}))
    assert ("--device", "nvidia.com/gpu=GPU-00aa") in itertools.pairwise(engine.calls("run")[0])


def test_a_container_that_fails_costs_its_cases_and_is_tried_once(engine, tmp_path):
    text = suite(
        a={"run": "true", "container": "absent:latest", "matrix": {"n": [1, 2]}},
        b={"run": "true", "container": {"setup": "exit 4"}},
        c={"run": "exit 5"},
        d={"run": "true"},
    )
    shard, _ = measure(tmp_path, text, expect=1)
    assert list(statuses(shard).values()) == ["failed"] * 4 + ["ok"]
    assert "manifest unknown" in shard.cases[1].log_tail
    assert [case.exit_status for case in shard.cases] == [125, 125, 4, 5, None]
    assert (len(engine.calls("run")), engine.containers) == (3, [])


def test_the_script_that_ends_a_command_finds_its_session_and_its_daemons(tmp_path):
    """Run alone, since with the stand-in ghbench could also end them from outside."""
    family = "env -i sleep 600 & echo $! > pids; setsid sleep 600 & echo $! $$ >> pids; echo; wait"
    marker = f"rig-{os.urandom(8).hex()}"
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
        subprocess.Popen(
            ["sh", "-c", f"trap '' TERM; {family}"],
            cwd=tmp_path,
            env={"PATH": os.environ["PATH"], "MARKER": marker},
            stdout=subprocess.PIPE,
            start_new_session=True,
        ) as command,
    ):
        command.stdout.readline()
        (tmp_path / "leader").write_text(str(command.pid))
        script = ROOT / "src/ghbench/measure/end_command.sh"
        subprocess.run(["sh", script, f"MARKER={marker}", tmp_path / "leader", "TERM"], check=True)
        assert not any(map(is_alive, (tmp_path / "pids").read_text().split()))
        assert bystander.poll() is None


def test_a_timeout_ends_the_command_inside(engine, tmp_path):
    slow = {"run": "trap 'touch told' TERM; sleep 600 & wait", "timeout": "1s"}
    shard, _ = measure(tmp_path, suite(slow=slow, next={"run": "test -e told"}), expect=1)
    assert statuses(shard) == {"slow": "timeout", "next": "ok"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_what_it_wrote_belongs_to_the_runners_user_afterwards(engine, tmp_path):
    measure(tmp_path, suite(b={"run": "mkdir -m 700 d; touch d/f; chown -R 4242 d"}))
    assert [(tmp_path / name).stat().st_uid for name in ("d", "d/f")] == [0, 0]
    assert (tmp_path / "d").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_cancelled_job_removes_it_and_the_next_run_removes_a_killed_ones(
    engine, ghbench, tmp_path, number
):
    write_suite(tmp_path, suite(b={"run": "touch in; until [ -e go ]; do sleep 0.1; done"}))
    job = start("run", cwd=tmp_path)
    wait_until((tmp_path / "in").exists)
    ghbench("run", "--run", "true", "--output", "other")
    assert len(engine.containers) == 1, "a live job keeps its container"
    job.send_signal(number)
    finish(job, None)
    (tmp_path / "go").touch()
    assert len(engine.containers) == (number == signal.SIGKILL)
    ghbench("run", "--run", "true", "--output", "other")
    assert engine.containers == []


@pytest.mark.parametrize("engine", ["podman"], indirect=True)
def test_podmans_monitor_is_left_alone_and_a_commands_daemon_is_not(engine, tmp_path):
    daemon = {"run": "setsid sleep 600 & echo $! > pid", "container": None}
    text = suite({"image": "image", "engine": "podman"}, a={"run": "true", "repeat": 2}, b=daemon)
    assert statuses(measure(tmp_path, text)[0]) == {"a": "ok", "b": "ok"}
    assert not is_alive((tmp_path / "pid").read_text())


def test_a_process_of_our_container_is_no_stranger_on_the_gpu(engine, gpus, tmp_path):
    (tmp_path / "engine/pids").mkdir()
    (tmp_path / "engine/pids/99999999").touch()
    lasting = {"run": f"echo 99999999 5 > {gpus.folder}/0/processes", "gpus": 1}
    shard, _ = measure(tmp_path, suite(b=lasting))
    assert shard.results[0].disturbed == {}
