"""What became of one series: its evidence, with the suite's limits applied."""

import math
from typing import Literal

from ghbench.model.result import Result, Rule, Series
from ghbench.model.units import format_value
from ghbench.model.verdict import Ending, FailOn, Finding, Verdict
from ghbench.stats.verdict import moved

Evidence = Literal["paired", "repeats", "exact", "budget", "history"]


class Outcome(Finding, Series):
    """The verdict on one series. If it cannot fail a job, `gate` is false and `note` says why."""

    evidence: Evidence | None = None
    spread: float | None = None
    baseline_commit: str | None = None

    @property
    def is_suspect(self) -> bool:
        """Whether it regressed by history or repeats, which cancel no noise between runs."""
        return self.verdict == "regressed" and self.evidence in ("history", "repeats")

    @property
    def fails_from(self) -> FailOn | None:
        """The first level of the gate that it fails. This is the gate's one rule."""
        if self.verdict == "missing":
            return "error"
        if not self.gate or self.verdict not in ("regressed", "inconclusive"):
            return None
        if self.verdict == "regressed":
            return "suspect" if self.is_suspect else "regression"
        if self.ending == "incomparable":
            return "suspect" if self.evidence == "history" else "regression"
        if not self.is_cleared:
            return "regression"
        return "suspect" if self.evidence == "paired" else None

    def with_ending(self, ending: Ending, note: str) -> "Outcome":
        """A copy that is inconclusive and cannot pass, although no regression is proven."""
        changes = {"verdict": "inconclusive", "ending": ending, "is_cleared": False}
        return self.model_copy(update=changes | {"gate": True, "note": note})


def outcome_of(
    result: Result, finding: Finding, evidence: Evidence | None, max_change: float | None = None
) -> Outcome:
    old, new, rule = finding.old, result.value, result.rule or Rule()
    broken = "" if new is None else _broken_limit(new, rule, result.unit)
    change = finding.change
    if finding.new is not None and not broken:  # a limit holds the value that history gets
        new = finding.new
    elif (change is None or finding.new is not None) and old and new is not None:
        change = new / old - 1
    outcome = Outcome(
        **result.series_fields(),
        **dict(finding) | {"new": new, "change": change if math.isfinite(change or 0) else None},
        evidence=None if old is None else evidence,
        spread=result.deviation,
    )
    if new is None:
        return _without_value(outcome, result)
    if broken:
        if result.disturbance:
            return outcome.with_ending("unfinished", f"{broken}, but disturbed. Run it again")
        return _by_rule(outcome, "regressed", "budget", broken)
    if reason := _why_ungated(result, evidence):
        outcome.gate, outcome.note = False, reason
        if outcome.verdict in ("regressed", "improved"):
            outcome.verdict = "inconclusive"
        return outcome
    if old is None or outcome.ending == "incomparable" or result.disturbance:
        return outcome
    if rule.exact:
        verdict = _moved(new > old, outcome)
        is_same = math.isclose(old, new, rel_tol=1e-12)
        outcome = _by_rule(outcome, "unchanged" if is_same else verdict, "exact")
    limit = max_change if rule.max_change is None else rule.max_change
    return outcome if limit is None else _within(outcome, limit, old, new)


def _without_value(outcome: Outcome, result: Result) -> Outcome:
    """The outcome of a series with no value, which passes only where nothing was expected."""
    outcome.evidence = None
    if outcome.verdict == "removed" or (not result.warnings and outcome.ending == "unfinished"):
        return outcome
    outcome.note = "its value is absent"
    if result.gate and outcome.old is not None:
        return outcome.model_copy(update={"verdict": "missing"})
    if result.rule:
        return outcome.with_ending("unfinished", "it has a limit, and its value is absent")
    return outcome.model_copy(update={"verdict": "inconclusive", "gate": False})


def _why_ungated(result: Result, evidence: Evidence | None) -> str:
    if result.disturbance and evidence != "paired":
        return f"disturbed by {result.disturbance}"
    if result.is_gated:
        return ""
    return "not gated" if result.better else "its direction is unknown: set `better`"


def _moved(upwards: bool, outcome: Outcome) -> Verdict:
    """The verdict on a move. With no direction, a change either way is for the worse."""
    return moved(upwards, outcome.better) if outcome.better else "regressed"


def _broken_limit(value: float, rule: Rule, unit: str) -> str:
    if rule.min is not None and value < rule.min:
        return f"below its floor of {format_value(rule.min, unit)}"
    if rule.max is not None and value > rule.max:
        return f"above its ceiling of {format_value(rule.max, unit)}"
    return ""


def _within(outcome: Outcome, limit: float, old: float, new: float) -> Outcome:
    """The outcome under the user's limit, which decides whether a change for the worse counts."""
    size = math.inf if outcome.change is None else abs(outcome.change)
    upwards = new > old if outcome.change is None or old < 0 else outcome.change > 0
    is_worse = new != old and _moved(upwards, outcome) == "regressed"
    if is_worse and size > limit + 1e-12:
        if _may_be_noise(outcome, limit):
            outcome.verdict = "inconclusive"
            outcome.ending = "noise" if outcome.ending == "decided" else outcome.ending
            outcome.note = outcome.note or "it may be beyond its allowed change"
            return outcome
        outcome = _by_rule(outcome, "regressed", "budget", "beyond its largest allowed change")
    elif outcome.verdict == "regressed" or outcome.evidence in (None, "history", "repeats"):
        if outcome.verdict == "improved":
            return outcome
        outcome = _by_rule(outcome, "unchanged", "budget", "within its allowed change")
    else:
        outcome.is_cleared = True
        return outcome
    outcome.threshold = limit
    return outcome


def _may_be_noise(outcome: Outcome, limit: float) -> bool:
    """Whether a paired run's interval reaches inside the limit, so that the excess may be noise."""
    if outcome.evidence != "paired" or outcome.verdict == "regressed" or not outcome.interval:
        return False
    return outcome.interval[0] <= limit and outcome.interval[1] >= -limit


def _by_rule(outcome: Outcome, verdict: Verdict, evidence: Evidence, note: str = "") -> Outcome:
    changes = {"verdict": verdict, "evidence": evidence, "note": note, "threshold": None}
    decided = {"ending": "decided", "is_cleared": True, "gate": True, "interval": None}
    return outcome.model_copy(update=changes | decided)
