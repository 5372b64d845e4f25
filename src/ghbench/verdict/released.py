"""The evidence in the paired run files of earlier releases, for today's rule to judge."""

import statistics

from ghbench.model.result import Result
from ghbench.model.run import DEFAULT_MARGIN, Pairing
from ghbench.model.verdict import Cause, Evidence, Finding, relative_change
from ghbench.verdict.launches import Launches, Reading, Terms
from ghbench.verdict.rule import SHOWN_BY

_CAUSES = {"noise": Cause(kind="noisy"), "incomparable": Cause(kind="other-circumstances")}


def released_evidence(
    result: Result, pairing: Pairing | None, share: float, max_change: float | None
) -> Evidence | None:
    margin = pairing.margin if pairing else DEFAULT_MARGIN
    if result.paired:
        return _of_a_finding(result, result.paired, margin)
    is_added = bool(pairing and result.case in pairing.base_failures)
    if not (result.base_values or is_added):
        return None
    launches = Launches(result, margin, max_change, in_turns=False)
    # One coin chose the order of each round, which was two launches a side.
    for start in range(0, max(len(result.values), len(result.base_values)), 2):
        is_disturbed = not result.disturbed.keys().isdisjoint((start, start + 1))
        for is_head, values in ((False, result.base_values), (True, result.values)):
            if own := values[start : start + 2]:
                value = statistics.fmean(own) if all(map(result.is_measurement, own)) else None
                launches.add(Reading(is_head, start, value, {}, is_disturbed))
    if result.warnings and not result.values:  # head named it, with no value
        launches.add(Reading(True, -1, None))
    found = launches.evidence(Terms(share, margin, (2, 2), Cause(kind="out-of-launches"), is_added))
    counts = {"rounds": launches.count // 2, "launches": len(result.values + result.base_values)}
    return found.model_copy(update=counts) if found.launches else found


def _of_a_finding(result: Result, finding: Finding, margin: float) -> Evidence:
    """It holds what the bets showed, before the suite's limits. Its note says what cut it short."""
    shows, new = SHOWN_BY.get(finding.verdict), result.value if finding.new is None else finding.new
    is_absent = new is None and result.warnings and shows != "removed"
    return finding.model_copy(
        update={
            "evidence": None if finding.old is None or new is None else "paired",
            "shows": "absent" if is_absent else shows,
            "cause": _CAUSES.get(finding.ending),
            "new": new,
            "change": relative_change(finding.old, new)
            if finding.change is None
            else finding.change,
            "margin": (shows == "worse" and finding.threshold) or margin,
        }
    )
