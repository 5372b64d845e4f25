"""A bisection: which two candidates to measure next, until proven steps explain the two ends."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from ghbench.model.bisection import Trial
from ghbench.stats.belief import Observation, gap_chances, information, levels, pair_noise

_SURE = 0.9  # enough to try a proof
_IN_A_RANGE = 0.99
_MOST_GLANCES, _MOST_PROOFS, _MOST_BROKEN = 6, 3, 8
_LEAST_BUILD, _DEAREST_BUILD = 3.0, 30.0  # in glances
_WORTH_A_SEARCH, _MOST_LEFT = 0.2, 0.5  # of the change between the ends

# Measures two candidates: so many pairs, or with None until decided at that margin.
Measure = Callable[[int, int, int | None, float], Trial]


class Undecided(Exception):
    """Why the search cannot go on."""


@dataclass
class Search:
    """It rests on `trials` alone, so it goes on from those of an earlier call."""

    last: int
    margin: float
    measure: Measure
    trials: list[Trial] = field(default_factory=list)
    ends: Trial | None = None
    steps: list[Trial] = field(default_factory=list)  # proven, in either direction and in order
    # A proven change that no culprit explains yet, and the candidates that it lies between.
    open_change: tuple[Trial, int, int] | None = None

    def run(self) -> None:
        if (ends := self.measure_ends()).verdict == "moved":
            self._explain(ends)

    def measure_ends(self) -> Trial:
        self.ends = self._proof(0, self.last, self.margin)
        if self.ends.verdict == "open":
            raise Undecided(self.ends.note)
        return self.ends

    @property
    def culprits(self) -> list[Trial]:
        """The steps that stand. None is blamed while much of their effect is gone unexplained."""
        if not self.steps or (self._rest * self._whole < 0 and not self._add_up(self._standing)):
            return []
        return [step for step in self._standing if _size(step) * self._whole > 0]

    @property
    def opposites(self) -> dict[int, int]:
        """The places of the steps that cancel each other, as a commit and its revert do."""
        found: dict[int, int] = {}
        for number, later in enumerate(self.steps):
            earlier = (each for each in reversed(self.steps[:number]) if each.new not in found)
            if first := next((each for each in earlier if self._cancel(each, later)), None):
                found |= {first.new: later.new, later.new: first.new}
        return found

    @property
    def broken(self) -> dict[int, str]:
        """The candidates that did not run. The two ends get a new chance in each call."""
        every = {place: why for trial in self.trials for place, why in trial.broken.items()}
        return {place: why for place, why in every.items() if 0 < place < self.last}

    @property
    def built(self) -> set[int]:
        return {place for trial in self.trials for place in (trial.old, trial.new)}

    def _try(self, old: int, new: int, pairs: int | None, margin: float) -> Trial:
        self.trials.append(trial := self.measure(old, new, pairs, margin))
        return trial

    def _proof(self, old: int, new: int, margin: float, is_back: bool = False) -> Trial:
        """Whether the series moved as it did between the ends or, with `is_back`, against that."""
        sides = (new, old) if is_back else (old, new)
        own = (each for each in self.trials if (each.old, each.new) == sides)
        known = next((each for each in own if each.is_proof and each.verdict != "open"), None)
        return (known or self._try(*sides, None, margin)).forwards()

    def _explain(self, ends: Trial) -> None:
        """Proves one step after another, until those that stand add up to the whole change."""
        part: Trial | None = ends
        while part:
            self.steps = sorted([*self.steps, self._culprit(part)], key=lambda step: step.new)
            self.open_change = None
            doubt = min(self._doubt([ends, *self._standing], 2), abs(self._whole) * _MOST_LEFT)
            part = self._moved_stretch() if abs(self._rest) > doubt else None
        # A step between a commit and its revert is a smaller share there than it is at the end.
        if not (self.culprits and (self._add_up(self._standing) or self._add_up(self.steps))):
            raise Undecided(
                "the steps that it proved do not add up to the change between the ends, and no "
                "other could be proven"
            )

    def _moved_stretch(self) -> Trial | None:
        """Proves some of the rest in a stretch that has no known step, the likeliest first."""
        edges = [0, *(place for step in self.steps for place in (step.old, step.new)), self.last]
        stretches = [own for own in zip(edges[::2], edges[1::2], strict=True) if own[0] < own[1]]
        rest = self._rest
        stretches.sort(key=lambda own: (self._level(own[0]) - self._level(own[1])) * rest)
        proofs = (
            self._proof(*own, abs(rest) / len(stretches) / 2, rest * self._whole < 0)
            for own in stretches
        )
        return next((proof for proof in proofs if proof.verdict == "moved"), None)

    @property
    def _whole(self) -> float:
        assert self.ends
        return _size(self.ends)

    @property
    def _standing(self) -> list[Trial]:
        opposites = self.opposites
        return [step for step in self.steps if step.new not in opposites]

    @property
    def _rest(self) -> float:
        return self._whole - sum(map(_size, self._standing))

    def _add_up(self, steps: list[Trial]) -> bool:
        assert self.ends
        left = abs(self._whole - sum(map(_size, steps)))
        return left <= max(self._doubt([self.ends, *steps], 3), abs(self._whole) * _MOST_LEFT)

    def _cancel(self, one: Trial, other: Trial) -> bool:
        """A revert takes back the same factor or, after another step, the same amount."""
        factor = _size(one) + _size(other)
        amount = sum(math.exp(self._level(t.old)) * math.expm1(_size(t)) for t in (one, other))
        are_opposed = _size(one) * _size(other) < 0
        return are_opposed and min(abs(factor), abs(amount)) < self._doubt([one, other], 3)

    def _doubt(self, trials: list[Trial], errors: float) -> float:
        """How far a sum of their sizes may be off, and mean nothing."""
        variance = sum(1 / max(1, len(each.ratios)) for each in trials)
        error = pair_noise(self._seen(0, self.last)) * math.sqrt(variance)
        return max(errors * error, _WORTH_A_SEARCH * abs(self._whole))

    def _level(self, place: int) -> float:
        return statistics.fmean(levels(self._seen(0, self.last)).get(place, [0]))

    def _culprit(self, whole: Trial) -> Trial:
        size, failures = _size(whole), 0
        margin = min(self.margin, abs(size) / 4)
        is_back = size * self._whole < 0
        while failures < _MOST_PROOFS:
            seen, start = self._seen(whole.old, whole.new), whole.old
            points = sorted(p for p in self.built - self.broken.keys() if start <= p <= whole.new)
            chances = gap_chances(points, size, seen)
            self.open_change = None if is_back else (whole, *_likely_range(points, chances))
            best = max(range(len(chances)), key=chances.__getitem__)
            if (place := self._next(start, points, chances, best)) is not None:
                pairs = math.ceil((3 * pair_noise(seen) / size) ** 2)
                trial = self._try(start, place, min(max(pairs, 2), 8), margin)
            else:
                trial = self._proof(points[best], points[best + 1], margin, is_back)
                if trial.verdict == "moved":
                    return trial
                failures += not trial.broken
            if trial.broken.keys() & {whole.old, whole.new}:
                raise Undecided(trial.note)
        raise Undecided(
            f"no {'further' if self.steps else 'single'} step could be proven. The change may be "
            "spread over many commits, or be too small for this noise"
        )

    def _next(self, start: int, points: list[int], chances: list[float], best: int) -> int | None:
        """The candidate that tells the most for its cost, or None if it is time for a proof."""
        below = list(accumulate(chances))
        gains = {
            place: information(chance)
            for place, chance in zip(points[1:-1], below, strict=False)
            if sum((t.old, t.new) == (start, place) for t in self.trials) < _MOST_GLANCES
        }
        if (fresh := self._unbuilt(*points[best : best + 2])) is not None:
            gains[fresh] = information(below[best] - chances[best] / 2) / (1 + self._build_cost)
        elif chances[best] > _SURE:
            return None
        return max(gains, key=gains.__getitem__, default=None)

    def _unbuilt(self, old: int, new: int) -> int | None:
        """The middle of the widest stretch of candidates that have not been tried."""
        broken = sorted(place for place in self.broken if old < place < new)
        stretches = list(pairwise([old, *broken, new]))
        # Commits break in runs, so what lies between two broken ones is tried last.
        outer, inner = [stretches[0], stretches[-1]], stretches[1:-1] * (len(broken) < _MOST_BROKEN)
        for own in (outer, inner):
            if untried := [(end - start, start) for start, end in own if end - start > 1]:
                return max(untried)[1] + max(untried)[0] // 2
        return None

    @property
    def _build_cost(self) -> float:
        build = sum(trial.build_seconds for trial in self.trials) / len(self.built)
        launches = sum(trial.launches for trial in self.trials)
        glance = 4 * sum(trial.launch_seconds for trial in self.trials) / max(launches, 1)
        return min(max(build / max(glance, 1e-9), _LEAST_BUILD), _DEAREST_BUILD)

    def _seen(self, old: int, new: int) -> list[Observation]:
        return [
            Observation(trial.old, trial.new, trial.ratios)
            for trial in map(Trial.forwards, self.trials)
            if old <= trial.old and trial.new <= new and trial.ratios
            if self.broken.keys().isdisjoint((trial.old, trial.new))
        ]


def _size(trial: Trial) -> float:
    is_usable = trial.change and trial.change > -1
    return math.log1p(trial.change or 0) if is_usable else statistics.fmean(trial.ratios or [1])


def _likely_range(points: list[int], chances: list[float]) -> tuple[int, int]:
    likely, held = [], 0.0
    for gap in sorted(range(len(chances)), key=chances.__getitem__, reverse=True):
        if held < _IN_A_RANGE:
            likely.append(gap)
            held += chances[gap]
    return points[min(likely)], points[max(likely) + 1]
