"""What only a real, idle GPU can show: `pytest -m gpu`."""

import subprocess
import sys
from pathlib import Path

import pytest
from suites import shard_in

from ghbench.machine.gpus.detect import find_gpus

FOUND = find_gpus()
HOLD = [sys.executable, str(Path(__file__).with_name("hold_gpu.py"))]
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
