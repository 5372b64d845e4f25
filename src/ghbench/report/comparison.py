"""The report on a comparison."""

from ghbench.compare.comparison import Comparison, Outcome
from ghbench.errors import counted
from ghbench.model.units import format_value
from ghbench.report.blocks import Block, Heading, Paragraph, Table
from ghbench.report.results import identity_columns, problems, provenance, trouble, warnings_section


def comparison_report(comparison: Comparison) -> list[Block]:
    blocks: list[Block] = [Heading(headline(comparison), 2)]
    if where := provenance(comparison.run, comparison.series):
        blocks.append(Paragraph(where))
    blocks += problems(comparison.failed_cases, comparison.shortfalls)
    if comparison.series:
        blocks.append(_table(sorted(comparison.series, key=lambda each: -abs(each.change or 0))))
    return [*blocks, *warnings_section(comparison.notes)]


def headline(comparison: Comparison) -> str:
    compared = f"{counted(len(comparison.having('inconclusive')), 'series')} compared"
    others = (
        f"{len(found)} {verdict}"
        for verdict in ("missing", "new", "removed")
        if (found := [each for each in comparison.series if each.verdict == verdict])
    )
    return ", ".join([*trouble(comparison.failed_cases, comparison.shortfalls), compared, *others])


def _table(outcomes: list[Outcome]) -> Table:
    headings, identities = identity_columns(outcomes)
    rows = [
        [
            *identity,
            "" if each.old is None else format_value(each.old, each.unit),
            "" if each.new is None else format_value(each.new, each.unit, each.spread),
            each.verdict if each.change is None else f"{each.change:+.1%}",
        ]
        for identity, each in zip(identities, outcomes, strict=True)
    ]
    numeric = ["baseline", "now", "change"]
    return Table([*headings, *numeric], rows, numeric).without_empty_columns()
