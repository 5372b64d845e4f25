"""What can be known about the actions and workflows without running them."""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
import yaml
from doc_samples import STEPS_IN_DOCS, WORKFLOWS_IN_DOCS
from rig.tools import ROOT, tools

from ghbench.model.base import slug

ACTIONS = [ROOT / "action.yml", *sorted(ROOT.glob("actions/*/action.yml"))]
WORKFLOWS = [*sorted(ROOT.glob("examples/*/workflow*.yml")), *ROOT.glob(".github/workflows/*.yml")]


@pytest.fixture
def workflows(tmp_path):
    """With those in the docs."""
    in_docs = [tmp_path / f"{slug(name)}.yml" for name in WORKFLOWS_IN_DOCS]
    for path, text in zip(in_docs, WORKFLOWS_IN_DOCS.values(), strict=True):
        path.write_text(text, encoding="utf-8")
    return [*WORKFLOWS, *in_docs]


# A user follows our major version. Anything else is pinned to a commit.
ZIZMOR_SETTINGS = """
rules:
  self-repository: {disable: true}  # actionlint, act and older runners reject `$/`
  unpinned-uses:
    config:
      policies: {"ghbench/ghbench/*": ref-pin, "*": hash-pin}
"""


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(ROOT)))


def load(path):
    return yaml.safe_load(path.read_bytes())


def assert_accepts(*command):
    finished = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr


@pytest.mark.slow
def test_githubs_parser_accepts_every_action_and_workflow(workflows):
    assert_accepts("node", tools() / "node/parse-workflows.cjs", *ACTIONS, *workflows)


@pytest.mark.slow
def test_actionlint_accepts_every_workflow(workflows):
    programs = tools() / "bin"
    assert_accepts(programs / "actionlint", f"-shellcheck={programs}/shellcheck", *workflows)


@pytest.mark.slow
def test_zizmor_accepts_every_action_and_workflow(tmp_path, workflows):
    settings = tmp_path / "zizmor.yml"
    settings.write_text(ZIZMOR_SETTINGS)
    zizmor = Path(sys.executable).with_name("zizmor")
    options = ["--offline", "--strict-collection", f"--config={settings}"]
    assert_accepts(zizmor, *options, *ACTIONS, *workflows)


def test_a_workflow_gives_our_actions_only_inputs_that_they_have(workflows):
    steps = [
        step for path in workflows for job in load(path)["jobs"].values() for step in job["steps"]
    ]
    for step in [*steps, *STEPS_IN_DOCS]:
        if ours := re.fullmatch(r"(?:ghbench/ghbench|\.)/?([^@]*)(?:@v1)?", step.get("uses", "")):
            assert set(step.get("with", {})) <= set(load(ROOT / ours[1] / "action.yml")["inputs"])


def test_a_third_party_action_has_one_pin_everywhere():
    copies = [*ROOT.glob("docs/*.md"), ROOT / "README.md", ROOT / "src/ghbench/scaffold/texts.py"]
    pins = defaultdict(dict)
    for path in [*ACTIONS, *WORKFLOWS, *copies]:
        for name, pin in re.findall(r"(?<![\w/])(actions/[\w-]+)@(\w+)", path.read_text("utf-8")):
            pins[name].setdefault(pin, []).append(str(path.relative_to(ROOT)))
    assert "actions/checkout" in pins
    assert {name: users for name, users in pins.items() if len(users) > 1} == {}


def test_the_root_action_fits_the_marketplace():
    action = load(ROOT / "action.yml")
    assert len(action["description"]) <= 125
    assert set(action["branding"]) == {"icon", "color"}


@each(ACTIONS)
def test_an_action_reads_exactly_the_inputs_that_it_declares(path):
    """No linter sees a misspelt input, and the runner reads it as empty."""
    action = load(path)
    read = set(re.findall(r"\binputs\.([\w-]+)", yaml.dump(action["runs"], width=sys.maxsize)))
    assert read == set(action["inputs"])
