"""Every name that a workflow, a script or a suite can depend on, with its default."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import yaml

from generate.declarations import commands, default_text, options
from generate.reference import suite_keys
from ghbench.cli.declaration import REQUIRED
from ghbench.readers.formats import FORMATS
from ghbench.suite.placeholders import LAUNCH_PLACEHOLDERS
from ghbench.suite.schema import Benchmark, Suite


def interface(manifests: Mapping[Path, str]) -> set[str]:
    return {
        *(line for folder, text in manifests.items() for line in _action(folder, text)),
        *(line for name in commands() for line in _command(name)),
        *(f"suite {key} = {default}".strip() for key, default, _ in suite_keys(Suite)),
        *(f"benchmark {key} = {default}".strip() for key, default, _ in suite_keys(Benchmark)),
        *(f"placeholder {name}" for name in LAUNCH_PLACEHOLDERS),
        *(f"format {name}" for name in FORMATS),
    }


def snapshot(earlier: str, manifests: Mapping[Path, str]) -> str:
    """It only grows, so that a test sees what has gone."""
    return "".join(f"{line}\n" for line in sorted({*earlier.splitlines(), *interface(manifests)}))


def _action(folder: Path, text: str) -> Iterator[str]:
    action = yaml.safe_load(text)
    for name, each in action["inputs"].items():
        yield f"action {folder} input {name} = {each.get('default', '')}".strip()
    yield from (f"action {folder} output {name}" for name in action["outputs"])


def _command(command: str) -> Iterator[str]:
    places = 0
    for option in options(command):
        places += option.positional
        name = f"argument {places}" if option.positional else f"--{option.name}"
        start = f"command {command} {name}"
        yield f"{start} = {default_text(option)}".strip()
        yield from (f"{start} takes {choice}" for choice in option.choices)
        yield from [f"{start} repeats"] * option.repeats
        yield from [f"{start} is optional"] * (option.default is not REQUIRED and option.positional)
        yield from [f"{start} from ${option.envvar}"] * bool(option.envvar)
