"""A draft as a suite file and a workflow."""

import json
import textwrap
from typing import Any

import yaml

from ghbench import __version__
from ghbench.scaffold.draft import Draft

_MAJOR = f"v{__version__.partition('.')[0]}"
_SCHEMA = f"https://raw.githubusercontent.com/ghbench/ghbench/{_MAJOR}/docs/schemas/suite.json"
_CHECKOUT = "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1"

_WORKFLOW = """\
name: Benchmarks

on:
  push:
    branches: [{branch}]
  pull_request:

permissions: {{}}

jobs:
  # Measures the pull request against its base. A fork's code stays off this runner.
  pull-request:
    if: github.event.pull_request.head.repo.full_name == github.repository
{place}
    permissions:
      contents: read
      pull-requests: write # for the comment
{steps}
        with:
          fail-on: regression
          max-time: 30m
          # This job's token cannot push, so the dashboard's tab of pull requests stays empty.
          # To fill it, remove the next line and give the job `contents: write`.
          record: false

  trunk:
    if: github.event_name == 'push'
{place}
    permissions:
      contents: write # the history is kept on the branch ghbench-data
      pull-requests: read # for the accept label of a merged pull request
{steps}
"""
_STEPS = """\
    steps:
      - uses: {checkout}
        with:
          persist-credentials: false
{own}      - uses: ghbench/ghbench@{major}"""
_DEPLOY = """\
      - uses: ghbench/ghbench/actions/publish-docs@{major}
        if: ${{{{ !cancelled() }}}}
        with:
          record: false
          standalone: true
          deploy: true
          deploy-dir: benchmarks
"""


class _Dumper(yaml.SafeDumper):
    """Writes YAML as people do: lists indented, scripts as blocks, and no aliases."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def suite_text(draft: Draft, leases_gpu: bool) -> str:
    python = {"python": {"install": list(dict.fromkeys(draft.install))}} if draft.install else {}
    defaults = {"repeat": 3, "timeout": "30m", **({"gpus": 1} if leases_gpu else {})}
    harness = {"harness": draft.harness} if draft.harness else {}
    content = python | harness | {"defaults": defaults, "benchmarks": draft.benchmarks}
    return f"# yaml-language-server: $schema={_SCHEMA}\n{_yaml(content)}"


def workflow_text(draft: Draft, branch: str, deploy: bool) -> str:
    place = {"runs-on": draft.runs_on or "self-hosted"}
    place |= {"container": draft.container} if draft.container else {}
    own = _yaml(draft.steps, 6) if draft.steps else ""
    steps = _STEPS.format(checkout=_CHECKOUT, own=own, major=_MAJOR)
    text = _WORKFLOW.format(branch=json.dumps(branch), place=_yaml(place, 4).rstrip(), steps=steps)
    return text + _DEPLOY.format(major=_MAJOR) * deploy


def _yaml(content: object, indent: int = 0) -> str:
    text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
    return textwrap.indent(text, " " * indent)
