"""What the site shows after GitHub's runner has failed, run a job again, or been force-pushed."""

import json

import pytest
from rig.steps import action, suite
from rig.trigger import Trigger

pytestmark = pytest.mark.slow

STEP = suite({"step": {"run": "cat time", "results": "stdout"}}) | {"time": "1 s"}
ALWAYS = {"if": "always()"}


@pytest.fixture
def site(ghbench, repository, tmp_path):
    def read(name):
        remote = f"--history-remote={repository.remote}"
        ghbench("publish", remote, "--site-dir=site")
        return (tmp_path / "site/dashboard" / name).read_text()

    return read


def test_a_job_that_uploads_nothing_is_red_until_it_is_run_again(worker, repository, site):
    repository.commit(STEP)
    gather = [action("merge-metrics", expect=1), action("compare") | ALWAYS]
    gather += [action("publish-docs") | ALWAYS]

    assert worker.run(*gather).conclusion == "failure"
    assert "1 shard missing" in site("badges/status.svg")

    worker.run(action("run-bench"), trigger=Trigger(attempt=2))
    assert worker.run(*gather, trigger=Trigger(attempt=2)).conclusion == "success"
    assert "passed" in site("badges/status.svg")


def test_a_pull_request_that_is_set_back_fails_again_until_it_has_the_label(
    worker, repository, api, site
):
    def check(head, run_id, attempt=1):
        repository.git("update-ref", "refs/heads/change", head)
        payload = {"number": 7, "title": "Tune", "head": {"ref": "change", "sha": head}}
        payload["base"] = {"ref": "main", "sha": repository.head()}
        event = ("pull_request", {"pull_request": payload}, repository.merge_ref(7, "change"))
        trigger = Trigger(*event, run_id, attempt, api.url)
        return worker.run(action(fail_on="regression"), trigger=trigger).conclusion

    def shown():
        [listed] = json.loads(site("data/prs.js").partition(",")[2].removesuffix(");\n"))
        [card] = listed["latest"]["checks"]
        return listed["latest"]["run"]["subject"], card["state"], card["accept_label"]

    repository.commit(STEP)
    assert worker.run(action(), trigger=Trigger(run_id=1000)).conclusion == "success"
    slow, mended = (repository.commit({"time": time}, "change") for time in ("2 s", "1 s"))
    assert [check(slow, 1001), check(mended, 1002), check(slow, 1003)] == [
        "failure",
        "success",
        "failure",
    ]
    assert shown() == ("Tune", "failed", "accept-regression")
    api.labels = ["accept-regression"]
    assert check(slow, 1003, attempt=2) == "success"
    assert shown() == ("Tune", "passed", None)
