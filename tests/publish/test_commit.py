"""`ghbench publish --commit`, against a real remote."""

import shutil

import pytest
from git_remotes import git, served
from support import result, save

pytestmark = pytest.mark.slow

PAGE = "docs/benchmarks/index.md"
RUN_FILE = "ghbench-out/run.json"
PULL_REQUEST = {"number": 7, "head": {"ref": "faster", "repo": {"full_name": "team/tracer"}}}


def test_the_bot_commits_only_its_files_on_top_of_a_moved_branch(team):
    team.record(1)
    (team.checkout / "docs/index.md").write_text("an edit")
    (team.checkout / "staged").write_text("staged")
    git(team.checkout, "add", "staged")
    (team.checkout / "docs/benchmarks").mkdir()
    (team.checkout / "docs/benchmarks/draft.md").write_text("a draft")
    head = git(team.checkout, "rev-parse", "HEAD")
    moved = team.push("main", {"docs/benchmarks/method.md": "How we measure"})

    team.publish("--commit", env=team.job(1))

    parent, author, committer, subject = git(
        team.remote, "log", "-1", "--format=%P%n%an%n%cn%n%s", "main"
    ).splitlines()
    assert (parent, author, committer) == (moved, "github-actions[bot]", "github-actions[bot]")
    assert subject == "Update the benchmarks of 1111111 [skip ci]"
    changed = git(team.remote, "diff", "--name-only", moved, "main").splitlines()
    manifest, figure, *rest = (path.removeprefix("docs/benchmarks/") for path in changed)
    assert (manifest, rest) == (".ghbench-files.json", ["index.md", "results.csv"])
    assert figure.startswith("figures/")
    assert git(team.checkout, "rev-parse", "HEAD") == head
    assert git(team.checkout, "diff", "--cached", "--name-only") == "staged"
    assert team.tip("main") in (team.folder / "output").read_text()
    assert "Committed the page" in (team.folder / "step_summary").read_text()


def test_no_change_means_no_commit_and_no_deploy(team):
    team.record(1)
    team.publish("--commit", "--deploy")
    before = team.branches()
    git(team.checkout, "clean", "-fdx")
    assert team.publish("--commit", "--deploy").count("it is up to date") == 2
    assert team.branches() == before


def test_a_figure_that_is_no_longer_drawn_is_deleted(team):
    team.record(1, result(), result(metric="memory", unit="B"))
    team.publish("--commit")
    assert sum(path.endswith(".svg") for path in team.paths("main")) == 2
    team.publish("--commit", "--metric", "time")
    (kept,) = (path for path in team.paths("main") if path.endswith(".svg"))
    assert list(team.checkout.rglob("*.svg")) == [team.checkout / kept]


def test_a_slow_job_does_not_replace_a_newer_page(team):
    team.record(1)
    slow = shutil.copytree(team.history, team.folder / "as-the-slow-job-read-it")
    team.record(2)
    team.publish("--commit")
    newer, team.history = team.tip("main"), slow
    assert "it shows a newer run" in team.publish("--commit")
    assert team.tip("main") == newer


def test_a_colleagues_page_is_not_overwritten(team):
    team.record(1)
    theirs = team.push("main", {PAGE: "# Written by hand"})
    assert "holds index.md, which ghbench did not write" in team.publish("--commit", expect=2)
    assert team.tip("main") == theirs


def test_the_token_decides_whether_the_commit_lands(team):
    team.record(1)
    with served(team.remote) as server:
        git(team.checkout, "remote", "set-url", "origin", server.url)
        github = {"GITHUB_SERVER_URL": server.url.rpartition("/")[0]}
        refusal = team.publish("--commit", env=github | {"GITHUB_TOKEN": "read-token"}, expect=3)
        assert "contents: write" in refusal
        assert "read-token" not in refusal
        team.publish("--commit", env=github | {"GITHUB_TOKEN": "write-token"})
    assert PAGE in team.paths("main")


@pytest.mark.parametrize("found", ["its own run", "trunk's run", "no run"])
def test_a_pull_request_publishes_nothing(team, found):
    own = team.record(2, trunk=False, pr={"number": 7}, branch="faster")
    if found == "its own run":
        save(own, team.checkout / RUN_FILE)
    if found == "trunk's run":
        team.record(1)
    before = team.branches()
    said = team.publish("--commit", "--deploy", env=team.job(2, pull_request=PULL_REQUEST))
    assert "Nothing was committed or deployed, since this is pull request 7" in said
    assert team.branches() == before


def test_publish_pr_commits_the_pull_requests_run_to_its_own_branch(team):
    git(team.remote, "branch", "faster", "main")
    main, job = team.tip("main"), team.job(2, pull_request=PULL_REQUEST)
    save(team.record(1), team.checkout / RUN_FILE)  # left by an earlier job
    assert RUN_FILE in team.publish("--commit", "--publish-pr", env=job, expect=2)
    save(team.record(2, trunk=False, pr={"number": 7}, branch="faster"), team.checkout / RUN_FILE)
    team.publish("--commit", "--publish-pr", env=job)
    assert team.tip("main") == main
    assert "2222222" in team.read("faster", PAGE)


def test_another_branchs_run_is_committed_to_that_branch(team):
    team.record(1)
    team.record(2, trunk=False, branch="next")
    git(team.remote, "branch", "next", "main")
    team.publish("--commit", env=team.job(2))
    assert "2222222" in team.read("next", PAGE)
    assert PAGE not in team.paths("main")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--docs-branch", "typo"], "There is no branch 'typo'"),
        (["--docs-dir", "../elsewhere"], "which is outside"),
        (["--standalone"], "--commit needs --docs-dir"),
    ],
)
def test_a_commit_with_no_place_is_refused(team, arguments, message):
    team.record(1)
    before = team.branches()
    assert message in team.publish("--commit", *arguments, expect=2)
    assert team.branches() == before
