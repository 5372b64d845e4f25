"""The launches of one series in a paired run, and the evidence that they add up to."""

import math
import re
import statistics
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ghbench.model.result import COMPLETED, Result, SeriesKey, deviation
from ghbench.model.verdict import Cause, Evidence, Showing, Worsening, relative_change
from ghbench.stats.betting import launches_to_prove, sides_of, stake_to_prove
from ghbench.stats.estimates import FIRST_LOOK, Estimate, mean_of
from ghbench.stats.paired import PairedTest
from ghbench.stats.pooling import Prior
from ghbench.stats.verdict import SMALLEST_CHANGE
from ghbench.verdict.rule import WIDE_SLOWDOWN, limit_of

LEAST_TO_GIVE_UP = 20  # launches
# How often a side must leave a series out, or give it no value, before that is believed.
_ENOUGH_TO_LACK, _ENOUGH_WITHOUT_VALUE = 2, 6
# Of a series' error rate, for each way that its work can differ. Its own bets leave a third.
_WORKS_SHARE = 1 / 4


class Reading(NamedTuple):
    """What one launch said of one series."""

    is_head: bool
    toss: int
    value: float | None
    work: Mapping[str, list[float]] = {}
    is_disturbed: bool = False
    is_of_a_pair: bool = True


@dataclass(frozen=True)
class Terms:
    """What a series is tested under, and what became of its case."""

    share: float  # of the error rate
    margin: float
    launches: tuple[int, int]  # of its case that ended well: on the base, and on head
    cut: Cause | None = None  # why it gets no more launches
    is_added: bool = False  # the base cannot run its case, which the change adds
    proofs: tuple[int, int] = (1, 1)  # how many series look better, and worse, together
    usual_noise: Mapping[SeriesKey, float] = field(default_factory=dict)
    priors: Mapping[SeriesKey, Prior] = field(default_factory=dict)  # from the job's other cases
    obstacle: Cause | None = None  # the sides ran one build
    unfit: Cause | None = None  # the base failed with head's harness, in whole or in part
    new_words: Set[str] = frozenset()  # of that harness, which name the series that it adds
    doubted: Set[SeriesKey] = frozenset()  # turns and launches alone do not yet agree on these


class Launches:
    def __init__(self, series: Result, margin: float, max_change: float | None, in_turns: bool):
        self._series, limit = series, limit_of(series, max_change)
        self.margin = margin if limit is None else limit
        self.test = PairedTest(-1 if series.better == "higher" else 1, self.margin, in_turns)
        self._sides: tuple[list[Reading], list[Reading]] = ([], [])
        self._work: dict[str, PairedTest] = {}

    def add(self, reading: Reading) -> None:
        is_head, toss, value, work, is_disturbed, is_of_a_pair = reading
        self._sides[is_head].append(reading)
        self.test.add(toss, is_head, None if is_disturbed else value, is_of_a_pair)
        for name in filter(work.get, work):
            own = self._work.setdefault(name, PairedTest(1, SMALLEST_CHANGE, self.test.in_turns))
            own.add(toss, is_head, work[name][0], is_of_a_pair)

    @property
    def count(self) -> int:
        """The launches that its estimate rests on."""
        return sum(map(len, self.test.counted))

    @property
    def has_no_value(self) -> bool:
        """Whether one side keeps naming the series without a value."""
        return any(len(own) >= _ENOUGH_WITHOUT_VALUE and not _values(own) for own in self._sides)

    def evidence(self, terms: Terms) -> Evidence:
        usual_noise = terms.usual_noise.get(self._series.key)
        prior = terms.priors.get(self._series.key)
        found = self.test.estimate(terms.share, usual_noise, prior)
        old, new = found[:2] if found else map(self._mean, self._sides)
        known: dict[str, Any] = {"old": old, "new": new, "margin": terms.margin}
        known["cause"] = self._cut(terms)
        if old is None or new is None:
            return Evidence(**known | self._one_sided(terms, new))
        known |= {
            "evidence": "paired",
            "change": relative_change(old, new),
            "interval": found and found.interval,
            "is_sure": bool(found and found.is_sure),
            "threshold": self.margin,
            "rounds": self.count // 4,
            "launches": sum(map(len, self._sides)),
            "stalls": len(self.test.tosses) - len(self.test.counted),
        }
        if self._series.key in terms.doubted:
            return Evidence(**known | {"interval": None, "cause": Cause(kind="doubted-turns")})
        for name, work in self._work.items():
            if name == COMPLETED and new > old * (1 + self.margin):
                continue  # steps that fail can fake a gain, but they excuse no loss
            is_in_doubt, obstacle = self._on_work(name, work, terms)
            if obstacle or (is_in_doubt and not terms.cut):
                return Evidence(**known | {"cause": obstacle})
        worsening = Evidence(**known).worsening(self._series.better)
        is_quiet = usual_noise is not None and not (prior and prior.noise > self.margin / 2)
        enough = (3 if prior else 4) if is_quiet else FIRST_LOOK
        shows = self._showing(worsening, terms, enough)
        return Evidence(**known, shows=shows)

    def _mean(self, side: list[Reading]) -> float | None:
        return mean_of(values, self.test.sign) if (values := _values(side)) else None

    def _showing(self, worsening: Worsening, terms: Terms, enough: int) -> Showing | None:
        for is_worse in (True, False):
            stake = self.test.stake(is_worse) if self._series.is_gated else 0
            if stake * terms.proofs[is_worse] >= stake_to_prove(terms.share):
                return "worse" if is_worse or not self._series.better else "better"
        _, likely, most = worsening
        may_be_sure = most < 0 or (
            likely + most < -2 * self.margin and self.count < LEAST_TO_GIVE_UP
        )
        looks_better = likely < -max(self.margin, SMALLEST_CHANGE) and may_be_sure
        is_clear = self.count >= enough and most <= self.margin and not looks_better
        return "same" if is_clear else None

    def _one_sided(self, terms: Terms, new: float | None) -> dict[str, Any]:
        base, head = self._sides
        if not head and terms.launches[1] >= _ENOUGH_TO_LACK:
            return {"shows": "removed", "cause": None, "rounds": 0}
        if head and new is None:
            return {"shows": "absent"}
        is_named_anew = not terms.new_words.isdisjoint(re.findall(r"\w+", self._series.name))
        if terms.unfit and not (_values(base) or (is_named_anew and terms.launches[0])):
            return {"cause": terms.unfit}
        if not base and (terms.is_added or terms.launches[0] >= _ENOUGH_TO_LACK):
            return {"shows": "new", "cause": Cause(kind="added") if terms.is_added else None}
        return {}

    def _on_work(self, name: str, work: PairedTest, terms: Terms) -> tuple[bool, Cause | None]:
        """Whether a count of work looks different, and what that puts in the way of a verdict."""
        base, head = map(set, sides_of(work.tosses))
        if base and not head and terms.launches[1] >= _ENOUGH_TO_LACK:
            return False, Cause(kind="uncounted-work", names=(name,))
        found = work.estimate(terms.share) if len(base | head) > 1 else None
        if not (found and found.interval and _differs(found)):
            return False, None
        # Even two steady counts get the launches of a proof, since a few can be equal by chance.
        is_due = terms.cut or self.count >= launches_to_prove(terms.share)
        is_proven = work.stake(found.new > found.old) >= stake_to_prove(terms.share * _WORKS_SHARE)
        if is_proven or (len(base) == len(head) == 1 and is_due):
            return True, Cause(kind="other-work", names=(name,), amounts=found[:2])
        if terms.cut and max(map(abs, found.interval)) > WIDE_SLOWDOWN:
            return True, Cause(kind="unsure-work", names=(name,), amounts=found[:2])
        return True, None

    def _cut(self, terms: Terms) -> Cause | None:
        readings = [*self._sides[0], *self._sides[1]]
        if 2 * sum(each.is_disturbed for each in readings) > len(readings):
            return Cause(kind="disturbed")
        if 4 * sum(each.value is None for each in readings) > len(readings):
            return Cause(kind="valueless")
        if not (terms.cut and terms.cut.kind in ("noisy", "hopeless")):
            return terms.cut
        sides = [_values(own) or [0] for own in self._sides]
        spreads = [
            (deviation(own) or 0) / (abs(statistics.fmean(own)) or math.inf) for own in sides
        ]
        return Cause(kind=terms.cut.kind, amounts=() if self.test.in_turns else tuple(spreads))


def _differs(found: Estimate) -> bool:
    low, high = found.interval or (0, 0)
    return low * high > 0 and not math.isclose(found.old, found.new, rel_tol=SMALLEST_CHANGE)


def _values(readings: list[Reading]) -> list[float]:
    """The values of the clean launches, or of the disturbed ones where there is no other."""
    known = [(each.value, each.is_disturbed) for each in readings if each.value is not None]
    return [value for value, is_disturbed in known if not is_disturbed] or [v for v, _ in known]
