"""Fills the marked regions of an action.yml: its inputs, and the variables that carry them."""

import re
import textwrap

import yaml

from generate.declarations import default_text, description, options
from ghbench.cli.declaration import Option

_REGION = re.compile(
    r"^(?P<start>(?P<indent> *)# generated (?P<kind>inputs|env): (?P<commands>[^\n]*)\n)"
    r".*?^(?P<end> *# end generated\n)",
    re.MULTILINE | re.DOTALL,
)


def filled(manifest: str) -> str:
    return _REGION.sub(_fill, manifest)


def _fill(region: re.Match[str]) -> str:
    inputs: dict[str, Option] = {}
    for command in region["commands"].split(", "):
        for option in options(command):
            if option.in_action:
                inputs.setdefault(option.name, option)
    content: dict[str, object]
    if region["kind"] == "inputs":
        content = {name: _input(option) for name, option in inputs.items()}
    else:
        content = {
            each.input_variable: f"${{{{ inputs.{name} }}}}" for name, each in inputs.items()
        }
    text = yaml.safe_dump(content, sort_keys=False, width=88, allow_unicode=True)
    return region["start"] + textwrap.indent(text, region["indent"]) + region["end"]


def _input(option: Option) -> dict[str, str]:
    entry = {"description": description(option) + (" One per line." if option.repeats else "")}
    if default := option.action_default or default_text(option):
        entry["default"] = default
    return entry
