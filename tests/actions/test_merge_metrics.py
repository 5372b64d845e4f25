import json

import pytest
from rig.steps import action, reporting, suite

pytestmark = pytest.mark.slow


def merged_benchmarks(worker):
    (run_file,) = worker.artifacts.glob("ghbench-run-*/run.json")
    return {result["benchmark"] for result in json.loads(run_file.read_bytes())["results"]}


def test_two_steps_of_one_job_are_two_shards(worker, repository):
    repository.commit(suite({"a": reporting(1), "b": reporting(2)}))
    halves = [action("run-bench", id=f"half{i}", shard=f"{i}/2") for i in (1, 2)]

    job = worker.run(*halves, action("merge-metrics"))

    assert job.conclusion == "success"
    outputs = job.steps["merge-metrics"].outputs
    assert (outputs["shards"], outputs["complete"]) == ("2", "true")
    assert merged_benchmarks(worker) == {"a", "b"}


@pytest.mark.parametrize(
    ("allow_missing", "conclusion", "level"),
    [(False, "failure", "error"), (True, "success", "warning")],
)
def test_a_missing_shard_is_named_and_the_rest_is_uploaded(
    worker, repository, allow_missing, conclusion, level
):
    repository.commit(suite({"a": reporting(1), "b": reporting(2)}))

    job = worker.run(
        action("run-bench", shard="1/2"), action("merge-metrics", allow_missing=allow_missing)
    )

    assert job.conclusion == conclusion
    assert "shard 2/2" in job.messages(level)
    assert job.steps["merge-metrics"].outputs["complete"] == "false"
    assert merged_benchmarks(worker) == {"a"}


def test_no_shard_at_all_is_a_failure(worker):
    job = worker.run(action("merge-metrics"))

    assert job.conclusion == "failure"
    assert "no shard arrived" in job.messages("error")
