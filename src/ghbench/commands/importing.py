"""Bring a history of github-action-benchmark in, from its data.js or that file's JSON form."""

from dataclasses import dataclass
from pathlib import Path

from ghbench.commands.declaration import REQUIRED, option
from ghbench.commands.reporting import report
from ghbench.commands.store import StoreOptions
from ghbench.errors import BadInput, counted
from ghbench.github import workflow
from ghbench.loading import read_text
from ghbench.model.result import DEFAULT_TESTBED, IMPORTED
from ghbench.model.run import Run
from ghbench.readers import data_js
from ghbench.readers.formats import blaming
from ghbench.readers.source import ReadOptions, Source
from ghbench.report.blocks import Heading, Paragraph, Table


@dataclass(frozen=True, kw_only=True)
class Options(StoreOptions):
    file: Path = option(
        "The file, which may be gzipped.", REQUIRED, metavar="DATA_JS", positional=True
    )
    testbed: str | None = option(
        "The hardware that it was measured on, as `ghbench env` names it.", metavar="NAME"
    )


def main(options: Options) -> None:
    runs = [run for run in _read(options.file) if run.results]
    if not runs:
        raise BadInput(f"{options.file} has no entry with results")
    testbed = options.testbed or DEFAULT_TESTBED
    for result in (result for run in runs for result in run.results):
        result.testbed, result.case = testbed, IMPORTED
    with options.open() as history:
        added = history.record([(run.renamed(f"import {testbed}"), not run.pr) for run in runs])
    known = f", and {len(runs) - added:,} were there already" if added < len(runs) else ""
    report(
        [
            Heading(f"Imported {counted(added, 'run')} into {options.store_name}{known}", 2),
            _suites(runs),
            Paragraph(f"The next run of the same tool on the testbed {testbed} continues them."),
        ]
    )
    if not options.testbed:
        workflow.warn("`ghbench run` detects a testbed. Give it as --testbed, to be continued")


def _read(file: Path) -> list[Run]:
    source = Source(str(file), read_text(file), ReadOptions())
    with blaming(str(file), "data.js"):
        if not (source.looks_like_json and source.has("entries")):
            raise BadInput(
                "it is no data.js of github-action-benchmark. `ghbench record` stores others"
            )
        return list(data_js.all_runs(source))


def _suites(runs: list[Run]) -> Table:
    suites: dict[str, list[Run]] = {}
    for run in runs:
        suites.setdefault(run.results[0].suite, []).append(run)
    rows = [
        [
            suite or "(no name)",
            f"{len(own):,}",
            f"{len({result.key for run in own for result in run.results}):,}",
            *(
                f"{pick(run.run_date for run in own if run.run_date):%Y-%m-%d}"
                for pick in (min, max)
            ),
        ]
        for suite, own in suites.items()
    ]
    return Table(["suite", "runs", "series", "from", "to"], rows, ["runs", "series"])
