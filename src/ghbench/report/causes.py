"""The words for why a series ended as it did, and for what would finish it."""

import math

from ghbench.model.units import format_duration, format_number, format_value
from ghbench.model.verdict import Cause
from ghbench.verdict.outcome import Outcome

_IF_COMMON = "If it is the same for every commit, list it under `harness`"
_OWN_BUILD = "Build it inside {{{{ tree }}}}, or install it under `python`. " + _IF_COMMON
_WORDS = {
    "uncounted-work": "head no longer reports {0}, which counts its work",
    "other-unit": "its unit or direction changed from {0} to {1}",
    "shared-build": "{0} ran {1}, which {2} wrote. " + _OWN_BUILD,
    "stale-build": "{0} ran {1}, which a launch of an earlier job built. " + _OWN_BUILD,
    "foreign-file": "{0} ran {1}, which belongs to {2}. Build it in `setup`, and reach it through "
    "{{{{ tree }}}}. " + _IF_COMMON,
    "unfit-harness": "the base cannot run head's harness: {0}. If the change needs that, accept it "
    "with the label",
    "doubted-turns": "turns and launches alone did not agree, and the run ended before that was "
    "settled. Allow more time",
    "noisy-history": "its runs vary too much to tell. A paired run can",
    "other-regression": "another regression had been proven. --measure-on goes on all the same",
    "base-failed": "on the base, {0}. Mend that or, if this change is the fix, accept it with the "
    "label",
    "stopped": "{0}. Run it again",
    "valueless": "many launches gave it no value. Mend the benchmark",
    "damaged-history": "its baseline may be in a damaged file of the history. Restore that file",
    "redefined": "the suite runs it otherwise than history did. A paired run can judge it",
    "added": "the base cannot run it",
    "accepted": "accepted: {0}",
    "proven-earlier": "proven by an earlier attempt",
    "beyond-limit": "beyond its largest allowed change",
    "within-limit": "within its allowed change",
    "absent": "its value is absent",
    "unheld-limit": "it has a limit, and its value is absent",
    "no-capacity": "no load passes on either side. Loosen its limits, or mend the server",
    "ungated": "not gated",
    "undirected": "its direction is unknown: set `better`",
}


def state_of(outcome: Outcome) -> str:
    """Its verdict in a report, where `unchanged` and `inconclusive` would each say too little."""
    if outcome.is_slower:
        return "slower"
    if outcome.verdict != "inconclusive":
        return "suspect" if outcome.is_suspect else outcome.verdict
    if outcome.ending == "incomparable":
        return "not comparable"
    if outcome.cause and outcome.cause.kind == "unfit-harness":
        return "not compared"
    return "inconclusive" if outcome.is_cleared else "not examined"


def note_on(outcome: Outcome) -> str:
    reason, cause = outcome.reason, outcome.cause
    is_ruled = outcome.evidence == "exact" or (reason and reason.kind != "slower")
    if outcome.note and not is_ruled:  # an earlier release's own words
        return outcome.note
    is_open = outcome.verdict == "inconclusive" and outcome.gate
    if cause and cause.kind == "disturbed" and reason and not outcome.gate and cause.names:
        reason = None
    elif cause and not (is_open or cause.kind in ("added", "accepted", "proven-earlier")):
        cause = None
    parts = [reason and _words(reason, outcome), is_open and _left_open(outcome)]
    parts += [cause and _words(cause, outcome), _exact_values(outcome)]
    parts += ["a cold or stalled launch is left out" * bool(outcome.stalls)]
    return "; ".join(part for part in parts if isinstance(part, str) and part)


def words_for(cause: Cause) -> str:
    """The words for a cause that needs no series."""
    return _WORDS[cause.kind].format(*cause.names)


def not_ruled_out(most: float) -> str:
    size = "" if math.isinf(most) else f" of up to {math.ceil(100 * most)}%"
    return f"a slowdown{size} is not ruled out"


def _left_open(outcome: Outcome) -> str:
    if not (outcome.evidence == "paired" and outcome.interval) or outcome.ending == "incomparable":
        return ""
    if outcome.reason and outcome.reason.kind == "no-capacity":
        return ""
    most = outcome.worsening(outcome.better).most
    return not_ruled_out(most) if most > 0 else "no slowdown, and no proof of an improvement"


def _exact_values(outcome: Outcome) -> str:
    """All the digits of an exact change that the columns round away."""
    old, new, unit = outcome.old or 0, outcome.new or 0, outcome.unit
    is_hidden = old != new and format_value(old, unit) == format_value(new, unit)
    return f"{old:.17g} → {new:.17g}" if outcome.evidence == "exact" and is_hidden else ""


def _words(cause: Cause, outcome: Outcome) -> str:
    match cause.kind, cause.names, cause.amounts:
        case "floor" | "ceiling", _, [bound]:
            where = "below its floor" if cause.kind == "floor" else "above its ceiling"
            return f"{where} of {format_value(bound, outcome.unit)}"
        case "slower", _, _:
            is_within = outcome.verdict == "unchanged"
            return "surely worse, but within the margin" if is_within else "surely worse"
        case "other-work" | "unsure-work", [name], [old, new]:
            counts = f"different work: {name} {format_number(old)} → {format_number(new)}"
            if cause.kind == "other-work":
                return f"the sides did {counts}"
            return f"the sides seem to do {counts}. More launches would tell"
        case "other-circumstances", changes, _:
            return f"the sides are not alike: {', '.join(changes)}"
        case "noisy" | "hopeless", _, spreads:
            return _on_noise(outcome, spreads, is_early=cause.kind == "hopeless")
        case "one-launch", names, _:
            unseen = "one launch does not show the noise"
            return f"its baseline was disturbed by {names[0]}" if names else unseen
        case "young-history", _, [runs, needed]:
            return f"{runs:.0f} earlier run{'s' * (runs != 1)} of the {needed:.0f} that it takes"
        case "out-of-time", _, more:
            remedy = f"Allow about {format_duration(more[0])} more" if more else "Raise it"
            return f"--max-time ended it. {remedy}"
        case "out-of-launches", _, rounds:
            return "it ran out of launches. Raise --max-rounds" + "".join(
                f" to {n:.0f}" for n in rounds
            )
        case "disturbed", names, _:
            most = "most launches were disturbed. Run it again on a quiet GPU"
            return f"disturbed by {names[0]}" if names else most
    return words_for(cause)


def _on_noise(outcome: Outcome, spreads: tuple[float, ...], is_early: bool) -> str:
    if outcome.evidence != "paired":
        return ""
    varying = "its pairs differ"
    if spreads:
        varying = "its launches vary by {:.0%} on the base and {:.0%} on head".format(*spreads)
    if is_early:
        varying += ", so it was stopped early"
    return f"{varying}. Calibrate it, or raise --max-rounds"
