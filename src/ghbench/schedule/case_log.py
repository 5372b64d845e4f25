"""The launches of one case, in order, and the results that they add up to."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from ghbench.model.result import Result, SeriesKey
from ghbench.model.run import SideName
from ghbench.schedule.launches import Launch
from ghbench.schedule.series_log import SeriesLog
from ghbench.stats.betting import stake_to_prove
from ghbench.stats.estimates import FIRST_LOOK
from ghbench.stats.sequential import agrees_with_record, launch_budget
from ghbench.stats.verdict import error_share
from ghbench.suite.plan import PairedRun
from ghbench.verdict.paired import Terms

Ratios = Callable[[Sequence[Result], Sequence[Result]], Iterable[Result]]


@dataclass
class CaseLog:
    name: str
    repeat: int = 1
    paired: PairedRun | None = None
    partner: str | None = None  # the case that `relative-to` names
    ratios: Ratios | None = None  # from a launch's results and its partner's
    launches: list[Launch] = field(default_factory=list)
    series: dict[SeriesKey, SeriesLog] = field(default_factory=dict)
    delivered: Counter[SideName] = field(default_factory=Counter)  # launches with results
    failures: dict[SideName, str] = field(default_factory=dict)
    cut: str = ""  # why it gets no more launches, and what would give it more
    _terms: Terms | None = None

    def add(self, launch: Launch, toss: int = 0, is_of_a_pair: bool = False) -> None:
        self.launches.append(launch)
        self.delivered[launch.record.side] += bool(launch.results) or not launch.failure
        self.add_results(launch.results, launch.record.side, toss, is_of_a_pair)
        if launch.failure:
            self.fail(launch.record.side, launch.failure)

    def add_results(
        self, results: Iterable[Result], side: SideName, toss: int, is_of_a_pair: bool
    ) -> None:
        self._terms = None
        focus = self.paired and self.paired.focus
        for result in map(focus.applied, results) if focus else results:
            self.series.setdefault(result.key, SeriesLog(self.takes_turns)).add(
                result, side, toss, is_of_a_pair
            )

    def fail(self, side: SideName, reason: str) -> None:
        self.failures[side], self._terms = reason, None
        if side == "base":
            remedy = "Mend that or, if this change is the fix, accept it with the label"
            self.cut = f"on the base, {reason}. {remedy}"

    def results(self, cut: str = "") -> list[Result]:
        """Its results so far. `cut` is why the whole run has ended."""
        terms = replace(self.terms, cut=self.cut or cut) if self.paired else None
        return [log.result(self.delivered["head"], terms) for log in self.series.values()]

    def close_settled(self) -> list[SeriesLog]:
        """Closes each settled series to more values, and returns the others."""
        terms = self.terms
        for log in self.series.values():
            log.is_closed = log.first.is_gated and log.is_settled(terms)
        return [log for log in self.series.values() if log.first.is_gated and not log.is_closed]

    @property
    def wanted(self) -> Sequence[str]:
        """The benchmarks that its launches are narrowed to from the start."""
        return self.paired.focus.only if self.paired and self.paired.focus else ()

    @property
    def takes_turns(self) -> bool:
        return any(launch.record.in_turns for launch in self.launches)

    @property
    def has_regressed(self) -> bool:
        return any(log.is_regressed for log in self.series.values())

    @property
    def terms(self) -> Terms:
        """What its series are judged under, in a paired run."""
        self._terms = self._terms or self._new_terms()
        return self._terms

    def _new_terms(self) -> Terms:
        assert self.paired
        paired = self.paired
        gated = [log for log in self.series.values() if log.first.is_gated and log.is_comparable]
        terms = Terms(
            share=error_share(paired.cases, len(gated)),
            margin=paired.margin,
            launches=(self.delivered["base"], self.delivered["head"]),
            cut="",
            is_added="base" in self.failures and self.name in paired.added,
            max_change=paired.max_change,
            budget=launch_budget(paired.max_rounds),
            is_patient=paired.has_time_budget and not paired.max_rounds,
        )
        # Several series that all look slower need less each. This is the e-BH procedure.
        alone = stake_to_prove(terms.share)
        stakes = sorted((log.stake(terms) for log in gated), reverse=True)
        together = max((n for n, s in enumerate(stakes, 1) if s >= alone / n), default=1)
        known = [(log, paired.usual_noise.get(log.first.key)) for log in gated]
        recorded = [(log.tosses(), noise) for log, noise in known if noise is not None]
        is_usual = len(self.launches) < FIRST_LOOK and agrees_with_record(recorded)
        return replace(
            terms,
            proof=alone / together,
            usual_noise=paired.usual_noise if is_usual else {},
        )
