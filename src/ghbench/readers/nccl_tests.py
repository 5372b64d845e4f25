"""The tables of nccl-tests and rccl-tests, and the JSON that `-J` writes."""

import re
from dataclasses import dataclass, field
from pathlib import PurePath

from ghbench.errors import BadInput
from ghbench.model.result import testbed_name
from ghbench.model.run import Run
from ghbench.readers.findings import Findings, number
from ghbench.readers.identity import alike
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

# The library logs into the middle of rows. The line's end goes too, which joins the halves.
_LIBRARY_LINE = re.compile(r"(?<!\S)\S+:\d+:\d+ \[\d+\] (?:\S+ )?NCCL (?:INFO|WARN) [^\n]*\n")
_ROW = re.compile(r"\s*\d+\s+\d+\s+[a-z]\w+(\s|$)")
_TIMESTAMP = re.compile(r"\s+\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d\s*$")
_RANK = re.compile(r"#\s+Rank\s+\d+ .*\] +(.+)")
_END = ("# Out of bounds values", "# Errors with asterisks")
# The bandwidth has a verdict only under NCCL_TESTS_MIN_BW.
_VERDICT = re.compile(r"# (Out of bounds values|Avg bus bandwidth) *: *\S+ +(\w+)")
_CUT_OFF = "its table is cut off, so the test did not run to its end"
# Two decimals leave a bandwidth below this with an error of 5% or more.
_ROUNDED_AWAY = 0.1


@dataclass
class _Table:
    name: str
    gpus: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    counts_wrong: bool = False
    has_iterations: bool = False  # four more columns in each half, on single iterations
    has_header: bool = False
    has_ended: bool = False
    out_of_bounds: str = ""
    failure: str = ""
    params: dict[str, object] = field(default_factory=dict)


def read(source: Source) -> Run:
    findings = Findings(source.options, repeats="samples")
    is_json = source.looks_like_json
    tables = list(map(_from_json, source.records)) if is_json else _tables(source.clean_text)
    # Old versions do not name the collective, so only its place tells two apart.
    for _, *others in alike(tables, lambda table: (table.name, table.gpus)):
        for position, table in enumerate(others, 2):
            table.params = {} if table.name else {"table": position}
    for table in tables:
        _read_table(findings, table.name or findings.name(source.stem), table)
    return findings.run()


def _from_json(report: Record) -> _Table:
    """The table that the same run prints."""
    config, results = report.get("config", {}), report.get("results", [])
    name = PurePath((report.get("args") or [""])[0]).name.removesuffix("_perf")
    gpus = [device["device_info"] for device in config.get("devices", [])]
    table = _Table(name, gpus, counts_wrong=True, has_ended="out_of_bounds" in report)
    for result in results:
        cells = [result.get(key, "") for key in ("size", "count", "type", "redop", "root")]
        for half in (result.get(key) or {} for key in ("out_of_place", "in_place")):
            cells += [half.get("time", half.get("cpu_time"))]
            cells += [half.get(key) for key in ("alg_bw", "bus_bw", "nwrong")]
        table.rows.append(["" if cell is None else str(cell).strip() for cell in cells])
    if count := report.get("out_of_bounds", {}).get("count"):
        table.out_of_bounds = f"Out of bounds values : {count} FAILED"
    if report.get("average_bus_bandwidth", {}).get("okay") in (False, "false"):
        table.failure = "its average bus bandwidth is below NCCL_TESTS_MIN_BW"
    return table


def _tables(text: str) -> list[_Table]:
    tables: list[_Table] = []
    for line in _LIBRARY_LINE.sub("", text).splitlines():
        is_open = bool(tables) and not tables[-1].has_ended
        if starting := re.match(r"# Collective test starting: (\w+)", line):
            name = starting[1].removesuffix("_perf")
            if not (is_open and not tables[-1].has_header and tables[-1].name == name):
                tables.append(_Table(name))
        elif line.startswith("# nThread") or (
            line.startswith("#") and "busbw" in line and not (is_open and tables[-1].has_header)
        ):
            if not is_open or tables[-1].has_header:
                tables.append(_Table(""))
            tables[-1].has_header = True
            _note(tables[-1], line)
        elif tables:
            _note_outcome(tables[-1], line)
            if is_open and tables[-1].has_header:
                _note(tables[-1], line)
    return tables


def _note(table: _Table, line: str) -> None:
    if _ROW.match(line):
        cells = _TIMESTAMP.sub("", line).split()
        extra = 8 * table.has_iterations
        if len(cells) < extra + max(11, len(table.rows[0]) if table.rows else 0):
            raise BadInput(f"the row for {cells[0]} bytes is cut off: {' '.join(cells)}")
        table.rows.append(cells[:-12] + cells[-8:-4] if extra else cells)
    elif rank := _RANK.match(line):
        table.gpus.append(rank[1].strip())
    elif "#wrong" in line:
        table.counts_wrong, table.has_iterations = True, "i_p99" in line
    elif line.startswith(_END):
        table.has_ended = True


def _note_outcome(table: _Table, line: str) -> None:
    """Takes in a failure, which may come before the table's header or after its end."""
    if failure := re.search(r"Test \w+ failure.*", line):
        table.failure = failure[0][:200]
    elif (verdict := _VERDICT.match(line)) and verdict[2] != "OK":
        said = " ".join(verdict[0].split()[1:])
        if verdict[1] == "Out of bounds values":
            table.out_of_bounds = said
        else:
            table.failure = said


def _read_table(findings: Findings, name: str, table: _Table) -> None:
    shared = {"ranks": len(table.gpus) or None, **table.params}
    testbed = "+".join(sorted(set(map(testbed_name, table.gpus)))) or None
    if table.failure or not table.has_ended:
        findings.status(name, shared, "failed", table.failure or _CUT_OFF)
    blamed = table.counts_wrong and any(number(row[n]) for row in table.rows for n in (-5, -1))
    if table.out_of_bounds and not blamed:
        findings.status(name, shared, "failed", table.out_of_bounds)
        return
    for row in (row for row in table.rows if int(row[0])):
        size, _, kind, *rest = row[:-8]
        operation = next((cell for cell in rest if cell.isalpha() and cell != "none"), None)
        root = next((cell for cell in rest if cell.isdigit()), None)
        own = shared | {"size": size, "type": kind, "op": operation, "root": root}
        for placement, cells in (("out-of-place", row[-8:-4]), ("in-place", row[-4:])):
            params = own | {"placement": placement}
            if table.counts_wrong and number(cells[3]):
                findings.status(name, params, "failed", f"{cells[3]} elements were wrong")
                continue
            for metric, value, unit in (
                _measurements(int(size), cells, table.rows[-1]) if cells[0] else ()
            ):
                findings.add(name, params, metric, value, unit, testbed=testbed)


def _measurements(size: int, cells: list[str], largest: list[str]) -> list[tuple[str, object, str]]:
    time, algbw, busbw = map(number, cells[:3])
    if time and algbw is not None and algbw < _ROUNDED_AWAY:
        top_algbw, top_busbw = map(number, largest[-3:-1])
        algbw = size / time / 1000
        is_known = top_busbw and top_algbw and top_algbw >= _ROUNDED_AWAY
        busbw = algbw * (top_busbw or 0) / (top_algbw or 1) if is_known else None
    return [("time", time, "us"), ("algbw", algbw, "GB/s"), ("busbw", busbw, "GB/s")]


def recognises(source: Source) -> bool:
    if source.looks_like_json:
        return source.has("nccl_version") or ("bus_bw" in source.text and source.has("results"))
    return ("busbw" in source.text and "out-of-place" in source.text) or "# nThread " in source.text


READER = Reader("both", recognises, read)
