"""The launches of one series, and the result that they add up to."""

import statistics
from dataclasses import dataclass, field

from ghbench.compare.paired import Reading, Terms, is_settled, paired_finding
from ghbench.model.result import Result
from ghbench.model.run import SideName
from ghbench.model.verdict import Finding
from ghbench.readers.findings import thin


@dataclass
class SeriesLog:
    is_closed: bool = False
    _head: list[Result] = field(default_factory=list)
    _base: list[Result] = field(default_factory=list)
    _readings: list[Reading] = field(default_factory=list)
    _joined: Result | None = None
    _terms: Terms | None = None

    @property
    def first(self) -> Result:
        """The first result, head's if any, since the base may describe the series otherwise."""
        return (self._head or self._base)[0]

    @property
    def is_on_both_sides(self) -> bool:
        return bool(self._head and self._base)

    def add(self, launch: Result, side: SideName, round: int) -> None:
        if not self.is_closed:
            (self._base if side == "base" else self._head).append(launch)
            value = next(filter(launch.is_measurement, launch.values), None)
            reading = Reading(side != "base", round, value, launch.work, bool(launch.disturbed))
            self._readings.append(reading)
            self._joined = None

    def result(self, expected: int, terms: Terms | None) -> Result:
        """The result that the launches add up to. `terms` are given in a paired run."""
        if not self._joined or (terms != self._terms and not self.is_closed):
            self._joined, self._terms = self._join(), terms
            self._joined.paired = self._finding(self._joined, terms) if terms else None
        if self.first.gate and not terms and len(self._head) < expected:
            warning = f"only {len(self._head)} of {expected} launches reported it"
            return self._joined.model_copy(update={"warnings": [*self._joined.warnings, warning]})
        return self._joined

    @property
    def is_settled(self) -> bool:
        assert self._joined and self._joined.paired
        return is_settled(self._joined, self._readings, self._joined.paired)

    def _finding(self, result: Result, terms: Terms) -> Finding:
        if self._is_alike:
            return paired_finding(result, self._readings, terms)
        was, now = (f"'{own[0].unit}', {own[0].better}" for own in (self._base, self._head))
        note = f"its unit or direction changed from {was} to {now}"
        return Finding(ending="incomparable", note=note)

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
