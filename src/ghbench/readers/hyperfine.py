"""hyperfine's --export-json, --export-csv and --export-markdown."""

import re
from collections import Counter
from collections.abc import Iterator

from ghbench.model.run import Run
from ghbench.readers.exports import CsvExport, MarkdownExport, mean_and_spread
from ghbench.readers.findings import Findings, number
from ghbench.readers.identity import without_folders
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

_CSV = CsvExport(
    ("stddev", "command", "mean", "user", "system", "min", "max"),
    numeric="mean|median|stddev|min|max",
    allowed="median|parameter(_.*)?",
)
_TABLE_UNIT = "unit of the table"
_MARKDOWN = MarkdownExport("Mean [", r"Command\|Mean \[\w+\]\|Min.*Max \[\w+\](\|Relative)?")


def recognises(source: Source) -> bool:
    if not source.looks_like_json:
        return _CSV.is_in(source) or _MARKDOWN.is_in(source)
    return source.has("results") and any("command" in r for r in source.records[0]["results"][:1])


def read(source: Source) -> Run:
    findings = Findings(source.options)
    for report in source.records if source.looks_like_json else [_exported(source)]:
        rows, seen = report["results"], Counter[str]()
        for row, name in zip(rows, without_folders(_templates(rows)), strict=True):
            params = dict(row.get("parameters") or {})
            seen[identity := f"{name} {params}"] += 1
            # One command twice differs in what the file leaves out, such as --prepare.
            params |= {"position": seen[identity]} if seen[identity] > 1 else {}
            _read_row(findings, name, params, row)
    return findings.run()


def _exported(source: Source) -> Record:
    """The JSON's report, as far as a table holds it."""
    source.guesses.append(
        "only --export-json has exit codes, so every command is taken to have succeeded"
    )
    if _CSV.is_in(source):
        return {"results": [_of_csv(row) for row in _CSV.records(source)]}
    source.guesses.append(
        "Markdown has no parameters, so each command is a benchmark of its own. "
        "For a sweep, use --export-json or --export-csv"
    )
    return {"results": list(_of_markdown(source))}


def _of_csv(row: Record) -> Record:
    swept = {k.removeprefix("parameter_"): v for k, v in row.items() if k.startswith("parameter_")}
    # After a single run it writes a deviation of 0, where the JSON has none.
    return {"mean": None, **row, "stddev": row.get("stddev") or None, "parameters": swept}


def _of_markdown(source: Source) -> Iterator[Record]:
    for table in _MARKDOWN.tables(source):
        for row in table.rows:
            command, mean, *rest = row.values()
            yield {
                "command": re.sub(r"^`(.*)`$", r"\1", command).replace("\\|", "|"),
                _TABLE_UNIT: table.titles[1].removeprefix("Mean [").removesuffix("]"),
                **dict(zip(("mean", "stddev"), mean_and_spread(mean), strict=True)),
                # Early versions have both in one column.
                **dict(zip(("min", "max"), "…".join(rest).split("…"), strict=False)),
            }


def _read_row(findings: Findings, name: str, params: Record, row: Record) -> None:
    if failures := [code for code in map(number, row.get("exit_codes") or ()) if code != 0]:
        ending = "was killed" if failures[0] is None else f"exited with status {failures[0]:.0f}"
        findings.status(name, params, "failed", f"it {ending} in {len(failures)} of its runs")
        return
    findings.add(
        name,
        params,
        "time",
        row["mean"],
        row.get(_TABLE_UNIT, "s"),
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


READER = Reader("both", recognises, read, statistic="mean", takes=("decimal",))
