"""Reads results files as the user describes them."""

import glob
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ghbench.errors import BadInput
from ghbench.loading import load_with
from ghbench.model.params import canonical_params
from ghbench.model.result import DEFAULT_TESTBED
from ghbench.model.run import RUN_FILE, Run
from ghbench.model.units import Better
from ghbench.readers.cells import DecimalMark
from ghbench.readers.formats import Interpretation
from ghbench.readers.reductions import Reduction
from ghbench.readers.source import ReadOptions


@dataclass(frozen=True)
class Reading:
    format: str | None = None
    benchmark: str | None = None
    param: tuple[tuple[str, str], ...] = ()
    testbed: str | None = None
    suite_name: str | None = None


@dataclass(frozen=True)
class Description:
    """What a suite says under `results`, for a file that is read without one."""

    metric: str | None
    unit: str | None
    better: Better | None
    skip_first: int
    reduce: Reduction | None
    param_column: tuple[str, ...]
    decimal: DecimalMark | None
    pattern: str | None
    field: tuple[tuple[str, str], ...]
    rows: str | None


def read_options(reading: Reading, description: Description | None = None) -> ReadOptions:
    params = canonical_params(dict(reading.param))
    options = ReadOptions(format=reading.format, benchmark=reading.benchmark, params=params)
    if not description:
        return options
    told = dict(vars(description))
    told |= {"param_columns": list(told.pop("param_column")) or None}
    return options.model_copy(update={"fields": dict(told.pop("field"))} | told)


def load_run(path: Path, reading: Reading) -> Run:
    return load_file(path, reading).run


def load_file(
    path: Path, reading: Reading, description: Description | None = None
) -> Interpretation:
    """Reads a results file, or the run file in a folder."""
    file = load_with(path / RUN_FILE if path.is_dir() else path, read_options(reading, description))
    if not (reading.testbed or reading.suite_name):
        return file
    run = file.run
    is_unnamed = bool(run.shards) and run.shards[0].name == run.content_name()
    if reading.testbed:
        _refuse_several_testbeds(run, path)
    for result in run.results:
        result.testbed = reading.testbed or result.testbed
        result.suite = result.suite or reading.suite_name or ""
    return replace(file, run=run.renamed(run.content_name())) if is_unnamed else file


def _refuse_several_testbeds(run: Run, path: Path) -> None:
    if len(own := {result.testbed for result in run.results} - {DEFAULT_TESTBED}) > 1:
        raise BadInput(
            f"{path} holds several testbeds ({', '.join(sorted(own))}), which --testbed would "
            "mix up. Leave it out"
        )


def expanded(paths: Iterable[Path]) -> list[Path]:
    """The paths with their globs expanded, since no shell does that for an action's input."""
    found: list[Path] = []
    for path in paths:
        matches = [] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        found += sorted(map(Path, matches)) or [path]
    return found
