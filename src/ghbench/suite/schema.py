"""The keys of a suite file."""

import re
import shlex
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, field_validator

from ghbench.errors import suggest
from ghbench.model.base import Settings
from ghbench.model.units import Better, parse_duration, parse_quantity, parse_share, parse_size
from ghbench.readers.formats import FORMATS
from ghbench.readers.source import ReadOptions
from ghbench.suite.paths import path_pattern

STDOUT = "stdout"
PinBy = Literal["auto", "uuid", "index"]


def shorthand_for(key: str) -> BeforeValidator:
    """Lets a mapping with one main key be written as that key's value."""
    kinds = (str, list) if key == "files" else str
    return BeforeValidator(lambda value: {key: value} if isinstance(value, kinds) else value)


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


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"'{text}' is not a regular expression: {error}") from None
    return text


def _path_glob(glob: str) -> str:
    try:
        path_pattern(glob)
    except re.error:
        raise ValueError(f"'{glob}' is not a glob. Write one as in `csrc/**` or `**.py`") from None
    return glob


def _kept_folder(name: str) -> str:
    path = PurePosixPath(name.strip())
    if not path.parts or {"/", "..", ".git"} & set(path.parts) or re.search(r"[*?{$\0]|^~", name):
        raise ValueError(f"'{name}' is no folder inside the tree. Write one as in `build`")
    return str(path)


def _words(value: Any) -> Any:
    """Splits options into words: `--mem 64G` is two, as one text or as one item of a list."""
    items = [value] if isinstance(value, str) else value
    if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
        return value
    is_line = re.compile(r"-[\w-]+(=\S*)?\s+\S|-[\w-]+=['\"]").match
    return [word for item in items for word in (shlex.split(item) if is_line(item) else [item])]


def gpu_count(value: Any) -> int | Literal["all"]:
    if value != "all" and not str(value).isdecimal():
        raise ValueError(f"'{value}' is neither a number of GPUs nor `all`")
    return "all" if value == "all" else int(value)


def _slurm_time(value: Any) -> Any:
    """Turns Slurm's own `D-HH:MM:SS` into a duration, and refuses a bare number."""
    if clock := re.fullmatch(r"(?:(\d+)-)?(\d+):(\d\d):(\d\d)", str(value)):
        return "{}d{}h{}m{}s".format(*(part or 0 for part in clock.groups()))
    if isinstance(value, str) and value.isdecimal():
        raise ValueError(f"Slurm reads {value} as minutes, and ghbench as seconds. Write {value}m")
    return value


def _quantity(value: Any) -> str:
    parse_quantity(value)
    return str(value)


def _load(value: Any) -> str:
    if not (re.fullmatch(r"\d{1,9}(\.\d+)?", text := str(value).strip()) and float(text) > 0):
        raise ValueError(f"'{value}' is no load. Write a number above 0, such as 8 or 2.5")
    return text


Quantity = Annotated[str, BeforeValidator(_quantity)]
Size = Annotated[float, BeforeValidator(parse_size), WithJsonSchema({"type": "string"})]
Duration = Annotated[
    float, BeforeValidator(parse_duration), WithJsonSchema({"type": ["string", "number"]})
]
Variables = dict[Annotated[str, AfterValidator(_variable_name)], str]
OneOrMore = BeforeValidator(lambda value: value.splitlines() if isinstance(value, str) else value)
Patterns = Annotated[list[Annotated[str, AfterValidator(_pattern)]], OneOrMore]
Globs = Annotated[list[Annotated[str, AfterValidator(_path_glob)]], OneOrMore]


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


class ServerSettings(Settings):
    run: str = Field(min_length=1, description="The server's command. It stays in the foreground.")
    ready: str | None = Field(
        None, description="A URL that answers once it is ready. By default, `{{ port }}` is tried."
    )
    ready_timeout: Duration = Field(600, description="How long it may take to be ready.")
    fatal: Patterns = Field(
        default_factory=lambda: ["illegal memory access", "terminate called"],
        description="Regular expressions: a line of its log that matches one means it has failed.",
    )
    reset: str | None = Field(None, description="Runs between launches, as to empty a cache.")
    restart: bool = Field(False, description="Starts it anew for each launch.")


class ContainerSettings(Settings):
    image: str = Field(pattern=r"^[^\s-]\S*$", description="The image. It needs `sh`.")
    mounts: Annotated[list[str], OneOrMore] = Field(
        default_factory=list, description="Each as `SOURCE:TARGET[:ro]`."
    )
    pull: Literal["missing", "always", "never"] = Field("missing", description="When to pull.")
    options: Annotated[list[str], BeforeValidator(_words)] = Field(
        default_factory=list, description="More arguments of `docker run`."
    )
    pass_env: Annotated[list[str], OneOrMore] = Field(
        default_factory=list, description="Names of the job's variables to pass in."
    )
    setup: str | None = Field(None, description="Runs in it once, after it has started.")
    engine: Literal["docker", "podman"] | None = Field(
        None, description="By default, the first of docker and podman on PATH."
    )


class ProfileSettings(Settings):
    run: str = Field(min_length=1, description="The command that captures one profile.")
    results: str = Field(min_length=1, description="The file that it writes, or a glob.")
    timeout: Duration = Field(600, description="A capture that takes longer is given up.")

    @field_validator("results")
    @classmethod
    def _is_a_file(cls, path: str) -> str:
        if path == STDOUT:
            raise ValueError("a profile is a file. End its command with `> {{ out }}/profile.csv`")
        return path


class OutputSettings(Settings):
    files: Annotated[list[str], OneOrMore] = Field(
        default_factory=list, description="Files or globs that the two sides must agree on."
    )
    atol: float | None = Field(
        None, ge=0, allow_inf_nan=False, description="Replaces each dtype's absolute tolerance."
    )
    rtol: float | None = Field(
        None, ge=0, allow_inf_nan=False, description="Replaces each dtype's relative tolerance."
    )
    tolerances: str | None = Field(None, description="A file of tolerances, which overrides both.")
    gate: bool | None = Field(
        None,
        description="Whether a difference fails. By default it does, unless a test returned it.",
    )


class SlurmSettings(Settings):
    time: Annotated[Duration, BeforeValidator(_slurm_time)] | None = Field(
        None, description="The allocation's time limit."
    )
    partition: str | None = Field(None, description="The partition.")
    account: str | None = Field(None, description="The account to charge.")
    gpus: int | None = Field(None, ge=1, description="By default, the most that a case needs.")
    cpus: int | None = Field(None, ge=1, description="Many clusters give one unless asked.")
    memory: Size | None = Field(None, description="The host memory, as in `256GiB`.")
    options: Annotated[list[str], BeforeValidator(_words)] = Field(
        default_factory=list, description="More arguments of `sbatch`."
    )


class MetricSettings(Settings):
    keep: bool = Field(True, description="false drops the metric.")
    name: str | None = Field(None, min_length=1, description="Another name for it.")
    unit: str | None = Field(None, description="Its unit, where the results give none.")
    better: Better | None = Field(None, description="Its direction: `lower` or `higher`.")
    gate: bool | None = Field(None, description="Whether a change in it can fail a job.")
    exact: bool | None = Field(None, description="It is free of noise, so any change counts.")
    work: bool | None = Field(
        None, description="It counts the work done, which must be the same on both sides."
    )
    min: Quantity | None = Field(None, description="A floor, as in `900 tok/s`.")
    max: Quantity | None = Field(None, description="A ceiling, as in `200ms`.")
    max_change: Annotated[float, BeforeValidator(parse_share)] | None = Field(
        None, description="The largest change for the worse that is allowed, as in `10%`."
    )

    @property
    def has_limit(self) -> bool:
        limits = (self.min, self.max, self.max_change, self.exact or None, self.work or None)
        return self.gate is not False and any(limit is not None for limit in limits)


def _metric_entry(value: Any) -> Any:
    if value in (None, "true", "false", True, False):
        return {"keep": value in (None, "true", True)}
    return {"name": value} if isinstance(value, str) else value


def _picked(value: Any) -> Any:
    """Turns a list of metrics into a mapping that keeps only what it names."""
    value = [value] if isinstance(value, str) else value
    if not isinstance(value, list):
        return value
    entries = (item if isinstance(item, dict) else {str(item): True} for item in value)
    return {"*": False} | {glob: each for entry in entries for glob, each in entry.items()}


Metrics = Annotated[
    dict[str, Annotated[MetricSettings, BeforeValidator(_metric_entry)]], BeforeValidator(_picked)
]


class CapacitySettings(Settings):
    start: Annotated[str, BeforeValidator(_load)] = Field(
        description="The first load. `{{ load }}` is a whole number if this is."
    )
    limits: dict[str, MetricSettings] = Field(
        min_length=1, description="By metric or glob, a `max` or a `min`, as under `metrics`."
    )
    max: float | None = Field(
        None,
        gt=0,
        allow_inf_nan=False,
        description="The highest load. By default, 1024 times the first.",
    )

    @field_validator("limits")
    @classmethod
    def _are_limits(cls, limits: dict[str, MetricSettings]) -> dict[str, MetricSettings]:
        for name in (name for name, own in limits.items() if own.min is None and own.max is None):
            raise ValueError(f"'{name}' needs a `max` or a `min`, as in {{max: 100ms}}")
        return limits


class Benchmark(Settings):
    run: str = Field(min_length=1, description="The command to measure, run by bash.")
    results: Annotated[Results, shorthand_for("path")] | None = Field(
        None, description="Where the command leaves its results. Without it, `wall_time` is taken."
    )
    turns: bool = Field(
        False, description="Both sides of a Python benchmark stay loaded, and take turns."
    )
    metrics: Metrics = Field(
        default_factory=dict, description="Settings by glob. A list of globs keeps only those."
    )
    outputs: Annotated[OutputSettings, shorthand_for("files")] = Field(
        default_factory=OutputSettings,
        description="Files that the two sides must agree on, and how closely all outputs must.",
    )
    must_match: Patterns = Field(
        default_factory=list,
        description="Regular expressions: a line of its output must match each.",
    )
    must_not_match: Patterns = Field(
        default_factory=list, description="Regular expressions: a line that matches one fails it."
    )
    paths: Globs = Field(
        default_factory=list,
        description="Globs, as in a workflow. A change that touches none of them skips it.",
    )
    harness: Globs = Field(
        default_factory=list, description="Globs that are added to the suite's `harness`."
    )
    matrix: dict[str, Any] = Field(
        default_factory=dict, description="Lists of values by param, with `include` and `exclude`."
    )
    not_params: Annotated[list[str], OneOrMore] = Field(
        default_factory=list, description="Names in the matrix that are no part of a series."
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
    retries: int = Field(
        0,
        ge=0,
        le=100,
        description="How often a launch that crashes is retried.",
    )
    gpus: Annotated[int | Literal["all"], BeforeValidator(gpu_count)] | None = Field(
        None, description="How many idle GPUs to lease and watch, or `all`."
    )
    nodes: int | None = Field(
        None, ge=1, le=1024, description="Slurm nodes, on each of which it runs with those `gpus`."
    )
    gpu_memory: Size | None = Field(None, description="What each must have free, as in `10GiB`.")
    disturbed_retries: int = Field(
        2, ge=0, le=100, description="How often a disturbed launch is repeated."
    )
    server: Annotated[ServerSettings, shorthand_for("run")] | None = Field(
        None, description="A server to measure against, shared by the cases that can."
    )
    capacity: CapacitySettings | None = Field(
        None, description="Finds the highest `{{ load }}` at which the client keeps to some limits."
    )
    container: Annotated[ContainerSettings, shorthand_for("image")] | None = Field(
        None, description="The container that its commands and its server run in."
    )
    profile: ProfileSettings | None = Field(
        None, description="Runs after a proven regression, to say where the time went."
    )

    @property
    def node_count(self) -> int:
        return self.nodes or 1

    @property
    def takes_turns(self) -> bool:
        return self.turns and self.node_count == 1

    @property
    def runs_python(self) -> bool:
        return bool(re.search(r"\b(python[\d.]*|pytest|torchrun)\b|\.py\b", self.run))


class Suite(Settings):
    """A suite file. Benchmarks are validated case by case, once their placeholders have values."""

    name: str = Field("", description="Keeps two suites of one repository apart.")
    vars: dict[str, str] = Field(
        default_factory=dict, description="Placeholders that `--set` overrides."
    )
    python: PythonRecipe | None = Field(None, description="The benchmarks' Python environment.")
    harness: Globs = Field(
        default_factory=list,
        description="Globs for the files that define the work. Head's copy serves both sides.",
    )
    keep: Annotated[list[Annotated[str, AfterValidator(_kept_folder)]], OneOrMore] = Field(
        default_factory=list,
        description="Folders of the base's tree that the runner keeps for the next job.",
    )
    slurm: SlurmSettings | None = Field(None, description="Runs the shard in one Slurm allocation.")
    ignore_process: Annotated[list[str], OneOrMore] = Field(
        default_factory=list, description="Globs for processes that may share a leased GPU."
    )
    pin_by: PinBy = Field(
        "auto", description="How leased GPUs are named to a command. `auto` suits vLLM and Ray."
    )
    record_env: Annotated[list[str], OneOrMore] = Field(
        default_factory=list, description="More environment variables to record with the run."
    )
    defaults: dict[str, Any] = Field(default_factory=dict, description="Keys for every benchmark.")
    benchmarks: dict[str, dict[str, Any]] = Field(
        min_length=1, description="The benchmarks, by name."
    )
