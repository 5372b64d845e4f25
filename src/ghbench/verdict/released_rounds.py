"""Judges a paired run of ghbench 1.0, whose file holds rounds of values and no findings."""

import statistics

from ghbench.model.result import Result
from ghbench.model.verdict import Finding
from ghbench.stats.signed_rank import fewest_rounds, judge_rounds, round_budget
from ghbench.verdict.paired import Reading, Terms, paired_finding


def finding_from_rounds(result: Result, share: float, margin: float, is_added: bool) -> Finding:
    sides = ((False, result.base_values), (True, result.values))
    readings = [
        Reading(is_head, n // 2, v if result.is_measurement(v) else None, {}, n in result.disturbed)
        for is_head, values in sides
        for n, v in enumerate(values)
    ]
    launches = (2, 0 if result.warnings else 2)  # with a warning, a lack of values is no removal
    terms = Terms(share, margin, launches, "it had no more. Run it again", is_added)
    return paired_finding(result, readings, terms, _signed_rank)


def _signed_rank(result: Result, terms: Terms) -> Finding:
    """Each two values of a side make a round."""
    starts = range(0, min(len(result.values), len(result.base_values)) - 1, 2)
    clean = (n for n in starts if n not in result.disturbed and n + 1 not in result.disturbed)
    rounds = [(result.base_values[n : n + 2], result.values[n : n + 2]) for n in clean]
    old = statistics.median(result.base_values)
    better = result.better or ("lower" if (result.value or 0) > old else "higher")
    found = judge_rounds(rounds, better, terms.share, terms.limit_of(result) or terms.margin)
    is_unfinished = found.verdict == "inconclusive" and len(rounds) < round_budget(terms.share)
    change = found.change if min(*result.values, *result.base_values) > 0 else None
    return Finding(
        verdict=found.verdict
        if result.is_gated or found.verdict == "unchanged"
        else "inconclusive",
        ending="unfinished"
        if is_unfinished
        else "noise"
        if found.verdict == "inconclusive"
        else "decided",
        old=old,
        change=change,
        interval=found.interval,
        threshold=found.threshold,
        rounds=len(rounds),
        note=f"proof takes {fewest_rounds(terms.share)} rounds or more" * is_unfinished,
    )
