"""The workflows that `ghbench init` writes, and our own, as they are."""

import subprocess

import pytest
from adoptable import OLD_ACTION, PYTEST, lay_out
from rig.tools import ROOT, export_actions, tools
from rig.trigger import Trigger

from ghbench.files import read_tree

pytestmark = pytest.mark.slow


@pytest.fixture
def adopt(ghbench, repository, tmp_path):
    def commit(files, *options):
        lay_out(folder := tmp_path / "new", files)
        ghbench("init", *options, cwd=folder)
        workflow = folder / ".github/workflows/ghbench.yml"
        subprocess.run([tools() / "bin/actionlint", workflow], check=True)
        repository.commit({name: content.decode() for name, content in read_tree(folder).items()})

    return commit


def test_a_pytest_project_is_recorded_and_deployed(adopt, act, repository):
    adopt(PYTEST, "--deploy")
    pages_off = {"repository": {"default_branch": "main", "has_pages": False}}

    [(name, job)] = act.run("ghbench.yml", Trigger(payload=pages_off)).items()

    assert (name, job.conclusion) == ("trunk", "success")
    assert "test_work" in job.summary
    assert "benchmarks/dashboard/app.js" in repository.files("gh-pages")
    assert "gh api repos/acme/project/pages -f 'source[branch]=gh-pages'" in job.messages("warning")


def test_a_pull_request_is_gated_with_a_token_that_cannot_push(adopt, act, repository, api):
    adopt(OLD_ACTION)
    worse = OLD_ACTION["perf/bench.py"].replace(" int(", " -21 + int(")
    head = {"ref": "change", "sha": repository.commit({"perf/bench.py": worse}, "change")}
    payload = {"number": 7, "head": head | {"repo": {"full_name": "acme/project"}}}
    ref = repository.merge_ref(7, "change")

    trigger = Trigger("pull_request", {"pull_request": payload}, ref, api_url=api.url)
    [job] = act.run("ghbench.yml", trigger).values()

    assert (job.conclusion, job.messages("warning")) == ("failure", "")
    assert "1 regression" in api.comments_on(7)[0]["body"]
    assert "ghbench-data" not in repository.branches


def test_ghbench_measures_itself_and_deploys_its_manual(act, repository, tmp_path):
    checkout = export_actions(repository.check_out(tmp_path / "checkout"))
    parts = ["ghbench.yml", "mkdocs.yml", "docs", ".github"]
    subprocess.run(["cp", "-r", *(ROOT / part for part in parts), checkout], check=True)

    [job] = act.run("benchmarks.yml", checkout=checkout).values()

    assert (job.conclusion, job.annotations) == ("success", [])
    assert {"suite/index.html", "benchmarks/dashboard/app.js"} <= repository.files("gh-pages")
    assert b"read-csv" in repository.read("gh-pages", "benchmarks/results.csv")
