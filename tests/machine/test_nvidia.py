"""Through the real binding, in a process of its own for each state of the driver."""

import shutil
import subprocess

import pytest
from rig.nvml import FIRST_MIG, GIB, THERMAL
from suites import measure

pytestmark = pytest.mark.slow


def pinned(tmp_path, keys, by="uuid", **settings):
    look = "echo $CUDA_VISIBLE_DEVICES > seen"
    suite = f"pin-by: {by}\nbenchmarks: {{b: {{run: '{look}', {keys}}}}}"
    shard, _ = measure(tmp_path, suite, **settings)
    return (tmp_path / "seen").read_text().strip(), shard


def test_the_doctor_shows_what_it_found_what_is_noisy_and_the_fix(ghbench, gpus):
    gpus.set(0, persistence=0, reasons=None, old_reasons=THERMAL, milliwatts=None)
    gpus.set(1, used=70 * GIB)
    shown = " ".join(ghbench("env").stdout.split())
    assert "2 GPUs Testbed nvidia-h100 · driver 570.86 · CUDA 12.8" in shown
    assert "0 NVIDIA H100 80 GiB 79.5 GiB 0 % 1,980 MHz 35 °C unknown" in shown
    assert "GPU 0 it is slowed by thermal throttling Check its cooling" in shown
    assert "sudo nvidia-smi -i 0 -pm 1" in shown
    assert "GPU 1 it has 70 GiB in use by no visible process" in shown


def test_a_broken_driver_is_not_the_same_as_no_gpu(ghbench, gpus, tmp_path):
    gpus.set(0, init_error=18)
    assert "The GPU driver is broken" in ghbench("env").stdout
    assert "reboot" in ghbench("env", "--require-gpus", 1, expect=3).stderr
    assert "reboot" in ghbench("run", "--run", "true", "--gpus", 1, expect=3).stderr
    assert "it ran without a GPU" in ghbench("run", "--run", "true").stdout


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("1,0", "GPU-11aa,GPU-00aa"),
        ("GPU-11", "GPU-11aa"),
        ("0,-1,1", "GPU-00aa"),
        ("1,7", "GPU-11aa"),
    ],
)
def test_the_jobs_own_variable_is_honoured_and_pins_are_uuids(gpus, tmp_path, setting, expected):
    seen, shard = pinned(tmp_path, "gpus: all", env={"CUDA_VISIBLE_DEVICES": setting})
    assert seen == expected
    assert shard.results[0].params == {"gpus": expected.count("GPU")}


def test_an_empty_variable_hides_every_gpu(ghbench, gpus):
    done = ghbench("env", "--require-gpus", 1, env={"CUDA_VISIBLE_DEVICES": ""}, expect=3)
    assert "CUDA_VISIBLE_DEVICES='' hides its 2 GPUs" in done.stderr


def test_a_mig_instance_is_leased_as_a_gpu_of_its_own(gpus, tmp_path):
    gpus.set(0, processes=None, utilization=None)
    for slot, processes in enumerate(["1 5", ""]):
        instance = {"name": "NVIDIA H100 MIG 1g.10gb", "total": 10 * GIB, "utilization": None}
        gpus.add(FIRST_MIG + slot, uuid=f"MIG-{slot}", processes=processes, **instance)
    assert pinned(tmp_path, "gpus: 1", "auto", env={"CUDA_VISIBLE_DEVICES": "1"})[0] == "GPU-11aa"
    seen, shard = pinned(tmp_path, "gpus: 1", "auto", env={"CUDA_VISIBLE_DEVICES": "0"})
    assert (seen, shard.results[0].testbed) == ("MIG-1", "nvidia-h100-mig-1g.10gb")
    assert pinned(tmp_path, "gpus: all", env={"CUDA_VISIBLE_DEVICES": "MIG-1"})[0] == "MIG-1"


def test_unified_memory_is_as_free_as_the_hosts(gpus, tmp_path):
    gpus.set(0, total=None)
    assert pinned(tmp_path, "gpu-memory: 1MiB")[0] == "GPU-00aa"
    suite = "benchmarks: {b: {run: 'true', gpu-memory: 900TiB}}"
    shard, _ = measure(tmp_path, suite, "--gpu-wait", "10ms", expect=1)
    assert "GPU 0 has" in shard.cases[0].message


def test_no_gpus_hides_them_all_and_no_key_changes_nothing(gpus, tmp_path):
    job = {"CUDA_VISIBLE_DEVICES": "1"}
    assert pinned(tmp_path, "gpus: 0", env=job)[0] == ""
    assert pinned(tmp_path, "repeat: 1", env=job)[0] == "1"


def test_a_gpu_that_cannot_be_opened_does_not_hide_the_others(gpus, tmp_path, ghbench):
    gpus.set(0, handle_error=4)
    assert pinned(tmp_path, "gpus: all")[0] == "GPU-11aa"
    assert pinned(tmp_path, "gpus: all", "auto")[0] == "0", "CUDA does not count the first"
    gpus.set(1, handle_error=4)
    assert "The GPU driver is broken" in ghbench("env").stdout


@pytest.mark.parametrize("key", ["", "pin-by: index"])
def test_pins_are_numbers_in_the_order_of_the_bus_as_vllm_needs(gpus, tmp_path, key):
    gpus.set(0, processes="99999999 5")
    look = "echo $CUDA_VISIBLE_DEVICES $CUDA_DEVICE_ORDER > seen"
    measure(tmp_path, f"{key}\nbenchmarks: {{b: {{run: {look}, gpus: 1}}}}")
    assert (tmp_path / "seen").read_text() == "1 PCI_BUS_ID\n"


def test_a_case_always_gets_the_same_model_of_a_mixed_host(gpus, tmp_path):
    gpus.set(0, name="NVIDIA T400", total=4 * GIB)
    assert pinned(tmp_path, "gpus: 1")[0] == "GPU-11aa"
    gpus.set(1, processes="99999999 5")
    shard, _ = measure(tmp_path, "benchmarks: {b: {run: x, gpus: 1}}", "--gpu-wait=10ms", expect=1)
    assert shard.cases[0].status == "not-run"


def test_a_forced_count_is_a_series_and_a_shard_of_its_own(gpus, tmp_path):
    suite = "benchmarks: {b: {run: 'true', gpus: 2}}"
    usual, forced = (measure(tmp_path, suite, *flag)[0] for flag in ([], ["--gpus=1"]))
    assert [shard.results[0].name for shard in (usual, forced)] == ["b", "b gpus=1"]
    assert usual.shards[0].name != forced.shards[0].name


def is_leased(tmp_path, keys="gpus: 1"):
    suite = f"benchmarks: {{b: {{run: 'true', {keys}}}}}"
    job = {"CUDA_VISIBLE_DEVICES": "0"}
    return not measure(tmp_path, suite, "--gpu-wait=10ms", env=job, expect=None)[0].failed_cases


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ({"used": 3 * GIB, "reserved": 3 * GIB}, True),
        ({"used": 9 * GIB, "reserved": 3 * GIB}, False),
        ({"used": 70 * GIB, "reserved": GIB, "numa": 1}, True),
        ({"used": 70 * GIB, "numa": 1, "processes": "99999999 5"}, False),
    ],
    ids=["reserved", "a dead job's", "Grace's page cache", "Grace in use"],
)
def test_memory_that_is_nobodys_does_not_hold_a_lease_up(gpus, tmp_path, state, expected):
    gpus.set(0, **state)
    assert is_leased(tmp_path, "gpu-memory: 40GiB") == expected


def test_the_mps_server_does_not_hold_a_lease_up_and_another_process_does(gpus, tmp_path):
    program = shutil.copy(shutil.which("cat"), tmp_path / "nvidia-cuda-mps-server")
    with subprocess.Popen([program], stdin=subprocess.PIPE) as server:
        gpus.set(0, processes=f"{server.pid} {2 * GIB}", used=2 * GIB)
        assert is_leased(tmp_path)
        gpus.set(0, processes=f"{server.pid} {2 * GIB}\n99999999 5")
        assert not is_leased(tmp_path)
