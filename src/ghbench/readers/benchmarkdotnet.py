"""BenchmarkDotNet's JSON, brief or full."""

import re

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.readers.findings import Findings
from ghbench.readers.identity import without_folders
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source
from ghbench.readers.twins import Entry, kept_apart

_TABLE = re.compile(
    r"Job\W+AnalyzeLaunchVariance|Target\W+Target_Namespace|BenchmarkDotNet[ =]v\d"
    r"|Method +\|.{0,999}?\bMean +\| +(?:Error|StdErr|StdDev) +\|"
)
_CALL = re.compile(r"([^(]+)\((\w+: .*)\)", re.DOTALL)


def recognises(source: Source) -> bool:
    if not source.looks_like_json:
        is_table = bool(_TABLE.search(source.text[:20_000]))
        return is_table and '"HostEnvironmentInfo"' not in source.text
    return source.has("Benchmarks", "HostEnvironmentInfo")


def read(source: Source) -> Run:
    if not source.looks_like_json:
        raise BadInput(
            "BenchmarkDotNet's tables round the times and leave out the class. Run it with "
            "`--exporters json`, or add `[JsonExporter]` to the class, and give the .json report"
        )
    findings = Findings(source.options)
    rows = [row for report in source.records for row in report["Benchmarks"]]
    for entry in kept_apart([_entry(row) for row in rows]):
        case = (entry.name, entry.params)
        if not (stats := entry.measured.get("Statistics")):
            findings.status(*case, "failed", "it has no measurements. See BenchmarkDotNet's log")
            continue
        findings.add(
            *case,
            "time",
            stats["Mean"],
            "ns",
            spread=stats.get("StandardDeviation"),
            samples=stats.get("OriginalValues") or (),
            statistics={name: stats.get(name.title()) for name in ("mean", "median", "min", "max")},
        )
        memory = entry.measured.get("Memory") or {}
        size = memory.get("BytesAllocatedPerOperation")
        # Without the diagnoser, old versions write zeros.
        if size is not None and memory.get("TotalOperations") != 0:
            findings.add(*case, "allocated_memory", size, "B", better="lower")
    return findings.run()


def identity(full_name: str) -> tuple[str, dict[str, object]]:
    """The benchmark and params in `Shop.Lists.Sum(Size: 16, Label: "a")`."""
    if not (call := _CALL.fullmatch(full_name)):
        return full_name, {}
    cells = re.split(r"(?:^|, )(\w+): ", call[2])
    return call[1], {
        name: value.strip('"') or value
        for name, value in zip(cells[1::2], cells[2::2], strict=True)
    }


def _entry(row: Record) -> Entry:
    parts = (row.get("Namespace"), row.get("Type"), row.get("Method"))
    name, params = identity(row.get("FullName") or ".".join(filter(None, parts)))
    if not params:  # old versions have them only here, where long values are cut short
        cells = re.split(r"(?:^|&|, )(\w+)=", row.get("Parameters") or "")
        params = dict(zip(cells[1::2], cells[2::2], strict=True))
    after_title = (row.get("DisplayInfo") or "").partition(f"{row.get('MethodTitle') or ''}: ")[2]
    # A job without a name gets random letters.
    job = re.sub(r"^Job-[A-Z]{6}\((.*)\)$", r"\1", after_title.partition(" [")[0])
    return Entry(name, params, row, {"job": without_folders([job])[0] or None})


READER = Reader("both", recognises, read, statistic="mean")
