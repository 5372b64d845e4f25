import subprocess

import pytest
from support import result, run, save

from ghbench.app.job import Job
from ghbench.app.store import Store, Trunk, remote_of, why_not_trunk
from ghbench.model.run import PullRequest, Shard

PR = PullRequest(number=7)


@pytest.mark.parametrize(
    ("fields", "flags", "is_trunk"),
    [
        ({"branch": "main"}, {}, True),
        ({"branch": "topic"}, {}, False),
        ({"branch": "topic"}, {"default_branch": "topic"}, True),
        ({"branch": "main", "pr": PR}, {"trunk": True}, False),
        ({"branch": "main", "dirty": True, "run_id": "local-1"}, {}, False),
        ({"branch": "main", "dirty": True, "run_id": "1001"}, {}, True),
        ({"shards": [Shard(name="a", overrides={"x": "1"})]}, {}, False),
        ({"shards": [Shard(name="a", overrides={"x": "1"})]}, {"trunk": True}, True),
    ],
)
def test_which_runs_make_the_trunk(fields, flags, is_trunk):
    assert (why_not_trunk(Job(), Trunk(**flags), run(result(), **fields)) is None) == is_trunk


def test_recording_twice_changes_nothing(ghbench, tmp_path):
    save(run(result(), run_id="1"), tmp_path / "run.json")

    assert "Recorded 1 shard" in ghbench("record", "run.json", "--history", "h").stdout
    assert "Nothing new" in ghbench("record", "run.json", "--history", "h").stdout


@pytest.mark.parametrize(("pr", "status"), [(PR, 0), (None, 3)])
def test_only_a_pull_request_gets_by_without_being_recorded(ghbench, tmp_path, pr, status):
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "remote"], check=True)
    hook = tmp_path / "remote/hooks/pre-receive"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    save(run(result(), run_id="1", pr=pr), tmp_path / "run.json")

    finished = ghbench("record", "run.json", "--history-remote", "remote", expect=status)

    assert ("was not recorded" in finished.stderr) == bool(pr)


@pytest.mark.parametrize(
    ("url", "own_token", "sent"),
    [
        ("https://github.com/acme/data", None, "workflow's"),
        ("https://github.com.example.invalid/acme/data", None, None),
        ("https://example.invalid/acme/data", "own", "own"),
    ],
)
def test_the_workflows_token_is_for_github_alone(url, own_token, sent):
    store = Store(history_remote=url, history_token=own_token)
    assert remote_of(Job(token="workflow's"), store).token == sent
