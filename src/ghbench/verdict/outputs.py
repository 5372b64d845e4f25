"""Whether head's output is the base's, from how far each launch is from the base's first."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from ghbench.model.outputs import OutputStatus
from ghbench.stats.paired import PairedTest

FAR = 1e6  # the distance of what no tolerance could allow
# These stand for parts: whether a launch gave the output, with as many steps, with at least half
# as many, and without a NaN where it could not be compared.
WHOLE = PRESENCE, LENGTH, CUT_SHORT, NAN = "presence", "length", "cut short", "nan"

_FURTHER = 1.5  # times the base's own distance, up to which head is like the base
_FAR_BEYOND = 50  # times that, which needs no proof where the run ends before one
_ENOUGH_BEYOND = 4  # launches, where head's others agree
_TOO_VARIED = 0.05


class Distance(NamedTuple):
    size: float  # as a share of the output's size
    agrees: bool = True  # within the tolerance
    is_nan: bool = False


class Sighting(NamedTuple):
    """One launch's output, held against an earlier one of the base's."""

    is_head: bool
    parts: Mapping[str, Distance]
    is_fair: bool = True  # that earlier one was there before the coin chose this launch's side


class OutputRuling(NamedTuple):
    status: OutputStatus
    part: str = ""
    is_open: bool = False  # more launches could change it
    is_unlikely: bool = False  # to change
    variation: float = 0
    differing: int = 0
    launches: int = 0  # of head


@dataclass
class OutputLaunches:
    gate: bool | None
    _seen: list[tuple[Sighting, int, bool]] = field(default_factory=list)
    _tests: dict[str, PairedTest] = field(default_factory=dict)  # of the parts that ever disagreed
    _proven: OutputRuling | None = None

    def add(self, sighting: Sighting, toss: int, is_of_a_pair: bool) -> None:
        self._seen.append((sighting, toss, is_of_a_pair))
        odd = [part for part, distance in sighting.parts.items() if not distance.agrees]
        for part in {*self._tests, *odd}:
            news = self._seen[-1:] if part in self._tests else self._seen
            test = self._tests.setdefault(part, PairedTest(1, _FURTHER - 1))
            for each, number, is_paired in news:
                if each.is_fair:
                    test.add(number, each.is_head, _of(each, part).size, is_paired)

    @property
    def has_disagreed(self) -> bool:
        return bool(self._tests)

    @property
    def stake(self) -> float:
        """Of the bets that head is further off. Its parts share them."""
        return statistics.fmean([test.stake(True) for test in self._tests.values()] or [0])

    def ruling(self, stake_to_prove: float) -> OutputRuling:
        """Its status if it gets no more launches."""
        launches = sum(each.is_head for each, _, _ in self._seen)
        return self._ruling(stake_to_prove)._replace(launches=launches)

    def _ruling(self, stake_to_prove: float) -> OutputRuling:
        if not self._proven and self.stake >= stake_to_prove:
            part = max(self._tests, key=lambda part: self._tests[part].stake(True))
            if (found := self._on_part(part, True)).status in ("differs", "missing"):
                self._proven = found
        if self._proven:
            return self._on_part(self._proven.part, True)._replace(status=self._proven.status)
        rulings = [self._on_part(part, False) for part in self._tests]
        order, doubts = get_args(OutputStatus), [each for each in rulings if each.is_open]
        worst = min(
            rulings, key=lambda each: (order.index(each.status), -each.variation), default=None
        )
        is_unlikely = all(each.is_unlikely for each in doubts)
        return (worst or OutputRuling("same"))._replace(
            is_open=bool(doubts), is_unlikely=is_unlikely
        )

    def _on_part(self, part: str, is_proven: bool) -> OutputRuling:
        base, head = (
            [_of(each, part) for each, _, _ in self._seen if each.is_head == is_head]
            for is_head in (False, True)
        )
        is_steady = all(each.agrees for each in base)
        if part == LENGTH and not is_steady:  # as in a loop that runs for a fixed time
            return OutputRuling("same")
        own, other = (
            statistics.fmean([each.size for each in side] or [0]) for side in (base, head)
        )
        reach = -1 if is_steady else _FAR_BEYOND * max(each.size for each in base)
        off = [each for each in head if not each.agrees]
        beyond = [each for each in off if each.size > reach]
        found = OutputRuling(
            "varies", part, variation=0 if is_steady else own, differing=len(beyond)
        )
        if not (off and (is_steady or other > _FURTHER * own)):
            return found if found.variation > _TOO_VARIED else found._replace(status="same")
        is_plain = len(beyond) >= min(len(head), _ENOUGH_BEYOND) or any(e.is_nan for e in beyond)
        if is_proven or is_plain:
            is_gone = part == PRESENCE and len(off) == len(head)
            found = found._replace(status="missing" if is_gone else "differs")
        most = max((each.size for each in base), default=0)
        is_unlikely = sum(each.size > most for each in off) < 2 and not is_plain
        return found._replace(is_open=not is_proven, is_unlikely=is_unlikely)


def _of(sighting: Sighting, part: str) -> Distance:
    return sighting.parts.get(part, Distance(0))
