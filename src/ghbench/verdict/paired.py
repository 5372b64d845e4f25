"""The one rule for a series of a paired run: it is decided, hidden by noise, or unfinished."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ghbench.model.result import Result, SeriesKey
from ghbench.model.verdict import Finding
from ghbench.stats.signs import sign_of_change
from ghbench.stats.verdict import moved
from ghbench.verdict.likeness import work_difference

# How often a side must leave a series out, or give it no value, before that is believed.
_ENOUGH_TO_LACK, _ENOUGH_WITHOUT_VALUE = 2, 6


class Reading(NamedTuple):
    """What one launch said of one series."""

    is_head: bool
    toss: int
    value: float | None
    work: Mapping[str, list[float]] = {}
    is_disturbed: bool = False
    is_of_a_pair: bool = True

    @property
    def is_clean(self) -> bool:
        return self.value is not None and not self.is_disturbed


@dataclass(frozen=True)
class Terms:
    """What a series is judged under, and what became of its case."""

    share: float  # of the error rate
    margin: float
    launches: tuple[int, int]  # of its case that ended well: on the base, and on head
    cut: str  # why it has no more launches, and what would give it more
    is_added: bool = False  # the base cannot run its case, which the change adds
    max_change: float | None = None  # for every series that has no limit of its own
    proof: float = 0  # the stake that convicts
    budget: int = 0  # launches
    is_patient: bool = False  # the user has given it time instead
    usual_noise: Mapping[SeriesKey, float] = field(default_factory=dict)

    def limit_of(self, series: Result) -> float | None:
        own = series.rule.max_change if series.rule else None
        return self.max_change if own is None else own


Test = Callable[[Result, Terms], Finding]


def paired_finding(
    series: Result, readings: Sequence[Reading], terms: Terms, test: Test
) -> Finding:
    """What a series' launches show. `test` judges one that has comparable values on both sides."""
    base, head = ([each for each in readings if each.is_head == side] for side in (False, True))
    old, new = _values(base), _values(head)
    level = statistics.median(old) if old else None
    if not base and (terms.is_added or terms.launches[0] >= _ENOUGH_TO_LACK):
        return Finding(verdict="new", note="the base cannot run it" * terms.is_added)
    if not head and terms.launches[1] >= _ENOUGH_TO_LACK:
        return Finding(verdict="removed", old=level, rounds=0)
    if not (old and new):
        lacking = f"{'the base' if new else 'head'} gave it no value"
        note = lacking if _has_no_value(readings) else f"{lacking}: {terms.cut}"
        return Finding(ending="unfinished", is_cleared=False, old=level, note=note)
    if difference := work_difference([r.work for r in base], [r.work for r in head], terms.share):
        return Finding(ending="incomparable", old=level, note=difference)
    finding = test(series, terms)
    if finding.old is None or (series.rule and series.rule.exact and finding.new is not None):
        finding.old, finding.new, finding.change = level, None, None
    if finding.ending == "unfinished":
        sign = sign_of_change(old, new, terms.limit_of(series) or terms.margin, terms.share / 2)
        finding.is_cleared = not sign or moved(sign > 0, series.better) == "improved"
        finding.note = f"{finding.note}, and {_cause(readings, terms)}"
    return finding


def is_settled(series: Result, readings: Sequence[Reading], finding: Finding) -> bool:
    """Whether no launch could change what becomes of the series."""
    if not series.is_gated or finding.ending == "incomparable" or _has_no_value(readings):
        return True
    is_exact = series.rule and series.rule.exact and finding.rounds
    return bool(is_exact) or finding.verdict != "inconclusive"


def _has_no_value(readings: Sequence[Reading]) -> bool:
    """Whether one side keeps naming the series without a value."""
    sides = ([each for each in readings if each.is_head == side] for side in (False, True))
    return any(len(own) >= _ENOUGH_WITHOUT_VALUE and not _values(own) for own in sides)


def _values(readings: Sequence[Reading]) -> list[float]:
    """The values of the clean launches, or of the disturbed ones where there is no other."""
    known = [(each.value, each.is_disturbed) for each in readings if each.value is not None]
    return [value for value, is_disturbed in known if not is_disturbed] or [v for v, _ in known]


def _cause(readings: Sequence[Reading], terms: Terms) -> str:
    if 2 * sum(each.is_disturbed for each in readings) > len(readings):
        return "most launches were disturbed. Run it again on a quiet GPU"
    if 4 * sum(each.value is None for each in readings) > len(readings):
        return "many launches gave it no value. Mend the benchmark"
    return terms.cut
