"""examples/llama-server as it is shipped: llama.cpp's server under the load of hey."""

import json
import os

import pytest
from rig.repository import Repository
from rig.tools import runner_env, tools
from suites import shard_in

pytestmark = pytest.mark.slow


@pytest.fixture
def judge(tmp_path, ghbench):
    """Changes one of the example's files on a branch, and gates that. It must fail."""

    def judge(name, old, new):
        repository = Repository(tmp_path / "repository")
        repository.commit_example("llama-server")
        text = repository.read("main", name).decode()
        assert old in text
        repository.commit({name: text.replace(old, new)}, "change")
        checkout = repository.check_out(tmp_path / "checkout", "refs/heads/change")
        env = {
            "PATH": f"{tools()}/bin:{os.environ['PATH']}",
            "GHBENCH_CACHE": runner_env()["GHBENCH_CACHE"],
        }
        ghbench("run", "--baseline", "auto", cwd=checkout, env=env, expect=None)
        report = tmp_path / "comparison.json"
        ghbench("compare", "--fail-on", "regression", "--json", report, cwd=checkout, expect=1)
        return shard_in(checkout), json.loads(report.read_text())["series"]

    return judge


def test_a_paired_run_convicts_a_model_with_four_times_the_layers(judge):
    shard, series = judge("make_model.py", "LAYERS = 2", "LAYERS = 8")

    assert [case.status for case in shard.cases] == ["ok"] * 3
    gated = [each for each in series if each["gate"]]
    assert {(each["params"]["concurrency"], each["metric"]) for each in gated} >= {
        (concurrency, metric)
        for concurrency in (1, 2, 4)
        for metric in ("request_throughput", "mean_e2el")
    }
    memory = [each for each in shard.results if each.metric == "peak_host_memory"]
    assert [bool(each.values and each.base_values) for each in memory] == [True] * 3
    # The run ends soon after its first proof, so another series may be left open.
    verdicts = {each["verdict"] for each in gated}
    assert "regressed" in verdicts
    assert verdicts <= {"regressed", "inconclusive"}


def test_a_server_that_answers_only_errors_fails_with_its_log(judge):
    shard, series = judge("ghbench.yml", "--no-ui", "--no-ui --api-key invented")

    assert [case.status for case in shard.cases] == ["failed"] * 3
    for case in shard.cases:
        assert "8 of 8 requests failed" in case.message
        assert case.log.endswith("server.log")
        assert "API Key" in case.log_tail
    assert not any(each["gate"] for each in series)


def test_a_flag_of_the_server_that_slows_it_is_convicted(judge):
    shard, series = judge("ghbench.yml", "--threads 1", "--threads 16")

    assert "regressed" in {each["verdict"] for each in series if each["gate"]}
    assert [edit.name for edit in shard.shards[0].pairing.edits] == ["server.run"]
