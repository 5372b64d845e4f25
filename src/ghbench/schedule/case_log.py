"""The launches of one case, in order, and the results that they add up to."""

import copy
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ghbench.model.result import Result, SeriesKey
from ghbench.model.run import SideName
from ghbench.model.verdict import Cause
from ghbench.schedule.agreement import Doubt, doubt_of
from ghbench.schedule.launches import Launch
from ghbench.schedule.outlook import Outlook
from ghbench.schedule.output_log import OutputLog
from ghbench.schedule.series_log import SeriesLog
from ghbench.stats.betting import together
from ghbench.stats.estimates import FIRST_LOOK, agrees_with_record
from ghbench.stats.pooling import Prior
from ghbench.stats.verdict import error_share
from ghbench.suite.plan import PairedRun
from ghbench.verdict.launches import Terms
from ghbench.verdict.outputs import OutputRuling

_MOST_ALONE = 16  # launches that may be spent on checking turns
Ratios = Callable[[Sequence[Result], Sequence[Result]], Iterable[Result]]


@dataclass
class CaseLog:
    name: str
    repeat: int = 1
    paired: PairedRun | None = None
    turns: bool = False  # its sides may still take turns
    partner: str | None = None  # the case that `relative-to` names
    ratios: Ratios | None = None  # from a launch's results and its partner's
    launches: list[Launch] = field(default_factory=list)
    series: dict[SeriesKey, SeriesLog] = field(default_factory=dict)
    delivered: Counter[SideName] = field(default_factory=Counter)  # launches with results
    failures: dict[SideName, str] = field(default_factory=dict)
    cut: Cause | None = None  # why it gets no more launches
    obstacle: Cause | None = None  # why none of its series can be compared
    doubts: dict[SeriesKey, Doubt] = field(default_factory=dict)
    _alone: dict[SeriesKey, SeriesLog] = field(default_factory=dict)  # beside a log of turns
    priors: Mapping[SeriesKey, Prior] = field(default_factory=dict)
    _complaint: str = ""  # why the base failed, in whole or in part
    _terms: Terms | None = None

    def __post_init__(self) -> None:
        self.goal = self.paired.expect_faster if self.paired else None  # until a series meets it
        self.outputs = OutputLog(bool(self.paired and self.paired.gates_unasked_outputs))

    def add(self, launch: Launch, toss: int = 0, is_of_a_pair: bool = False) -> None:
        self.launches.append(launch)
        self.delivered[launch.record.side] += bool(launch.results) or not launch.failure
        self.outputs.add(launch.outputs, toss, is_of_a_pair)
        self.add_results(launch.results, launch.record.side, toss, is_of_a_pair)
        if launch.failure:
            self.fail(launch.record.side, launch.failure)

    def add_results(
        self, results: Iterable[Result], side: SideName, toss: int, is_of_a_pair: bool
    ) -> None:
        self._terms = None
        focus = self.paired and self.paired.focus
        is_in_turns = bool(self.paired) and self.launches[-1].record.in_turns
        for result in map(focus.applied, results) if focus else results:
            for log in self._logs_for(result, is_in_turns):
                log.add(result, side, toss, is_of_a_pair)

    def _logs_for(self, result: Result, is_in_turns: bool) -> list[SeriesLog]:
        """A verdict never mixes the two kinds of launch. What is only shown does, while it may."""
        if (key := result.key) not in self.series:
            self.series[key] = SeriesLog(result, self.paired, False)
        if is_in_turns and key not in self._alone:
            alone = self._alone[key] = self.series[key]
            in_turns, shared = SeriesLog(result, self.paired, True), {id(self.paired): self.paired}
            self.series[key] = in_turns if result.is_gated else copy.deepcopy(alone, shared)
        if is_in_turns or key not in self._alone:
            return [self.series[key]]
        return [self._alone[key]] + [self.series[key]] * (not result.is_gated)

    def check_turns(self) -> tuple[Result, Doubt] | None:
        """Holds its open series against the launches alone. Returns one that turns distort."""
        logs = {key: self.series[key] for key in self._alone if self.series[key].is_open}
        found = {
            key: doubt_of(
                log.launches.test.tosses,
                self._alone[key].launches.test.tosses,
                log.launches.margin,
                self.terms.share,
            )
            for key, log in logs.items()
        }
        self.doubts, self._terms = {key: doubt for key, doubt in found.items() if doubt}, None
        is_spent = len(self.launches) - self.done >= _MOST_ALONE
        certain = ((logs[k].first, d) for k, d in self.doubts.items() if d.is_certain or is_spent)
        return next(certain, None)

    def end_turns(self) -> None:
        """Goes back to the launches alone, for each series that turns have not settled."""
        for key in [key for key in self._alone if not self.series[key].is_settled]:
            self.series[key] = self._alone.pop(key)
        self.turns, self.doubts, self._terms = False, {}, None

    def fail(self, side: SideName, reason: str) -> None:
        self.failures[side], self._terms = reason, None
        if side == "base":
            self.cut, self._complaint = Cause(kind="base-failed", names=(reason,)), reason

    def take_priors(self, priors: Mapping[SeriesKey, Prior]) -> None:
        self.priors, self._terms = priors, None

    def obstruct(self, cause: Cause) -> None:
        self.obstacle, self._terms = cause, None

    def note_complaint(self, reason: str) -> None:
        self._complaint, self._terms = self._complaint or reason, None

    def results(self, cut: Cause | None = None) -> list[Result]:
        """Its results so far. `cut` is why the whole run has ended."""
        terms = replace(self.terms, cut=self.cut or cut) if self.paired else None
        return [log.result(self.delivered["head"], terms) for log in self.series.values()]

    def close_settled(self) -> None:
        """Closes each settled series to more values."""
        for log in self.series.values():
            log.look(self.terms, self.goal)

    @property
    def open_series(self) -> list[SeriesLog]:
        return [log for log in self.series.values() if log.is_open]

    def outlooks(self) -> list[Outlook]:
        """Of the series and the outputs that are still open."""
        own = [log.outlook for log in self.open_series]
        return own + self.outputs.outlooks(self.terms.share, len(self.launches))

    @property
    def output_rulings(self) -> dict[Hashable, OutputRuling]:
        return self.outputs.rulings(self.terms.share)

    @property
    def wanted(self) -> Sequence[str]:
        """The benchmarks that its launches are narrowed to from the start."""
        return self.paired.focus.only if self.paired and self.paired.focus else ()

    @property
    def budget(self) -> int:
        return self.paired.budget if self.paired else self.repeat

    @property
    def counted(self) -> list[Launch]:
        """The launches that its open series rest on."""
        in_turns = [launch for launch in self.launches if launch.record.in_turns]
        alone = [launch for launch in self.launches if not launch.record.in_turns]
        return in_turns if self.turns and in_turns else alone

    @property
    def done(self) -> int:
        return len(self.counted)

    @property
    def is_checking_turns(self) -> bool:
        """Whether its next pair is launched alone. Few pairs show too little of the noise."""
        return bool(self.doubts) and self.done >= min(FIRST_LOOK, self.budget)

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
        share = error_share(paired.cases, len(gated) + bool(self.outputs.contested))
        better, worse = (together((g.stake(way) for g in gated), share) for way in (False, True))
        known = [(log, paired.usual_noise.get(log.first.key)) for log in gated if paired.noise]
        recorded = [(log.launches.test.costs, noise) for log, noise in known if noise is not None]
        is_early = not self.turns and self.done < FIRST_LOOK
        is_usual = is_early and agrees_with_record(recorded, bool(self.priors))
        is_unfit = (
            self._complaint and self.name in paired.harnessed and self.name not in paired.added
        )
        good = [each.record.side for each in self.counted if each.results or not each.failure]
        return Terms(
            share=share,
            margin=paired.margin,
            launches=(good.count("base"), good.count("head")),
            is_added="base" in self.failures and self.name in paired.added,
            proofs=(better, worse),
            usual_noise=paired.usual_noise if is_usual else {},
            priors=self.priors,
            obstacle=self.obstacle,
            unfit=Cause(kind="unfit-harness", names=(self._complaint,)) if is_unfit else None,
            new_words=paired.new_words,
            doubted=self.doubts.keys(),
        )
