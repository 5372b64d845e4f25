"""pytest-benchmark's --benchmark-json, and the CSV of its `compare` command."""

import re

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.readers.exports import CsvExport
from ghbench.readers.findings import Findings
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

_STATISTICS = ("mean", "median", "min", "max")
_MEASURED = "mean|median|min|max|stddev"
_CSV = CsvExport(("name",), _MEASURED, f"{_MEASURED}|iqr|outliers|ops|rounds|iterations|param:.*")


def recognises(source: Source) -> bool:
    if not source.looks_like_json:
        # Its columns can be chosen, so only the names tell it from any table of statistics.
        return ".py::" in source.text[:4000] and _CSV.is_in(source)
    if source.has("benchmarks", "machine_info"):
        return True
    return source.has("benchmarks") and any(
        "stats" in row for row in source.records[0]["benchmarks"][:1]
    )


def read(source: Source) -> Run:
    findings = Findings(source.options)
    reports = source.records if source.looks_like_json else [_report_in_csv(source)]
    for report in reports:
        for row in report["benchmarks"]:
            stats = row["stats"]
            # `name` collides between test files. The mean is what pytest-benchmark's `ops` inverts.
            findings.add(
                row.get("fullname") or row["name"],
                {},
                "time",
                stats["mean"],
                "s",
                spread=stats.get("stddev"),
                samples=stats.get("data") or (),
                statistics={name: stats.get(name) for name in _STATISTICS},
            )
    commits = {(report.get("commit_info") or {}).get("id") for report in reports}
    # Outside a repository, it writes "unversioned" or "unknown".
    commit = commits.pop() if len(commits) == 1 else None
    return findings.run(commit_sha=commit if re.fullmatch("[0-9a-f]{7,}", commit or "") else None)


def _report_in_csv(source: Source) -> Record:
    rows, wanted = _CSV.records(source), source.options.reduce or "mean"
    if len({row["name"] for row in rows}) < len(rows):
        raise BadInput(
            "a test occurs twice, and pytest-benchmark's CSV does not say which run a row is of. "
            "Read each run's --benchmark-json"
        )
    if not any(wanted in row for row in rows):
        raise BadInput(
            f"it has no column '{wanted}'. Choose another with `reduce`, or read --benchmark-json"
        )
    return {"benchmarks": [{"name": row["name"], "stats": {"mean": None} | row} for row in rows]}


READER = Reader("both", recognises, read, statistic="mean", takes=("decimal",))
