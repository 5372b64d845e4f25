"""Where the time of a change went."""

import re

from ghbench.errors import counted
from ghbench.model.profile import Amount, Explanation, Part
from ghbench.model.run import Run
from ghbench.model.units import format_value
from ghbench.report.blocks import Block, Folded, Heading, Paragraph, Table

_UNFOLDED_CASES, _LONGEST_NAME = 3, 100
_NUMERIC = ("before", "after", "difference", "share", "time", "calls")
_OUTSIDE = {"kernel": "GPU idle", "operator": "outside any operator", "function": "elsewhere"}


def explanations_section(run: Run, between: str = "") -> list[Block]:
    blocks: list[Block] = []
    explained = [(case.name, case.explanation) for case in run.cases if case.explanation]
    for number, (name, explanation) in enumerate(explained):
        title, own = f"Where the time went in {name}{between}", explanation_report(explanation)
        blocks += [Heading(title, 4), *own] if number < _UNFOLDED_CASES else [Folded(title, own)]
    return blocks


def explanation_report(found: Explanation) -> list[Block]:
    is_alone = found.total.old is None
    names = _told_apart([part.name for part in found.parts])
    rows = [
        [name, _short(part.operator), *_figures(part, found), _calls(part)]
        for name, part in zip(names, found.parts, strict=True)
    ]
    rows += [[label, "", *_figures(amount, found), ""] for label, amount in _remainder(found)]
    figures = ["time"] if is_alone else ["before", "after", "difference"]
    table = Table([found.kind, "launched by", *figures, "share", "calls"], rows, _NUMERIC)
    return [
        Paragraph(_summary(found)),
        *([table.without_empty_columns()] if rows else []),
        *_callers(found),
        *map(Paragraph, [*([] if is_alone else [_method(found)]), *found.notes]),
    ]


def _summary(found: Explanation) -> str:
    total = found.total
    if total.old is None:
        return f"The profiled time is {_time(total.new)} per capture."
    change = f" ({total.increase / total.old:+.1%})" if total.old else ""
    said = f"The profiled time went from {_time(total.old)} to {_time(total.new)}{change}."
    if not found.parts:
        beyond = " by more than the noise between captures" * found.is_noise_known
        said += f" No {found.kind} differs{beyond}."
    elif found.parts[0].increase > 0:
        said += f" The largest increase is in {_short(found.parts[0].name)}."
    if found.callers and (first := found.callers[0]).increase > found.whole / 2:
        caller = re.sub(r"^<module> \((.*)\)$", r"the module-level code of \1", first.name)
        said += f" Most of the change is under {_short(caller)}."
    return said


def _callers(found: Explanation) -> list[Block]:
    names = _told_apart([each.name for each in found.callers])
    rows = [[name, *_figures(each, found)] for name, each in zip(names, found.callers, strict=True)]
    said = (
        "The time grew under these callers. Each includes all that it calls, so they may overlap."
    )
    table = Table(["caller", "before", "after", "difference", "share"], rows, _NUMERIC)
    return [Paragraph(said), table] if rows else []


def _method(found: Explanation) -> str:
    captures = f"{counted(found.old_captures, 'capture')} before and {found.new_captures} after"
    if not found.is_noise_known:
        return (
            f"With {captures}, the noise is unknown, and any of these differences may be chance. "
            "Three captures a side tell the two apart."
        )
    said = f"Times are means of {captures}. Differences within their noise are not listed."
    if found.drift >= 0.05:
        said += f" The captures' overall speed varied by {found.drift:.0%}, which was evened out."
    return said


def _remainder(found: Explanation) -> list[tuple[str, Amount]]:
    """The rows that make the table add up to the total."""
    nothing = Amount(old=0, new=0)
    unlisted = _less(found.unaccounted, found.outside or nothing)
    others = f"other {found.kind}s" + ", within the noise" * found.is_noise_known
    rows = [
        (f"({found.left_out:,} more)", _less(found.total, found.unaccounted, *found.parts)),
        (f"(not accounted for: {others})", unlisted),
        (f"(not accounted for: {_OUTSIDE[found.kind]})", found.outside or nothing),
    ]
    rounding = 1e-9 * max(found.total.new, found.total.old or 0)
    return [(label, each) for label, each in rows if max(each.new, each.old or 0) > rounding]


def _less(whole: Amount, *parts: Amount) -> Amount:
    old = (whole.old or 0) - sum(part.old or 0 for part in parts)
    new = whole.new - sum(part.new for part in parts)
    return Amount(old=max(round(old, 10), 0), new=max(round(new, 10), 0))


def _figures(amount: Amount, found: Explanation) -> list[str]:
    whole, increase = found.whole, round(amount.increase, 10)
    # A share of a change that is all noise would mean nothing.
    share = f"{round(100 * increase / whole)}%" if whole and (found.parts or found.callers) else ""
    if found.total.old is None:
        is_outside = amount is found.outside
        return [_time(amount.new), "" if is_outside else share]
    state = amount.state if isinstance(amount, Part) else None
    return [
        "new" if state == "new" else _time(amount.old or 0),
        "gone" if state == "gone" else _time(amount.new),
        ("+" if increase > 0 else "-" if increase else "") + _time(abs(increase)),
        share,
    ]


def _calls(part: Part) -> str:
    counts = [count for count in (part.old_calls, part.new_calls) if count is not None]
    return " → ".join(dict.fromkeys(f"{count:,.1f}".removesuffix(".0") for count in counts))


def _time(seconds: float) -> str:
    return format_value(seconds, "s")


def _short(name: str) -> str:
    """A long name without its return type and its commonest namespaces, and cut to fit a table."""
    if len(name) > _LONGEST_NAME:
        name = re.sub(r"^void |\b(at::native|at|c10|std)::|\(anonymous namespace\)::", "", name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _told_apart(names: list[str]) -> list[str]:
    """Short names. Those that would look alike show the place where they differ."""
    shown, half = [_short(name) for name in names], _LONGEST_NAME // 2
    for n, (name, short) in enumerate(zip(names, list(shown), strict=True)):
        if alike := [other for other in names if other != name and _short(other) == short]:
            shared = max(_shared_length(name, other) for other in alike)
            shown[n] = f"{short[: half - 2]}…{name[max(shared - half // 2, 0) :][:half]}…"
    return shown


def _shared_length(one: str, other: str) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
