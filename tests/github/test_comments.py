import pytest
import responses
from responses import DELETE, GET, PATCH, POST

from ghbench.errors import MachineError
from ghbench.github import api as api_module
from ghbench.github import context
from ghbench.github.comments import Note, keep_comment, merged_with_label

API = "https://api.example.invalid:443"
ISSUES = f"{API}/repos/a/b/issues"
COMMENTS = f"{ISSUES}/7/comments"
NOTE = Note("suite", "the verdict", (5, 1))


def stored(id, body, kind="Bot"):
    url = f"{ISSUES}/comments/{id}"
    return {
        "id": id,
        "url": url,
        "html_url": f"#{id}",
        "body": body,
        "user": {"login": "x", "type": kind},
    }


@pytest.fixture
def github(monkeypatch):
    for name, value in {"ACTIONS": "true", "REPOSITORY": "a/b", "API_URL": API}.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)
    monkeypatch.setattr(api_module, "BACKOFF_SECONDS", 0)
    with responses.RequestsMock() as mock:
        yield mock


def keep(note=NOTE):
    return keep_comment(api_module.Api(context.current(), "token"), 7, note)


def methods(github):
    return [call.request.method for call in github.calls]


def test_its_comment_is_found_on_a_later_page_and_an_imitation_is_passed_over(github):
    older = Note("suite", "old", (4, 9)).body
    first_page = [stored(1, older, "User"), stored(2, Note("other suite", "").body)]
    github.add(GET, COMMENTS, json=first_page, headers={"Link": f'<{COMMENTS}?page=2>; rel="next"'})
    github.add(GET, COMMENTS, json=[stored(3, older)])
    github.add(GET, f"{API}/user", status=403, json={"message": "Resource not accessible"})
    edit = github.add(PATCH, f"{ISSUES}/comments/3", json=stored(3, NOTE.body))
    assert keep() == "#3"
    assert "the verdict" in edit.calls[0].request.body


@pytest.mark.parametrize("order", [(6, 1), (5, 2)])
def test_an_older_run_never_overwrites_a_newer_one(github, order):
    github.add(GET, COMMENTS, json=[stored(1, Note("suite", "newer", order).body)])
    keep()
    assert methods(github) == ["GET"]


def test_a_502_after_a_post_that_worked_makes_no_second_comment(github):
    github.add(GET, COMMENTS, json=[])
    github.add(POST, COMMENTS, status=502)
    github.add(GET, COMMENTS, json=[stored(1, NOTE.body)])
    assert keep() == "#1"
    assert methods(github) == ["GET", "POST", "GET"]


@pytest.mark.parametrize("status", [403, 429])
def test_a_rate_limit_is_waited_out(github, status):
    limit = {
        "json": {"message": "You have exceeded a secondary rate limit"},
        "headers": {"Retry-After": "0"},
    }
    github.add(GET, COMMENTS, status=429, **limit)
    github.add(GET, COMMENTS, json=[])
    github.add(POST, COMMENTS, status=status, **limit)
    github.add(POST, COMMENTS, status=201, json=stored(1, NOTE.body))
    assert keep() == "#1"
    assert methods(github).count("POST") == 2


def test_a_rate_limit_that_lasts_is_given_up_at_once(github):
    github.add(GET, COMMENTS, json=[])
    github.add(
        POST, COMMENTS, status=429, json={"message": "Slow down"}, headers={"Retry-After": "3600"}
    )
    with pytest.raises(MachineError, match="429, Slow down"):
        keep()


def test_of_two_jobs_that_post_at_once_the_second_withdraws(github):
    github.add(GET, COMMENTS, json=[])
    github.add(POST, COMMENTS, status=201, json=stored(2, NOTE.body))
    github.add(GET, COMMENTS, json=[stored(1, NOTE.body), stored(2, NOTE.body)])
    github.add(DELETE, f"{ISSUES}/comments/2", status=204)
    assert keep() == "#1"


def test_a_read_only_token_is_told_the_permission(github):
    github.add(GET, COMMENTS, json=[])
    github.add(
        POST, COMMENTS, status=403, json={"message": "Resource not accessible by integration"}
    )
    with pytest.raises(MachineError, match="pull-requests: write"):
        keep()
    assert methods(github) == ["GET", "POST"]


@pytest.mark.parametrize(("commit", "number"), [("merge", 7), ("mention", None)])
def test_a_merged_pull_request_is_found_without_its_merge_commit_sha(github, commit, number):
    pulls = [
        {"number": 9, "merged_at": None, "labels": [{"name": "accept"}]},
        {"number": 8, "merged_at": "2026-01-05T03:00:00Z", "labels": []},
        {"number": 7, "merged_at": "2026-01-05T03:00:00Z", "labels": [{"name": "Accept"}]},
    ]
    events = [
        {"event": "referenced", "commit_id": "mention"},
        {"event": "merged", "commit_id": "merge"},
    ]
    github.add(GET, f"{API}/repos/a/b/pulls", json=pulls)
    github.add(GET, f"{ISSUES}/7/events", json=events)
    api = api_module.Api(context.current(), "token")
    assert merged_with_label(api, "accept", {commit}) == number
