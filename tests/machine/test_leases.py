import os
import signal
import subprocess
import sys

import pytest
from rig.nvml import GIB
from suites import measure, statuses
from support import ROOT, finish, start, wait_until

from ghbench.machine.locks import try_lock

pytestmark = pytest.mark.slow

SEE = "echo $CUDA_VISIBLE_DEVICES > seen"
# It ends by itself once its job is gone.
HOLD = "touch held; while [ ! -e go ] && kill -0 $PPID; do sleep 0.05; done"


def job(folder, command, count):
    folder.mkdir()
    return start("run", "--run", command, "--gpus", count, cwd=folder)


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        ({"processes": "99999999 5"}, "GPU 0 is used by PID 99999999"),
        ({"used": 74 * GIB}, "GPU 0 has 74 GiB in use by no visible process"),
        ({"utilization": 90}, "GPU 0 is 90% busy"),
        ({"processes": None, "utilization": None}, "GPU 0 does not report whether it is idle"),
    ],
)
def test_a_gpu_that_is_not_known_to_be_idle_is_passed_over(gpus, tmp_path, state, reason):
    gpus.set(0, **state)
    suite = f"benchmarks: {{both: {{run: 'true', gpus: 2}}, one: {{run: {SEE}, gpus: 1}}}}"
    shard, done = measure(tmp_path, suite, "--gpu-wait", "200ms", expect=1)
    assert statuses(shard) == {"both": "not-run", "one": "ok"}
    assert reason in shard.cases[0].message
    assert f"Waiting for 2 GPUs (0 of 0 s): {reason}" in done.stderr
    assert (tmp_path / "seen").read_text() == "1\n"


def test_a_named_process_is_ignored_and_left_alive_but_its_memory_counts(gpus, tmp_path):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as display:
        for index, size in enumerate([75 * GIB, 4 * GIB]):
            gpus.set(index, processes=f"{display.pid} {size}", used=size)
        suite = f"ignore-process: [ca*]\nbenchmarks: {{b: {{run: {SEE}, gpu-memory: 10GiB}}}}"
        shard, _ = measure(tmp_path, suite)
        assert display.poll() is None
    assert (tmp_path / "seen").read_text() == "1\n"
    assert not shard.results[0].disturbed


@pytest.mark.parametrize("need", ["gpus: 3", "gpu-memory: 81GiB"])
def test_what_the_machine_cannot_give_fails_without_waiting(gpus, tmp_path, need):
    shard, done = measure(tmp_path, f"benchmarks: {{b: {{run: 'true', {need}}}}}", expect=1)
    assert "this job has" in shard.cases[0].message
    assert "Waiting" not in done.stderr


def test_a_lease_is_held_against_another_job_and_dies_with_its_holder(gpus, tmp_path):
    holder = job(tmp_path / "a", HOLD, 2)
    wait_until((tmp_path / "a/held").exists)
    waiter = job(tmp_path / "b", SEE, 1)
    assert f"GPU 0 is leased by PID {holder.pid}" in waiter.stderr.readline()
    assert not (tmp_path / "b/seen").exists()
    holder.kill()
    finish(holder, -signal.SIGKILL)
    finish(waiter)
    assert (tmp_path / "b/seen").read_text() == "0\n"


def test_jobs_that_each_want_several_gpus_all_finish_and_never_share_one(gpus, tmp_path):
    gpus.add(2)
    use = "mkdir -p ../held; cd ../held; held=${CUDA_VISIBLE_DEVICES//,/ }; "
    use += "mkdir $held; sleep 0.2; rmdir $held"
    jobs = [job(tmp_path / str(n), use, count) for n, count in enumerate([2, 2, 3, 1, 2])]
    assert [finish(each, None).returncode for each in jobs] == [0] * 5


@pytest.mark.skipif(os.geteuid() != 0, reason="needs a second user")
def test_a_lease_holds_against_another_user(tmp_path):
    path = tmp_path / "leases" / "gpu"
    tmp_path.chmod(0o755)
    code = (
        "import os, pathlib; from ghbench.machine.locks import try_lock; os.setuid(65534); "
        "print([bool(try_lock(pathlib.Path('leases', name))) for name in ('gpu', 'other')])"
    )

    def as_nobody():
        env = {"PYTHONPATH": str(ROOT / "src")}
        return subprocess.check_output(
            [sys.executable, "-c", code], cwd=tmp_path, env=env, text=True
        )

    lock = try_lock(path)
    assert as_nobody() == "[False, True]\n"
    lock.release()
    assert as_nobody() == "[True, True]\n"
