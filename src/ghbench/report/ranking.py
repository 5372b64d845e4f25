"""The report on a race."""

import shlex
from collections.abc import Collection

from ghbench.errors import abridge, counted
from ghbench.model.params import case_name, params_text
from ghbench.model.ranking import Ranked, Ranking, Rankings
from ghbench.model.run import Run
from ghbench.model.units import format_change, format_value
from ghbench.report.blocks import Block, Code, Folded, Heading, Paragraph, Table
from ghbench.report.results import MOST_LOGS, provenance, warnings_section

_LONGEST_BAR = 20


def headline(found: Rankings) -> str:
    if len(found.rankings) == 1:
        return _verdict(found.rankings[0])
    bests = [params_text(best.values) for each in found.rankings if (best := _best(each))]
    without = len(found.rankings) - len(bests)
    open_ones = sum(bool(_having(each, "undecided")) for each in found.rankings)
    words = [
        f"Best in {counted(len(bests), 'ranking')}: {abridge(dict.fromkeys(bests), 3)}"
    ] * bool(bests)
    words += [f"{open_ones:,} undecided"] * bool(open_ones)
    return "; ".join([*words, *[f"{without:,} without a winner"] * bool(without)])


def _verdict(ranking: Ranking) -> str:
    if not (best := _best(ranking)):
        return "No winner: " + (
            "time ran out" if _having(ranking, "undecided") else "every candidate failed"
        )
    tied, undecided = (_having(ranking, status) for status in ("tied", "undecided"))
    value = f"{ranking.metric} {format_value(best.estimate or 0, ranking.unit)}"
    words = f"Best{' so far' * bool(undecided)}: {params_text(best.values)}, with {value}"
    words += f", level with {counted(len(tied), 'other')}" * bool(tied)
    return words + f", and {len(undecided):,} undecided" * bool(undecided)


def _having(ranking: Ranking, status: str) -> list[Ranked]:
    return [each for each in ranking.candidates if each.status == status]


def _best(ranking: Ranking) -> Ranked | None:
    return next(iter(_having(ranking, "best")), None)


def winning_line(ranking: Ranking, variables: Collection[str]) -> str:
    """The arguments that measure the best. A matrix's value is selected, and not set."""
    values = best.values if (best := _best(ranking)) else {}
    words = (
        ["--set"] * (name in variables) + [f"{name}={value}"] for name, value in values.items()
    )
    return shlex.join(word for own in words for word in own)


def ranking_report(
    found: Rankings, run: Run, variables: Collection[str], margin: float
) -> list[Block]:
    facts = [
        provenance(run, run.results),
        counted(found.launches, "launch"),
        f"margin {100 * margin:g}%",
    ]
    blocks: list[Block] = [Heading(headline(found), 2), Paragraph(" · ".join(filter(None, facts)))]
    for ranking in found.rankings:
        by = f", by {ranking.metric} ({ranking.better} is better)" * bool(ranking.better)
        blocks += [Heading(case_name(ranking.benchmark, ranking.params) + by), _table(ranking)]
        blocks += [Code(line)] if (line := winning_line(ranking, variables)) else []
    if any(_having(each, "undecided") for each in found.rankings):
        blocks.append(
            Paragraph("To decide the rest, give it more --max-time, or a wider --margin.")
        )
    logged = [case for case in run.failed_cases if case.log_tail][:MOST_LOGS]
    blocks += [
        Folded(f"The end of the log of {case.name}", [Code(case.log_tail)]) for case in logged
    ]
    return blocks + warnings_section(run.warnings)


def _table(ranking: Ranking) -> Table:
    longest = max((abs(each.estimate or 0) for each in ranking.candidates), default=0) or 1
    rows = [
        [
            params_text(each.values),
            each.status,
            "" if each.estimate is None else format_value(each.estimate, ranking.unit),
            "█" * round(_LONGEST_BAR * abs(each.estimate or 0) / longest),
            "" if each.change is None or each.status == "best" else format_change(each.change),
            " to ".join(map(format_change, each.interval or ())),
            f"{each.launches:,}",
            each.note,
        ]
        for each in ranking.candidates
    ]
    numeric = ["estimate", "from the best", "interval", "launches"]
    headings = ["candidate", "status", numeric[0], "", *numeric[1:], "why"]
    return Table(headings, rows, numeric).without_empty_columns()
