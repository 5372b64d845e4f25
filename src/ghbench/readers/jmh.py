"""JMH's results, from `-rf json`, `csv` or `scsv`."""

import contextlib
import json
import re

from ghbench.errors import BadInput
from ghbench.model.params import canonical_value
from ghbench.model.run import Run
from ghbench.model.units import canonical_unit
from ghbench.readers.cells import decimal_mark, is_absent, to_float
from ghbench.readers.findings import Findings, number
from ghbench.readers.grid import parse_grid
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source
from ghbench.readers.twins import Entry, kept_apart

_HEADER = re.compile(r"(?im)^(?=.*\bMode\b)(?=.*\bUnit\b).*\b(?:Score|Mean) Error \(99[.,]9%\)")
_PERCENTILES = {"min": "0.0", "median": "50.0", "max": "100.0"}


def recognises(source: Source) -> bool:
    if not source.looks_like_json:
        return bool(_HEADER.search(source.text[:5000]))
    return source.has("benchmark", "primaryMetric")


def read(source: Source) -> Run:
    findings, profiled = Findings(source.options), set()
    rows = source.records if source.looks_like_json else _rows_of_table(source)
    for entry in kept_apart([_entry(row) for row in rows]):
        score = entry.measured["primaryMetric"]
        percentiles = score.get("scorePercentiles") or {}
        findings.add(
            entry.name,
            entry.params,
            entry.metric,
            score["score"],
            score["scoreUnit"],
            spread=score.get("scoreError"),
            samples=[each for fork in score.get("rawData") or () for each in fork],
            statistics={"mean": score["score"]}
            | {name: percentiles.get(key) for name, key in _PERCENTILES.items()},
        )
        for label, other in (entry.measured.get("secondaryMetrics") or {}).items():
            case = (entry.name, str(entry.params))
            if label.endswith("gc.alloc.rate.norm") and case not in profiled:
                profiled.add(case)  # each mode reports it
                size = number(other["score"])
                gate = (size or 0) >= 1  # less is the profiler's own noise
                series = (entry.name, entry.params, "allocated_memory")
                findings.add(*series, size, "B", better="lower", gate=gate)
    return findings.run()


def _entry(row: Record) -> Entry:
    params = {name: value for name, value in (row.get("params") or {}).items() if value != ""}
    is_rate = canonical_unit(row["primaryMetric"]["scoreUnit"])[0].endswith("/s")
    metric = "throughput" if is_rate else "time"  # which tells the two usual modes apart
    for name, usual in (("mode", ("thrpt", "avgt")), ("threads", (1,))):
        if name in row and canonical_value(row[name]) not in usual:
            params[f"jmh_{name}" if name in params else name] = row[name]
    return Entry(row["benchmark"], params, row, {"jdk": row.get("jdkVersion")}, metric)


def _rows_of_table(source: Source) -> list[Record]:
    """The rows as the JSON has them. A profiler's results follow theirs, as `BENCHMARK:LABEL`."""
    grid = parse_grid(source.table_text)
    # The oldest versions call the score a mean.
    keys = [re.sub("^mean", "score", title.lower().partition(" (")[0]) for title in grid.header]
    table = [(line, dict(zip(keys, cells, strict=True)), cells) for line, cells in grid.rows]
    numbers = ((line, row[key]) for line, row, _ in table for key in ("score", "score error"))
    mark = decimal_mark(numbers, "comma" if "99,9" in str(grid.header) else source.options.decimal)
    names = {n: title[6:].strip() for n, title in enumerate(grid.header) if keys[n][:6] == "param:"}
    rows: list[Record] = []
    for line, row, cells in table:
        if not row["unit"]:
            raise BadInput(f"line {line} lacks its unit. Check that JMH ran to its end")
        score, error = (
            None if is_absent(row[key]) else to_float(row[key], mark)
            for key in ("score", "score error")
        )
        metric = {"score": score, "scoreError": error, "scoreUnit": row["unit"]}
        if ":" not in row["benchmark"]:
            params = {name: cells[column] for column, name in names.items()}
            rows.append(row | {"params": params, "primaryMetric": metric, "secondaryMetrics": {}})
        elif rows:
            rows[-1]["secondaryMetrics"][row["benchmark"]] = metric
    return rows


def identity(name: str) -> tuple[str, dict[str, object]]:
    """The benchmark and params in github-action-benchmark's `a.B.run ( {"n":"10"} )`."""
    benchmark, _, rest = name.partition(" ( {")
    with contextlib.suppress(ValueError):
        params = json.loads("{" + rest.removesuffix(" )"))
        return benchmark, {key: str(value) for key, value in params.items() if value != ""}
    return name, {}


READER = Reader("both", recognises, read, statistic="mean", takes=("decimal",))
