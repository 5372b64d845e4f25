"""Google Benchmark's JSON and CSV."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ghbench.model.run import CaseStatus, Run
from ghbench.model.units import Better, infer_direction
from ghbench.readers.digits import Rounded
from ghbench.readers.exports import CsvExport
from ghbench.readers.findings import Findings, number
from ghbench.readers.headings import of_key, snake_case
from ghbench.readers.reader import Reader
from ghbench.readers.reductions import REDUCERS
from ghbench.readers.source import Record, Source

_AGGREGATES = ("mean", "median", "stddev", "cv", "BigO", "RMS")
_KNOWN: dict[str, tuple[str, str, Better]] = {
    "bytes_per_second": ("bandwidth", "B/s", "higher"),
    "items_per_second": ("item_throughput", "item/s", "higher"),
    "allocs_per_iter": ("allocations", "", "lower"),
    "max_bytes_used": ("peak_memory", "B", "lower"),
}
_BOOKKEEPING = re.compile(r".*_index|repetitions|threads|iterations|(real|cpu)_time")
_SIX_DIGITS = "has six digits"  # so that a large number has lost its fraction
_CSV = CsvExport(
    ("real_time", "name", "iterations", "cpu_time"),
    numeric="(?!(name|label|time_unit|error_occurred|error_message)$).*",
)


def recognises(source: Source) -> bool:
    if not source.looks_like_json:
        return _CSV.is_in(source)
    if not source.has("benchmarks"):
        return False
    return source.has("context") or any(
        "real_time" in r for r in source.records[0]["benchmarks"][:1]
    )


def read(source: Source) -> Run:
    findings = Findings(source.options, repeats="samples")
    if source.looks_like_json:
        for report in source.records:
            add_rows(findings, report["benchmarks"])
    else:
        add_rows(findings, map(_of_csv, _CSV.records(source)))
    return findings.run()


def _of_csv(row: Record) -> Record:
    """The row as the JSON has it. A skip is an error message with no error."""
    has_failed = row.get("error_occurred", "").lower() not in ("", "false", "0")
    is_skipped = not has_failed and "real_time" not in row and "error_occurred" in row
    times = {key: row.get(key) for key in ("real_time", "cpu_time")}
    return row | times | {"error_occurred": has_failed, "skipped": is_skipped, _SIX_DIGITS: True}


def add_rows(findings: Findings, rows: Iterable[Record]) -> None:
    """Adds the rows to `findings`, which must take repeats as samples."""
    for name, kinds in _by_name(list(rows)).items():
        benchmark, params = _identity(name)
        own = kinds.get("") or kinds.get("median") or kinds.get("mean") or []
        if broken := [row for row in own if row.get("error_occurred") or row.get("skipped")]:
            for row in broken:  # one repetition may skip, and the next one fail
                message = row.get("error_message") or row.get("skip_message") or ""
                status: CaseStatus = "failed" if row.get("error_occurred") else "skipped"
                findings.status(benchmark, params, status, message)
            continue
        spreads = kinds.get("stddev", [{}])[0]
        aggregates = {} if "" in kinds else {k: kinds[k][0] for k in REDUCERS if k in kinds}
        for row in own:
            for key, metric, unit, better in _measured(row):
                # With manual timing, as for a GPU, the CPU's time is that of launching the work.
                gate = not (key == "cpu_time" and "manual_time" in name)
                findings.add(
                    *(benchmark, params, metric, row[key], unit),
                    better=better,
                    spread=spreads.get(key),
                    statistics={kind: each.get(key) for kind, each in aggregates.items()},
                    gate=gate,
                )


def _by_name(rows: list[Record]) -> dict[str, dict[str, list[Record]]]:
    """The rows by name, then by aggregate ("" is a repetition)."""
    named = {row["name"]: row for row in rows}
    found: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        name, kind = row.get("run_name") or row["name"], row.get("aggregate_name") or ""
        if "run_type" not in row and _is_aggregate(row, named):
            name, _, kind = name.rpartition("_")
        found[name][kind].append(row)
    return found


def _is_aggregate(row: Record, named: dict[str, Record]) -> bool:
    """Whether its name ends in a statistic, which is the only mark in CSV and in old JSON."""
    name, _, suffix = row["name"].rpartition("_")
    if (deviation := named.get(f"{name}_stddev")) is None:
        return bool(name) and suffix in ("BigO", "RMS")
    # A statistic of the user's own counts the repetitions, as the deviation does.
    is_own = row.get("iterations", -1) == deviation.get("iterations")
    is_repeated = f"{row['name']}_stddev" in named
    return suffix in _AGGREGATES or (is_own and not is_repeated)


def _identity(name: str) -> tuple[str, dict[str, object]]:
    """A name's benchmark and params: `BM_copy/8/threads:2` is BM_copy with arg0=8 and threads=2."""
    words, params = list[str](), dict[str, object]()
    for part in name.split("/"):
        if words and re.fullmatch(r"-?\d+", part):
            params[f"arg{sum(key.startswith('arg') for key in params)}"] = part
        elif words and (named := re.fullmatch(r"(\w+):([^:]+)", part)) and named[1] not in params:
            params[named[1]] = named[2]
        else:
            words.append(part)
    params.pop("repeats", None)
    return "/".join(words), params


def _measured(row: Record) -> Iterator[tuple[str, str, str, Better | None]]:
    for key, metric in (("real_time", "time"), ("cpu_time", "cpu_time")):
        if key in row:
            yield key, metric, row.get("time_unit", "ns"), "lower"
    for key, value in row.items():
        if key in _KNOWN:
            yield key, *_KNOWN[key]
        elif type(value) in (int, float, Rounded) and not _BOOKKEEPING.fullmatch(key):
            metric, unit, *_ = of_key(snake_case(key))
            better = infer_direction(metric, unit)
            # A whole number with no direction in its name is a setting, such as a size.
            amount = number(value) or 0.0
            if better or not amount.is_integer() or (_SIX_DIGITS in row and amount >= 1e5):
                yield key, metric, unit, better


READER = Reader("both", recognises, read, statistic="median", takes=("decimal",))
