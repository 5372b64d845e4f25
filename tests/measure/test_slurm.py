import json
import shutil
import signal
import sys

import psutil
import pytest
from rig.engine import Engine
from rig.slurm import running_cluster, unavailable
from suites import is_alive, measure, shard_in, statuses, values, write_suite
from support import ROOT, finish, start, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(bool(unavailable()), reason=str(unavailable()))]

FIRST = {"run": "echo 1", "results": "stdout"}
ENDLESS = {"run": "echo streamed; echo $$ > draft; mv draft pid; exec sleep 600"}


@pytest.fixture(scope="module")
def cluster(hidden):
    with running_cluster(hide=hidden) as running:
        yield running


@pytest.fixture(autouse=True)
def in_cluster(cluster, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", cluster.env["SLURM_CONF"])


def suite(slurm=(), **benchmarks):
    return json.dumps({"slurm": {"time": "5m", **dict(slurm)}, "benchmarks": benchmarks})


@pytest.fixture
def hanging(tmp_path):
    write_suite(tmp_path, suite(first=FIRST, endless=ENDLESS, last=FIRST))
    job = start("run", "--show-output", cwd=tmp_path)
    assert "streamed\n" in iter(job.stderr.readline, "")
    wait_until((tmp_path / "pid").exists)
    yield job
    job.kill()


def test_the_shard_runs_in_one_allocation_with_its_gpus_and_without_the_token(gpus, tmp_path):
    gpus.add(2)
    look = 'echo "$SLURM_JOB_ID $CUDA_VISIBLE_DEVICES $GITHUB_TOKEN" >> seen'
    text = suite(b={"run": look, "matrix": {"n": [1, 2]}, "gpus": "{{ n }}"})
    shard, done = measure(tmp_path, text, "--output", "ghbench-out", env={"GITHUB_TOKEN": "t"})
    number = (tmp_path / "seen").read_text().split()[0]
    assert (tmp_path / "seen").read_text().split() == [
        number,
        "0",
        number,
        "0,1",
    ]
    assert f"Slurm job {number} is completed" in done.stderr
    assert shard.results[0].testbed == "nvidia-h100"


def test_a_failed_case_is_a_failed_check_and_no_fault_of_slurms(tmp_path):
    shard, _ = measure(tmp_path, suite(bad={"run": "exit 7"}, good=FIRST), expect=1)
    assert statuses(shard) == {"bad": "failed", "good": "ok"}


def test_inside_an_allocation_it_just_runs(tmp_path):
    _, done = measure(tmp_path, suite(b=FIRST), env={"SLURM_JOB_ID": "1"})
    assert "Submitted" not in done.stderr


def test_a_refused_job_says_why(tmp_path):
    _, done = measure(tmp_path, suite({"partition": "absent"}, b=FIRST), expect=3)
    assert "invalid partition" in done.stderr.lower()


def test_a_job_that_is_cancelled_while_pending_is_no_success(cluster, tmp_path):
    write_suite(tmp_path, suite({"options": "--hold"}, b=FIRST))
    job = start("run", cwd=tmp_path)
    assert any("is pending: JobHeld" in line for line in job.stderr)
    cluster.ask("scancel", *cluster.live_jobs)
    finish(job, 3)
    assert "ended as CANCELLED" in shard_in(tmp_path).cases[0].message


def test_cancelling_the_workflow_cancels_the_job(cluster, hanging, tmp_path):
    hanging.send_signal(signal.SIGINT)
    finish(hanging, 130)
    assert cluster.live_jobs == []
    assert not is_alive((tmp_path / "pid").read_text())
    assert values(shard_in(tmp_path)) == {"first value": [1]}


def test_a_killed_runner_gives_the_allocation_back(cluster, hanging, tmp_path):
    hanging.kill()
    finish(hanging, None)
    wait_until(lambda: not cluster.live_jobs)
    assert not is_alive((tmp_path / "pid").read_text())


@pytest.mark.parametrize("state", ["TIMEOUT", "NODE_FAIL"])
def test_a_time_out_or_a_lost_node_keeps_the_results_so_far(cluster, hanging, tmp_path, state):
    executor = psutil.Process(int((tmp_path / "pid").read_text())).ppid()
    if state == "TIMEOUT":
        cluster.ask("scontrol", "update", f"JobId={cluster.live_jobs[0]}", "EndTime=now+1")
    else:
        cluster.ask("scontrol", "update", f"NodeName={cluster.node}", "State=DOWN", "Reason=test")
    done = finish(hanging, 3)
    cluster.ask("scontrol", "update", f"NodeName={cluster.node}", "State=RESUME")
    wait_until(lambda: not is_alive(executor))  # which outlives its node's failure for a while
    assert f"ended as {state}" in done.stderr
    shard = shard_in(tmp_path)
    assert values(shard) == {"first value": [1]}
    assert f"ended as {state}" in shard.cases[-1].message


def test_a_node_that_cannot_see_the_working_folder_is_named(hidden):
    if not hidden:
        pytest.skip("needs a mount namespace")
    _, done = measure(hidden, suite(b=FIRST), expect=3)
    assert "cannot see the working folder" in done.stderr


def test_a_node_that_cannot_see_ghbench_is_named(hidden, tmp_path):
    if not hidden:
        pytest.skip("needs a mount namespace")
    shutil.copytree(ROOT / "src", hidden / "src")
    _, done = measure(tmp_path, suite(b=FIRST), env={"PYTHONPATH": hidden / "src"}, expect=3)
    assert "the node cannot see ghbench's code" in done.stderr


def test_the_serving_example_with_its_container_and_slurm_keys(ghbench, tmp_path):
    shutil.copytree(ROOT / "examples/trtllm-serve", tmp_path, dirs_exist_ok=True)
    engine = Engine(tmp_path / "engine")
    done = ghbench("run", env={"PATH": engine.path})
    assert "Submitted Slurm job" in done.stderr
    assert done.stderr.count("Starting the server") == 2
    assert len(values(shard_in(tmp_path))) == 6 * 3
    assert (len(engine.calls("run")), engine.containers) == (1, [])
    ghbench("plot", "--kind", "frontier", "--output", "frontier.svg")


def test_cpus_and_memory_are_asked_for_and_all_gpus_are_the_nodes(gpus, tmp_path):
    look = {"run": "echo $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE $CUDA_VISIBLE_DEVICES > seen"}
    measure(tmp_path, suite({"cpus": 2, "memory": "1MiB"}, b=look | {"gpus": "all"}))
    assert (tmp_path / "seen").read_text() == "2 1 0,1\n"


def test_the_sides_take_turns_in_the_allocation(tmp_path):
    code = "import ghbench\nfor _ in range(9):\n  with ghbench.timed('step'): sum(range(10**5))"
    case = {"run": f'srun --overlap {sys.executable} -c "{code}"', "turns": True}
    write_suite(tmp_path / "base", "")
    shard, _ = measure(tmp_path / "head", suite(b=case), "--baseline=../base", "--max-rounds=1")
    assert [launch.in_turns for launch in shard.cases[0].order][:4] == [False, False, True, True]


def test_a_bisection_measures_in_allocations(tmp_path):
    keys = {"run": "echo time_ms; echo $((${SLURM_JOB_ID:+1} * {{ n }}))", "results": "stdout"}
    write_suite(tmp_path, json.dumps(json.loads(suite(b=keys)) | {"vars": {"n": 1}}))
    search = start(
        "bisect", "--over", "n=10,13", cwd=tmp_path, env={"GHBENCH_CACHE": tmp_path / "c"}
    )
    assert "Found: 13" in finish(search).stdout
