"""How a command and its options are declared.

An option's type comes from the function that the command calls, and all else from its `Option`.
The flag, the action's input and the reference table are made from those two.
"""

import dataclasses
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import click

from ghbench.app.job import Job
from ghbench.errors import BadInput
from ghbench.programs import INPUT_PREFIX

REQUIRED: Any = object()


@dataclasses.dataclass(frozen=True)
class Option:
    help: str
    default: Any = None
    metavar: str | None = None
    positional: bool = False
    # Turns the text into the value, or raises ValueError. By default the annotation decides.
    parse: Callable[[str], Any] | None = None
    envvar: str | None = None
    # What the action's input defaults to, where that is not the flag's default.
    action_default: str | None = None
    in_action: bool = True
    # These two are filled in by its command.
    field: str = ""
    annotation: Any = None

    @property
    def name(self) -> str:
        return self.field.replace("_", "-")

    @property
    def input_variable(self) -> str:
        return f"{INPUT_PREFIX}{self.field.upper()}"

    @property
    def repeats(self) -> bool:
        return get_origin(self.annotation) is tuple

    @property
    def kind(self) -> Any:
        """The type of one value."""
        if self.repeats or get_origin(self.annotation) in (Union, UnionType):
            return next(kind for kind in get_args(self.annotation) if kind is not NoneType)
        return self.annotation

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.kind) if get_origin(self.kind) is Literal else ()

    def parameter(self) -> click.Parameter:
        kind: Any = self.parse or self.kind
        if self.choices and not self.parse:
            kind = click.Choice(self.choices)
        elif kind is Path:
            kind = click.Path(path_type=Path, readable=False)
        given = {"required": True} if self.default is REQUIRED else {"default": self.default}
        settings: dict[str, Any] = {"type": kind, "metavar": self.metavar, **given}
        if self.positional:
            settings |= {"nargs": -1, "default": None} if self.repeats else {}
            settings = {name: value for name, value in settings.items() if value is not None}
            return click.Argument([self.field], **{"required": False, **settings})
        flags = f"--{self.name}/--no-{self.name}" if self.kind is bool else f"--{self.name}"
        return click.Option(
            [flags, self.field],
            help=self.help,
            multiple=self.repeats,
            envvar=self.envvar,
            show_default=bool(self.default),
            **settings,
        )

    def words(self, text: str) -> Iterator[str]:
        """An action's input as arguments. An empty input is one that was not given."""
        values = text.splitlines() if self.repeats else [text]
        for value in filter(None, map(str.strip, values)):
            if self.kind is not bool:
                yield value if self.positional else f"--{self.name}={value}"
            elif value.lower() in ("true", "false"):
                yield f"--{self.name}" if value.lower() == "true" else f"--no-{self.name}"
            else:
                raise BadInput(f"the input {self.name} must be true or false, not '{value}'")


@dataclasses.dataclass(frozen=True)
class Command:
    """A subcommand. `function` takes the job, options by name, and dataclasses of options."""

    help: str
    function: Callable[..., None]
    declared: Mapping[str, Option]

    @property
    def options(self) -> list[Option]:
        types = {"token": str | None, **dict(_option_types(self.function))}
        named = self.declared.items()
        return [
            dataclasses.replace(each, field=name, annotation=types[name]) for name, each in named
        ]

    def call(self, job: Job, values: Mapping[str, Any]) -> None:
        _call(self.function, dataclasses.replace(job, token=values.get("token")), values)


def _parameters(function: Callable[..., Any]) -> dict[str, Any]:
    return {name: kind for name, kind in get_type_hints(function).items() if name != "return"}


def _option_types(function: Callable[..., Any]) -> Iterator[tuple[str, Any]]:
    for name, kind in _parameters(function).items():
        if kind is not Job:
            yield from _option_types(kind) if _is_group(kind) else [(name, kind)]


def _call(function: Callable[..., Any], job: Job, values: Mapping[str, Any]) -> Any:
    def argument(name: str, kind: Any) -> Any:
        return job if kind is Job else _call(kind, job, values) if _is_group(kind) else values[name]

    return function(**{name: argument(name, kind) for name, kind in _parameters(function).items()})


def _is_group(kind: Any) -> bool:
    return dataclasses.is_dataclass(kind)


def arguments_from_inputs(options: list[Option]) -> list[str]:
    flags: list[str] = []
    positionals: list[str] = []
    for each in options:
        words = each.words(os.environ.get(each.input_variable, ""))
        (positionals if each.positional else flags).extend(words)
    return [*flags, "--", *positionals]
