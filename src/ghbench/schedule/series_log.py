"""The launches of one series, and the result that they add up to."""

import statistics
from collections.abc import Sequence

from ghbench.model.result import Result
from ghbench.model.run import SideName
from ghbench.model.verdict import Finding
from ghbench.readers.findings import thin
from ghbench.stats.betting import Toss
from ghbench.verdict.paired import Reading, Terms, is_settled, paired_finding
from ghbench.verdict.sequential import SequentialTest


class SeriesLog:
    def __init__(self, in_turns: bool = False) -> None:
        self.is_closed = False
        self._head: list[Result] = []
        self._base: list[Result] = []
        self._readings: list[Reading] = []
        self._test = SequentialTest(self._readings, in_turns)
        self._joined: Result | None = None
        self._finding: Finding | None = None
        self._terms: Terms | None = None

    @property
    def first(self) -> Result:
        """The first result, head's if any, since the base may describe the series otherwise."""
        return (self._head or self._base)[0]

    def add(self, launch: Result, side: SideName, toss: int, is_of_a_pair: bool) -> None:
        if not self.is_closed:
            (self._base if side == "base" else self._head).append(launch)
            value = next(filter(launch.is_measurement, launch.values), None)
            state = launch.work, bool(launch.disturbed), is_of_a_pair
            self._readings.append(Reading(side == "head", toss, value, *state))
            self._joined = self._finding = None

    def result(self, expected: int, terms: Terms | None) -> Result:
        """The result that the launches add up to. `terms` are given in a paired run."""
        self._joined = self._joined or self._join()
        self._joined.paired = self.finding(terms) if terms else None
        if self.first.gate and not terms and len(self._head) < expected:
            warning = f"only {len(self._head)} of {expected} launches reported it"
            return self._joined.model_copy(update={"warnings": [*self._joined.warnings, warning]})
        return self._joined

    def finding(self, terms: Terms) -> Finding:
        """What its launches show. Once it is closed, that is final."""
        if self._finding and (self.is_closed or terms == self._terms):
            return self._finding
        if self._is_alike:
            self._finding = paired_finding(self.first, self._readings, terms, self._test)
        else:
            was, now = (f"'{own[0].unit}', {own[0].better}" for own in (self._base, self._head))
            note = f"its unit or direction changed from {was} to {now}"
            self._finding = Finding(ending="incomparable", note=note)
        self._terms = terms
        return self._finding

    def is_settled(self, terms: Terms) -> bool:
        return self.is_closed or is_settled(self.first, self._readings, self.finding(terms))

    def stake(self, terms: Terms) -> float:
        is_acquitted = self.is_closed and not self.is_regressed
        return 0 if is_acquitted else self._test.stake(self.first, terms)

    def tosses(self) -> Sequence[Toss]:
        return self._test.tosses(self.first)

    @property
    def is_comparable(self) -> bool:
        return bool(self._head and self._base) and self._is_alike

    @property
    def is_regressed(self) -> bool:
        return self._finding is not None and self._finding.verdict == "regressed"

    @property
    def change(self) -> float:
        return (self._finding.change if self._finding else None) or 0

    @property
    def is_winning(self) -> bool:
        return bool(self._test.decision and self._test.decision.is_winning)

    @property
    def leans(self) -> bool:
        return bool(self._test.decision and self._test.decision.leans)

    @property
    def is_hopeless(self) -> bool:
        return bool(self._test.decision and self._test.decision.is_hopeless)

    @property
    def _is_alike(self) -> bool:
        return len({(own[0].unit, own[0].better) for own in (self._base, self._head) if own}) < 2

    def _join(self) -> Result:
        ours, theirs = ([each for each in own if each.values] for own in (self._head, self._base))
        spreads = [each.spread for each in self._head if each.spread is not None]
        names = dict.fromkeys(name for each in ours for name in each.work)
        return Result(
            **self.first.series_fields(),
            rule=self.first.rule,
            values=[each.values[0] for each in ours],
            base_values=[each.values[0] for each in theirs if self._is_alike],
            work={name: [n for each in ours for n in each.work.get(name, ())] for name in names},
            disturbed={n: each.disturbance for n, each in enumerate(ours) if each.disturbed},
            spread=statistics.median(spreads) if spreads else None,
            samples=thin([sample for each in self._head for sample in each.samples]),
            warnings=list(dict.fromkeys(text for each in self._head for text in each.warnings)),
        )
