"""The one line that sums a comparison up."""

import math
from collections import Counter
from collections.abc import Sequence, Sized

from ghbench.errors import abridge, counted
from ghbench.model.outputs import OutputFinding, OutputStatus
from ghbench.report.causes import not_ruled_out, state_of
from ghbench.report.paired_outputs import changed_words, other_words
from ghbench.report.results import trouble
from ghbench.verdict.comparison import Comparison
from ghbench.verdict.outcome import Outcome

_MOST_NAMED = 3


def headline(comparison: Comparison) -> str:
    def some(outcomes: Sized, noun: str) -> list[str]:
        return [counted(len(outcomes), noun)] if outcomes else []

    states = Counter(state_of(each) for each in comparison.series if each.gate)

    def being(*words: str) -> list[str]:
        return [f"{states[word]:,} {word}" for word in words if states[word]]

    worse = [*some(comparison.regressions, "regression"), *some(comparison.suspects, "suspect")]
    worse += changed_words(comparison.changed_outputs)
    worse += being("not comparable", "not compared", "not examined")
    if worse and comparison.accepted_by:
        worse[-1] += f" (accepted by the label {comparison.accepted_by})"
    bad = [*trouble(comparison.failed_cases, comparison.shortfalls), *being("missing"), *worse]
    bad += [words[0].lower() + words[1:] if bad else words for words in _unmet(comparison)]
    improved, speed_up = comparison.having("improved"), "" if bad else _speed_up(comparison)
    rest = [
        *some(improved, "improvement"),
        *being("slower", "unchanged", "inconclusive", "new", "removed"),
        *some(comparison.earlier_steps, "earlier slowdown"),
        *(f"{cases} not measured" for cases in some(comparison.unaffected, "case")),
    ]
    if speed_up:
        has_said_all = rest == ["1 improvement"]
        return speed_up + _doubts(comparison) + f": {', '.join(rest)}" * (not has_said_all)
    failing = set(map(id, comparison.changed_outputs))
    allowed = [each for each in comparison.outputs if id(each) not in failing]
    rest += [*(f"{words} (not gated)" for words in changed_words(allowed)), *other_words(allowed)]
    rest += ["no output checked"] * bool(improved and comparison.pairing and not comparison.outputs)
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
    return "No regression found" + _doubts(comparison)


def _doubts(comparison: Comparison) -> str:
    gated = [each for each in comparison.series if each.gate]
    slower = sorted((each for each in gated if each.is_slower), key=size_of, reverse=True)
    sizes = (f"{o.label} is {o.worsening(o.better).likely:.1%} worse" for o in slower)
    undecided = [each for each in gated if each.verdict == "inconclusive"]
    worst = max(map(_worst_case, undecided), default=0)
    buts = [abridge(sizes, _MOST_NAMED), not_ruled_out(worst) * (worst > 0)]
    return f", but {', and '.join(filter(None, buts))}" * any(buts)


def _worst_case(outcome: Outcome) -> float:
    if outcome.interval or outcome.evidence == "paired":
        return outcome.worsening(outcome.better).most
    return outcome.threshold or 0


def size_of(outcome: Outcome) -> float:
    """The size of the change, on which a halved throughput equals a doubled time."""
    if outcome.change is None or outcome.change <= -1:
        return math.inf if outcome.verdict == "regressed" else 0
    return abs(math.log1p(outcome.change))


def _speed_up(comparison: Comparison) -> str:
    """As in `1.31 times as fast (1.28 to 1.34), with the same outputs`, if that is proven."""
    faster = sorted(filter(_is_faster, comparison.having("improved")), key=size_of)
    if not faster:
        return ""
    first, last = (_factor(each, each.change or 0) for each in (faster[0], faster[-1]))
    if faster[1:]:
        sizes = " to ".join(dict.fromkeys(f"{factor:.2f}" for factor in (first, last)))
        words = f"{len(faster):,} series are {sizes} times as fast"
    else:
        low, high = sorted(_factor(faster[0], end) for end in faster[0].interval or ())
        words = f"{first:.2f} times as fast ({low:.2f} to {high:.2f})"
        is_alone = sum(each.gate for each in comparison.series) == 1
        words = words if is_alone else f"{faster[0].label} is {words}"
    return f"{words}, {_on_outputs(faster, comparison.outputs)}"


def _is_faster(outcome: Outcome) -> bool:
    is_speed = outcome.unit == "s" if outcome.better == "lower" else outcome.unit.endswith("/s")
    is_proven = outcome.evidence == "paired" and outcome.interval and outcome.interval[0] > -1
    return bool(is_speed and is_proven and (outcome.old or 0) > 0)


def _factor(outcome: Outcome, change: float) -> float:
    return 1 / (1 + change) if outcome.better == "lower" else 1 + change


def _on_outputs(improved: Sequence[Outcome], outputs: Sequence[OutputFinding]) -> str:
    def of(series: Outcome) -> set[OutputStatus]:
        own = (o for o in outputs if o.case == series.case and not o.is_blank)
        return {o.status for o in own if o.gate is not None or o.name == series.benchmark} - {"new"}

    statuses = list(map(of, improved))
    if any(each.is_changed for each in outputs):
        return f"but {' and '.join(changed_words(outputs))}"
    if any("varies" in own for own in statuses):
        return "with outputs too varied to compare"
    if not any(statuses):
        return "with no output checked"
    is_whole = all(statuses) and not any(each.is_blank and each.gate for each in outputs)
    return "with the same outputs" + " where those were checked" * (not is_whole)


def _unmet(comparison: Comparison) -> list[str]:
    if not (expected := comparison.expect_faster) or expected.is_met:
        return []
    if expected.is_fast_enough:
        return ["Faster, but not shown to give the same outputs"] * bool(comparison.varied_outputs)
    words = f"Not proven better by {100 * expected.share:g}%"
    proven = expected.proven and math.floor(1000 * expected.proven) / 10
    return [f"{words} (only by {proven:g}%)" if proven else words]
