"""The report on a bisection."""

from collections.abc import Sequence

from ghbench.errors import counted
from ghbench.model.bisection import Bisection, Candidate, Culprit, OtherStep
from ghbench.model.units import format_change
from ghbench.report.blocks import Block, Bullets, Heading, Paragraph, Table

_MOST_LISTED = 20


def headline(found: Bisection) -> str:
    if found.status == "no_change":
        return f"No step: {_short(found.good)} and {_short(found.bad)} are alike when paired"
    output = found.output and f"changed the output {found.output.label}"
    did = output or (found.series and f"moved {found.series.label}")
    if not (did and (found.culprits or found.other_steps)):
        return "Undecided: it is not known yet whether the two ends differ"
    if not found.culprits:
        return f"Undecided: no step that was found explains what {did}"
    names = " and ".join(_named(each) for each in found.culprits)
    if found.status == "undecided" and all(each.is_proven for each in found.culprits):
        return f"Undecided: {names} {did}, but that may not be all"
    if found.status == "undecided":
        return f"Undecided: what {did} is probably {names}"
    changes = " and ".join(format_change(each.change) for each in found.culprits if each.change)
    return f"Found: {names} {did}{f' by {changes}' * bool(changes)}"


def _short(name: str) -> str:
    return name[:7] if len(name) == 40 else name


def _named(culprit: Culprit) -> str:
    first, last = _short(culprit.candidates[0]), _short(culprit.candidates[-1])
    count = len(culprit.candidates)
    return first if count == 1 else f"one of the {count} from {first} to {last}"


def bisection_report(found: Bisection, candidates: Sequence[Candidate]) -> list[Block]:
    kind = "commit" if candidates[0].is_commit else "value"
    facts = [
        f"{counted(len(candidates) - 1, kind)} after {candidates[0].short}",
        f"{_size(found)} from end to end" if found.change is not None else "",
        counted(found.launches, "launch"),
        counted(found.builds, "build"),
    ]
    blocks: list[Block] = [Heading(headline(found), 2), Paragraph(" · ".join(filter(None, facts)))]
    if found.reason:
        blocks.append(Paragraph(f"It stopped because {found.reason.rstrip('.')}."))
    known = {each.name: each for each in candidates}
    for culprit in found.culprits:
        blocks += _culprit(culprit, [known[name] for name in culprit.candidates], kind)
    if found.other_steps:
        steps = [_other_step(each, found) for each in found.other_steps]
        blocks += [Heading("Other steps on the way"), Bullets(steps)]
    if found.status == "no_change":
        blocks += _not_the_code(found, kind)
    if found.skipped:
        reasons = [f"{known[name].short}: {why}" for name, why in found.skipped.items()]
        blocks += [Heading("Skipped"), Bullets(reasons)]
    return blocks


def _size(measured: Bisection | Culprit) -> str:
    if isinstance(measured, Culprit) and measured.difference:
        return f"a difference in {measured.difference}"
    size = "a change" if measured.change is None else format_change(measured.change)
    return (
        f"{size} ({' to '.join(map(format_change, measured.interval))})"
        if measured.interval
        else size
    )


def _culprit(culprit: Culprit, own: list[Candidate], kind: str) -> list[Block]:
    said = (
        f"A paired run of {own[-1].short} against {_short(culprit.parent)} proves {_size(culprit)}."
    )
    if not culprit.is_proven:
        said = f"The change is proven, and its cause is not: {_size(culprit)}."
    elif own[1:]:
        said += f" The {kind}s between the two could not be measured."
    rows = [
        [
            each.short,
            f"#{each.pull_request}" if each.pull_request else "",
            each.author,
            each.subject,
        ]
        for each in own[:_MOST_LISTED]
    ]
    table = Table([kind, "pull request", "author", "subject"], rows).without_empty_columns()
    return [
        Heading("Culprit" if culprit.is_proven else "Candidates"),
        table,
        Paragraph(said),
    ]


def _other_step(step: OtherStep, found: Bisection) -> str:
    if step.cancels:
        why = f"It and {_short(step.cancels)} cancel each other."
    elif (step.change or 0) * (found.change or 0) < 0:
        why = "It goes the other way."
    else:
        why = "Much of that is taken back elsewhere, so it may have been reverted."
    subject = f" ({step.subject})" * bool(step.subject)
    return f"{_named(step)}{subject}: {_size(step)}. {why}"


def _not_the_code(found: Bisection, kind: str) -> list[Block]:
    cause = "the code" if kind == "commit" else "these values"
    said = f"A step that you saw between them is not in {cause}, unless it is below --margin."
    if found.also_changed:
        return [Paragraph(said), Heading("What else changed"), Bullets(found.also_changed)]
    hint = "No change of driver, packages or image is on record, so look at the runner itself."
    return [Paragraph(f"{said} {hint}" if kind == "commit" else said)]
