"""A bisection for the candidates that changed an output. That has no size, so it is halved."""

from ghbench.model.bisection import Trial
from ghbench.schedule.bisection import Search, Undecided

_GLANCE = 2  # pairs


class OutputSearch(Search):
    @property
    def culprits(self) -> list[Trial]:
        return self.steps

    @property
    def opposites(self) -> dict[int, int]:
        return {}

    def _explain(self, ends: Trial) -> None:
        """Goes back from the bad end, so that a change which was reverted is not blamed."""
        rest = ends
        while rest.verdict == "moved":
            self.steps = [step := self._last_step(rest), *self.steps]
            self.open_change = None
            if not step.old:
                return
            rest = self._decided(self._proof(0, step.old, self.margin))

    def _last_step(self, whole: Trial) -> Trial:
        """The step after which the output is what it is at the end of `whole`."""
        old, new = whole.old, whole.new
        self.open_change = whole, old, new
        while (place := self._unbuilt(old, new)) is not None:
            trial = self._glance(place, whole.new)
            if place not in trial.broken:
                has_moved = self._decided(trial).verdict == "moved"
                old, new = (place, new) if has_moved else (old, place)
                self.open_change = whole, old, new
        if (step := self._decided(self._proof(old, new, self.margin))).verdict != "moved":
            raise Undecided("no single step is beyond the tolerance. Several add up to it")
        return step

    def _glance(self, old: int, new: int) -> Trial:
        known = (each for each in self.trials if (each.old, each.new) == (old, new))
        trial = next(known, None) or self._try(old, new, _GLANCE, self.margin)
        is_sure = trial.verdict != "open" or trial.broken
        return trial if is_sure else self._proof(old, new, self.margin)

    def _decided(self, trial: Trial) -> Trial:
        if trial.verdict == "open":
            raise Undecided(trial.note)
        return trial
