"""Two loaded programs take turns: whose turn is next, and how long it is."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ghbench.helper.protocol import next_length


class Turn(NamedTuple):
    """What one turn did of one key."""

    steps: int
    seconds: float


@dataclass
class Player:
    """One program's turns so far, and what it waits to do."""

    turns: dict[str, list[Turn]] = field(default_factory=dict)
    done: Counter[str] = field(default_factory=Counter)
    wants: str | None = None  # a key, or None for work that is no step
    last_turn: tuple[str | None, int, float] = (None, 0, 0)  # its key, length and seconds

    def add(self, done: Mapping[str, tuple[int, float | None]]) -> None:
        for key, (steps, seconds) in done.items():
            if seconds is not None:
                self.turns.setdefault(key, []).append(Turn(steps, seconds))
            self.done[key] += steps


@dataclass
class Referee:
    """Keeps two programs at the same step, as far as they have the same steps."""

    one_sided: frozenset[str] = frozenset()  # the keys that only one side had in an earlier pair
    _lengths: dict[tuple[str | None, int], int] = field(default_factory=dict)

    def goes_again(self, last: Player, other: Player) -> bool:
        """Whether the one that has just had a turn gets the next one too."""
        return self._claim(last, other) > self._claim(other, last)

    def length(self, player: Player) -> int:
        """The steps of its next turn, which are those of the other's turn from the same step."""
        key, steps, seconds = player.last_turn
        own = next_length(steps, seconds) if key == player.wants else 1
        return self._lengths.setdefault((player.wants, player.done[player.wants or ""]), own)

    def _claim(self, own: Player, other: Player) -> tuple[bool, bool, bool]:
        key = own.wants or ""
        is_behind = own.done[key] < other.done[key]
        is_left_over = key in other.done and other.wants not in own.done
        return is_behind, is_left_over, not key or key in self.one_sided
