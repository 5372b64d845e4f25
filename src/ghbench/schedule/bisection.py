"""A bisection: which two candidates to measure next, until a paired run proves the culprit."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from ghbench.model.bisection import Trial
from ghbench.stats.belief import Observation, gap_chances, information, pair_noise

_SURE = 0.9  # enough to try a proof
_IN_A_RANGE = 0.99
_MOST_GLANCES, _MOST_PROOFS, _MOST_BROKEN = 6, 3, 8
_LEAST_BUILD, _DEAREST_BUILD = 3.0, 30.0  # in glances
_WORTH_A_SEARCH = 0.2  # of the change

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
    proofs: list[Trial] = field(default_factory=list)
    # A proven change that no culprit explains yet, and the candidates that it lies between.
    open_change: tuple[Trial, int, int] | None = None

    def run(self) -> None:
        self.ends = self._proof(0, self.last, self.margin)
        if self.ends.verdict == "open":
            raise Undecided(self.ends.note)
        if self.ends.verdict == "moved":
            self._explain(self.ends)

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

    def _proof(self, old: int, new: int, margin: float) -> Trial:
        own = (each for each in self.trials if (each.old, each.new) == (old, new))
        known = next((each for each in own if each.is_proof and each.verdict != "open"), None)
        return known or self._try(old, new, None, margin)

    def _explain(self, whole: Trial) -> None:
        """Finds the main culprit of a proven change, and then those of what is left."""
        self.proofs.append(proof := self._culprit(whole))
        self.open_change, size = None, _size(whole)
        rest, noise = size - _size(proof), pair_noise(self._seen(0, self.last))
        error = noise * math.sqrt(sum(1 / max(1, len(each.ratios)) for each in (whole, proof)))
        if rest / size < _WORTH_A_SEARCH or abs(rest) < 2 * error:
            return
        before = [
            r
            for o in self._seen(whole.old, proof.old)
            if o[:2] == (whole.old, proof.old)
            for r in o.ratios
        ]
        early = statistics.fmean(before) / rest if before else 0.5
        for old, new, share in [(whole.old, proof.old, early), (proof.new, whole.new, 1 - early)]:
            if old < new and share > _WORTH_A_SEARCH:
                part = self._proof(old, new, abs(rest) * min(share, 1) / 2)
                if part.verdict == "moved":
                    self._explain(part)

    def _culprit(self, whole: Trial) -> Trial:
        size, failures = _size(whole), 0
        margin = min(self.margin, abs(size) / 4)
        while failures < _MOST_PROOFS:
            seen, start = self._seen(whole.old, whole.new), whole.old
            points = sorted(p for p in self.built - self.broken.keys() if start <= p <= whole.new)
            chances = gap_chances(points, size, seen)
            self.open_change = (whole, *_likely_range(points, chances))
            best = max(range(len(chances)), key=chances.__getitem__)
            if (place := self._next(start, points, chances, best)) is not None:
                pairs = math.ceil((3 * pair_noise(seen) / size) ** 2)
                trial = self._try(start, place, min(max(pairs, 2), 8), margin)
            elif (trial := self._proof(points[best], points[best + 1], margin)).verdict == "moved":
                return trial
            else:
                failures += not trial.broken
            if trial.broken.keys() & {whole.old, whole.new}:
                raise Undecided(trial.note)
        raise Undecided(
            "no single step could be proven. The change may be spread over many commits, or be "
            "too small for this noise"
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
            for trial in self.trials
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
