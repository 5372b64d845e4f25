"""The page's words on the latest commit: its verdict, what failed, and the table."""

import math
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from ghbench.errors import abridge, counted
from ghbench.model.result import Result
from ghbench.model.units import format_change, format_value
from ghbench.report.blocks import Block, Bullets, Code, Heading, Paragraph, Table, from_data
from ghbench.report.check_words import headline_of, place_of
from ghbench.report.figures.options import NEVER_NEGATIVE, SKEWED
from ghbench.report.latest import Latest
from ghbench.report.results import MOST_LOGS, problems, warnings_section
from ghbench.report.sections import without_series
from ghbench.standing.facts import Fact
from ghbench.standing.fold import WORST_FIRST, CheckState, SeriesState

_MOST_NAMES, _MOST_FAILURES = 20, 100
_NUMERIC = ("now", "change", "baseline")


def verdict(latest: Latest) -> str:
    """The checks of the commit and the failures from before it, the worst first."""
    checks = (c for c in latest.standing.checks if c.level == "failed" or not latest.is_old(c.fact))
    shown = sorted(checks, key=lambda check: WORST_FIRST.index(check.level))
    words = [_sentence(latest, check) for check in shown[:_MOST_NAMES]]
    if shown[1:] and latest.standing.level == "complete":
        measured = sum(row.status == "ok" and not latest.is_old(row.fact) for row in latest.rows)
        words = [f"{counted(measured, 'series')} measured"]
    counts = [
        (len(latest.left_out), "case", "left out"),
        (sum(latest.is_old(row.fact) for row in latest.rows), "series", "from earlier commits"),
    ]
    return "; ".join([*words, *(f"{counted(n, noun)} {what}" for n, noun, what in counts if n)])


def _sentence(latest: Latest, check: CheckState) -> str:
    when = f" at {_commit(check.fact)}" * latest.is_old(check.fact)
    return f"Failed{when}: " * (check.level == "failed") + headline_of(check)


def origins(latest: Latest) -> list[Block]:
    """When and on what each run was measured, with its own verdict where there are several."""
    lines = []
    for check in latest.standing.checks:
        fact, run = check.fact, check.fact.run
        machines = [(shard.environment.cpu, shard.environment.gpu) for shard in run.shards]
        hardware = [
            f"{kind}: {abridge(dict.fromkeys(filter(None, names)))}"
            for kind, names in zip(("CPU", "GPU"), zip(*machines, strict=True), strict=False)
            if any(names)
        ]
        date = f"measured on {run.run_date:%Y-%m-%d at %H:%M} UTC" if run.run_date else ""
        said = _sentence(latest, check) if len(latest.own_checks) > 1 else ""
        words = [_age(fact), *hardware] if latest.is_old(fact) else [said, *hardware, date]
        lines.append(" · ".join(filter(None, [place_of(fact), *words])))
    return [Bullets(lines)] if any(lines) else []


def _commit(fact: Fact) -> str:
    return f"commit {fact.header.short_sha}" if fact.header.short_sha else "an earlier run"


def _age(fact: Fact) -> str:
    date = fact.header.run_date
    return f"old: {_commit(fact)}" + (f" of {date:%Y-%m-%d}" if date else "")


def troubles(latest: Latest) -> list[Block]:
    """What failed, each case with the end of its log, and what was not measured."""

    def placed(problem: str, fact: Fact) -> str:
        age = _age(fact) if latest.is_old(fact) else ""
        where = ", ".join(filter(None, [place_of(fact), age]))
        return f"{problem} ({where})" if where and (age or latest.own_checks[1:]) else problem

    checks, failures = latest.standing.checks, latest.standing.failures[::-1]
    missing = [placed(each, check.fact) for check in checks for each in check.shortfalls]
    blocks: list[Block] = [Bullets(missing)] if missing else []
    for number, (fact, _, case) in enumerate(failures[:_MOST_FAILURES]):
        blocks.append(Paragraph(placed(case.problem, fact)))
        if case.log_tail and number < MOST_LOGS:
            blocks.append(Code(case.log_tail))
    if more := failures[_MOST_FAILURES:]:
        blocks.append(Paragraph(f"The CSV has {counted(len(more), 'more failed case')}."))
    if latest.left_out:
        names = abridge(latest.left_out, _MOST_NAMES)
        blocks.append(Paragraph(f"Left out of this commit's runs: {names}."))
    return [Heading("Failed or missing"), *blocks] if blocks else []


def table(latest: Latest, first_metrics: Sequence[str]) -> Table:
    """Every series: what is wrong, then the metrics that the user chose, then the rest."""

    def rank(row: SeriesState) -> tuple[bool, bool, float, bool]:
        size = abs(row.objection.said.change or math.inf) if row.objection else 0
        is_chosen = any(fnmatchcase(row.series.metric, glob) for glob in first_metrics)
        return not row.objection, row.status in ("ok", "skipped"), -size, not is_chosen

    all_series = [row.series for row in latest.rows]
    varying = [n for n in ("suite", "testbed") if len({getattr(s, n) for s in all_series}) > 1]
    rows = []
    for row in sorted(latest.rows, key=rank):
        series = row.series
        name = [series.name, series.metric, *(getattr(series, each) for each in varying)]
        age = _age(row.fact) if latest.is_old(row.fact) else ""
        notes = [age] if age and not row.objection else [*_notes(row), age]
        numbers = _numbers(row, latest.before.get(series.key))
        rows.append([" · ".join(filter(None, name)), *numbers, "; ".join(filter(None, notes))])
    return Table(["series", *_NUMERIC, "notes"], rows, _NUMERIC).without_empty_columns()


def _numbers(row: SeriesState, before: float | None) -> list[str]:
    result, said, unit = row.result, row.said, row.series.unit
    is_compared = said and (said.old is not None or row.fact.check.is_judged)
    old = said.old if said and is_compared else before
    baseline = "" if old is None else format_value(old, unit)
    if not result or result.value is None:
        return [row.status.replace("-", " "), "", baseline]
    has_spread = not (_is_skewed(result) or (said and said.interval))
    change = said.change if said and is_compared else result.value / old - 1 if old else None
    now = format_value(result.value, unit, result.deviation if has_spread else None)
    return [now, "" if change is None else format_change(change), baseline]


def _is_skewed(result: Result) -> bool:
    return result.unit in NEVER_NEGATIVE and 0 < SKEWED * (result.value or 0) < (
        result.deviation or 0
    )


def _notes(row: SeriesState) -> Iterator[str]:
    result, said, objection = row.result, row.said, row.objection
    if objection and objection.fact is not row.fact:
        yield f"{objection.said.state} at {_commit(objection.fact)}, and not judged since"
    elif said:
        yield ": ".join(
            filter(None, [said.state * (said.state != "missing"), _unquoted(said.note)])
        )
    elif result and result.better:
        yield f"{result.better} is better"
    if said and said.interval:
        yield f"interval {' to '.join(map(format_change, said.interval))}"
    if result and result.disturbance and not (said and "disturbed" in said.note):
        yield "disturbed"
    if result and result.deviation and _is_skewed(result):
        yield f"very noisy: deviation {format_value(result.deviation, result.unit)}"


def key(latest: Latest) -> list[Block]:
    """What the table's numbers mean, and what it lacks."""
    results = [row.result for row in latest.rows if row.result]
    sentences = []
    if any(result.deviation for result in results):
        sentences.append(
            "± and the error bars show one standard deviation between launches. "
            "For a single launch, they show the spread that the benchmark reported."
        )
    if any(map(_is_skewed, results)):
        sentences.append(
            "A very noisy value has a few large outliers, so its error bar only points up."
        )
    if any(row.series.key in latest.before and not row.said for row in latest.rows):
        sentences.append("Where no verdict is stored, a series' baseline is its value before.")
    if removed := latest.standing.removed.values():
        names = abridge((series.label for series in removed), _MOST_NAMES)
        sentences.append(f"No longer in the suite: {names}.")
    return [Paragraph(" ".join(sentences))] if sentences else []


def details(latest: Latest) -> list[Block]:
    """The rest of each check's report, such as its warnings and how to reproduce it."""
    blocks: list[Block] = []
    for check in latest.own_checks:
        run, stored = check.fact.run, without_series(from_data(check.fact.check.report))
        said = problems(run.failed_cases, check.fact.check.shortfalls)
        own = [block for block in stored if block not in said] or warnings_section(run.warnings)
        if any(isinstance(block, Heading) for block in own) or (own and run.is_wholly_paired):
            title = f"Details of {place_of(check.fact)}" if latest.own_checks[1:] else "Details"
            blocks += [Heading(title.removesuffix(" of "), 2), *own]
    return [Paragraph(_unquoted(b.text)) if isinstance(b, Paragraph) else b for b in blocks]


def _unquoted(text: str) -> str:
    """All text on the page is literal, so a report's backticks would show."""
    return re.sub(r"(?<!\S)`(\w[\w :.-]*)`", r"'\1'", text)
