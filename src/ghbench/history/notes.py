"""Notes beside the runs. They change how a history reads, and never what it holds."""

import re
from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TypeVar

from pydantic import Field

from ghbench.errors import BadInput
from ghbench.history.names import RunName
from ghbench.history.store import Store
from ghbench.model.acceptance import Acceptance
from ghbench.model.base import Model, digest
from ghbench.model.bisection import Blame
from ghbench.model.check import Moment
from ghbench.model.noise import Experience
from ghbench.model.params import canonical_params, canonical_value, param_text
from ghbench.model.result import Series, SeriesKey
from ghbench.model.units import canonical_unit, infer_direction

_BESIDE_PARAMS = ("benchmark", "metric", "testbed", "suite")


class Note(Model):
    date: Moment

    @property
    @abstractmethod
    def path(self) -> str: ...


class CalibrationNote(Note):
    suite: str
    found: Experience

    @property
    def path(self) -> str:
        """The same for the same series, so that a new calibration replaces the last."""
        return f"notes/noise-{digest([each.key for each in self.found.series])}.json"


class CulpritNote(Blame, Note):
    @property
    def path(self) -> str:
        return f"notes/culprit-{digest([self.series.key, self.culprit.candidates[-1]])}.json"


class AcceptanceNote(Acceptance, Note):
    words: list[str] | None = Field(None, description="The selection, if a person typed this.")

    @property
    def is_named(self) -> bool:
        """Whether its series were chosen. Otherwise it is only for those of them that moved."""
        return bool(self.series) and self.words != []

    @property
    def path(self) -> str:
        about = [self.commit, self.run_id, [each.key for each in self.series]]
        return f"notes/accept-{digest(about)}.json"


class Exclusion(Note):
    run_id: str
    reason: str

    @property
    def path(self) -> str:
        return f"notes/exclude-{digest(self.run_id)}.json"


class Renamed(Series):
    is_continued: bool = Field(description="Whether trunk had measured its new name already.")


class Rename(Note):
    where: dict[str, str] = Field(
        description="By param, or by benchmark, metric, testbed or suite."
    )
    changes: dict[str, str] = Field(description="Likewise. An empty value takes a param away.")
    unit: str | None = Field(None, description="What the stored numbers were really in.")
    series: list[Renamed] = Field(default_factory=list, description="If empty, all that match.")
    newest_run: str = Field("", description="The date in the name of the newest run at the time.")

    @property
    def path(self) -> str:
        about = [self.where, self.changes, *filter(None, [self.unit, self.newest_run])]
        return f"notes/rename-{digest(about)}.json"

    @cached_property
    def until(self) -> str:
        return self.newest_run or RunName.date_text(self.date)

    @cached_property
    def _named(self) -> dict[SeriesKey, bool]:
        return {each.key: each.is_continued for each in self.series}

    def is_continued(self, series: Series) -> bool:
        return self._named.get(series.key, False)

    def __str__(self) -> str:
        sides = (self.where, self.changes | ({"unit": self.unit} if self.unit else {}))
        return " → ".join(" ".join(map("=".join, side.items())) for side in sides)

    def applied(self, series: Series) -> Series:
        """The series as renamed. One that has a new param came after the change, and stays."""
        if self.series and series.key not in self._named:
            return series
        params = {name: param_text(value) for name, value in series.params.items()}
        has = params | {name: getattr(series, name) for name in _BESIDE_PARAMS}
        added = {name for name, value in self.changes.items() if value} - self.where.keys()
        if not added.isdisjoint(params) or not all(
            name in has and _matches(has[name], wanted) for name, wanted in self.where.items()
        ):
            return series
        now = has | self.changes
        fields = {name: now.pop(name) for name in _BESIDE_PARAMS}
        kept = {name: value for name, value in now.items() if self.changes.get(name) != ""}
        renamed = series.model_copy(update=fields | {"params": canonical_params(kept)})
        renamed.case = renamed.name if series.case == series.name else series.case
        if self.unit:
            renamed.unit = canonical_unit(self.unit)[0]
            renamed.better = infer_direction(renamed.metric, renamed.unit) or series.better
        return series if (renamed.key, renamed.unit) == (series.key, series.unit) else renamed

    @property
    def factor(self) -> float:
        """What the stored numbers of a series that it changes are multiplied by."""
        return float(canonical_unit(self.unit or "")[1])


def _matches(value: str, wanted: str) -> bool:
    return value == param_text(canonical_value(wanted)) or fnmatchcase(value, wanted)


N = TypeVar("N", bound=Note)


class Notes:
    def __init__(self, store: Store, reading: Callable[[str], AbstractContextManager[None]]):
        self._store, self._reading = store, reading

    @cached_property
    def excluded(self) -> set[str]:
        """The hashes of the excluded runs, which the notes' names give without a download."""
        return set(self._paths("exclude").values())

    @cached_property
    def exclusions(self) -> list[Exclusion]:
        return self._read("exclude", Exclusion)

    @cached_property
    def renames(self) -> list[Rename]:
        return self._read("rename", Rename)

    @cached_property
    def calibrations(self) -> list[CalibrationNote]:
        return self._read("noise", CalibrationNote)

    @cached_property
    def culprits(self) -> list[CulpritNote]:
        return self._read("culprit", CulpritNote)

    @cached_property
    def acceptances(self) -> list[AcceptanceNote]:
        return self._read("accept", AcceptanceNote)

    def reasons(self) -> dict[str, str]:
        """The reason for each exclusion, by the hash of the run."""
        given = {digest(note.run_id): note.reason for note in self.exclusions}
        return {run: given.get(run, "its note is damaged") for run in self.excluded}

    def _paths(self, kind: str) -> dict[str, str]:
        pattern = re.compile(rf"notes/{kind}-([0-9a-f]{{12}})\.json")
        return {
            found[0]: found[1] for found in map(pattern.fullmatch, self._store.paths()) if found
        }

    def _read(self, kind: str, model: type[N]) -> list[N]:
        notes = []
        for path, content in sorted(self._store.read(self._paths(kind)).items()):
            with suppress(BadInput), self._reading(path):
                notes.append(model.model_validate_json(content))
        return sorted(notes, key=lambda note: note.date)
