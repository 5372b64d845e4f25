"""A paired run: a coin orders each pair of launches, until no more could change the gate."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ghbench.errors import counted
from ghbench.model.result import Result
from ghbench.model.run import SideName
from ghbench.model.units import format_duration
from ghbench.model.verdict import Cause
from ghbench.schedule.agreement import Doubt
from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.fleet import share_noise
from ghbench.schedule.launches import FEWEST_LAUNCHES, Launch, Launcher, without_turns
from ghbench.schedule.plain import run_plain
from ghbench.stats.betting import launches_to_prove
from ghbench.stats.estimates import FIRST_LOOK
from ghbench.suite.plan import USUAL_BUDGET

Bundle = Sequence[CaseLog]  # cases that share a server or a ratio, and so share each toss


class TimeLimit(NamedTuple):
    """When some cases should be done, and when they must be if a series leans or is unexamined."""

    fair: float = math.inf
    latest: float = math.inf


NO_LIMIT = TimeLimit()
_UNEXAMINED = 2  # as a need. One that leans towards a slowdown has 1, and any other 0


@dataclass
class PairedSchedule:
    clock: Callable[[], float]
    coin: Callable[[], bool]
    measures_on: bool = False
    _has_failed: bool = False  # a regression is proven, so the gate's answer is known
    _has_met_goal: bool = False
    _only: dict[str, list[str]] = field(default_factory=dict)

    def run(
        self, bundles: Sequence[Bundle], launcher: Launcher, limit: TimeLimit = NO_LIMIT
    ) -> None:
        """Gives each bundle one toss at a time, first to those that need it most."""
        going = {self._tosses(bundle, launcher, limit): _UNEXAMINED for bundle in bundles}
        for pairs in itertools.count(1):
            if not (needs := set(going.values())):
                break
            for tosses in [each for each, need in going.items() if need == max(needs)]:
                if (need := next(tosses, None)) is None:
                    del going[tosses]
                else:
                    going[tosses] = need
            if pairs <= FIRST_LOOK // 2:
                share_noise([log for bundle in bundles for log in bundle], pairs)
        run_plain((log for own in bundles for log in own if "base" in log.failures), launcher)

    def _tosses(self, logs: Bundle, launcher: Launcher, limit: TimeLimit) -> Iterator[int]:
        """Plays one toss for each step, and yields how much it needs another."""
        going, is_single = [log for log in logs if not log.failures], False
        partners = {log.partner for log in logs}
        toss, starts, seconds = 0, 0, 0.0
        while going:
            toss, before = toss + 1, self.clock()
            order: list[SideName] = ["head", "base"] if self.coin() else ["base", "head"]
            # A pair cancels drift. A single launch gives twice as many tosses to bet on.
            in_turns = {log.name: self._take_turns(log, launcher, order, toss) for log in going}
            for side in order[:1] if is_single else order:
                self._start(going, launcher, side, toss, not is_single, in_turns)
                starts += 1
                if toss == 2 and side == order[0] == "head" and self._is_cleared_early(going):
                    return
            seconds += self.clock() - before
            for log in (log for log in going if log.turns and not log.failures):
                if distorted := log.check_turns():
                    launcher.warn(log.name, without_turns(_on_distortion(*distorted)))
                    log.end_turns()
            going, pace = [log for log in going if not log.failures], seconds / starts
            for log in going:
                self._look_at(log)
            wanted = [log for log in going if self._goes_on(log, pace, limit)]
            for log in going if toss == 1 else ():
                if warning := self._unaffordable(log, pace, limit):
                    launcher.warn(log.name, warning)
            for log in wanted:
                if not (log.partner or log.name in partners):
                    self._narrow(log)
                launcher.progress(log.name, self._news(log, pace, limit))
            names = {name for log in wanted for name in (log.name, log.partner)}
            going = [log for log in going if log.name in names]
            outlooks = [each for log in wanted for each in log.outlooks()]
            is_winning = any(each.is_winning for each in outlooks)
            is_last = any(log.done + 1 == log.budget for log in wanted)
            is_last |= self.clock() + 2 * pace > limit.latest
            is_single = (is_winning and self._wants_proof) or is_last
            is_single &= not any(log.turns for log in going)
            if going:
                is_early = toss < (FIRST_LOOK // 2 if any(log.priors for log in going) else 2)
                is_due = is_early or not all(each.is_examined for each in outlooks)
                yield _UNEXAMINED if is_due else int(any(each.leans for each in outlooks))
                if self.clock() + pace > limit.latest:  # the others have taken the time
                    going = [log for log in going if self._goes_on(log, pace, limit)]

    def _is_cleared_early(self, logs: Bundle) -> bool:
        """Where all cases bear the record out, one launch of the base may do for two of head."""
        if not all(log.priors and not (log.failures or log.goal) for log in logs):
            return False
        series = [(log, each) for log in logs for each in log.open_series]
        if not all(each.is_unchanged(log.terms) for log, each in series):
            return False
        for log in logs:
            log.close_settled()
        return not any(log.outlooks() for log in logs)

    def _look_at(self, log: CaseLog) -> None:
        log.goal = None if self._has_met_goal or self._has_failed else log.goal
        log.close_settled()
        self._has_failed |= log.has_regressed
        if log.goal and any(each.outlook.meets_goal for each in log.series.values()):
            self._has_met_goal = True
            self._look_at(log)

    @property
    def _wants_proof(self) -> bool:
        return self.measures_on or not self._has_failed

    def _take_turns(
        self, log: CaseLog, launcher: Launcher, order: Sequence[SideName], toss: int
    ) -> list[Launch]:
        """The first pair is launched alone, to show what turns must agree with."""
        if not log.turns or toss == 1 or log.is_checking_turns:
            return []
        if not (pair := launcher.launch_in_turns(log.name, order, toss, self._wanted(log))):
            log.end_turns()
        return pair

    def _wanted(self, log: CaseLog) -> Sequence[str]:
        usual = self._only.get(log.name, log.wanted)
        if not log.is_checking_turns or log.partner:
            return usual
        doubted = list(dict.fromkeys(key.benchmark for key in log.doubts))
        return doubted if usual or len(doubted) < len(_benchmarks(log)) else usual

    def _start(
        self,
        logs: Bundle,
        launcher: Launcher,
        side: SideName,
        toss: int,
        is_of_a_pair: bool,
        in_turns: dict[str, list[Launch]],
    ) -> None:
        """Gives each case one launch on one side. A fresh process or server is one sample."""
        launched = {log.name: log for log in logs if not log.failures}
        for log in launched.values():
            if ready := in_turns.get(log.name):
                launch = ready.pop(0)
            else:
                launcher.progress(log.name, f"launch {len(log.launches) + 1}, {side}")
                launch = launcher.launch(log.name, side, toss, self._wanted(log))
            log.add(launch, toss, is_of_a_pair)
            launcher.progress(log.name)
        launcher.end_start(side)
        for log in launched.values():
            if log.ratios and (partner := launched.get(log.partner or "")):
                ratios = log.ratios(log.launches[-1].results, partner.launches[-1].results)
                log.add_results(ratios, side, toss, is_of_a_pair)

    def _goes_on(self, log: CaseLog, pace: float, limit: TimeLimit) -> bool:
        """Whether a case gets more launches. If it is cut short, `log.cut` says why."""
        done, outlooks = log.done, log.outlooks()
        if done >= FEWEST_LAUNCHES and not outlooks:
            return False
        is_pressing = any(each.leans or not each.is_examined for each in outlooks)
        may_overrun = is_pressing and log.paired and log.paired.is_patient
        more = max(launches_to_prove(log.terms.share) - done, done)
        if outlooks and all(each.is_hopeless for each in outlooks) and done < log.budget:
            log.cut = Cause(kind="hopeless")
        elif not self._wants_proof and min(log.terms.launches) >= FIRST_LOOK // 2:
            log.cut = Cause(kind="other-regression")
        elif done >= log.budget and not (may_overrun or log.doubts):
            short = Cause(kind="out-of-launches", amounts=(math.ceil((done + more) / 4),))
            log.cut = short if done < USUAL_BUDGET else Cause(kind="noisy")
        elif self.clock() + (2 - done % 2) * pace > (limit.latest if is_pressing else limit.fair):
            log.cut = Cause(kind="out-of-time", amounts=(more * pace,))
        return not log.cut

    def _narrow(self, log: CaseLog) -> None:
        """Asks later launches only for the open benchmarks, unless an output is in doubt."""
        names = list(dict.fromkeys(each.first.benchmark for each in log.open_series))
        if len(log.outlooks()) > len(log.open_series):
            self._only.pop(log.name, None)
        elif log.done >= FEWEST_LAUNCHES and len(names) < len(_benchmarks(log)):
            self._only[log.name] = names

    def _news(self, log: CaseLog, pace: float, limit: TimeLimit) -> str:
        series, outputs = log.open_series, len(log.outlooks()) - len(log.open_series)
        change = max((each.outlook.change for each in series), key=abs, default=0)
        news = [f"{counted(len(series), 'series')} undecided, the furthest at {change:+.1%} so far"]
        news = news * bool(series or not outputs)
        news += [f"{counted(outputs, 'output')} in doubt"] * bool(outputs)
        left = log.budget - log.done
        rest = min(left * pace if left > 0 else math.inf, limit.latest - self.clock())
        return f"{'; '.join(news)}; at most {format_duration(rest)} left"

    def _unaffordable(self, log: CaseLog, pace: float, limit: TimeLimit) -> str:
        launches = launches_to_prove(log.terms.share)
        lacking = self.clock() + (launches - log.done * (not log.turns)) * pace - limit.latest
        return (
            f"--max-time cannot pay for a proof, which takes at least {launches} launches and "
            f"{format_duration(launches * pace)}. Raise it by {format_duration(lacking)}"
            if lacking > 0
            else ""
        )


def _benchmarks(log: CaseLog) -> set[str]:
    return {each.first.benchmark for each in log.series.values() if each.first.gate}


def _on_distortion(series: Result, doubt: Doubt) -> str:
    size, name = f"{doubt.size:+.0%}", f"'{series.label}'"
    if doubt.about == "order":
        return f"the order of loading matters: {name} differs by {size} on the side that is second"
    what = f"the change of {name}" if doubt.about == "change" else f"{name} of {doubt.about}"
    return f"in turns, {what} differs by {size} from what launches alone show"
