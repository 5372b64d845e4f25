"""github-action-benchmark's data.js, or its JSON form. As a results file, its newest entries."""

import re
from collections.abc import Iterator
from datetime import datetime, timezone

from ghbench.model.base import digest
from ghbench.model.run import PullRequest, Run, RunHeader
from ghbench.model.units import Better, canonical_unit, infer_direction
from ghbench.readers import go, google_benchmark
from ghbench.readers.custom_json import parse_range
from ghbench.readers.findings import Findings, number
from ghbench.readers.identity import public
from ghbench.readers.reader import Reader
from ghbench.readers.source import ReadOptions, Record, Source
from ghbench.readers.twins import Entry, kept_apart

# What the action names a suite that the user has not.
_UNNAMED = "Benchmark"
_BIGGER_IS_BETTER = {"benchmarkjs", "pytest", "customBiggerIsBetter"}
# These keep the action's names, which `history/imported_series` joins to those of our readers.
_HARNESSES = {"benchmarkdotnet", "benchmarkjs", "catch2", "jmh", "julia"}


def read(source: Source) -> Run:
    newest = {
        suite: entries[-1] for suite, entries in source.records[0]["entries"].items() if entries
    }
    runs = [_run(source, suite, entry) for suite, entry in newest.items()]
    latest = max(runs, key=lambda run: str(run.run_date), default=RunHeader())
    return Run(**latest.header_fields(), results=[r for run in runs for r in run.results])


def all_runs(source: Source) -> Iterator[Run]:
    for suite, entries in source.records[0]["entries"].items():
        yield from (_run(source, suite, entry) for entry in entries)


def _run(source: Source, suite: str, entry: Record) -> Run:
    """One entry as a run, without the commit's author and committer or their e-mail addresses."""
    commit, repository = entry["commit"], source.records[0].get("repoUrl") or ""
    pull = re.search(r"/pull/(\d+)/commits/", commit.get("url") or "")
    run = _findings(entry["tool"], entry["benches"]).run(
        run_id=f"import-{digest([suite, commit['id'], entry['date']])}",
        run_date=datetime.fromtimestamp(entry["date"] / 1000, timezone.utc),
        commit_sha=commit["id"],
        subject=public((commit.get("message") or "").partition("\n")[0]),
        repository_url=public(repository),
        pr=pull and PullRequest(number=int(pull[1]), head_sha=commit["id"]),
    )
    for result in run.results:
        result.suite = "" if suite == _UNNAMED else suite
    return run


def _findings(tool: str, benches: list[Record]) -> Findings:
    """The results, named so that the next run of the same tool continues them."""
    findings = Findings(ReadOptions(), repeats="samples")
    if tool == "googlecpp":
        rows = (
            {"name": b["name"], "real_time": b["value"], "time_unit": b["unit"]} for b in benches
        )
        google_benchmark.add_rows(findings, rows)
    elif tool == "go":
        _add_go(findings, benches)
    else:
        entries = [Entry(b["name"], {}, b, {"unit": _unit(b)}) for b in benches]
        for entry in kept_apart(entries) if tool in _HARNESSES else entries:
            _add(findings, tool, entry.measured, entry.params)
    return findings


def _unit(bench: Record) -> str:
    return canonical_unit(bench.get("unit") or "")[0]


def _add(findings: Findings, tool: str, bench: Record, params: dict[str, object]) -> None:
    value, unit = number(bench["value"]), bench.get("unit") or ""
    if tool == "pytest":  # it stores 1 / mean, and the deviation in seconds
        value, unit = 1 / value if value else None, "s"
    # The action has one direction for a whole file, which is wrong for a time among rates.
    stated: Better = "higher" if tool in _BIGGER_IS_BETTER else "lower"
    better = infer_direction("", unit) or stated
    # Of Catch2's deviation it drops the unit, which need not be the mean's.
    spread = None if tool == "catch2" else parse_range(bench.get("range"), value, unit)
    metric = "time" if tool in ("pytest", "cargo") else "value"
    findings.add(bench["name"], params, metric, value, unit, better=better, spread=spread)


def _add_go(findings: Findings, benches: list[Record]) -> None:
    """Adds Go's results once. A line of several is stored whole, and as `NAME - UNIT` for each."""
    names = {bench["name"] for bench in benches}
    for bench in benches:
        cells = [bench["value"], *bench["unit"].split()]
        if len(cells) > 2 and f"{bench['name']} - {cells[1]}" in names:
            continue
        name, _, package = bench["name"].removesuffix(f" - {cells[1]}").partition(" (")
        procs = re.search(r"(\d+) procs", bench.get("extra") or "")
        benchmark, params = go.identity(f"{name}-{procs[1]}" if procs else name)
        for value, unit in zip(cells[::2], cells[1::2], strict=True):
            go.add_value(findings, benchmark, {"pkg": package[:-1] or None} | params, value, unit)


READER = Reader("json", lambda source: source.has("entries", "lastUpdate"), read)
