"""Google Benchmark's JSON."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ghbench.model.run import Run
from ghbench.model.units import Better, infer_direction
from ghbench.readers.findings import Findings, number
from ghbench.readers.headings import of_key, snake_case
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

_OLD_AGGREGATE = re.compile(r"(.+)_(mean|median|stddev|cv|BigO|RMS)")
_KNOWN: dict[str, tuple[str, str, Better]] = {
    "bytes_per_second": ("bandwidth", "B/s", "higher"),
    "items_per_second": ("item_throughput", "item/s", "higher"),
    "allocs_per_iter": ("allocations", "", "lower"),
    "max_bytes_used": ("peak_memory", "B", "lower"),
}
_BOOKKEEPING = re.compile(r".*_index|repetitions|threads|iterations|(real|cpu)_time")


def recognises(source: Source) -> bool:
    if not source.has("benchmarks"):
        return False
    return source.has("context") or any(
        "real_time" in r for r in source.records[0]["benchmarks"][:1]
    )


def read(source: Source) -> Run:
    findings = Findings(source.options, repeats="samples")
    for report in source.records:
        add_rows(findings, report["benchmarks"])
    return findings.run()


def add_rows(findings: Findings, rows: Iterable[Record]) -> None:
    """Adds the rows to `findings`, which must take repeats as samples."""
    for name, kinds in _by_name(list(rows)).items():
        benchmark, params = _identity(name)
        own = kinds.get("") or kinds.get("median") or kinds.get("mean") or []
        if broken := next((r for r in own if r.get("error_occurred") or r.get("skipped")), None):
            message = broken.get("error_message") or broken.get("skip_message") or ""
            findings.status(
                benchmark, params, "skipped" if broken.get("skipped") else "failed", message
            )
            continue
        spreads = kinds.get("stddev", [{}])[0]
        for row in own:
            for key, metric, unit, better in _measured(row):
                # With manual timing, as for a GPU, the CPU's time is that of launching the work.
                gate = not (key == "cpu_time" and "manual_time" in name)
                series, spread = (benchmark, params, metric), spreads.get(key)
                findings.add(*series, row[key], unit, better=better, spread=spread, gate=gate)


def _by_name(rows: list[Record]) -> dict[str, dict[str, list[Record]]]:
    """The rows by name, then by aggregate ("" is a repetition). Old files mark one by a suffix."""
    names = {row["name"] for row in rows}
    found: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        name, kind = row.get("run_name") or row["name"], row.get("aggregate_name") or ""
        old = None if "run_type" in row else _OLD_AGGREGATE.fullmatch(name)
        if old and (old[2] in ("BigO", "RMS") or f"{old[1]}_stddev" in names):
            name, kind = old.groups()
        found[name][kind].append(row)
    return found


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
        elif type(value) in (int, float) and not _BOOKKEEPING.fullmatch(key):
            metric, unit, *_ = of_key(snake_case(key))
            better = infer_direction(metric, unit)
            # A whole number with no direction in its name is a setting, such as a size.
            if better or not (number(value) or 0.0).is_integer():
                yield key, metric, unit, better


READER = Reader("json", recognises, read)
