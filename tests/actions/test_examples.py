"""Each example's workflow, whole and as it is shipped."""

import json
import re

import pytest
from rig.trigger import Trigger

pytestmark = pytest.mark.slow

NIGHTLY = {"event": "schedule"}
SHARDS = ["measure (1/3)", "measure (2/3)", "measure (3/3)"]


def conclusions(jobs):
    return {name: job.conclusion for name, job in jobs.items()}


def merged_run(act):
    """Of the newest attempt."""
    artifacts = act.artifacts()
    newest = max(name for name in artifacts if name.startswith("ghbench-run-"))
    return json.loads(artifacts[newest]["run.json"])


def measured(run):
    return {(result["benchmark"], result["params"]["batch_size"]) for result in run["results"]}


def test_quickstart_shows_the_change_on_its_second_push(act, repository):
    repository.commit_example("quickstart")
    first = act.run()["benchmark"]
    repository.commit({"NEWS.md": "A second push.\n"})

    second = act.run(trigger=Trigger(run_id=1002))["benchmark"]

    assert (first.conclusion, second.conclusion) == ("success", "success")
    assert re.search(r"\| compress codec=zlib \| size \|.* new \|", first.summary)
    assert re.search(r"\| startup \|.*[-+]\d+\.\d% \|", second.summary)
    assert second.annotations == []


def test_traincheck_commits_and_deploys_its_docs_after_main_has_moved(act, repository, tmp_path):
    measured_commit = repository.commit_example("traincheck")
    checkout = repository.check_out(tmp_path / "checkout")
    moved = repository.commit({"NEWS.md": "Pushed while the benchmarks ran.\n"})
    repository.commit({"CNAME": "docs.example.invalid\n"}, branch="gh-pages")

    jobs = act.run(checkout=checkout)

    assert conclusions(jobs) == {"measure": "success", "publish": "success"}
    overhead = {
        (result["params"]["task"], result["params"]["method"]): result["values"][0]
        for result in merged_run(act)["results"]
        if result["metric"] == "iteration_time_ratio"
    }
    for task in ("regression", "mlp"):  # some forty times slower against next to nothing
        assert overhead[task, "systrace"] > overhead[task, "selective"]

    assert repository.head("main^") == moved
    assert repository.git("log", "-1", "--format=%an", "main") == "github-actions[bot]"
    committed = repository.git("diff", "--name-only", moved, "main").splitlines()
    assert all(name.startswith("docs/benchmarks/") for name in committed)
    assert {"md", "svg", "csv"} <= {name.rpartition(".")[2] for name in committed}
    assert measured_commit[:7] in repository.read("main", "docs/benchmarks/index.md").decode()
    assert {"CNAME", "index.html", "benchmarks/index.html"} <= repository.files("gh-pages")
    assert "ghbench-data" in repository.branches


def test_sglang_keeps_the_other_shards_of_a_failed_one_and_a_rerun_completes_it(act, repository):
    repository.commit_example("sglang")
    benchmark = repository.read("main", "generate.py").decode()
    fault = 'import os, sys\nif os.getenv("FAULT") in sys.argv[1:2] and "16" in sys.argv: exit(9)\n'
    repository.commit({"generate.py": fault + benchmark})
    everything = {(model, size) for model in ("toy-small", "toy-large") for size in (1, 4, 16)}

    jobs = act.run(trigger=Trigger(**NIGHTLY, env={"FAULT": "toy-large"}))

    (failed,) = (name for name in SHARDS if jobs[name].conclusion == "failure")
    assert jobs["merge"].conclusion == "failure"
    assert "toy-large batch_size=16" in jobs["merge"].summary
    assert measured(merged_run(act)) == everything - {("toy-large", 16)}
    incomplete_history = repository.head("ghbench-data")

    shard = failed.removeprefix("measure ").strip("()")
    jobs = act.run(trigger=Trigger(**NIGHTLY, attempt=2), only={"shard": shard})

    assert conclusions(jobs) == {failed: "success", "merge": "success"}
    run = merged_run(act)
    assert measured(run) == everything
    assert sorted(each.get("attempt", 1) for each in run["shards"]) == [1, 1, 2]
    assert repository.head("ghbench-data") != incomplete_history


def test_sglang_raw_writes_the_file_that_its_dashboard_reads(act, repository):
    commit = repository.commit_example("sglang")

    jobs = act.run("workflow-raw.yml", Trigger(**NIGHTLY))

    assert set(conclusions(jobs).values()) == {"success"}
    artifacts = act.artifacts()
    partitions = [
        json.loads(artifacts[name][f"{name}.json"])
        for name in ("metrics-cpu-partition-0", "metrics-cpu-partition-1")
    ]
    whole = json.loads(artifacts["consolidated-metrics-1001"]["consolidated-metrics-1001.json"])
    assert list(whole) == ["run_id", "run_date", "commit_sha", "branch", "results"]
    assert (whole["run_id"], whole["commit_sha"], whole["branch"]) == ("1001", commit, "main")
    assert whole["results"] == [entry for each in partitions for entry in each["results"]]
