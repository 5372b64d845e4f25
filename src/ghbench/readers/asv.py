"""asv's results for one commit and environment, in version 1 or 2 of the file."""

import itertools
import math
import re
from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Any

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.readers.findings import Findings, number
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source
from ghbench.readers.twins import Entry, kept_apart

# As in `time_sort` or `TimeSort`. The units themselves are in another file, benchmarks.json.
_PREFIX = re.compile(r"(?i:(time|timeraw|mem|peakmem|track))[A-Z_]")
_UNITS = {"time": "s", "memory": "B", "peak_memory": "B"}
_METRICS = {"timeraw": "time", "mem": "memory", "peakmem": "peak_memory", "track": "value"}
_PASSING_PARTS = re.compile(r"""^u?(['"])(.+)\1$| at 0x[0-9a-fA-F]+(?=>)""")


def recognises(source: Source) -> bool:
    return source.has("commit_hash", "results", "params")


def read(source: Source) -> Run:
    findings, first = Findings(source.options), source.records[0]
    entries = [
        entry
        for report in source.records
        for name, stored in report["results"].items()
        for entry in _entries(name, _columns(report, stored))
    ]
    for entry in kept_apart(entries):
        case, found = (entry.name, entry.params), entry.measured
        if (value := found.get("result")) is None:
            findings.status(*case, "failed", "asv has no result for it. Run it with --show-stderr")
        elif isinstance(value, float) and math.isnan(value):
            findings.status(*case, "skipped", "asv skipped it")
        elif entry.metric == "value" and type(value) not in (int, float):
            findings.status(*case, "skipped", "it tracks no number")
        else:
            low, high = number(found.get("stats_q_25")), number(found.get("stats_q_75"))
            unit = _UNITS.get(entry.metric, "")
            findings.add(
                *case,
                entry.metric if unit else source.options.metric or entry.metric,
                value,
                unit,
                better="lower" if unit else None,
                spread=None if low is None or high is None else (high - low) / 2,
                samples=found.get("samples") or (),
                statistics={"median": value} if unit == "s" else None,
            )
    if len(source.records) > 1:
        return findings.run()
    date = first.get("date") and datetime.fromtimestamp(first["date"] / 1000, timezone.utc)
    return findings.run(commit_sha=first["commit_hash"], run_date=date or None)


def _columns(report: Record, stored: Any) -> Record:
    """A benchmark's columns as version 2 names them: lists with an item for each combination."""
    if "result_columns" in report and isinstance(stored, list):
        return dict(zip(report["result_columns"], stored, strict=False))
    columns = stored if isinstance(stored, dict) else {"result": stored}
    stats = [each or {} for each in _listed(columns.get("stats"))]
    quartiles = {f"stats_{key}": [each.get(key) for each in stats] for key in ("q_25", "q_75")}
    samples = columns.get("samples")
    is_flat = not isinstance(columns["result"], list)
    return columns | quartiles | {"samples": [samples] if is_flat else samples}


def _entries(name: str, columns: Record) -> Iterator[Entry]:
    if columns.get("result") is None:
        yield Entry(name, {}, {})
        return
    lists = {
        key: _listed(columns.get(key)) for key in ("result", "samples", "stats_q_25", "stats_q_75")
    }
    axes = [
        [_PASSING_PARTS.sub(r"\2", str(v)) for v in axis] for axis in columns.get("params") or ()
    ]
    if len(lists["result"]) != math.prod(map(len, axes)):
        raise BadInput(f"the results of '{name}' do not fit its params. Run asv again")
    prefix = _PREFIX.match(name.rpartition(".")[2])
    # A benchmark can have any name, and only times have quartiles.
    kind = prefix[1].lower() if prefix else "time" if any(lists["stats_q_25"]) else "track"
    for index, values in enumerate(itertools.product(*axes)):
        found = {key: items[index] for key, items in lists.items() if index < len(items)}
        params: dict[str, object] = {f"param{n}": value for n, value in enumerate(values, 1)}
        yield Entry(name, params, found, metric=_METRICS.get(kind, kind))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


READER = Reader("json", recognises, read, statistic="median")
