"""`ghbench publish --deploy`, against a real remote."""

import subprocess
import sys

import pytest
from git_remotes import git
from support import save

pytestmark = pytest.mark.slow


def test_what_others_keep_on_gh_pages_survives_each_deploy(team):
    theirs = {"CNAME": "docs.example.com", "dev/bench/data.js": "[]", "assets/logo.txt": "logo"}
    first = team.push("gh-pages", theirs)
    team.record(1)
    (team.checkout / "docs/old.md").write_text("# Old")
    team.publish("--deploy")
    assert {".nojekyll", "index.html", "old/index.html"} <= team.paths("gh-pages")

    team.push("gh-pages", {"coverage/index.html": "99%"})
    team.record(2)
    (team.checkout / "docs/old.md").unlink()
    team.publish("--deploy")
    for path, text in (theirs | {"coverage/index.html": "99%"}).items():
        assert team.read("gh-pages", path) == text
    assert "old/index.html" not in team.paths("gh-pages")
    assert "2222222" in team.read("gh-pages", "benchmarks/index.html")
    assert git(team.remote, "merge-base", first, "gh-pages") == first


def test_it_takes_over_from_mkdocs_gh_deploy(team):
    deploy = [sys.executable, "-m", "mkdocs", "gh-deploy"]
    subprocess.run(deploy, cwd=team.checkout, check=True, capture_output=True)
    team.record(1)
    team.publish("--deploy")
    assert "benchmarks/" in team.read("gh-pages", "index.html")


def test_another_site_is_not_overwritten_and_a_folder_fits_beside_it(team):
    theirs = team.push("gh-pages", {"index.html": "Our site", "_config.yml": "title: Jekyll"})
    team.record(1)
    refusal = team.publish("--standalone", "--deploy", expect=2)
    assert "holds index.html" in refusal
    assert "--deploy-dir" in refusal
    assert team.tip("gh-pages") == theirs
    team.publish("--standalone", "--deploy", "--deploy-dir", "/perf/")
    assert "perf/index.html" in team.paths("gh-pages")
    outside = {path for path in team.paths("gh-pages") if not path.startswith("perf/")}
    assert outside == {"index.html", "_config.yml"}


def test_a_project_that_does_not_build_publishes_nothing(team):
    team.record(1)
    (team.checkout / "mkdocs.yml").write_text("site_name: Tracer\nplugins: [not-installed]\n")
    before = team.branches()
    said = team.publish("--commit", "--deploy", expect=2)
    assert "not-installed" in said
    assert "--build-command" in said
    assert team.branches() == before


def test_a_build_command_makes_the_site_and_never_sees_the_token(team):
    team.record(1)
    command = 'cp docs/benchmarks/index.md "$GHBENCH_SITE_DIR"; env > "$GHBENCH_SITE_DIR/env"'
    team.publish("--deploy", "--build-command", command, env={"GITHUB_TOKEN": "write-token"})
    assert "1111111" in team.read("gh-pages", "index.md")
    assert "write-token" not in team.read("gh-pages", "env")


def test_the_answer_to_a_request_deploys_trunks_page_with_the_pull_request(team):
    team.record(1)
    save(team.record(2, trunk=False, pr={"number": 7}), team.checkout / "ghbench-out/run.json")
    job = team.job(2, issue={"number": 7, "pull_request": {}})
    job |= {"GITHUB_EVENT_NAME": "issue_comment", "GITHUB_SHA": "0" * 40}
    assert "Nothing was committed or deployed" in team.publish("--deploy", env=job)

    main = team.tip("main")
    team.publish("--deploy", "--commit", env=job | {"GITHUB_SHA": main})
    assert "1111111" in team.read("gh-pages", "benchmarks/index.html")
    assert "2222222" in team.read("gh-pages", "benchmarks/dashboard/data/prs/7.js")
    assert team.tip("main") == main


def test_the_page_of_an_excluded_run_is_replaced_by_an_older_one(team, ghbench):
    team.record(1)
    team.record(2)
    team.publish("--standalone", "--deploy")
    ghbench("history", "exclude", "2", "--reason=hot", "--history", team.history)
    team.publish("--standalone", "--deploy")
    assert "1111111" in team.read("gh-pages", "index.html")
