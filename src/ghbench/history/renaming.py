"""Which renames hold for a run.

A rename holds for the series that it named, in the runs that were stored when it was made. A later
run with the old name has not caught up yet, unless trunk has moved on to the new name and then
used the old one again. From then on the old name is another series.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from ghbench.history.names import RunName
from ghbench.history.notes import Rename
from ghbench.model.result import Series, SeriesKey

_NEVER = "never"  # sorts after every date
Identity = tuple[SeriesKey, str]  # with the unit, which a rename may be all about


class When(NamedTuple):
    date: str  # as in a run's name
    in_trunk: bool = False
    noted: datetime | None = None  # of a note, for which every later rename holds


BEFORE_ALL, TODAY = When(""), When("future")


class Renaming:
    def __init__(
        self,
        renames: list[Rename],
        stored: Callable[[], Iterable[Series]],
        trunk_since: Callable[[str], Iterator[tuple[str, list[Series]]]],
    ) -> None:
        """`trunk_since` gives the date and the series of trunk's shards from a date on."""
        self._renames, self._stored, self._trunk_since = renames, stored, trunk_since
        self._turns = {note.until for note in renames}
        self._searches: dict[tuple[int, str], Iterator[tuple[str, list[Series]]]] = {}
        self._firsts: dict[tuple[int, str], dict[Identity, str]] = {}
        self._ever: dict[int, set[Identity]] = {}

    def era(self, when: When) -> object:
        """Equal for two runs only if every answer so far was the same for both."""
        sides = ((turn > when.date) - (turn < when.date) for turn in self._turns)
        return (when.in_trunk, len(self._turns), sum(sides)) if self._turns else None

    def renamed(self, series: Series, when: When, count: int | None = None) -> tuple[Series, float]:
        """The series after the first `count` renames, and what its numbers are multiplied by."""
        factor = 1.0
        for number, note in enumerate(self._renames[:count]):
            if (new := note.applied(series)) is not series and self._holds(
                number, series, new, when
            ):
                series, factor = new, factor * note.factor
        return series, factor

    def names_of(self, series: Series, count: int | None = None) -> list[Series]:
        """Every name under which some run may show it."""
        names = [series]
        for note in self._renames[:count]:
            names += [new for old in names if (new := note.applied(old)) is not old]
        return names

    def _holds(self, number: int, old: Series, new: Series, when: When) -> bool:
        note = self._renames[number]
        if when.date <= note.until or (when.noted and when.noted <= note.date):
            return True
        since = f"{note.until}+"  # sorts just after it
        moved_on = since if note.is_continued(old) else self._first(number, new, since)
        if when.date < moved_on:
            return True
        return not when.in_trunk and when.date < self._first(number, old, moved_on)

    def _first(self, number: int, wanted: Series, since: str) -> str:
        """The date of trunk's first run with a series, by the names from before one rename."""
        if number not in self._ever:  # the layouts are far fewer than the runs
            names = (name for each in self._stored() for name in self.names_of(each, number))
            self._ever[number] = {(name.key, name.unit) for name in names}
        identity, search = (wanted.key, wanted.unit), (number, since)
        if identity not in self._ever[number]:
            return _NEVER
        firsts = self._firsts.setdefault(search, {})
        shards = self._searches.setdefault(search, self._trunk_since(since))
        while identity not in firsts and (shard := next(shards, None)):
            for each in shard[1]:
                name, _ = self.renamed(each, When(shard[0], in_trunk=True), number)
                firsts.setdefault((name.key, name.unit), shard[0])
        self._turns.add(date := firsts.get(identity, _NEVER))
        return date


def when_noted(date: datetime) -> When:
    return When(RunName.date_text(date), noted=date)


def without_clashes(olds: Sequence[Series], news: Sequence[Series]) -> list[Series]:
    """One run's series under their new names, but for those whose new name another one has."""
    taken = {old.key for old, new in zip(olds, news, strict=True) if new.key == old.key}
    names = []
    for old, new in zip(olds, news, strict=True):
        names.append(old if new.key in taken and new.key != old.key else new)
        taken.add(names[-1].key)
    return names if len(taken) == len(names) else list(olds)
