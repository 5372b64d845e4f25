"""hyperfine's --export-json."""

import re
from collections import Counter

from ghbench.model.run import Run
from ghbench.readers.findings import Findings
from ghbench.readers.identity import without_folders
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source


def recognises(source: Source) -> bool:
    return source.has("results") and any("command" in r for r in source.records[0]["results"][:1])


def read(source: Source) -> Run:
    findings = Findings(source.options)
    for report in source.records:
        rows, seen = report["results"], Counter[str]()
        for row, name in zip(rows, without_folders(_templates(rows)), strict=True):
            params = dict(row.get("parameters") or {})
            seen[identity := f"{name} {params}"] += 1
            # One command twice differs in what the file leaves out, such as --prepare.
            params |= {"position": seen[identity]} if seen[identity] > 1 else {}
            _read_row(findings, name, params, row)
    return findings.run()


def _read_row(findings: Findings, name: str, params: Record, row: Record) -> None:
    if failures := [code for code in row.get("exit_codes") or () if str(code) != "0"]:
        ending = "was killed" if failures[0] is None else f"exited with status {failures[0]}"
        findings.status(name, params, "failed", f"it {ending} in {len(failures)} of its runs")
        return
    findings.add(
        name,
        params,
        "time",
        row["mean"],
        "s",
        spread=row.get("stddev"),
        samples=row.get("times") or (),
        statistics={each: row.get(each) for each in ("mean", "median", "min", "max")},
    )
    if memory := max(row.get("memory_usage_byte") or [0]):
        findings.add(name, params, "peak_memory", memory, "B", better="lower", gate=False)


def _templates(rows: list[Record]) -> list[str]:
    """Each command with `{name}` back in place of its parameters, so that a sweep has one name."""
    common = [template for template, _ in Counter(map(_guess, rows)).most_common(20)]
    fitting = [[each for each in common if _filled(each, row) == row["command"]] for row in rows]
    fits = Counter(template for templates in fitting for template in templates)
    return [
        max(own, key=fits.__getitem__, default=_guess(row))
        for row, own in zip(rows, fitting, strict=True)
    ]


def _guess(row: Record) -> str:
    command = str(row["command"])
    for name, value in (row.get("parameters") or {}).items():
        if value:
            whole = rf"(?<![A-Za-z0-9.{{]){re.escape(str(value))}(?![0-9}}]|\.[0-9])"
            command = re.sub(whole, f"{{{name}}}".replace("\\", r"\\"), command)
    return command


def _filled(template: str, row: Record) -> str:
    for name, value in (row.get("parameters") or {}).items():
        template = template.replace(f"{{{name}}}", str(value))
    return template


READER = Reader("json", recognises, read, statistic="mean")
