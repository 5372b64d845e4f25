"""One number of each launch of a paired run: its estimate, and the bets on which side is worse."""

import math
import statistics
from dataclasses import dataclass, field

from ghbench.stats.betting import Sample, Stake, Toss, sides_of
from ghbench.stats.estimates import Estimate, estimate, mean_of, without_stalls
from ghbench.stats.pooling import Prior

_NEAR_ZERO = 1e-30


@dataclass
class PairedTest:
    sign: int  # -1 where a higher value is better
    margin: float  # a share of the base's value
    in_turns: bool = False
    tosses: list[Toss] = field(default_factory=list)  # all are bet on
    counted: list[Toss] = field(default_factory=list)  # in the estimate
    _by_number: dict[int, list[Sample]] = field(default_factory=dict)
    _is_open: bool = False  # the last toss's second launch is still to come
    _stakes: dict[bool, Stake] = field(default_factory=dict)

    def add(self, toss: int, is_head: bool, value: float | None, is_of_a_pair: bool) -> None:
        is_first, own = toss not in self._by_number, self._by_number.setdefault(toss, [])
        own += [] if value is None else [Sample(is_head, value)]
        self._is_open = is_of_a_pair and is_first and len(own) > self.in_turns
        self.tosses = [each for each in self._by_number.values() if len(each) > self.in_turns]
        self.counted = without_stalls(self.tosses, self.sign)

    @property
    def costs(self) -> list[Toss]:
        """Logarithms, by a function that gives zero and what lies below it their places too."""
        return [
            [Sample(side, self.sign * math.asinh(value / _NEAR_ZERO)) for side, value in toss]
            for toss in self.tosses
        ]

    def estimate(
        self, share: float, usual_noise: float | None = None, prior: Prior | None = None
    ) -> Estimate | None:
        if not all(sides_of(self.counted)):
            return None
        return estimate(
            self.counted, self.sign, self._step, share, self.in_turns, usual_noise, prior
        )

    def stake(self, head_is_worse: bool) -> float:
        """The stake of the bets that one side is worse, on every toss that has been played out."""
        # Bets are slow to work out, and so are placed only on a side that looks worse.
        old, new = (mean_of(side or [0], self.sign) for side in sides_of(self.counted))
        if (new - old) * self.sign * (1 if head_is_worse else -1) <= abs(old) * self.margin / 2:
            return 0
        played = []
        for toss in self.costs[: -1 if self._is_open else None]:
            # In turns, a pair's level is the machine's drift, which would only blur the bets.
            level = statistics.fmean(each.cost for each in toss) if self.in_turns else 0
            played.append([Sample(side == head_is_worse, cost - level) for side, cost in toss])
        return self._stakes.setdefault(head_is_worse, Stake(self._step)).after(played)

    @property
    def _step(self) -> float:
        share = max(self.margin, 1e-6)
        return math.log1p(share) if self.sign > 0 else -math.log1p(-min(share, 0.99))
