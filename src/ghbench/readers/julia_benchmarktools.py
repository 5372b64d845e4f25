"""The JSON of Julia's `BenchmarkTools.save`, alone or inside PkgBenchmark's results."""

import json
import re
from collections.abc import Iterator
from statistics import median
from typing import Any

from ghbench.errors import BadInput
from ghbench.model.result import deviation
from ghbench.model.run import Run
from ghbench.readers.findings import Findings
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source
from ghbench.readers.twins import Entry, kept_apart

# `JSON.print` writes a value without the versions before it.
_BARE = re.compile(r'\s*\[\s*"(?:BenchmarkTools\.)?(?:BenchmarkGroup|Trial|TrialEstimate)"\s*,')


def recognises(source: Source) -> bool:
    if not source.looks_like_json:
        return bool(_BARE.match(source.text))
    return source.has("Julia", "BenchmarkTools") or source.has("benchmarkgroup", "julia_commit")


def read(source: Source) -> Run:
    findings = Findings(source.options)
    entries = [
        Entry("/".join(keys) or findings.name(source.stem), {}, leaf)
        for document in source.documents
        for value in _values(document)
        for keys, leaf in _leaves((), *value)
    ]
    if not entries:
        raise BadInput("it holds no trials. Save what `run(suite)` returns, or its `median`")
    if any("times" not in entry.measured for entry in entries):
        if source.options.reduce not in (None, "median"):
            raise BadInput(
                "`reduce` needs trials, and it holds estimates. Save `run(suite)` itself"
            )
        source.guesses.append(
            "its estimates do not say which statistic they are, and are taken as they stand. "
            "To choose one with --reduce, save `run(suite)` itself"
        )
    for entry in kept_apart(entries):
        case, leaf = (entry.name, entry.params), entry.measured
        times = leaf.get("times") or []
        time = median(times) if times else leaf.get("time")
        findings.add(*case, "time", time, "ns", spread=deviation(times), samples=times)
        if time is not None:  # an empty trial has the largest integer for these
            findings.add(*case, "allocated_memory", leaf["memory"], "B", better="lower")
            findings.add(*case, "allocations", leaf["allocs"], better="lower")
    return findings.run()


def _values(document: Any) -> list[Any]:
    if isinstance(document, dict):
        document = json.loads(document["benchmarkgroup"])
    return [document] if isinstance(document[0], str) else list(document[1])


def _leaves(keys: tuple[str, ...], kind: str, fields: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The trials and estimates, each with its keys. Ratios and tuned parameters are left out."""
    kind = kind.removeprefix("BenchmarkTools.")
    if kind == "BenchmarkGroup":
        for key, value in fields["data"].items():
            yield from _leaves((*keys, key), *value)
    elif kind in ("Trial", "TrialEstimate"):
        yield keys, fields


READER = Reader("both", recognises, read, statistic="median")
