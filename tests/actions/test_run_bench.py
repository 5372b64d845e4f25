import json

import pytest
from rig.steps import action, reporting, suite
from rig.trigger import TOKEN, Trigger

pytestmark = pytest.mark.slow


def uploaded_run(worker):
    (run_file,) = worker.artifacts.glob("*/run.json")
    return json.loads(run_file.read_bytes())


def values(run):
    return {result["benchmark"]: result["values"] for result in run["results"]}


def statuses(run):
    return {case["benchmark"]: case["status"] for case in run["cases"]}


def test_one_command_needs_no_suite_file(worker, repository):
    command = "echo measuring\necho 12 ms > times.txt"

    job = worker.run(action("run-bench", run=command, results="times.txt", benchmark="step"))

    assert job.conclusion == "success"
    assert job.annotations == []
    assert "\nmeasuring\n" not in job.log
    assert "| step |" in job.summary
    run = uploaded_run(worker)
    assert values(run) == {"step": [0.012]}
    assert (run["run_id"], run["commit_sha"], run["branch"]) == ("1001", repository.head(), "main")
    run_file = worker.workspace / job.steps["run-bench"].outputs["run-file"]
    assert json.loads(run_file.read_bytes()) == run


def test_inputs_select_skip_and_override_and_uploading_can_be_off(worker, repository):
    benchmarks = {"a-1": reporting("{{ x }}"), "a-2": reporting(2), "b": reporting("{{ y }}")}
    repository.commit(suite(benchmarks | {"c": reporting(4)}, vars={"x": 1, "y": 1}))
    inputs = {"select": "a-*\nb\n", "skip": "a-2", "set": "x=7\ny=8\n", "output": "my results"}

    job = worker.run(action("run-bench", **inputs, upload=False))

    assert job.conclusion == "success"
    run = json.loads((worker.workspace / "my results/run.json").read_bytes())
    assert values(run) == {"a-1": [7], "b": [8]}
    assert not list(worker.artifacts.glob("*"))


def test_a_failed_case_fails_the_job_and_the_rest_is_uploaded(worker, repository):
    repository.commit(suite({"bad": {"run": "echo out of memory; exit 9"}, "good": reporting(2)}))

    job = worker.run(action("run-bench"))

    assert job.conclusion == "failure"
    assert "bad" in job.messages("error")
    assert "out of memory" in job.summary
    run = uploaded_run(worker)
    assert values(run) == {"good": [2]}
    assert statuses(run) == {"bad": "failed", "good": "ok"}
    (log,) = worker.artifacts.glob(f"*/{run['cases'][0]['log']}")
    assert "out of memory" in log.read_text()


def test_a_mistake_in_the_suite_is_an_annotation_and_uploads_nothing(worker, repository):
    repository.commit(suite({"step": {"run": "true", "repaet": 3}}))

    job = worker.run(action("run-bench"))

    assert job.conclusion == "failure"
    assert all(word in job.messages("error") for word in ("ghbench.yml", "repaet", "repeat"))
    assert "Traceback" not in job.log
    assert not list(worker.artifacts.glob("*"))


def test_a_cancelled_job_uploads_what_it_measured_and_leaves_no_process(worker, repository):
    endless = {"run": "trap '' INT TERM; setsid sleep 600 & echo $! > pid; touch started; wait"}
    repository.commit(suite({"first": reporting(1), "endless": endless, "last": reporting(3)}))
    # Within the job, since the runner itself ends what is left once the job is over.
    look = {"id": "look", "if": "always()", "run": 'test ! -e "/proc/$(cat pid)"'}

    job = worker.run(action("run-bench"), look, cancel_when=(worker.workspace / "started").exists)

    assert job.conclusion == "cancelled"
    assert job.steps["look"].outcome == "success"
    run = uploaded_run(worker)
    assert values(run) == {"first": [1]}
    assert statuses(run)["last"] == "not-run"


def test_a_benchmarks_output_issues_no_workflow_command(worker, repository):
    commands = "::error::loss is NaN\n::add-mask::visible\nstep 3 ##[warning]slow\n"
    repository.commit(
        suite({"chatty": {"run": "cat output.txt; cat output.txt >&2"}}) | {"output.txt": commands}
    )

    job = worker.run(
        action("run-bench", **{"show-output": True}),
        {"run": "echo ::warning::commands are visible again"},
    )

    assert job.conclusion == "success"
    assert job.annotations == [("warning", "commands are visible again")]
    assert job.log.count("::error::loss is NaN") == 2


def test_a_benchmark_sees_the_jobs_environment_less_the_token(worker, repository):
    repository.commit(suite({"look": {"run": "env -0 > benchmark.env"}}))
    trigger = Trigger(env={"GITHUB_TOKEN": TOKEN, "PYTHONPATH": "/users/own"})

    job = worker.run({"run": "env -0 > job.env"}, action(), trigger=trigger)

    assert job.conclusion == "success"
    of_job, of_benchmark = (
        dict(entry.split("=", 1) for entry in path.read_text().split("\0") if entry)
        for path in (worker.workspace / "job.env", worker.workspace / "benchmark.env")
    )
    assert [name for name, value in of_benchmark.items() if TOKEN in value] == []
    assert not {"GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH"} & set(of_benchmark)
    for name in ("PATH", "PYTHONPATH", "VIRTUAL_ENV", "LC_CTYPE", "RUNNER_TRACKING_ID"):
        assert of_benchmark.get(name) == of_job.get(name)
