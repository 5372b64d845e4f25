"""The page's words on the latest commit: its verdict, what failed, and the table."""

import math
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from ghbench.errors import abridge, counted
from ghbench.model.result import DEFAULT_TESTBED, Result
from ghbench.model.run import Run
from ghbench.model.units import format_change, format_value
from ghbench.report.blocks import Block, Bullets, Code, Folded, Heading, Paragraph, Table
from ghbench.report.causes import note_on, state_of
from ghbench.report.comparison import comparison_report
from ghbench.report.figures.options import NEVER_NEGATIVE, SKEWED
from ghbench.report.latest import Check, Latest, Row
from ghbench.report.results import MOST_LOGS, problems, provenance, run_headline, warnings_section

_MOST_NAMES, _MOST_FAILURES = 20, 100
_NUMERIC = ("now", "change", "baseline")


def verdict(latest: Latest) -> str:
    """The stored verdicts of the commit's checks, the worst first."""
    own = latest.own_checks
    own.sort(key=lambda check: (not check.has_failed, not (check.gate and check.gate.fails_from)))
    if len(own) == 1 or any(check.gate or check.has_failed for check in own):
        text = "; ".join([_sentence(own[0]), *map(_headline, own[1:_MOST_NAMES])])
    else:
        measured = sum(row.status == "ok" and not latest.is_old(row.run) for row in latest.rows)
        text = f"{counted(measured, 'series')} measured"
    old = [row for row in latest.rows if latest.is_old(row.run)]
    old_failures = sum(latest.is_old(check.run) for check, _ in latest.failures)
    unjudged = [row for row in latest.rows if row.check and not row.check.gate]
    counts = [
        (
            sum(_has_regressed(r) and not latest.is_old(r.run) for r in unjudged),
            "series",
            "out of limits",
        ),
        (sum(len(c.shortfalls) for c in own if c.gate and c.gate.passed), "shard", "missing"),
        (len(latest.left_out), "case", "left out"),
        (len(old), "series", "from earlier commits"),
        (sum(map(_has_regressed, old)), "series", "regressed there"),
        (old_failures, "case", "failed in an earlier commit"),
    ]
    return "; ".join([text, *(f"{counted(n, noun)} {what}" for n, noun, what in counts if n)])


def _headline(check: Check) -> str:
    return check.gate.headline if check.gate else run_headline(check.run)


def _sentence(check: Check) -> str:
    return f"Failed: {_headline(check)}" if check.has_failed else _headline(check)


def _has_regressed(row: Row) -> bool:
    """Whether its check said so. Without one, only a broken limit is beyond doubt."""
    if not (row.check and row.outcome and row.outcome.verdict == "regressed"):
        return False
    return bool(row.check.gate) or row.outcome.evidence == "budget"


def origins(latest: Latest) -> list[Block]:
    """When and on what each run was measured, with its own verdict where there are several."""
    lines = []
    for check in latest.checks:
        run = check.run
        machines = [(shard.environment.cpu, shard.environment.gpu) for shard in run.shards]
        hardware = [
            f"{kind}: {abridge(dict.fromkeys(filter(None, names)))}"
            for kind, names in zip(("CPU", "GPU"), zip(*machines, strict=True), strict=False)
            if any(names)
        ]
        date = f"measured on {run.run_date:%Y-%m-%d at %H:%M} UTC" if run.run_date else ""
        said = _sentence(check) if len(latest.own_checks) > 1 else ""
        words = [_age(run), *hardware] if latest.is_old(run) else [said, *hardware, date]
        lines.append(" · ".join(filter(None, [_place(run), *words])))
    return [Bullets(lines)] if any(lines) else []


def _place(run: Run) -> str:
    suites = [*(s.suite or s.source for s in run.shards), *(r.suite for r in run.results)]
    testbeds = sorted({result.testbed for result in run.results} - {DEFAULT_TESTBED})
    named = abridge(dict.fromkeys(filter(None, suites)))
    if not (testbeds or run.results):  # nothing was measured, so only a name tells where
        return abridge(shard.name for shard in run.shards if shard.source) or named
    return " on ".join(filter(None, [named, abridge(testbeds)]))


def _age(run: Run) -> str:
    commit = f"commit {run.short_sha}" if run.short_sha else "an earlier run"
    return f"old: {commit}" + (f" of {run.run_date:%Y-%m-%d}" if run.run_date else "")


def troubles(latest: Latest) -> list[Block]:
    """What failed, each case with the end of its log, and what was not measured."""
    blocks: list[Block] = [Bullets(c.shortfalls) for c in latest.own_checks if c.shortfalls]
    for number, (check, case) in enumerate(latest.failures[:_MOST_FAILURES]):
        age = _age(check.run) if latest.is_old(check.run) else ""
        where = (
            ", ".join(filter(None, [_place(check.run), age]))
            if age or latest.own_checks[1:]
            else ""
        )
        blocks.append(Paragraph(f"{case.problem} ({where})" if where else case.problem))
        if case.log_tail and number < MOST_LOGS:
            blocks.append(Code(case.log_tail))
    if more := latest.failures[_MOST_FAILURES:]:
        blocks.append(Paragraph(f"The CSV has {counted(len(more), 'more failed case')}."))
    if latest.left_out:
        names = abridge(latest.left_out, _MOST_NAMES)
        blocks.append(Paragraph(f"Left out of this commit's runs: {names}."))
    return [Heading("Failed or missing"), *blocks] if blocks else []


def table(latest: Latest, first_metrics: Sequence[str]) -> Table:
    """Every series: what is wrong, then the metrics that the user chose, then the rest."""

    def rank(row: Row) -> tuple[bool, bool, float, bool]:
        is_worse = _has_regressed(row)
        size = abs((row.outcome and row.outcome.change) or math.inf) if is_worse else 0
        is_chosen = any(fnmatchcase(row.series.metric, glob) for glob in first_metrics)
        return not is_worse, row.status in ("ok", "skipped"), -size, not is_chosen

    varying = [
        name
        for name in ("suite", "testbed")
        if len({getattr(row.series, name) for row in latest.rows}) > 1
    ]
    rows = []
    for row in sorted(latest.rows, key=rank):
        series = row.series
        name = [series.name, series.metric, *(getattr(series, each) for each in varying)]
        age = _age(row.run) if latest.is_old(row.run) else ""
        notes = [age] if age and not _has_regressed(row) else [*_notes(row), age]
        rows.append(
            [" · ".join(filter(None, name)), *_numbers(row), "; ".join(filter(None, notes))]
        )
    return Table(["series", *_NUMERIC, "notes"], rows, _NUMERIC).without_empty_columns()


def _numbers(row: Row) -> list[str]:
    result, outcome, unit = row.result, row.outcome, row.series.unit
    is_compared = outcome and (outcome.old is not None or (row.check and row.check.comparison))
    old = outcome.old if outcome and is_compared else row.before
    baseline = "" if old is None else format_value(old, unit)
    if not result or result.value is None:
        return [row.status.replace("-", " "), "", baseline]
    now = format_value(result.value, unit, None if _is_skewed(result) else result.deviation)
    change = result.value / old - 1 if old else None
    if outcome and is_compared:
        change = outcome.change
        if outcome.interval and outcome.new is not None:
            now = format_value(outcome.new, unit)
    return [now, "" if change is None else format_change(change), baseline]


def _is_skewed(result: Result) -> bool:
    return result.unit in NEVER_NEGATIVE and 0 < SKEWED * (result.value or 0) < (
        result.deviation or 0
    )


def _notes(row: Row) -> Iterator[str]:
    result, outcome = row.result, row.outcome
    note = note_on(outcome) if outcome else ""
    if outcome and row.check and row.check.gate:
        is_judged = outcome.gate and outcome.verdict != "missing"
        yield ": ".join(filter(None, [state_of(outcome) * is_judged, note]))
    elif outcome and outcome.evidence == "budget":  # nothing gave a verdict, but this is a fact
        yield note
    elif result and result.better:
        yield f"{result.better} is better"
    if outcome and outcome.interval:
        yield f"interval {' to '.join(map(format_change, outcome.interval))}"
    is_said = (
        outcome
        and outcome.cause
        and outcome.cause.kind == "disturbed"
        and row.check
        and row.check.gate
    )
    if result and result.disturbance and not is_said:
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
    if any(row.before is not None and not (row.check and row.check.gate) for row in latest.rows):
        sentences.append("Where no check judged a series, its baseline is its value before.")
    if any(check.gate and not check.comparison for check in latest.checks):
        sentences.append(
            "The history no longer gives the baseline that a check used, so some series show no "
            "verdict. The check's job summary has them all."
        )
    if latest.removed:
        names = abridge((series.label for series in latest.removed), _MOST_NAMES)
        sentences.append(f"No longer in the suite: {names}.")
    return [Paragraph(" ".join(sentences))] if sentences else []


def details(latest: Latest) -> list[Block]:
    """The rest of each check's report, such as its warnings and how to reproduce it."""
    blocks: list[Block] = []
    for check in latest.own_checks:
        own = list(_rest_of_report(check))
        if any(isinstance(block, Heading) for block in own) or check.run.is_wholly_paired:
            title = f"Details of {_place(check.run)}" if latest.own_checks[1:] else "Details"
            blocks += [Heading(title.removesuffix(" of "), 2), *own]
    return blocks


def _rest_of_report(check: Check) -> Iterator[Block]:
    if not (comparison := check.comparison):
        yield from warnings_section(check.run.warnings)
        return
    said = problems(comparison.failed_cases, comparison.shortfalls)
    said.append(Paragraph(provenance(check.run, comparison.series)))
    report = [block for block in comparison_report(comparison, check.run)[1:] if block not in said]
    for block, following in zip(report, [*report[1:], None], strict=False):
        is_its_heading = isinstance(block, Heading) and isinstance(following, Table)
        if not _lists_series(following if is_its_heading else block):
            yield block


def _lists_series(block: Block | None) -> bool:
    if isinstance(block, Folded):
        return any(map(_lists_series, block.blocks))
    return isinstance(block, Table) and "now" in block.numeric
