"""What became of one series, by the strongest evidence that there is for it."""

import math
import statistics
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from ghbench.model.result import Result, Rule, Series
from ghbench.model.units import format_value
from ghbench.stats.paired import fewest_rounds, judge_rounds
from ghbench.stats.repeats import judge_repeats
from ghbench.stats.verdict import Judgement, moved

Verdict = Literal["regressed", "improved", "unchanged", "inconclusive", "new", "removed", "missing"]
Evidence = Literal["paired", "repeats", "exact", "budget", "history"]


class Outcome(Series):
    """`gate` is false here for whatever cannot fail a job, and then `note` says why."""

    verdict: Verdict
    evidence: Evidence | None = None
    change: float | None = Field(None, description="new / old - 1")
    old: float | None = None
    new: float | None = None
    spread: float | None = None
    interval: tuple[float, float] | None = Field(None, description="Of the change.")
    threshold: float | None = Field(None, description="The change that it was held against.")
    rounds: int | None = None
    note: str = ""

    @property
    def is_suspect(self) -> bool:
        """Neither history nor repeats cancel the noise between runs."""
        return self.verdict == "regressed" and self.evidence in ("history", "repeats")


@dataclass(frozen=True)
class Reference:
    """What a result is held against, and what the statistics make of it."""

    old: float | None = None
    evidence: Evidence | None = None
    judgement: Judgement = Judgement("inconclusive")  # noqa: RUF009
    note: str = ""


def paired_reference(result: Result, share: float, margin: float) -> Reference:
    limit = result.rule and result.rule.max_change
    judgement = judge_rounds(result.rounds, result.better, share, limit or margin)
    note = ""
    if judgement.verdict == "inconclusive" and judgement.threshold is None:
        note = f"proof of any change takes {fewest_rounds(share)} rounds"
    return Reference(statistics.median(result.base_values), "paired", judgement, note)


def run_reference(result: Result, other: Result, share: float, margin: float) -> Reference:
    old, new = other.clean_values, result.clean_values
    if other.disturbance:
        return Reference(other.value, note=f"its baseline was disturbed by {other.disturbance}")
    if min(len(old), len(new)) < 2:
        return Reference(other.value, note="one launch does not show the noise")
    return Reference(other.value, "repeats", judge_repeats(old, new, result.better, share, margin))


def outcome_of(result: Result, reference: Reference, max_change: float | None = None) -> Outcome:
    old, new, judgement = reference.old, result.value, reference.judgement
    change = new / old - 1 if old and new is not None else None
    if reference.evidence == "paired" and change is not None and judgement.change is not None:
        change = judgement.change if min(*result.values, *result.base_values) > 0 else change
    outcome = Outcome(
        **result.series_fields(),
        verdict="new" if old is None else judgement.verdict,
        evidence=reference.evidence,
        change=change if change is None or math.isfinite(change) else None,
        old=old,
        new=new,
        spread=result.deviation,
        interval=judgement.interval,
        threshold=judgement.threshold,
        rounds=judgement.samples if reference.evidence == "paired" else None,
        note=reference.note,
    )
    if new is None:
        return _without_value(outcome, result)
    rule = result.rule or Rule()
    if not result.disturbance and (broken := _broken_limit(new, rule, result.unit)):
        return _by_rule(outcome, "regressed", "budget", broken)
    if reason := _why_ungated(result):
        outcome.gate, outcome.note = False, reason
        if outcome.verdict in ("regressed", "improved"):
            outcome.verdict = "inconclusive"
        return outcome
    if old is None:
        return outcome
    if rule.exact:
        is_same = math.isclose(old, new, rel_tol=1e-12)
        outcome = _by_rule(
            outcome, "unchanged" if is_same else moved(new > old, result.better), "exact"
        )
    limit = max_change if rule.max_change is None else rule.max_change
    return outcome if limit is None else _within(outcome, limit, old, new)


def _without_value(outcome: Outcome, result: Result) -> Outcome:
    """In a paired run, a series that head does not even mention has been removed."""
    was_dropped = result.base_values and not result.warnings
    is_missed = outcome.old is not None and result.gate
    outcome.verdict = "removed" if was_dropped else "missing" if is_missed else "inconclusive"
    outcome.gate = outcome.verdict != "inconclusive"
    outcome.evidence, outcome.note = None, "" if was_dropped else "its value is absent"
    return outcome


def _why_ungated(result: Result) -> str:
    if result.disturbance:
        return f"disturbed by {result.disturbance}"
    if result.better is None:
        return "its direction is unknown: set `better`"
    return "" if result.gate else "not gated"


def _broken_limit(value: float, rule: Rule, unit: str) -> str:
    if rule.min is not None and value < rule.min:
        return f"below its floor of {format_value(rule.min, unit)}"
    if rule.max is not None and value > rule.max:
        return f"above its ceiling of {format_value(rule.max, unit)}"
    return ""


def _within(outcome: Outcome, limit: float, old: float, new: float) -> Outcome:
    """The user's limit decides whether a change for the worse is one."""
    size = math.inf if outcome.change is None else abs(outcome.change)
    upwards = new > old if outcome.change is None or old < 0 else outcome.change > 0
    is_worse = new != old and moved(upwards, outcome.better) == "regressed"
    if is_worse and size > limit + 1e-12:
        if _may_be_noise(outcome, limit):
            outcome.verdict, outcome.note = "inconclusive", "it may be beyond its allowed change"
            return outcome
        outcome = _by_rule(outcome, "regressed", "budget", "beyond its largest allowed change")
    elif outcome.verdict == "regressed" or outcome.evidence in (None, "history", "repeats"):
        if outcome.verdict == "improved":
            return outcome
        outcome = _by_rule(outcome, "unchanged", "budget", "within its allowed change")
    else:
        return outcome
    outcome.threshold = limit
    return outcome


def _may_be_noise(outcome: Outcome, limit: float) -> bool:
    """A paired run knows its noise, so there a budget takes more than a rough estimate."""
    if outcome.evidence != "paired" or outcome.verdict == "regressed" or not outcome.interval:
        return False
    return outcome.interval[0] <= limit and outcome.interval[1] >= -limit


def _by_rule(outcome: Outcome, verdict: Verdict, evidence: Evidence, note: str = "") -> Outcome:
    changes = {"verdict": verdict, "evidence": evidence, "note": note, "threshold": None}
    return outcome.model_copy(update=changes | {"gate": True, "interval": None})


def is_decided(result: Result, share: float, margin: float) -> bool:
    """Whether more rounds of a paired run would be wasted on it."""
    if not (result.gate and result.better and result.values and result.base_values):
        return True
    if result.rule and result.rule.exact:
        return bool(result.rounds)
    judgement = paired_reference(result, share, margin).judgement
    if result.rule and result.rule.max_change and judgement.verdict == "regressed":
        assert judgement.interval
        return min(map(abs, judgement.interval)) > result.rule.max_change
    return judgement.verdict != "inconclusive"
