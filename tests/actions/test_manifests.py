"""What can be known about the actions and workflows without running them."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from rig.tools import ROOT, tools

ACTIONS = [ROOT / "action.yml", *sorted(ROOT.glob("actions/*/action.yml"))]
WORKFLOWS = [*sorted(ROOT.glob("examples/*/workflow*.yml")), *ROOT.glob(".github/workflows/*.yml")]
# A user follows our major version. Anything else is pinned to a commit.
ZIZMOR_SETTINGS = """
rules:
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
def test_githubs_parser_accepts_every_action_and_workflow():
    assert_accepts("node", tools() / "node/parse-workflows.cjs", *ACTIONS, *WORKFLOWS)


@pytest.mark.slow
def test_actionlint_accepts_every_workflow():
    programs = tools() / "bin"
    assert_accepts(programs / "actionlint", f"-shellcheck={programs}/shellcheck", *WORKFLOWS)


@pytest.mark.slow
def test_zizmor_accepts_every_action_and_workflow(tmp_path):
    settings = tmp_path / "zizmor.yml"
    settings.write_text(ZIZMOR_SETTINGS)
    zizmor = Path(sys.executable).with_name("zizmor")
    options = ["--offline", "--strict-collection", f"--config={settings}"]
    assert_accepts(zizmor, *options, *ACTIONS, *WORKFLOWS)


@each(WORKFLOWS)
def test_a_workflow_gives_our_actions_only_inputs_that_they_have(path):
    for step in (step for job in load(path)["jobs"].values() for step in job["steps"]):
        if ours := re.fullmatch(r"ghbench/ghbench/?(.*)@v1", step.get("uses", "")):
            assert set(step.get("with", {})) <= set(load(ROOT / ours[1] / "action.yml")["inputs"])


@each(ACTIONS)
def test_an_action_reads_exactly_the_inputs_that_it_declares(path):
    """No linter sees a misspelt input, and the runner reads it as empty."""
    action = load(path)
    read = set(re.findall(r"\binputs\.([\w-]+)", yaml.dump(action["runs"], width=sys.maxsize)))
    assert read == set(action["inputs"])
