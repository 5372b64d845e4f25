"""An option is declared once, as a dataclass field.

The flag, the action's input and the reference table all come from that declaration.
"""

import dataclasses
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import click

from ghbench.errors import BadInput
from ghbench.github.environment import INPUT_PREFIX

REQUIRED: Any = dataclasses.MISSING


def option(help: str, default: Any = None, **details: Any) -> Any:
    """A field of an `Options` dataclass. `details` are fields of `Option`."""
    metadata = {"help": help, **details}
    return dataclasses.field(default=default, metadata=metadata, repr="envvar" not in details)


@dataclasses.dataclass(frozen=True)
class Option:
    field: str
    annotation: Any
    default: Any
    help: str
    metavar: str | None = None
    positional: bool = False
    # Turns the text into the value, or raises ValueError. By default the annotation decides.
    parse: Callable[[str], Any] | None = None
    envvar: str | None = None
    # What the action's input defaults to, where that is not the flag's default.
    action_default: str | None = None
    in_action: bool = True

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


def options_of(options_class: type) -> list[Option]:
    annotations = get_type_hints(options_class)
    return [
        Option(field.name, annotations[field.name], field.default, **field.metadata)
        for field in dataclasses.fields(options_class)
    ]


def arguments_from_inputs(options: list[Option]) -> list[str]:
    flags: list[str] = []
    positionals: list[str] = []
    for each in options:
        words = each.words(os.environ.get(each.input_variable, ""))
        (positionals if each.positional else flags).extend(words)
    return [*flags, "--", *positionals]


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name.strip() and equals):
        raise ValueError(f"'{text}' is not of the form NAME=VALUE")
    return name.strip(), value


def at_least(lowest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not str(text).isdecimal() or int(text) < lowest:
            raise ValueError(f"'{text}' is not a whole number of {lowest} or more")
        return int(text)

    return number
