"""The reference pages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import yaml
from pydantic import BaseModel

from generate.declarations import commands, default_text, description, options
from ghbench.cli.declaration import REQUIRED, Option
from ghbench.suite.checking import nested_models
from ghbench.suite.schema import Benchmark, Suite


def actions_page(manifests: Mapping[Path, str]) -> str:
    parts = ["An input is the flag of the same name in the action's [command](commands.md)."]
    for folder, text in manifests.items():
        action = yaml.safe_load(text)
        inputs = [
            (n, each.get("default"), each["description"]) for n, each in action["inputs"].items()
        ]
        outputs = [(name, each["description"]) for name, each in action["outputs"].items()]
        parts += [
            f"## {folder.name or 'The root action'}",
            f"`uses: {Path('ghbench/ghbench', folder)}@v1`. {action['description']}",
            _table(["input", "default", "meaning"], inputs),
            _table(["output", "meaning"], outputs),
        ]
    return _page("Actions", parts)


def commands_page() -> str:
    parts = [
        "The exit status is 0 if all is well, 1 if the check failed, 2 for bad input or use, and 3 "
        "if the machine or a service failed."
    ]
    for name, command in commands().items():
        rows = [(_usage(each), default_text(each), _meaning(each)) for each in options(name)]
        parts += [
            f"## ghbench {name}",
            command.help,
            _table(["option", "default", "meaning"], rows),
        ]
    return _page("Commands", parts)


def _usage(option: Option) -> str:
    if option.positional:
        return option.metavar or ""
    if option.kind is bool:
        return f"--{option.name}" if option.default is False else f"--[no-]{option.name}"
    return f"--{option.name} {option.metavar or 'TEXT'}"


def _meaning(option: Option) -> str:
    repeats = option.repeats and not option.positional
    required = " Required." if option.default is REQUIRED else ""
    return description(option) + required + (" Can be repeated." if repeats else "")


def suite_page() -> str:
    headings = ["key", "default", "meaning"]
    parts = [
        "[The suite file](../suite.md) explains them with examples.",
        *("## At the top", _table(headings, suite_keys(Suite))),
        *("## In a benchmark, or under defaults", _table(headings, suite_keys(Benchmark))),
    ]
    return _page("Suite keys", parts)


def suite_keys(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str, str]]:
    for name, field in model.model_fields.items():
        key = prefix + name.replace("_", "-")
        shown = not field.is_required() and field.default_factory is None and field.default
        yield key, str(shown).lower() if shown else "", field.description or ""
        for nested in nested_models(field.annotation):
            yield from suite_keys(nested, f"{key}.GLOB." if key == "metrics" else f"{key}.")


def _table(headings: Sequence[str], rows: Iterable[Sequence[str | None]]) -> str:
    """Every column but the last is code."""
    lines = [headings, ["---"] * len(headings)]
    for *names, meaning in rows:
        lines.append([*(f"`{name}`" if name else "" for name in names), meaning or ""])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _page(title: str, parts: Sequence[str]) -> str:
    return "\n\n".join(["<!-- Written by bin/generate. -->", f"# {title}", *parts]) + "\n"
