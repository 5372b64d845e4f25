"""The one rule: a series' evidence and the user's limits to its final verdict."""

from typing import Any, NamedTuple, get_args

from ghbench.model.capacity import CAPACITY
from ghbench.model.result import Result, Rule
from ghbench.model.verdict import (
    Basis,
    Cause,
    Ending,
    Evidence,
    Finding,
    Noise,
    Showing,
    Unlike,
    Verdict,
)
from ghbench.stats.verdict import SMALLEST_CHANGE

# A series that ends undecided passes only if this slowdown is ruled out.
WIDE_SLOWDOWN = 0.25
_ROUNDING = 1e-12
_WORTH_NAMING = SMALLEST_CHANGE + _ROUNDING
SHOWN_BY: dict[Verdict, Showing] = {"regressed": "worse", "improved": "better", "unchanged": "same"}
SHOWN_BY |= {"new": "new", "removed": "removed"}
_CALLED: dict[Showing | None, Verdict] = {shown: verdict for verdict, shown in SHOWN_BY.items()}


class Ruling(NamedTuple):
    verdict: Verdict
    reason: Cause | None = None
    basis: Basis | None = None  # where a rule of the user's decided, and not the evidence's test
    is_cleared: bool = True


def verdict_on(series: Result, evidence: Evidence, max_change: float | None = None) -> Finding:
    """`max_change` is the limit of a series that has none of its own."""
    limit = limit_of(series, max_change)
    ruling = _on_value(series, evidence) or ruling_on_change(series, evidence, limit)
    is_open = ruling.verdict == "inconclusive"
    is_paired = evidence.margin is not None and evidence.evidence is not None
    decided: dict[str, Any] = {
        "verdict": ruling.verdict,
        "reason": ruling.reason,
        "is_cleared": ruling.is_cleared,
        "ending": _ending(evidence.cause) if is_open else "decided",
        "evidence": ruling.basis or ("paired" if is_paired else evidence.evidence),
    }
    is_by_limit = ruling.reason and ruling.reason.kind in ("beyond-limit", "within-limit")
    if ruling.basis:
        decided["threshold"] = limit if is_by_limit else None
        decided["interval"] = evidence.interval if is_by_limit and is_paired else None
    return Finding(**dict(evidence) | decided)


def limit_of(series: Result, max_change: float | None) -> float | None:
    own = series.rule.max_change if series.rule else None
    return max_change if own is None else own


def _on_value(series: Result, evidence: Evidence) -> Ruling | None:
    """What head's value decides by itself: by being absent, or by breaking a floor or a ceiling."""
    rule, new = series.rule or Rule(), evidence.new
    if evidence.shows == "missing":  # with its case or its shard, which the report names
        return Ruling("missing")
    if evidence.shows == "absent" and series.gate and evidence.old is not None:
        return Ruling("missing", Cause(kind="absent"))
    if evidence.shows in ("absent", "removed") and series.rule:
        return Ruling("inconclusive", Cause(kind="unheld-limit"), is_cleared=False)
    if evidence.shows == "absent":
        return Ruling("inconclusive", Cause(kind="absent"))
    if new is not None and rule.min is not None and new < rule.min:
        broken = Cause(kind="floor", amounts=(rule.min,))
    elif new is not None and rule.max is not None and new > rule.max:
        broken = Cause(kind="ceiling", amounts=(rule.max,))
    else:
        return None
    if _is(evidence, "disturbed"):
        return Ruling("inconclusive", broken, is_cleared=False)
    return Ruling("regressed", broken, "budget")


def ruling_on_change(series: Result, evidence: Evidence, limit: float | None) -> Ruling:
    """What the difference between the sides decides."""
    shows, is_paired = evidence.shows, evidence.margin is not None
    if not series.is_gated or (_is(evidence, "disturbed") and not is_paired):
        why = Cause(kind="ungated" if series.better else "undirected")
        is_told = shows in ("same", "new", "removed")
        return Ruling(_CALLED[shows] if is_told else "inconclusive", why)
    if shows in ("new", "removed"):
        return Ruling(_CALLED[shows])
    if is_obstacle(evidence.cause) or evidence.old is None or evidence.new is None:
        return Ruling("inconclusive", is_cleared=False)
    if series.metric == CAPACITY and evidence.old == evidence.new == 0:
        return Ruling("inconclusive", Cause(kind="no-capacity"))
    if series.rule and series.rule.exact and not _is(evidence, "disturbed"):
        return _exactly(series, evidence, limit)
    if is_paired:
        return _by_launches(series, evidence, limit)
    if limit is not None:
        return _by_limit(series, evidence, limit, _CALLED.get(shows))
    return Ruling(_CALLED.get(shows, "inconclusive"))


def _by_launches(series: Result, evidence: Evidence, limit: float | None) -> Ruling:
    margin = (evidence.margin or 0 if limit is None else limit) + _ROUNDING
    least, likely, most = evidence.worsening(series.better)
    is_beyond = evidence.is_sure and least > margin
    # A series is `same` and yet beyond, only if its limit was given after it had been measured.
    if (evidence.shows == "worse" and likely > margin) or (evidence.shows == "same" and is_beyond):
        if limit is None:
            return Ruling("regressed")
        return Ruling("regressed", Cause(kind="beyond-limit"), "budget")
    if evidence.shows == "better" and most <= margin:
        return Ruling("improved")
    is_slower = (evidence.is_sure or evidence.shows == "worse") and likely > _WORTH_NAMING
    reason = Cause(kind="slower") if is_slower else None
    if evidence.shows and most <= margin:
        return Ruling("unchanged", reason)
    is_cleared = most <= max(WIDE_SLOWDOWN, 2 * margin) and not is_beyond
    return Ruling("inconclusive", reason, is_cleared=is_cleared)


def _exactly(series: Result, evidence: Evidence, limit: float | None) -> Ruling:
    if evidence.new == evidence.old:
        return Ruling("unchanged", basis="exact")
    rose = (evidence.new or 0) > (evidence.old or 0)
    if series.better == ("higher" if rose else "lower"):
        return Ruling("improved", basis="exact")
    if limit is None:
        return Ruling("regressed", basis="exact")
    return _by_limit(series, evidence, limit, "regressed")


def _by_limit(series: Result, evidence: Evidence, limit: float, call: Verdict | None) -> Ruling:
    """Where the noise is nil or unknown, the user's limit takes the place of a test."""
    if evidence.worsening(series.better).likely > limit + _ROUNDING:
        return Ruling("regressed", Cause(kind="beyond-limit"), "budget")
    if call == "improved":
        return Ruling(call)
    return Ruling("unchanged", Cause(kind="within-limit"), "budget")


def is_obstacle(cause: Cause | None) -> bool:
    """Whether it keeps the sides' values from being compared at all."""
    return cause is not None and cause.kind in (*get_args(Unlike), "unsure-work", "unfit-harness")


def _is(evidence: Evidence, kind: str) -> bool:
    return evidence.cause is not None and evidence.cause.kind == kind


def _ending(cause: Cause | None) -> Ending:
    kind = cause.kind if cause else None
    if kind in get_args(Unlike):
        return "incomparable"
    return "noise" if kind in get_args(Noise) else "unfinished"
