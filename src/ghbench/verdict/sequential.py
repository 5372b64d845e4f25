"""The test of a paired run: it keeps one series' evidence, and words what that shows."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from ghbench.model.result import Result, deviation
from ghbench.model.verdict import Finding
from ghbench.stats.betting import Sample, Stake, launches_to_prove
from ghbench.stats.sequential import USUAL_BUDGET, Aim, Decision, decide
from ghbench.stats.verdict import SMALLEST_CHANGE
from ghbench.verdict.paired import Reading, Terms

RULE = "betting"
_SMALLEST_SHARE = 1e-9  # of the first value, which stands in for a later one of zero or less


@dataclass
class SequentialTest:
    readings: Sequence[Reading]  # it grows
    in_turns: bool = False
    decision: Decision | None = None
    _size: float = 0  # of the first value
    _is_log: bool = True
    _stakes: dict[int, Stake] = field(default_factory=dict)  # by direction

    def __call__(self, series: Result, terms: Terms) -> Finding:
        sign, limit = self._direction(series), terms.limit_of(series)
        tosses, self.decision = self.tosses(series), None
        if len({sample.is_head for toss in tosses for sample in toss}) < 2:
            return Finding(ending="unfinished", note="it has no clean launch")
        aim = Aim(
            margin=self._margin(series, terms),
            is_a_limit=limit is not None,
            proof=terms.proof if series.is_gated else math.inf,
            share=terms.share,
            budget=terms.budget,
            is_patient=terms.is_patient,
            usual_noise=terms.usual_noise.get(series.key),
            in_turns=self.in_turns,
        )
        self.decision = decision = decide(tosses, lambda: self.stake(series, terms), aim)
        found, count = decision.estimate, sum(map(len, tosses))
        old, new = (self._value(sign * cost) for cost in (found.old, found.old + found.change))
        low, high = sorted(self._change(sign * cost) for cost in (found.low, found.high))
        finding = Finding(
            verdict=decision.verdict
            if series.is_gated or decision.verdict == "unchanged"
            else "inconclusive",
            old=old,
            new=new,
            change=new / old - 1 if old else None,
            interval=(low, high) if math.isfinite(found.reach) else None,
            threshold=limit
            or (terms.margin if decision.verdict == "unchanged" else SMALLEST_CHANGE),
            rounds=count // 4,
            launches=len(self.readings),
            note="by its fastest launches" * found.is_by_fastest,
        )
        if decision.verdict != "inconclusive":
            return finding
        finding.threshold = None
        # With time to spare, one that leans has not had its launches.
        is_spent = count >= max(terms.budget, USUAL_BUDGET) and not (
            terms.is_patient and decision.leans
        )
        if decision.is_hopeless or is_spent:
            early = "; stopped early, as more launches would not tell" * (count < terms.budget)
            finding.ending = "noise"
            finding.note = self._advice(decision, high if sign > 0 else -low, early)
        else:
            least = launches_to_prove(terms.share)
            lack = f"proof takes {least} launches or more" if count < least else "not proven yet"
            finding.ending, finding.note = "unfinished", lack
        return finding

    def stake(self, series: Result, terms: Terms) -> float:
        """The stake of the bets that head is worse, on every toss that has been played out."""
        if not series.is_gated:
            return 1
        last, tosses = self.readings[-1], self.tosses(series)
        is_open = last.is_of_a_pair and sum(each.toss == last.toss for each in self.readings) == 1
        stake = self._stakes.setdefault(self._direction(series), Stake(self._margin(series, terms)))
        if self.in_turns:  # a pair's level is the machine's drift, which would only blur the bets
            return stake.after(list(map(_centred, tosses)))
        return stake.after(tosses[:-1] if is_open and last.is_clean else tosses)

    def tosses(self, series: Result) -> list[list[Sample]]:
        sign, tosses = self._direction(series), dict[int, list[Sample]]()
        for each in self.readings:
            if each.is_clean and each.value is not None:
                tosses.setdefault(each.toss, []).append(
                    Sample(each.is_head, sign * self._cost(each.value))
                )
        return [toss for toss in tosses.values() if len(toss) == 2 or not self.in_turns]

    def _direction(self, series: Result) -> int:
        """1 where a higher value is worse. With no direction, the way that it moved is."""
        if series.better:
            return 1 if series.better == "lower" else -1
        old, new = (statistics.fmean(self._values(side) or [0]) for side in (False, True))
        return 1 if new >= old else -1

    def _values(self, of_head: bool) -> list[float]:
        return [r.value for r in self.readings if r.is_head == of_head and r.value is not None]

    def _margin(self, series: Result, terms: Terms) -> float:
        share = max(terms.limit_of(series) or terms.margin, 1e-6)
        return math.log1p(share) if self._direction(series) > 0 else -math.log1p(-min(share, 0.99))

    def _cost(self, value: float) -> float:
        """A logarithm, unless the series began at zero or below."""
        if not self._size:
            first = [each.value for each in self.readings if each.value is not None][:2]
            self._size, self._is_log = max(map(abs, first)) or 1, min(first) > 0
        share = value / self._size
        return math.log(max(share, _SMALLEST_SHARE)) if self._is_log else share

    def _value(self, cost: float) -> float:
        value = self._size * (math.exp(min(cost, 700)) if self._is_log else cost)
        is_nothing = self._is_log and value < 2 * _SMALLEST_SHARE * self._size
        return 0 if is_nothing else float(f"{value:.12g}")

    def _change(self, cost: float) -> float:
        return math.expm1(min(cost, 700)) if self._is_log else cost

    def _advice(self, decision: Decision, worst: float, early: str) -> str:
        """What was ruled out, and the one thing that would help."""
        if worst <= 0:
            return "no slowdown, and too noisy to prove an improvement"
        base = self._values(of_head=False)
        noise = (deviation(base) or 0) / (abs(statistics.fmean(base)) or 1)
        varying = "its pairs differ" if self.in_turns else f"its launches vary by {noise:.0%}"
        remedy = (
            "it leans slower: give it more time" if decision.leans else f"{varying}: calibrate it"
        )
        return f"no slowdown above {math.ceil(100 * worst)}%{early}; {remedy}"


def _centred(pair: Sequence[Sample]) -> list[Sample]:
    level = statistics.fmean(each.cost for each in pair)
    return [Sample(each.is_head, each.cost - level) for each in pair]
