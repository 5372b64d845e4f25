"""The options of every command that reads results files."""

import glob
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ghbench.commands.declaration import assignment, at_least, option
from ghbench.errors import BadInput
from ghbench.loading import load_with
from ghbench.model.params import canonical_params
from ghbench.model.result import DEFAULT_TESTBED
from ghbench.model.run import RUN_FILE, Run
from ghbench.model.units import Better
from ghbench.readers.cells import DecimalMark
from ghbench.readers.source import ReadOptions, Reduction, checked_path, checked_pattern

DEFAULT_OUTPUT = Path("ghbench-out")
DEFAULT_RUN_FILE = DEFAULT_OUTPUT / RUN_FILE


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    format: str | None = option("Forces a format instead of recognising it.", metavar="NAME")
    benchmark: str | None = option(
        "The benchmark's name, for a file that gives none.", metavar="NAME"
    )
    param: tuple[tuple[str, str], ...] = option(
        "A param to add to every result.", (), metavar="NAME=VALUE", parse=assignment
    )
    testbed: str | None = option(
        "The hardware class, instead of what the file says.", metavar="NAME"
    )

    suite_name: str | None = option("The suite's name, for a file that gives none.", metavar="NAME")

    @property
    def read_options(self) -> ReadOptions:
        params = canonical_params(dict(self.param))
        return ReadOptions(format=self.format, benchmark=self.benchmark, params=params)

    def load(self, path: Path) -> Run:
        """A folder stands for the run file in it."""
        run = load_with(path / RUN_FILE if path.is_dir() else path, self.read_options)
        if not (self.testbed or self.suite_name):
            return run
        is_unnamed = bool(run.shards) and run.shards[0].name == run.content_name()
        if self.testbed:
            _refuse_several_testbeds(run, path)
        for result in run.results:
            result.testbed = self.testbed or result.testbed
            result.suite = result.suite or self.suite_name or ""
        return run.renamed(run.content_name()) if is_unnamed else run


def _field(text: str) -> tuple[str, str]:
    name, path = assignment(text)
    return name, checked_path(path)


@dataclass(frozen=True, kw_only=True)
class DescribingOptions(ReadingOptions):
    """What a suite says under `results`, for a file that is read without one."""

    metric: str | None = option("The metric's name, for a file that gives none.", metavar="NAME")
    unit: str | None = option("The unit, for a file that gives none.", metavar="UNIT")
    better: Better | None = option("The direction, for a file that gives none.")
    skip_first: int = option(
        "How many lines of numbers to drop.", 0, metavar="N", parse=at_least(0)
    )
    reduce: Reduction = option("How lines of numbers become one value.", "median")
    param_column: tuple[str, ...] = option(
        "A table's numeric column that is a param, and no metric.", (), metavar="NAME"
    )
    decimal: DecimalMark | None = option("The decimal mark, where a table leaves it open.")
    pattern: str | None = option(
        "Reads any log: a regular expression whose named groups are columns.",
        metavar="REGEX",
        parse=checked_pattern,
    )
    field: tuple[tuple[str, str], ...] = option(
        "Reads any JSON: a column, and its JMESPath expression.",
        (),
        metavar="NAME=PATH",
        parse=_field,
    )
    rows: str | None = option(
        "Where the entries are that `field` reads.", metavar="PATH", parse=checked_path
    )

    @property
    def read_options(self) -> ReadOptions:
        same = ("metric", "unit", "better", "skip_first", "reduce", "decimal", "pattern", "rows")
        more = {"param_columns": list(self.param_column) or None, "fields": dict(self.field)}
        return super().read_options.model_copy(update={n: getattr(self, n) for n in same} | more)


def _refuse_several_testbeds(run: Run, path: Path) -> None:
    if len(own := {result.testbed for result in run.results} - {DEFAULT_TESTBED}) > 1:
        raise BadInput(
            f"{path} holds several testbeds ({', '.join(sorted(own))}), which --testbed would "
            "mix up. Leave it out"
        )


def expanded(paths: Iterable[Path]) -> list[Path]:
    """No shell stands between an action's input and us, so globs are expanded here."""
    found: list[Path] = []
    for path in paths:
        matches = [] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        found += sorted(map(Path, matches)) or [path]
    return found
