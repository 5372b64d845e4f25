"""The report on a comparison: the same blocks for the terminal, the job summary and a comment."""

import shlex
from collections.abc import Iterator

from ghbench.errors import counted
from ghbench.model.result import EarlierStep
from ghbench.model.run import Run
from ghbench.model.units import format_change, format_duration, format_value
from ghbench.report.bill import bill_section
from ghbench.report.blocks import Block, Bullets, Code, Folded, Heading, Paragraph, Table
from ghbench.report.capacity import capacity_section
from ghbench.report.causes import note_on, state_of
from ghbench.report.explanation import explanations_section
from ghbench.report.headline import headline, size_of
from ghbench.report.paired_outputs import blank_warnings, changed_section, same_section
from ghbench.report.results import (
    identity_columns,
    problems,
    provenance,
    unaffected_section,
    warnings_section,
)
from ghbench.report.sides import sides_opening, suite_section
from ghbench.report.starts import slow_starts
from ghbench.trunk.leads import lead_in
from ghbench.verdict.comparison import Comparison
from ghbench.verdict.outcome import Outcome

_SHOWN_UNFOLDED = 12
_MOST_COMMANDS = 100  # the JSON has them all


def with_notes(comparison: Comparison) -> Comparison:
    """The comparison with each series' causes in words too, for its JSON."""
    series = [each.model_copy(update={"note": note_on(each)}) for each in comparison.series]
    return comparison.model_copy(update={"series": series})


def comparison_report(comparison: Comparison, run: Run) -> list[Block]:
    blocks: list[Block] = [Heading(headline(comparison), 2)]
    where = [provenance(run, comparison.series), _method(comparison, run)]
    blocks += [Paragraph(" · ".join(filter(None, where)))] * any(where)
    blocks += [*sides_opening(comparison, run), *slow_starts(run)]
    blocks += problems(comparison.failed_cases, comparison.shortfalls)
    blocks += changed_section(comparison.outputs)
    gated = [outcome for outcome in comparison.series if outcome.gate]
    for title, outcomes in [
        ("Missing", comparison.having("missing")),
        ("Regressions", comparison.regressions),
        ("Not comparable", [each for each in gated if state_of(each) == "not comparable"]),
        ("Not compared", [each for each in gated if state_of(each) == "not compared"]),
        ("Not examined", [each for each in gated if state_of(each) == "not examined"]),
        ("Suspects: a paired run can confirm them", comparison.suspects),
        ("Slower, and allowed to pass", [each for each in gated if each.is_slower]),
        ("Improvements", comparison.having("improved")),
    ]:
        blocks += [Heading(title), _table(outcomes)] if outcomes else []
        blocks += explanations_section(run) if title == "Regressions" else []
    blocks += [
        *capacity_section(run),
        *suite_section(run),
        *_earlier_steps(comparison.earlier_steps),
    ]
    blocks += _section("Inconclusive", [each for each in gated if state_of(each) == "inconclusive"])
    noisy = (each for each in gated if state_of(each) == "inconclusive" and each.ending == "noise")
    if any(each.evidence == "paired" or each.threshold for each in noisy):  # and not merely young
        blocks.append(Paragraph("`ghbench calibrate` shows why a series is noisy, and the cure."))
    blocks += _section("New or removed", [o for o in gated if o.verdict in ("new", "removed")])
    if comparison.renames:
        advice = "If these series only changed their names or units, this continues their history:"
        blocks += [Paragraph(advice), Code("\n".join(comparison.renames[:_MOST_COMMANDS]))]
    blocks += unaffected_section(comparison.unaffected)
    if any(mean.series > 1 for mean in comparison.means):
        rows = [
            [each.metric, format_change(each.change), f"{each.series:,}"]
            for each in comparison.means
        ]
        numeric = ["change", "series"]
        blocks += [Heading("Geometric means"), Table(["metric", *numeric], rows, numeric)]
    if comparison.environment_changes:
        blocks += [Heading("The environment has changed"), Bullets(comparison.environment_changes)]
    warnings = [*blank_warnings(comparison.outputs), *comparison.warnings]
    blocks += [*warnings_section(warnings), *_reproduction(comparison, run)]
    if lead := lead_in(comparison, run):
        blocks += [Heading("To find the commit"), Code(lead.command)]
    unchanged = [outcome for outcome in gated if state_of(outcome) == "unchanged"]
    ungated = [outcome for outcome in comparison.series if not outcome.gate]
    for outcomes, what in [(unchanged, "unchanged"), (ungated, "shown and not gated")]:
        if outcomes:
            blocks.append(Folded(f"{counted(len(outcomes), 'series')} {what}", [_table(outcomes)]))
    return [*blocks, *same_section(comparison.outputs), *bill_section(run)]


def _method(comparison: Comparison, run: Run) -> str:
    if not (pairing := comparison.pairing):
        return ""
    base = pairing.commit_sha[:7] if pairing.commit_sha else "another tree"
    launches = [launch for case in run.cases for launch in case.order]
    time = format_duration(sum(launch.seconds + launch.waited for launch in launches))
    spent = f" · {counted(len(launches), 'launch')} in {time}" if launches else ""
    return f"paired with {base}{spent} · margin {100 * pairing.margin:g}%"


def _section(title: str, outcomes: list[Outcome]) -> list[Block]:
    if len(outcomes) > _SHOWN_UNFOLDED:
        return [Folded(f"{counted(len(outcomes), 'series')} {title.lower()}", [_table(outcomes)])]
    return [Heading(title), _table(outcomes)] if outcomes else []


def _earlier_steps(steps: list[EarlierStep]) -> list[Block]:
    headings, identities = identity_columns(steps)
    rows = [
        [
            *identity,
            *(format_value(value, step.unit) for value in (step.old, step.new)),
            format_change(step.new / step.old - 1) if step.old else "",
            "…".join(commit[:7] for commit in (step.last_good, step.first_bad) if commit),
            f"{step.date:%Y-%m-%d}" if step.date else "",
        ]
        for identity, step in zip(identities, steps, strict=True)
    ]
    numeric = ["before", "after", "change"]
    table = Table([*headings, *numeric, "commits", "date"], rows, numeric).without_empty_columns()
    return [Heading("Earlier slowdowns that have not been undone"), table] if steps else []


def _table(unsorted: list[Outcome]) -> Table:
    outcomes = sorted(unsorted, key=size_of, reverse=True)
    headings, identities = identity_columns(outcomes)
    rows = [[*identity, *_cells(each)] for identity, each in zip(identities, outcomes, strict=True)]
    numeric = ["baseline", "now", "change", "interval", "threshold"]
    return Table([*headings, *numeric, "evidence"], rows, numeric).without_empty_columns()


def _cells(each: Outcome) -> Iterator[str]:
    yield "" if each.old is None else format_value(each.old, each.unit)
    spread = None if each.interval else each.spread
    yield "" if each.new is None else format_value(each.new, each.unit, spread)
    is_absent = each.verdict in ("new", "removed", "missing")
    yield each.verdict if is_absent else "" if each.change is None else format_change(each.change)
    yield " to ".join(map(format_change, each.interval)) if each.interval else ""
    # A paired verdict rests on its interval.
    yield f"±{each.threshold:.1%}" if each.threshold and each.evidence != "paired" else ""
    launches = counted(each.launches, "launch") if each.launches and each.interval else ""
    yield ", ".join(filter(None, [each.evidence, launches, note_on(each)]))


def _reproduction(comparison: Comparison, run: Run) -> list[Block]:
    """The commands that reproduce the worst result that a suite launched."""
    worst = sorted([*comparison.regressions, *comparison.suspects], key=size_of, reverse=True)
    cases = [*(o.case for o in worst), *(c.name for c in comparison.failed_cases)]
    cases += [output.case for output in comparison.changed_outputs]
    cases += [o.case for o in (*comparison.undecided, *comparison.having("improved"))]
    shards = {shard.name: shard for shard in run.shards}
    owners = {case.name: shards[case.shard] for case in run.cases if shards[case.shard].arguments}
    if not (case := next((name for name in cases if name in owners), None)):
        return []
    shard, base = owners[case], run.pr.base_sha if run.pr else None
    last_good = next((each.baseline_commit for each in worst if each.case == case), None)
    base = (shard.pairing and shard.pairing.commit_sha) or base or last_good
    place = (shard.pairing and shard.pairing.folder) or (base and base[:12])
    paired = ["--baseline", place] if place else []
    commands = [["ghbench", "ci", *shard.arguments, *paired, "--", case]]
    if commit := (run.pr and run.pr.head_sha) or (not run.is_local and run.commit_sha):
        commands.insert(0, ["git", "checkout", commit[:12]])
    return [Heading("To reproduce"), Code("\n".join(map(shlex.join, commands)))]
