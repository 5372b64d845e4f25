"""The manual builds, and what it shows is valid. tests/actions checks its workflows."""

import json
import re
import shlex
import subprocess
import sys

import click
import jsonschema
import pytest
import yaml
from doc_samples import COMMANDS_IN_DOCS, SUITES_IN_DOCS, WORKFLOWS_IN_DOCS
from support import ROOT

from ghbench.app.job import Job
from ghbench.cli.main import command_line
from ghbench.suite.cases import expand_suite
from ghbench.suite.document import parse_document

SUITE_FILES = [ROOT / "ghbench.yml", *sorted(ROOT.glob("examples/*/ghbench.yml"))]
SUITES = SUITES_IN_DOCS | {str(p.relative_to(ROOT)): p.read_text("utf-8") for p in SUITE_FILES}
EDITOR = jsonschema.Draft202012Validator(
    json.loads((ROOT / "docs/schemas/suite.json").read_bytes())
)


@pytest.mark.parametrize("name", SUITES)
def test_a_suite_is_valid_for_ghbench_and_for_an_editor(name):
    assert expand_suite(parse_document(name, SUITES[name]), {}, {}).cases
    EDITOR.validate(yaml.safe_load(SUITES[name]))


@pytest.mark.parametrize(
    "keys", ["repaet: 3", "repeat: often", "results: {bettr: lower}", "metrics: {a: {better: up}}"]
)
def test_an_editor_marks_a_mistake(keys):
    assert not EDITOR.is_valid(yaml.safe_load(f"benchmarks: {{a: {{run: x, {keys}}}}}"))


@pytest.mark.parametrize("line", COMMANDS_IN_DOCS)
def test_a_command_has_the_options_that_it_is_shown_with(line):
    command, words = command_line(Job()), shlex.split(line, comments=True)
    while isinstance(command, click.Group):
        command = command.get_command(click.Context(command), words.pop(0))
    assert command.make_context(command.name, words).params


@pytest.mark.slow
def test_the_manual_builds_with_no_broken_link(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr


def test_the_examples_line_counts_are_true():
    def lines(path):
        return (
            len(re.findall(r"^ *[^#\s]", path.read_text("utf-8"), re.M))
            if path.exists()
            else "none"
        )

    table = (ROOT / "docs/starting.md").read_text("utf-8")
    rows = re.findall(r"^\| \[`([\w-]+)`\]\S+ \|.*\| (\d+) \| (\w+) \|$", table, re.M)
    files = ("workflow.yml", "ghbench.yml")
    assert len(rows) == 5
    assert rows == [(n, *(str(lines(ROOT / "examples" / n / f)) for f in files)) for n, *_ in rows]


def test_a_job_that_judges_may_read_the_accept_label():
    files = sorted(ROOT.glob("examples/*/workflow*.yml"))
    workflows = WORKFLOWS_IN_DOCS | {str(path): path.read_text("utf-8") for path in files}
    may_read = {
        f"{source} {name}": "pull-requests" in job.get("permissions", ())
        for source, text in workflows.items()
        for name, job in yaml.safe_load(text)["jobs"].items()
        if re.search("ghbench/ghbench(/actions/compare)?@", str(job["steps"]))
    }
    assert may_read
    assert may_read == dict.fromkeys(may_read, True)
