"""Each benchmark here plays the GPU too, by writing the stand-in's state while it runs."""

import os
import sys

import pytest
from rig.nvml import GIB, POWER_CAP, THERMAL
from suites import measure

pytestmark = pytest.mark.slow

PRELUDE = """
put() { echo "$2" > $RIG_GPUS/0/$1.new; mv $RIG_GPUS/0/$1.new $RIG_GPUS/0/$1; }
echo >> launches; launch=$(wc -l < launches)
sampled() {
  : > $RIG_GPUS/0/reads
  until [ -s $RIG_GPUS/0/reads ]; do sleep 0.05; done
  sleep 0.2
}
"""


def run(tmp_path, script, keys="repeat: 1", **settings):
    (tmp_path / "b.sh").write_text(f"{PRELUDE}{script}\necho $launch")
    suite = f"benchmarks: {{b: {{run: . ./b.sh, results: stdout, gpus: 1, {keys}}}}}"
    shard, done = measure(tmp_path, suite, **settings)
    return {result.metric: result for result in shard.results}, shard.cases[0], done.stdout


def test_a_clean_launch_has_its_evidence_and_ungated_usage_metrics(gpus, tmp_path):
    gpus.set(0, reasons=POWER_CAP)
    script = f'put processes "$$ 1"; put used {3 * GIB}; put clock 1400; put millijoules 5500'
    results, case, _ = run(tmp_path, f"{script}; sampled; put processes ''; put clock 1980")
    assert (results["value"].values, results["value"].disturbed) == ([1], {})
    assert (results["peak_gpu_memory"].value, results["energy"].value) == (3 * GIB, 4.5)
    assert [name for name, result in results.items() if result.gate] == ["value"]
    (seen,) = case.launches
    assert (seen.gpus, seen.min_clock_mhz, seen.max_clock_mhz) == (["GPU-00aa"], 1400, 1980)
    assert (seen.max_temperature_c, seen.max_power_w) == (35, 70)
    assert (seen.throttles, seen.unattributed_pids) == (["the power cap"], [])


def test_what_a_gpu_does_not_report_is_no_metric_and_no_zero(gpus, tmp_path):
    gpus.set(0, total=None, reasons=None, temperature=None)
    results, case, _ = run(tmp_path, "sampled")
    assert not {"peak_gpu_memory", "energy"} & results.keys()
    assert (case.launches[0].max_temperature_c, case.launches[0].unknown) == (None, ["throttles"])


def test_a_launch_that_no_sample_saw_on_the_gpu_has_no_peak(gpus, tmp_path):
    assert "peak_gpu_memory" not in run(tmp_path, "sampled")[0]


def test_a_disturbed_launch_is_repeated_and_the_report_says_so(gpus, tmp_path):
    results, _, report = run(tmp_path, f"put reasons $((launch == 1 ? {THERMAL} : 0))")
    assert (results["value"].values, results["value"].disturbed) == ([2], {})
    assert "a launch was repeated because of thermal throttling" in report


def test_one_that_stays_disturbed_is_kept_and_marked(gpus, tmp_path):
    results, _, report = run(tmp_path, f"put reasons {THERMAL}", "repeat: 2")
    assert results["value"].values == [3, 4]
    assert results["value"].disturbed == dict.fromkeys([0, 1], "thermal throttling")
    assert (
        "2 of 2 launches disturbed by thermal throttling: kept, and no proof of a change" in report
    )


def test_a_disturbed_launch_outlives_a_repeat_that_crashes(gpus, tmp_path):
    results, case, _ = run(tmp_path, f"put reasons {THERMAL}; [ $launch = 1 ]", expect=1)
    assert (results["value"].values, case.status) == ([1], "failed")
    assert results["value"].disturbance == "thermal throttling"


def test_a_disturbed_launch_outlives_a_repeat_that_is_cut_short(gpus, tmp_path):
    results, _, _ = run(
        tmp_path,
        f"put reasons {THERMAL}; [ $launch = 1 ] || {{ kill $PPID; sleep 60; }}",
        expect=None,
    )
    assert results["value"].values == [1]


def test_the_value_comes_from_the_clean_launches(gpus, tmp_path):
    script = f"put reasons $((launch < 3 ? {THERMAL} : 0))"
    results, _, _ = run(tmp_path, script, "repeat: 3, disturbed-retries: 0")
    assert (results["value"].values, results["value"].value) == ([1, 2, 3], 3)


@pytest.mark.parametrize(
    ("pid", "afterwards", "is_foreign"),
    [
        (os.getpid(), "put processes ''", True),
        (99999999, "put processes ''", False),
        (99999999, "true", True),
    ],
    ids=["a stranger", "hidden by a container", "hidden, but it outlives the launch"],
)
def test_whose_process_is_on_the_gpu(gpus, tmp_path, pid, afterwards, is_foreign):
    script = f"put processes '{pid} 5'; sampled; {afterwards}"
    results, case, _ = run(tmp_path, script, "disturbed-retries: 0")
    assert (f"PID {pid}" in results["value"].disturbance) == is_foreign
    assert case.launches[0].unattributed_pids == ([] if is_foreign else [pid])


def test_peak_host_memory_is_the_launchs_own(tmp_path):
    big = f'\'"{sys.executable}" -S -c "b = bytes(range(256)) * 800000"\''
    shard, _ = measure(tmp_path, f"benchmarks: {{big: {{run: {big}}}, small: {{run: sleep 0.5}}}}")
    peaks = {r.benchmark: r.value for r in shard.results if r.metric == "peak_host_memory"}
    assert 204.8e6 < peaks["big"] < 240e6
    assert "small" not in peaks, "it is below what can be seen"


def test_the_environment_has_the_packages_and_only_allowed_variables(gpus, tmp_path):
    (tmp_path / "site" / "My_Kernels-2.1+cu128.dist-info").mkdir(parents=True)
    env = {"PYTHONPATH": f"{tmp_path}/site:{sys.modules['ghbench'].__path__[0]}/..", "MINE": "1"}
    env |= {"OMP_NUM_THREADS": "4", "HF_TOKEN": "hf_secret", "NCCL_SECRET": "hf_secret"}
    shard, _ = measure(tmp_path, "record-env: [MINE]\nbenchmarks: {b: {run: 'true'}}", env=env)
    found = shard.shards[0].environment
    assert (found.driver, found.toolkit, found.gpu) == ("570.86", "12.8", "NVIDIA H100")
    assert found.packages["my-kernels"] == "2.1+cu128"
    assert found.packages["python"].startswith("3.")
    assert found.variables.items() >= {"MINE": "1", "OMP_NUM_THREADS": "4"}.items()
    assert "hf_secret" not in shard.to_json()


def test_retries_cover_a_flaky_crash_and_the_report_says_so(tmp_path):
    suite = "defaults: {retries: 1}\nbenchmarks: {a: {run: '! mkdir once'}, b: {run: exit 7}}"
    shard, done = measure(tmp_path, suite, expect=1)
    assert [case.status for case in shard.cases] == ["ok", "failed"]
    assert "a: a launch was retried after it exited with status 1" in done.stdout
