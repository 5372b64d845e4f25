"""compare, plot and publish-docs, and the root action, which does their work in one step."""

import csv
import html
import io
import json

import pytest
from rig.steps import action, reporting, suite
from rig.trigger import Trigger

pytestmark = pytest.mark.slow

PNG = b"\x89PNG"
MKDOCS = {"mkdocs.yml": "site_name: Project\n", "docs/index.md": "# Project\n"}


def test_compare_shows_the_change_from_what_publish_docs_recorded(worker, repository):
    repository.commit(suite({"kept": reporting(2), "dropped": reporting(1)}))
    first = worker.run(action("run-bench"), action("publish-docs"))
    main = repository.commit(suite({"kept": reporting(3), "added": reporting(1)}))

    job = worker.run(action("run-bench"), action("compare"), trigger=Trigger(run_id=1002))

    assert (first.conclusion, job.conclusion) == ("success", "success")
    assert "+50.0%" in job.summary
    outputs = job.steps["compare"].outputs
    assert "1 new, 1 removed" in outputs["headline"]
    assert outputs["passed"] == "true"
    assert repository.branches == {"main", "ghbench-data"}
    assert repository.head() == main


def test_the_root_action_records_a_run_that_fails_the_gate(worker, repository):
    repository.commit(suite({"good": reporting(2), "bad": {"run": "exit 1"}}))

    job = worker.run(action())

    assert job.conclusion == "failure"
    assert "1 case failed" in job.messages("error")
    assert job.steps["ci"].outputs["passed"] == "false"
    assert "ghbench-data" in repository.branches
    assert list(worker.artifacts.glob("*/run.json"))


def test_a_pull_request_publishes_nothing(worker, repository):
    base = repository.commit(MKDOCS | suite({"step": reporting(2)}))
    head = repository.commit(suite({"step": reporting(1)}), branch="faster")
    repository.git("update-ref", "refs/pull/7/merge", head)
    sides = {"base": {"ref": "main", "sha": base}, "head": {"ref": "faster", "sha": head}}
    trigger = Trigger("pull_request", {"pull_request": {"number": 7, **sides}}, "refs/pull/7/merge")
    publish = action("publish-docs", docs_dir="docs/benchmarks", commit=True, deploy=True)

    job = worker.run(action("run-bench"), publish, trigger=trigger)

    assert job.conclusion == "success"
    assert (repository.head("main"), repository.head("faster")) == (base, head)
    assert "gh-pages" not in repository.branches


def test_odd_names_stay_text_through_every_action(worker, repository):
    odd = 'größe 日本 "a" it\'s | ::warning::x $(id)'
    benchmark = {"run": "printf %s {{ mode }} > seen.txt; echo 2", "results": "stdout"}
    repository.commit(MKDOCS | suite({odd: benchmark | {"matrix": {"mode": [odd]}}}))

    job = worker.run(
        action("run-bench", testbed=odd, output="out $(id)"),
        action("merge-metrics"),
        action("compare"),
        action("plot", output="my $(id).png", title=odd),
        action("publish-docs", docs_dir="docs/bench marks", commit=True),
        matrix={"runner": odd},
    )

    assert job.conclusion == "success"
    assert job.annotations == []
    assert (worker.workspace / "seen.txt").read_text() == odd
    assert (worker.workspace / "my $(id).png").read_bytes().startswith(PNG)
    (result,) = json.loads((worker.workspace / "ghbench-out/run.json").read_bytes())["results"]
    assert (result["benchmark"], result["params"], result["testbed"]) == (odd, {"mode": odd}, odd)
    rows = [line.split("|") for line in job.summary.splitlines() if line.startswith("| größe")]
    assert len(rows) >= 3  # measured, merged, compared
    assert all(odd in html.unescape(row[1]).replace("\u200b", "") for row in rows)
    (table,) = (name for name in repository.files() if name.endswith(".csv"))
    (row,) = csv.DictReader(io.StringIO(repository.read("main", table).decode("utf-8-sig")))
    assert row["benchmark"] == odd
