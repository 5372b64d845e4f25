"""pytest-benchmark's --benchmark-json."""

import re

from ghbench.model.run import Run
from ghbench.readers.findings import Findings
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source


def recognises(source: Source) -> bool:
    if source.has("benchmarks", "machine_info"):
        return True
    return source.has("benchmarks") and any(
        "stats" in row for row in source.records[0]["benchmarks"][:1]
    )


def read(source: Source) -> Run:
    findings = Findings(source.options)
    for report in source.records:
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
                statistics={name: stats.get(name) for name in ("mean", "median", "min", "max")},
            )
    commits = {(report.get("commit_info") or {}).get("id") for report in source.records}
    # Outside a repository, it writes "unversioned" or "unknown".
    commit = commits.pop() if len(commits) == 1 else None
    return findings.run(commit_sha=commit if re.fullmatch("[0-9a-f]{7,}", commit or "") else None)


READER = Reader("json", recognises, read, statistic="mean")
