"""The report on a comparison: the same blocks for the terminal, the job summary and a comment."""

import math
import shlex
from collections import Counter
from collections.abc import Iterator, Sized

from ghbench.errors import abridge, counted
from ghbench.model.result import EarlierStep
from ghbench.model.run import Run
from ghbench.model.units import format_change, format_duration, format_value
from ghbench.report.blocks import Block, Bullets, Code, Folded, Heading, Paragraph, Table
from ghbench.report.causes import not_ruled_out, note_on, state_of
from ghbench.report.explanation import explanations_section
from ghbench.report.results import (
    identity_columns,
    problems,
    provenance,
    trouble,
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
_MOST_NAMED = 3


def headline(comparison: Comparison) -> str:
    def some(outcomes: Sized, noun: str) -> list[str]:
        return [counted(len(outcomes), noun)] if outcomes else []

    states = Counter(state_of(each) for each in comparison.series if each.gate)

    def being(*words: str) -> list[str]:
        return [f"{states[word]:,} {word}" for word in words if states[word]]

    worse = [*some(comparison.regressions, "regression"), *some(comparison.suspects, "suspect")]
    worse += being("not comparable", "not compared", "not examined")
    if worse and comparison.accepted_by:
        worse[-1] += f" (accepted by the label {comparison.accepted_by})"
    bad = [*trouble(comparison.failed_cases, comparison.shortfalls), *being("missing"), *worse]
    rest = [
        *some(comparison.having("improved"), "improvement"),
        *being("slower", "unchanged", "inconclusive", "new", "removed"),
        *some(comparison.earlier_steps, "earlier slowdown"),
        *(f"{cases} not measured" for cases in some(comparison.unaffected, "case")),
    ]
    if bad:
        return ", ".join([*bad, *rest])
    return f"{_opening(comparison)}: {', '.join(rest)}" if rest else _opening(comparison)


def _opening(comparison: Comparison) -> str:
    if comparison.judged_nothing:
        return "Nothing could be judged"
    if comparison.unaffected and not comparison.series:
        return "The change affects no benchmark"
    gated = [each for each in comparison.series if each.gate]
    if not any(each.threshold or each.evidence in ("exact", "paired") for each in gated):
        return "Nothing to judge yet"
    slower = sorted((each for each in gated if each.is_slower), key=_size, reverse=True)
    sizes = (f"{o.label} is {o.worsening(o.better).likely:.1%} worse" for o in slower)
    undecided = [each for each in gated if each.verdict == "inconclusive"]
    worst = max(map(_worst_case, undecided), default=0)
    buts = [abridge(sizes, _MOST_NAMED), not_ruled_out(worst) * (worst > 0)]
    return "No regression found" + f", but {', and '.join(filter(None, buts))}" * any(buts)


def _worst_case(outcome: Outcome) -> float:
    if outcome.interval or outcome.evidence == "paired":
        return outcome.worsening(outcome.better).most
    return outcome.threshold or 0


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
    blocks += [*suite_section(run), *_earlier_steps(comparison.earlier_steps)]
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
    blocks += [*warnings_section(comparison.warnings), *_reproduction(comparison, run)]
    if lead := lead_in(comparison, run):
        blocks += [Heading("To find the commit"), Code(lead.command)]
    unchanged = [outcome for outcome in gated if state_of(outcome) == "unchanged"]
    ungated = [outcome for outcome in comparison.series if not outcome.gate]
    for outcomes, what in [(unchanged, "unchanged"), (ungated, "shown and not gated")]:
        if outcomes:
            blocks.append(Folded(f"{counted(len(outcomes), 'series')} {what}", [_table(outcomes)]))
    return blocks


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


def _size(outcome: Outcome) -> float:
    """The size of the change, on which a halved throughput equals a doubled time."""
    if outcome.change is None or outcome.change <= -1:
        return math.inf if outcome.verdict == "regressed" else 0
    return abs(math.log1p(outcome.change))


def _table(unsorted: list[Outcome]) -> Table:
    outcomes = sorted(unsorted, key=_size, reverse=True)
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
    worst = sorted([*comparison.regressions, *comparison.suspects], key=_size, reverse=True)
    cases = [*(o.case for o in worst), *(c.name for c in comparison.failed_cases)]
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
