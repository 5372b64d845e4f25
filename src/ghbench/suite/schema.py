"""The keys of a suite file."""

import re
import shlex
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, field_validator

from ghbench.errors import suggest
from ghbench.model.base import Settings
from ghbench.model.units import parse_duration
from ghbench.readers.formats import FORMATS
from ghbench.readers.source import ReadOptions

STDOUT = "stdout"


def shorthand_for(key: str) -> BeforeValidator:
    """Lets a mapping with one main key be written as that key's value."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[^=\0]+", name):
        raise ValueError(f"'{name}' cannot be the name of an environment variable")
    return name


def _install_line(line: str) -> str:
    line = re.sub(r"(^|\s)#.*", "", line)
    try:
        shlex.split(line)
    except ValueError:
        raise ValueError(f"a quote is left open in `{line}`") from None
    return line


Duration = Annotated[
    float, BeforeValidator(parse_duration), WithJsonSchema({"type": ["string", "number"]})
]
Variables = dict[Annotated[str, AfterValidator(_variable_name)], str]
OneOrMore = BeforeValidator(lambda value: value.splitlines() if isinstance(value, str) else value)


class Results(ReadOptions):
    path: str = Field(STDOUT, description="A file or a glob, or `stdout`.")

    @field_validator("format")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        if name not in (None, "tsv", *FORMATS):
            raise ValueError(f"unknown format '{name}'. {suggest(str(name), FORMATS)}")
        return name


class PythonRecipe(Settings):
    version: str | None = Field(None, description="As in `3.12`. By default, python3 on PATH.")
    install: Annotated[list[Annotated[str, AfterValidator(_install_line)]], OneOrMore] = Field(
        default_factory=list, description="Arguments of `uv pip install`, one call for each line."
    )
    refresh: bool = Field(False, description="Ask the index again, as nightlies need.")


class Benchmark(Settings):
    run: str = Field(min_length=1, description="The command to measure, run by bash.")
    results: Annotated[Results, shorthand_for("path")] | None = Field(
        None, description="Where the command leaves its results. Without it, `wall_time` is taken."
    )
    matrix: dict[str, Any] = Field(
        default_factory=dict, description="Lists of values by param, with `include` and `exclude`."
    )
    env: Variables = Field(default_factory=dict, description="Variables for its commands.")
    setup: str | None = Field(None, description="Runs once before the cases that share it.")
    warmup: int = Field(0, ge=0, le=10_000, description="Launches to run and discard first.")
    repeat: int = Field(1, ge=1, le=10_000, description="Launches to measure.")
    timeout: Duration | None = Field(None, description="A launch that takes longer fails.")
    run_for: Duration | None = Field(
        None, description="A time budget: the launch is then stopped, and that is its normal end."
    )
    relative_to: dict[str, str] = Field(
        default_factory=dict, description="Adds each metric's ratio to the case with these params."
    )


class Suite(Settings):
    """Benchmarks are validated case by case, once their placeholders have values."""

    name: str = Field("", description="Keeps two suites of one repository apart.")
    vars: dict[str, str] = Field(
        default_factory=dict, description="Placeholders that `--set` overrides."
    )
    python: PythonRecipe | None = Field(None, description="The benchmarks' Python environment.")
    defaults: dict[str, Any] = Field(default_factory=dict, description="Keys for every benchmark.")
    benchmarks: dict[str, dict[str, Any]] = Field(
        min_length=1, description="The benchmarks, by name."
    )
