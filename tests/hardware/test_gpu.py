"""What only a real, idle GPU can show: `bin/test-gpu`. Nothing is downloaded."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from suites import is_alive, shard_in, write_suite
from support import start, wait_until
from waits import shares_waited_for

from ghbench.machine.gpus.detect import find_gpus

FOUND = find_gpus()
HOLD = [sys.executable, str(Path(__file__).with_name("hold_gpu.py"))]
PYTHON = os.environ.get("FRAMEWORKS_PYTHON", "python3")
LEASE = ["--gpus=1", "--gpu-wait=30s"]
pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not (FOUND.gpus or FOUND.is_broken), reason=FOUND.absence),
]
nvidia = pytest.mark.skipif(not FOUND.vendor or FOUND.vendor.name != "nvidia", reason="not NVIDIA")


def test_the_doctor_reads_every_gpu(ghbench):
    shown = ghbench("env", "--require-gpus", 1).stdout
    assert all(gpu.name in shown for gpu in FOUND.gpus)
    assert all(reading.memory_free > 0 for reading in FOUND.vendor.read(FOUND.gpus))


def test_an_idle_gpu_is_leased_and_a_launch_on_it_is_clean(ghbench, tmp_path):
    ghbench("run", "--run", "sleep 1", "--gpus", 1, "--gpu-wait", "30s")
    (evidence,) = shard_in(tmp_path).cases[0].launches
    assert evidence.disturbance == ""
    assert 0 < evidence.max_temperature_c < 110


@nvidia
def test_cuda_gets_the_leased_gpu_and_its_own_work_is_no_disturbance(ghbench, tmp_path):
    done = ghbench("run", "--run", " ".join(HOLD), "--gpus=1", "--gpu-wait=30s", "--show-output")
    shard = shard_in(tmp_path)
    (evidence,) = shard.cases[0].launches
    assert evidence.gpus[0][4:] in done.stderr
    assert evidence.disturbance == ""
    assert {r.metric: r.value for r in shard.results}["peak_gpu_memory"] > 2**30


@nvidia
def test_a_gpu_that_another_process_uses_is_not_leased(ghbench):
    with subprocess.Popen(HOLD, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        done = ghbench("run", "--run", "true", "--gpus", "all", "--gpu-wait", "100ms", expect=1)
    assert "it waited" in done.stderr


def has(framework):
    probe = f"import importlib.util as u; exit(not u.find_spec('{framework}'))"
    return subprocess.run([PYTHON, "-c", probe], check=False).returncode == 0


@pytest.mark.parametrize("framework", ["torch", "jax", "cupy"])
def test_a_step_waits_for_queued_work(framework, tmp_path, record_property):
    if not has(framework):
        pytest.skip(f"{PYTHON} has no {framework}. Name another in FRAMEWORKS_PYTHON")
    shares = shares_waited_for(PYTHON, framework, tmp_path, "--gpus=all", "--gpu-wait=30s")
    for kind, share in shares.items():
        record_property(kind, f"{share:.2f}")
    assert all(0.7 < share < 1.4 for share in shares.values())


@nvidia
@pytest.mark.parametrize("framework", ["torch", "jax", "cupy"])
def test_the_wait_makes_no_context(framework, ghbench, tmp_path):
    if not has(framework):
        pytest.skip(f"{PYTHON} has no {framework}")
    (tmp_path / "idle.py").write_text(f"""
import ctypes, ghbench, {framework}
driver, flags, is_active = ctypes.CDLL("libcuda.so.1"), ctypes.c_int(), ctypes.c_int()
assert driver.cuInit(0) == 0
with ghbench.timed("step"): pass
assert driver.cuDevicePrimaryCtxGetState(0, ctypes.byref(flags), ctypes.byref(is_active)) == 0
assert not is_active.value
""")
    assert "step" in ghbench("run", f"--run={PYTHON} idle.py", *LEASE).stdout


@nvidia
@pytest.mark.parametrize(
    ("fills", "words", "verdict"),
    [(10, "steps", "unchanged"), (12, "steps", "regressed"), (12, "steps greedy", "regressed")],
)
def test_turns_give_the_right_verdict(ghbench, tmp_path, record_property, fills, words, verdict):
    case = {"run": " ".join([*HOLD, words]), "turns": True}
    for side, count in {"base": 10, "head": fills}.items():
        write_suite(tmp_path / side, json.dumps({"benchmarks": {"b": case}}))
        (tmp_path / side / "fills").write_text(str(count))
    ghbench("run", "--baseline=../base", "--max-time=1m", *LEASE, cwd=tmp_path / "head")
    shard = shard_in(tmp_path / "head")
    (finding,) = (each.paired for each in shard.results if each.gate)
    record_property("change", f"{finding.change:+.1%} after {len(shard.cases[0].order)} launches")
    record_property("warnings", len(shard.warnings))
    assert finding.verdict == verdict
    assert any("not in turns" in each for each in shard.warnings) == ("greedy" in words)


@nvidia
def test_a_killed_job_frees_its_gpu(ghbench, tmp_path):
    command = f"--run={' '.join(HOLD)} > held"
    job = start("run", command, *LEASE, cwd=tmp_path, env={"SECONDS_TO_HOLD": 120})
    wait_until(lambda: (tmp_path / "held").exists() and (tmp_path / "held").read_text())
    job.kill()
    job.communicate()
    ghbench("run", "--run=true", "--gpus=all", "--gpu-wait=10s")
    assert not is_alive((tmp_path / "held").read_text().split()[1])
