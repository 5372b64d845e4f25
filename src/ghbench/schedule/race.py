"""A race: a coin orders each round, and a candidate leaves once it is shown to be behind."""

import random
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, get_args

from ghbench.model.ranking import Place, Ranked
from ghbench.stats.ranking import Field
from ghbench.stats.verdict import SMALLEST_CHANGE

MOST_ROUNDS = 40
_FEWEST_FRESH, _MOST_FRESH = 3, 10


class Objection(NamedTuple):
    """Why a candidate cannot win."""

    reason: str
    is_sure: bool = True
    witness: int | None = None  # whose launches could settle it, beside its own


@dataclass
class Heat:
    """The launches of one ranking, by each candidate's number."""

    sign: int
    margin: float
    values: dict[int, list[float]]
    objections: Mapping[int, Objection] = field(default_factory=dict)
    # Once the best is picked: which it is, and how many of its launches that rested on.
    picked: tuple[int, int] | None = None

    def _field(self) -> Field:
        racing = {w: own for w, own in self.values.items() if own and not self._is_out(w)}
        if self.picked and self.picked[0] in racing:
            racing[self.picked[0]] = racing[self.picked[0]][: self.picked[1]]
        return Field(racing, self.sign)

    def _is_out(self, who: int) -> bool:
        return who in self.objections and self.objections[who].is_sure

    def places(self) -> dict[int, Place]:
        """Worked out afresh, so that whoever fell behind a leader that then fails is back in."""
        field, found = self._field(), dict[int, Place]()
        leader, margin = self._leader(field), field.as_cost(self.margin)
        for who in self.values:
            gap = field.gap(who, leader) if leader is not None and who in field.values else None
            if self._is_out(who) or who == leader:
                found[who] = "best" if who == leader else "failed"
            elif gap and gap[0] > 0 and gap[1] > margin and who not in self.objections:
                found[who] = "worse"
            elif gap and (gap[2] <= margin or gap[0] > 0) and who not in self.objections:
                found[who] = "tied"
            else:
                found[who] = "undecided"
        return found

    def _leader(self, field: Field) -> int | None:
        sound = [who for who in field.values if who not in self.objections]
        if self.picked and self.picked[0] in sound:
            return self.picked[0]
        ahead = [who for who in sound if not self._is_behind(field, who, sound)]
        return min(ahead or sound, key=field.level, default=None)

    def _is_behind(self, field: Field, who: int, others: Sequence[int]) -> bool:
        front = sorted(others, key=field.level)[:3]
        gaps = (field.gap(who, other) for other in front if other != who)
        return any(gap and gap[0] > 0 and gap[1] > SMALLEST_CHANGE for gap in gaps)

    def wanted(self) -> set[int]:
        """Who needs another launch."""
        places, field = self.places(), self._field()
        if not (undecided := {who for who in places if places[who] == "undecided"}):
            best = [who for who in places if places[who] == "best"]
            return {who for who in best if len(self.values[who]) < 2}
        doubted = undecided & self.objections.keys()
        witnesses = {self.objections[who].witness for who in doubted}
        left = {who for who in places if places[who] in ("best", "tied")}
        left = {who for who in left if not self._is_behind(field, who, list(left))}
        wanted = undecided | (left if undecided - doubted else set())
        # A launch of the leader tells nothing about one that is still catching up.
        rounds = min(len(self.values[who]) for who in undecided) + 1
        behind = {who for who in wanted if len(self.values[who]) < rounds}
        return undecided | behind | {who for who in witnesses if who is not None}

    def pick(self) -> int:
        """Fixes the best. Returns how many fresh launches keep its luck out of its figure."""
        places, field = self.places(), self._field()
        if (best := next((who for who in places if places[who] == "best"), None)) is None:
            return 0
        self.picked = best, len(self.values[best])
        return min(max(self.picked[1], _FEWEST_FRESH), _MOST_FRESH) if self._rivals(field) else 0

    def _rivals(self, field: Field) -> list[int]:
        """Those that luck alone may have put behind the best."""
        assert self.picked
        gaps = {who: field.gap(who, self.picked[0]) for who in field.values}
        return [
            who for who, gap in gaps.items() if who != self.picked[0] and not (gap and gap[0] > 0)
        ]

    def ranked(self, values: Sequence[dict[str, str]]) -> list[Ranked]:
        """Best first. `values` are what each candidate's number stands for."""
        if not self.picked or self._is_out(self.picked[0]):
            self.picked = None
            self.pick()
        places, field = self.places(), self._field()
        shown = Field({w: own for w, own in self._unflattered(field).items() if own}, self.sign)
        best, found = self.picked[0] if self.picked else None, []
        for who, own in self.values.items():
            objection = self.objections.get(who)
            each = Ranked(values=values[who], status=places[who], launches=len(own))
            each.note = objection.reason if objection else ""
            each.estimate = shown.mean(shown.values[who]) if own else None
            if own and best is not None:
                each.change, each.interval = (0, None) if who == best else shown.change(who, best)
            found.append(each)
        order = get_args(Place)
        return sorted(found, key=lambda e: (order.index(e.status), self.sign * (e.estimate or 0)))

    def _unflattered(self, field: Field) -> dict[int, list[float]]:
        """The launches, with the best one's fresh ones or, without time for those, its rivals'."""
        if not (self.picked and (rivals := self._rivals(field))):
            return self.values
        best, count = self.picked
        level = [
            who
            for who in rivals
            if abs(field.level(who) - field.level(best)) < field.as_cost(2 * self.margin)
        ]
        pooled = [value for who in (best, *level) for value in field.values[who]]
        return self.values | {best: self.values[best][count:] or pooled}


class Track(Protocol):
    """What makes a race's launches: real processes in the product, and draws in a simulation."""

    def launch(self, who: int, heats: Sequence[Hashable]) -> None:
        """Gives a candidate one more launch for each of these heats."""

    def heats(self) -> Mapping[Hashable, Heat]:
        """The same heats each time, with all launches so far. More may turn up."""


def run_race(
    track: Track, dice: random.Random, has_time: Callable[[int], bool], most_rounds: float
) -> None:
    """`has_time` says whether so many more launches fit."""
    rounds = 0
    while (rounds := rounds + 1) <= most_rounds:
        wanted = {key: heat.wanted() for key, heat in track.heats().items()}
        order = sorted(set().union(*wanted.values()))
        if not order or (rounds > 1 and not has_time(len(order) + _FEWEST_FRESH)):
            break
        dice.shuffle(order)
        for who in order:
            track.launch(who, [key for key in wanted if who in wanted[key]])
    heats = track.heats()
    fresh = {key: heat.pick() for key, heat in heats.items()}
    for number in range(max(fresh.values(), default=0)):
        bests = {
            key: heat.picked[0]
            for key, heat in heats.items()
            if heat.picked and fresh[key] > number
        }
        for who in sorted(set(bests.values())):
            if has_time(1):
                track.launch(who, [key for key in bests if bests[key] == who])
