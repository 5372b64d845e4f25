"""The report on one run: what went wrong, then what was measured."""

import re
from collections.abc import Iterator, Sequence

from ghbench.errors import abridge, counted
from ghbench.model.result import DEFAULT_TESTBED, Result, Series
from ghbench.model.run import CaseRecord, Run, RunHeader
from ghbench.model.units import format_value
from ghbench.report.bill import bill_section
from ghbench.report.blocks import Block, Bullets, Code, Folded, Heading, Paragraph, Table
from ghbench.report.capacity import capacity_section

MOST_LOGS = 10


def run_report(run: Run) -> list[Block]:
    blocks: list[Block] = [Heading(run_headline(run), 2)]
    if where := provenance(run, run.results):
        blocks.append(Paragraph(where))
    blocks += problems(run.failed_cases, run.shortfalls)
    if run.results:
        blocks.append(results_table(run))
    return [*blocks, *capacity_section(run), *warnings_section(run.warnings), *bill_section(run)]


def run_headline(run: Run) -> str:
    measured = f"{counted(sum(bool(result.values) for result in run.results), 'series')} measured"
    if len(run.shards) > 1:
        measured += f" in {len(run.shards)} shards"
    return ", ".join([*trouble(run.failed_cases, run.shortfalls), measured])


def trouble(failed: Sequence[CaseRecord], shortfalls: Sequence[str]) -> Iterator[str]:
    """A headline's phrases for the cases and shards that went wrong."""
    not_run = sum(case.status == "not-run" for case in failed)
    if len(failed) > not_run:
        yield f"{counted(len(failed) - not_run, 'case')} failed"
    if not_run:
        yield f"{counted(not_run, 'case')} not run"
    if shortfalls:
        counts = (re.match(r"(\d+) of the \d+ expected", each) for each in shortfalls)
        yield f"{counted(sum(int(n[1]) if n else 1 for n in counts), 'shard')} missing or rejected"


def provenance(run: RunHeader, series: Sequence[Series]) -> str:
    testbeds = sorted({each.testbed for each in series} - {DEFAULT_TESTBED})
    parts = [
        run.short_sha and f"commit {run.short_sha}{' with local changes' if run.dirty else ''}",
        run.branch and f"branch {run.branch}",
        abridge(testbeds),
    ]
    return " · ".join(filter(None, parts))


def problems(failed: Sequence[CaseRecord], shortfalls: Sequence[str]) -> list[Block]:
    sentences = [*shortfalls, *(case.problem for case in failed)]
    if not sentences:
        return []
    logs = [
        Folded(f"The end of the log of {case.name}", [Code(case.log_tail)])
        for case in failed
        if case.log_tail
    ]
    return [Heading("Failed or missing"), Bullets(sentences), *logs[:MOST_LOGS]]


def identity_columns(series: Sequence[Series]) -> tuple[list[str], list[list[str]]]:
    """Headings and cells that tell these series apart. Suite and testbed show where they vary."""
    varying = [
        name for name in ("suite", "testbed") if len({getattr(each, name) for each in series}) > 1
    ]
    rows = [[each.name, each.metric, *(getattr(each, name) for name in varying)] for each in series]
    return ["benchmark", "metric", *varying], rows


def results_table(run: Run) -> Table:
    headings, identities = identity_columns(run.results)
    rows = [
        [*identity, value_text(result), str(len(result.values)), result.better or "unknown"]
        for identity, result in zip(identities, run.results, strict=True)
    ]
    return Table([*headings, "value", "launches", "better"], rows, ["value", "launches"])


def value_text(result: Result) -> str:
    if result.value is None:
        return "absent"
    text = format_value(result.value, result.unit, result.deviation)
    return f"{text} (disturbed)" if result.disturbance else text


def warnings_section(warnings: Sequence[str]) -> list[Block]:
    return [Heading("Warnings"), Bullets(warnings)] if warnings else []


def unaffected_section(cases: Sequence[str]) -> list[Block]:
    why = "The change touches none of their `paths`. --no-paths measures them all the same."
    return [Heading("Not measured"), Paragraph(f"{abridge(cases, 20)}. {why}")] if cases else []
