"""The one rule for a series of a paired run: it is decided, hidden by noise, or unfinished."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ghbench.compare.likeness import work_difference
from ghbench.model.result import Result
from ghbench.model.units import Better
from ghbench.model.verdict import Finding
from ghbench.stats.paired import Round, fewest_rounds, judge_rounds, round_budget
from ghbench.stats.signs import sign_of_change
from ghbench.stats.verdict import moved

# How often a side must leave a series out, or give it no value, before that is believed.
_ENOUGH_TO_LACK, _ENOUGH_WITHOUT_VALUE = 2, 6


class Reading(NamedTuple):
    """What one launch said of one series."""

    is_head: bool
    round: int
    value: float | None
    work: Mapping[str, list[float]] = {}
    is_disturbed: bool = False


@dataclass(frozen=True)
class Terms:
    """What a series is judged under, and what became of its case."""

    share: float  # of the error rate
    margin: float
    launches: tuple[int, int]  # of its case that ended well: on the base, and on head
    cut: str  # why it has no more launches, and what would give it more
    is_added: bool = False  # the base cannot run its case, which the change adds


def paired_finding(series: Result, readings: Sequence[Reading], terms: Terms) -> Finding:
    base, head = ([each for each in readings if each.is_head == side] for side in (False, True))
    old, new = _values(base), _values(head)
    level = statistics.median(old) if old else None
    if not base and (terms.is_added or terms.launches[0] >= _ENOUGH_TO_LACK):
        return Finding(verdict="new", note="the base cannot run it" * terms.is_added)
    if not head and terms.launches[1] >= _ENOUGH_TO_LACK:
        return Finding(verdict="removed", old=level, rounds=0)
    if not (old and new):
        lacking = f"{'the base' if new else 'head'} gave it no value"
        note = lacking if has_no_value(readings) else f"{lacking}: {terms.cut}"
        return Finding(ending="unfinished", is_cleared=False, old=level, note=note)
    change = statistics.median(new) / level - 1 if level else None
    if difference := work_difference([r.work for r in base], [r.work for r in head], terms.share):
        return Finding(ending="incomparable", old=level, change=change, note=difference)
    margin = (series.rule and series.rule.max_change) or terms.margin
    rounds = list(_clean_rounds(readings))
    found = judge_rounds(rounds, series.better or _either_way(change), terms.share, margin)
    finding = Finding(
        verdict=found.verdict
        if series.is_gated or found.verdict == "unchanged"
        else "inconclusive",
        old=level,
        change=found.change if rounds and level and min(*old, *new) > 0 else change,
        interval=found.interval,
        threshold=found.threshold,
        rounds=len(rounds),
    )
    if finding.verdict != "inconclusive":
        return finding
    if len(rounds) >= round_budget(terms.share):
        return finding.model_copy(update={"ending": "noise"})
    sign = sign_of_change(old, new, margin, terms.share / 2)
    is_worse = sign and moved(sign > 0, series.better or _either_way(change)) == "regressed"
    note = f"proof takes {fewest_rounds(terms.share)} rounds or more, and {_cause(readings, terms)}"
    return finding.model_copy(
        update={"ending": "unfinished", "is_cleared": not is_worse, "note": note}
    )


def is_settled(series: Result, readings: Sequence[Reading], finding: Finding) -> bool:
    """Whether more launches would be wasted on the series."""
    if not series.is_gated or finding.ending == "incomparable" or has_no_value(readings):
        return True
    if series.rule and series.rule.exact and finding.rounds:
        return True
    if series.rule and series.rule.max_change and finding.verdict == "regressed":
        assert finding.interval
        return min(map(abs, finding.interval)) > series.rule.max_change
    return finding.verdict != "inconclusive"


def has_no_value(readings: Sequence[Reading]) -> bool:
    """Whether one side keeps naming the series without a value."""
    sides = ([each for each in readings if each.is_head == side] for side in (False, True))
    return any(len(own) >= _ENOUGH_WITHOUT_VALUE and not _values(own) for own in sides)


def readings_of(result: Result) -> list[Reading]:
    """The readings in a run file that holds no findings. Each two values of a side make a round."""
    return [
        Reading(is_head, n // 2, v if result.is_measurement(v) else None, {}, n in result.disturbed)
        for is_head, values in ((False, result.base_values), (True, result.values))
        for n, v in enumerate(values)
    ]


def _values(readings: Sequence[Reading]) -> list[float]:
    """The values of the clean launches, or of the disturbed ones where there is no other."""
    known = [(each.value, each.is_disturbed) for each in readings if each.value is not None]
    return [value for value, is_disturbed in known if not is_disturbed] or [v for v, _ in known]


def _clean_rounds(readings: Sequence[Reading]) -> Iterator[Round]:
    rounds: dict[int, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for each in readings:
        if each.value is not None and not each.is_disturbed:
            rounds[each.round][each.is_head].append(each.value)
    return (sides for sides in rounds.values() if len(sides[0]) == len(sides[1]) == 2)


def _either_way(change: float | None) -> Better:
    """The direction for a series that has none: whichever way it moved is the worse one."""
    return "higher" if (change or 0) < 0 else "lower"


def _cause(readings: Sequence[Reading], terms: Terms) -> str:
    if 2 * sum(each.is_disturbed for each in readings) > len(readings):
        return "most launches were disturbed. Run it again on a quiet GPU"
    if 4 * sum(each.value is None for each in readings) > len(readings):
        return "many launches gave it no value. Mend the benchmark"
    return terms.cut
