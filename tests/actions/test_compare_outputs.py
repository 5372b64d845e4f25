import json
import sys

import pytest
import yaml
from rig.steps import action

pytestmark = pytest.mark.slow

WORKFLOW = ".github/workflows/workflow.yml"
FAULTS = """
correct = run

def run(case):
    import os, time
    outputs = correct(case)
    if os.environ["GITHUB_JOB"] == "candidate":
        if case.name == "matmul float32 64 128 32":
            outputs["grads"]["b"] *= 1.01
        if case.name == "softmax float16 4 64":
            os.abort()
        if case.name == "tanh float32 0":
            time.sleep(600)
    return outputs
"""


def run_example(act, repository, files=(), **candidate):
    """With the tests' own Python for NumPy, and on the host."""
    repository.commit_example("cross-device")
    workflow = yaml.safe_load(repository.read("main", WORKFLOW).replace(b"\non:", b"\n'on':"))
    del workflow["jobs"]["reference"]["container"]
    workflow["jobs"]["candidate"]["steps"][-1]["with"] |= candidate
    ops = repository.read("main", "ops.py").decode()
    cases = repository.read("main", "cases.txt").decode()
    extra = {
        name: change(ops if name == "ops.py" else cases) for name, change in dict(files).items()
    }
    repository.commit({WORKFLOW: yaml.safe_dump(workflow), **extra})
    jobs = act.run()
    (report,) = (files for name, files in act.artifacts().items() if "-report-" in name)
    assert jobs["reference"].conclusion == "success"
    assert set(report) == {"outputs.json", "junit.xml", "errors.png"} or "seed" in candidate
    statuses = {
        case["name"]: case["status"] for case in json.loads(report["outputs.json"])["cases"]
    }
    return jobs["candidate"], statuses


def test_the_example_passes_with_its_reference_as_an_artifact(act, repository):
    job, statuses = run_example(act, repository)
    assert (job.conclusion, list(statuses.values())) == ("success", ["pass"] * 7)
    assert "| reference | cpu-" in job.summary


def test_each_planted_fault_gets_its_status(act, repository):
    files = {
        "ops.py": lambda ops: ops + FAULTS,
        "fewer.txt": lambda cases: cases.replace("sort", "#"),
    }
    job, statuses = run_example(act, repository, files, cases="fewer.txt", timeout="2s")
    assert job.conclusion == "failure"
    assert {name: status for name, status in statuses.items() if status != "pass"} == {
        "matmul float32 64 128 32": "mismatch",
        "softmax float16 4 64": "crash",
        "tanh float32 0": "timeout",
        "sort int64 4 100": "missing-candidate",
    }
    assert "| grads.b |" in job.summary


def test_a_different_seed_is_no_accuracy_error(act, repository):
    job, statuses = run_example(act, repository, seed=1)
    assert (job.conclusion, set(statuses.values())) == ("failure", {"inputs-differ"})


def test_a_shared_directory_needs_no_artifact_and_has_no_size_limit(worker, repository, tmp_path):
    repository.commit_example("cross-device")
    same = {
        "function": "ops.py:run",
        "cases": "cases.txt",
        "python": sys.executable,
        "max_size": "1kB",
    }
    shared = {"reference_dir": str(tmp_path / "shared"), "upload": False, **same}

    job = worker.run(
        action("compare-outputs", id="a", mode="upload", **shared),
        action("compare-outputs", id="b", mode="download", **shared),
        action("compare-outputs", id="too-large", mode="upload", **same),
    )

    assert job.steps["b"].outputs["passed"] == "true"
    assert "over the max-size" in job.messages("error")
    assert not list(worker.artifacts.glob("*"))
