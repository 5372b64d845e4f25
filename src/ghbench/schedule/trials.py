"""What a paired run says to a bisection."""

import math
from collections.abc import Sequence

from ghbench.model.bisection import Trial
from ghbench.model.result import Result
from ghbench.verdict.outcome import Outcome, outcome_of

_ALMOST_ZERO = 1e-3  # of the other side, for a value that has fallen to 0


def rounds_for(pairs: int | None) -> int | None:
    return pairs and math.ceil(pairs / 2)


def most_moved(results: Sequence[Result]) -> tuple[Result, Outcome] | None:
    """The series to follow: the largest regression, else improvement, else what is undecided."""
    order = ("unchanged", "inconclusive", "improved", "regressed")
    paired = [r for r in results if r.is_gated and r.values and r.base_values]
    judged = [(r, outcome_of(r, r.paired)) for r in paired if r.paired]

    def weight(each: tuple[Result, Outcome]) -> tuple[int, float]:
        ratios = _ratios(each[0])
        return order.index(each[1].verdict), abs(sum(ratios) / len(ratios))

    return max((each for each in judged if each[1].verdict in order), key=weight, default=None)


def with_outcome(trial: Trial, result: Result, outcome: Outcome) -> Trial:
    verdict = {"regressed": "moved", "inconclusive": "open"}.get(outcome.verdict, "same")
    found = {"change": outcome.change, "interval": outcome.interval}
    ratios = [] if outcome.ending == "incomparable" else _ratios(result)
    return trial.model_copy(update=found | {"verdict": verdict, "ratios": ratios})


def _ratios(result: Result) -> list[float]:
    pairs = [
        (abs(old), abs(new)) for old, new in zip(result.base_values, result.values, strict=False)
    ]
    floors = [_ALMOST_ZERO * max(pair) or 1 for pair in pairs]
    return [
        math.log((new or floor) / (old or floor))
        for (old, new), floor in zip(pairs, floors, strict=True)
    ]
