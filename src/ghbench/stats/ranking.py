"""Which of several candidates are behind which, however often that is looked at."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ghbench.stats.estimates import Error, mean_of, squares

_ERROR_RATE = 0.05  # of races among equals in which any is called worse
_RISK = 0.025  # at each end of an interval
_LEAST_FREEDOM = 6  # with less, launches that fall on two levels may all look steady
_LEAST_NOISE = 1e-6
_STALL = 1.5


@dataclass
class Field:
    """The launches of the candidates. Costs are logarithms where all values are positive."""

    values: Mapping[int, Sequence[float]]
    sign: int  # -1 if higher is better

    def __post_init__(self) -> None:
        every = [value for own in self.values.values() for value in own]
        self._is_ratio = min(every, default=1) > 0
        self._size = max(map(abs, every), default=0) or 1
        self.values = {who: self._warm(own) for who, own in self.values.items()}

    def _warm(self, values: Sequence[float]) -> Sequence[float]:
        """Without a first launch that filled a cache for all who came after it."""
        costs = list(map(self._cost, values))
        is_cold = self._is_ratio and len(costs) > 2 and costs[0] - max(costs[1:]) > math.log(_STALL)
        return values[1:] if is_cold else values

    def _cost(self, value: float) -> float:
        return self.sign * (math.log(value) if self._is_ratio else value / self._size)

    def mean(self, values: Sequence[float]) -> float:
        return mean_of(values, self.sign if self._is_ratio else 1)

    def level(self, who: int, count: int | None = None) -> float:
        return self._cost(self.mean(self.values[who][:count]))

    @cached_property
    def _squares(self) -> dict[int, float]:
        return {who: squares(list(map(self._cost, own))) for who, own in self.values.items()}

    @cached_property
    def freedom(self) -> int:
        return sum(len(own) - 1 for own in self.values.values())

    def _variance(self, who: int) -> float:
        """What all candidates show together, unless this one is noisier."""
        own = self._squares[who] / max(len(self.values[who]) - 1, 1)
        return max(own, sum(self._squares.values()) / self.freedom, _LEAST_NOISE**2)

    def gap(self, who: int, other: int) -> tuple[float, float, float] | None:
        """How far one is behind the other: at least, probably and at most. Both ran together."""
        count = min(len(self.values[who]), len(self.values[other]))
        if count < 2 or self.freedom < _LEAST_FREEDOM:
            return None
        error = Error(
            math.sqrt((self._variance(who) + self._variance(other)) / count), self.freedom
        )
        # Any two candidates could be the unlucky pair, at any count.
        risk = _ERROR_RATE / (len(self.values) * (len(self.values) - 1)) / (count * (count - 1))
        gap, errors = self.level(who, count) - self.level(other, count), [error]
        if count > _LEAST_FREEDOM:  # what each round shows cancels a drift
            rounds = zip(self.values[who], self.values[other], strict=False)
            total = squares([self._cost(own) - self._cost(theirs) for own, theirs in rounds])
            errors.append(Error(math.sqrt(total / (count - 1) / count), count - 1))
        low, high = (min(e.reach(each / len(errors)) for e in errors) for each in (risk, _RISK))
        return gap - low, gap, gap + high

    def change(self, who: int, best: int) -> tuple[float, tuple[float, float] | None]:
        """From the best one's value to this one's, with its interval."""
        old, new = (self.mean(self.values[each]) for each in (best, who))
        change = (new - old) / (abs(old) or self._size)
        if not self.freedom:
            return change, None
        variance = sum(self._variance(each) / len(self.values[each]) for each in (best, who))
        reach = Error(math.sqrt(variance), self.freedom).reach(_RISK)
        if self._is_ratio:
            return change, ((1 + change) / math.exp(reach) - 1, (1 + change) * math.exp(reach) - 1)
        reach *= self._size / (abs(old) or self._size)
        return change, (change - reach, change + reach)

    def as_cost(self, share: float) -> float:
        """The cost of being worse by this share."""
        return math.log1p(share) if self.sign > 0 else -math.log1p(-min(share, 0.99))
