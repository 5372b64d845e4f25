"""The launches of one series, and the result that they add up to."""

import statistics

from ghbench.model.result import Result
from ghbench.model.run import SideName
from ghbench.model.verdict import Evidence
from ghbench.readers.findings import thin
from ghbench.schedule.outlook import Outlook, outlook, towards
from ghbench.suite.plan import PairedRun
from ghbench.verdict.launches import Launches, Reading, Terms
from ghbench.verdict.likeness import other_unit
from ghbench.verdict.rule import verdict_on


class SeriesLog:
    def __init__(self, series: Result, paired: PairedRun | None, in_turns: bool) -> None:
        self._paired = paired
        margin, max_change = (paired.margin, paired.max_change) if paired else (0, None)
        self.launches = Launches(series, margin, max_change, in_turns)
        self.outlook = Outlook()
        self._head: list[Result] = []
        self._base: list[Result] = []
        self._joined: Result | None = None
        self._final: Evidence | None = None  # once it is closed to more values

    @property
    def first(self) -> Result:
        """The first result, head's if any, since the base may describe the series otherwise."""
        return (self._head or self._base)[0]

    def add(self, launch: Result, side: SideName, toss: int, is_of_a_pair: bool) -> None:
        if not self._final:
            (self._base if side == "base" else self._head).append(launch)
            value = next(filter(launch.is_measurement, launch.values), None)
            state = launch.work, bool(launch.disturbed), is_of_a_pair
            self.launches.add(Reading(side == "head", toss, value, *state))
            self._joined = None

    def result(self, expected: int, terms: Terms | None) -> Result:
        """The result that the launches add up to. `terms` are given in a paired run."""
        self._joined = self._joined or self._join()
        if self._paired and terms and (terms.obstacle or not (self._final and self._joined.paired)):
            self._joined.paired = verdict_on(
                self.first, self._evidence(terms), self._paired.max_change
            )
        if self.first.gate and not terms and len(self._head) < expected:
            warning = f"only {len(self._head)} of {expected} launches reported it"
            return self._joined.model_copy(update={"warnings": [*self._joined.warnings, warning]})
        return self._joined

    def look(self, terms: Terms, goal: float | None) -> None:
        """Works out what more launches could do for it, and closes it if that is nothing."""
        if self._paired and self.is_open:
            evidence = self._evidence(terms)
            self.outlook = outlook(self.first, evidence, self.launches, self._paired, terms.share)
            if goal:
                self.outlook = towards(goal, self.outlook, self.first, evidence)
            if self.outlook.is_settled:
                self._final, self._joined = evidence, None

    def is_unchanged(self, terms: Terms) -> bool:
        return self._evidence(terms).shows == "same"

    def stake(self, head_is_worse: bool) -> float:
        is_out = self._final and self._final.shows != ("worse" if head_is_worse else "better")
        return 0 if is_out else self.launches.test.stake(head_is_worse)

    @property
    def is_open(self) -> bool:
        return self.first.is_gated and not self._final

    @property
    def is_settled(self) -> bool:
        return self._final is not None

    @property
    def is_comparable(self) -> bool:
        return bool(self._head and self._base) and self._is_alike

    @property
    def is_regressed(self) -> bool:
        return self.outlook.is_convicted

    @property
    def _is_alike(self) -> bool:
        return len({(own[0].unit, own[0].better) for own in (self._base, self._head) if own}) < 2

    def _evidence(self, terms: Terms) -> Evidence:
        if terms.obstacle:
            return Evidence(margin=terms.margin, cause=terms.obstacle)
        if not self._is_alike:
            return Evidence(margin=terms.margin, cause=other_unit(self._base[0], self._head[0]))
        return self._final or self.launches.evidence(terms)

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
            rounding=min((each.rounding for each in ours), default=0),
            samples=thin([sample for each in self._head for sample in each.samples]),
            warnings=list(dict.fromkeys(text for each in self._head for text in each.warnings)),
        )
