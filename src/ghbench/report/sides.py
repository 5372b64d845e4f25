"""What the two sides of a paired run had in common, and what differed."""

from collections.abc import Iterator

from ghbench.errors import abridge, counted
from ghbench.model.edits import Edit, EditKind, joined
from ghbench.model.environments import changed_packages
from ghbench.model.result import COMPLETED
from ghbench.model.run import Run
from ghbench.model.verdict import SHARED_BUILDS
from ghbench.report.blocks import Block, Heading, Paragraph, Table
from ghbench.verdict.comparison import Comparison

_MOST_NAMED, _LONGEST_VALUE = 3, 200
_REMARKS: dict[EditKind, str] = {
    "own-key": "each side ran its own",
    "shared-key": "head's served both sides, so this was not measured",
    "loosened": "a looser limit",
}
_NOTICES: dict[EditKind, str] = {
    "named-file": "The change edits {}, which a benchmark's command names. Each side ran its own "
    "copy, so they may have done different work. If that is the benchmark and not the program, "
    "list it under `harness`.",
    "unused-suite": "The change edits {}. That edit was not measured, since another suite served "
    "both sides.",
    "loosened": "The change loosens or removes a limit: {}.",
    "tolerances": "The change edits {}, which says how far outputs may differ.",
    "removed-case": "The change removes {} from the suite.",
}


def sides_opening(comparison: Comparison, run: Run) -> list[Block]:
    """One line on the sides, and what a reviewer must know before trusting the verdict."""
    if not (comparison.pairing and comparison.pairing.edits is not None and comparison.series):
        return []
    edits = _edits(run)
    parts = {
        "commits": _commits(comparison.pairing.commit_sha, run),
        "builds": _builds(comparison),
        "packages": _packages(run),
        "harness": _harness(edits),
        "work": _work(comparison, run),
    }
    lines = [" · ".join(f"{name}: {text}" for name, text in parts.items() if text)]
    lines += [text.format(names) for k, text in _NOTICES.items() if (names := _named(edits, k))]
    lines += [
        f"The base's suite cannot be read, so head's served both sides: {edit.old}"
        for edit in edits
        if edit.kind == "unreadable-suite"
    ]
    return list(map(Paragraph, lines))


def suite_section(run: Run) -> list[Block]:
    rows = [
        [abridge(e.cases, _MOST_NAMED) or "all", e.name, *_values(e.old, e.new), _REMARKS[e.kind]]
        for e in _edits(run)
        if e.kind in _REMARKS
    ]
    table = Table(["case", "key", "base", "head", "remark"], rows)
    return [Heading("The suite has changed"), table] if rows else []


def _edits(run: Run) -> list[Edit]:
    return joined([edit for s in run.shards if s.pairing for edit in s.pairing.edits or ()])


def _named(edits: list[Edit], *kinds: EditKind) -> str:
    return abridge(dict.fromkeys(edit.name for edit in edits if edit.kind in kinds), _MOST_NAMED)


def _values(old: str, new: str) -> Iterator[str]:
    """Both values, from shortly before the place at which they part if they are long."""
    old, new = (" ".join(text.split()) for text in (old, new))
    first = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
    start = max(0, (min(len(old), len(new)) if first is None else first) - 40)
    start *= max(len(old), len(new)) > _LONGEST_VALUE
    for text in (old, new):
        end = start + _LONGEST_VALUE
        yield "…" * bool(start) + text[start:end] + "…" * bool(text[end:]) if text else "none"


def _commits(base: str | None, run: Run) -> str:
    if base == run.commit_sha and not run.dirty:
        return "the same" * bool(base)
    return f"{base[:7]} → {run.short_sha}{' and local changes' * run.dirty}" if base else ""


def _builds(comparison: Comparison) -> str:
    is_shared = any(o.cause and o.cause.kind in SHARED_BUILDS for o in comparison.series)
    return "shared" if is_shared else "none seen to be shared"


def _packages(run: Run) -> str:
    pairs = [(s.pairing.environment, s.environment) for s in run.shards if s.pairing]
    found = [changed for old, new in pairs if (changed := changed_packages(old, new)) is not None]
    changes = dict.fromkeys(change for changed in found for change in changed)
    return abridge(changes, _MOST_NAMED) or "the same" * bool(found)


def _harness(edits: list[Edit]) -> str:
    own, shared = (
        _named(edits, "own-key", "named-file"),
        _named(edits, "harness-file", "shared-key"),
    )
    parts = [own and f"each side's own {own}", shared and f"head's {shared} on both sides"]
    return ", and ".join(filter(None, parts)) or "the same"


def _work(comparison: Comparison, run: Run) -> str:
    kinds = {each.cause.kind for each in comparison.series if each.cause}
    if kinds & {"other-work", "unsure-work", "uncounted-work", "other-circumstances"}:
        return "not the same"
    gated = [result for result in run.results if result.is_gated and result.base_values]
    counts = [[name for name in result.work if name != COMPLETED] for result in gated]
    names = abridge(dict.fromkeys(name for own in counts for name in own), _MOST_NAMED)
    uncounted = counts.count([])
    rest = f", and not counted in {counted(uncounted, 'series')}" * bool(uncounted)
    return f"the same {names}{rest}" if names else "not counted"
