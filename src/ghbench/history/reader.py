"""Opens stored runs in batches, and keeps a list of the files that would not open."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from ghbench.errors import BadInput
from ghbench.history import imported_series, stored
from ghbench.history.names import TRUNK, RunName, run_names
from ghbench.history.notes import AcceptanceNote, Notes
from ghbench.history.renaming import BEFORE_ALL, TODAY, Renaming, When, when_noted, without_clashes
from ghbench.history.store import Store
from ghbench.history.stored import Columns, Details, FirstLine, StoredShard
from ghbench.model.check import Check
from ghbench.model.evidence import Environment
from ghbench.model.result import Series, SeriesKey
from ghbench.model.run import Run, RunHeader

Layout = list[tuple[SeriesKey, Series]]
Factors = dict[int, float]  # for the rows whose unit a rename corrects

_RUNS_IN_MEMORY, _RUNS_SEARCHED_AT_ONCE = 500, 100


class Damaged(BadInput):
    """A stored file that cannot be read."""


@dataclass
class StoredRun:
    name: RunName
    header: RunHeader
    date: datetime
    first_line: FirstLine
    second_line: bytes
    newest_attempts: list[tuple[Columns, Layout]]
    factors: Mapping[str, Factors]  # by layout

    def shards(self) -> list[StoredShard]:
        """Every attempt of every shard."""
        details = map(Details.model_validate, json.loads(self.second_line))
        return list(zip(self.first_line.shards, details, strict=True))

    def _newest_shards(self) -> dict[str, StoredShard]:
        by_age = sorted(self.shards(), key=lambda shard: shard[0].attempt)
        return {shard[0].name: shard for shard in by_age}

    def details_of(self, shard: str) -> Details:
        return self._newest_shards()[shard][1]

    def is_usual_run_of(self, branch: str) -> bool:
        """Whether it measured that branch as it is committed, with the suite's own settings."""
        is_changed = self.header.dirty and self.header.is_local
        has_overrides = any(details.shard.get("overrides") for _, details in self.shards())
        return self.header.branch == branch and not (is_changed or has_overrides)

    def launches(self) -> dict[str, list[list[float]]]:
        """For the newest attempt of each shard, the values of each row."""
        return {
            columns.name: [
                _scaled(rest.get("values", [value]), self.factors[columns.layout].get(row))
                for row, (value, rest) in enumerate(
                    zip(columns.values, details.results, strict=True)
                )
            ]
            for columns, details in self._newest_shards().values()
        }


def _scaled(values: list[Any], factor: float | None) -> list[Any]:
    return [value and value * factor for value in values] if factor else values


def _in_todays_units(shard: Columns, factors: Factors) -> Columns:
    if not factors:
        return shard
    shard = shard.model_copy(deep=True)
    for row, factor in factors.items():
        shard.values[row], shard.deviations[row] = _scaled(
            [shard.values[row], shard.deviations[row]], factor
        )
    return shard


class Reader:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.notes = Notes(store, self._reading)
        self.damaged: dict[str, str] = {}
        self._shared: dict[str, bytes] = {}
        self._layouts: dict[str, Layout] = {}
        self._layouts_now: dict[object, tuple[list[Layout], dict[str, Factors]]] = {}
        self._successors: dict[SeriesKey, Series] = {}
        # Layouts differ in a few rows, so each row is parsed once.
        self._rows: dict[bytes, tuple[SeriesKey, Series]] = {}

    def runs(self, names: Sequence[RunName], strict: bool = False) -> Iterator[StoredRun]:
        """Opens the runs in order. A damaged one is left out, or with `strict` is an error."""
        tolerated = () if strict else (Damaged,)
        for start in range(0, len(names), _RUNS_IN_MEMORY):
            batch = {name.path: name for name in names[start : start + _RUNS_IN_MEMORY]}
            decoded = self._decoded(batch, strict)
            for path, lines in decoded.items():
                with suppress(*tolerated):
                    yield self._open(batch[path], *lines)

    def as_it_was(self, run: StoredRun, moment: str) -> StoredRun | None:
        """The run with only those shards that had been recorded before then."""
        own = [(c, d) for c, d in run.shards() if (c.recorded or run.name.date) < moment]
        line = run.first_line.model_copy(update={"shards": [columns for columns, _ in own]})
        details = json.dumps([dict(details) for _, details in own]).encode()
        return self._open(run.name, line, details) if own else None

    def _decoded(self, paths: Iterable[str], strict: bool) -> dict[str, tuple[FirstLine, bytes]]:
        decoded = {}
        for path, content in self.store.read(paths).items():
            with suppress(*() if strict else (Damaged,)), self._reading(path):
                decoded[path] = stored.decode(content)
        self._load(shard.layout for line, _ in decoded.values() for shard in line.shards)
        return decoded

    def parts(self, run: StoredRun) -> list[Run]:
        """A whole run for each attempt of each shard. Raises Damaged."""
        self._load(shard.environment for shard in run.first_line.shards)
        with self._reading(run.name.path):
            return [
                stored.unpack_shard(
                    run.first_line.run,
                    (columns, details),
                    [series for _, series in self._layout(columns.layout)],
                    json.loads(self._verified(columns.environment)),
                )
                for columns, details in run.shards()
            ]

    def checks(self, run: StoredRun) -> list[Check]:
        with self._reading(run.name.path):
            return [Check.model_validate_json(text) for _, text in run.first_line.checks]

    def environments(self, paths: Iterable[str]) -> dict[str, Environment]:
        """The environments at these paths, without those that cannot be read."""
        self._load(wanted := set(paths))
        found = {}
        for path in wanted:
            with suppress(Damaged), self._reading(path):
                found[path] = Environment.model_validate_json(self._verified(path))
        return found

    def continue_into(self, current: Iterable[Series] = ()) -> None:
        """Makes each imported series read as the stored or current one that continues it."""
        if imported_series.MARK in self.store.paths():
            self._load_layouts(stored.LAYOUT)
            known = [*(series for _, series in self._rows.values()), *current]
            renamed = (self._renaming.renamed(each, BEFORE_ALL)[0] for each in known)
            self._successors = imported_series.successors(renamed)
            self._layouts_now.clear()

    def today(self, series: Series, noted: datetime | None = None) -> Series:
        """Today's name for a series of a new run, or of a note with that date."""
        return self._renamed(series, when_noted(noted) if noted else TODAY)[0]

    def acceptances(self) -> list[AcceptanceNote]:
        """The accepted steps, with their series under today's names."""
        return [
            note.model_copy(update={"series": [self.today(s, note.date) for s in note.series]})
            for note in self.notes.acceptances
        ]

    def known_series(self) -> set[SeriesKey]:
        """The keys under which some run outside the pull requests may hold a series."""
        names = (name for each in self._stored_series() for name in self._renaming.names_of(each))
        return {self._successors.get(name.key, name).key for name in names}

    @cached_property
    def _renaming(self) -> Renaming:
        return Renaming(self.notes.renames, self._stored_series, self._trunk_since)

    def _renamed(self, series: Series, when: When) -> tuple[Series, float]:
        new, factor = self._renaming.renamed(series, when)
        return self._successors.get(new.key, new) if self._successors else new, factor

    def _stored_series(self) -> Iterable[Series]:
        layouts = map(self._layout, self._load_layouts(stored.LAYOUT_OUTSIDE_PRS))
        return {id(series): series for layout in layouts for _, series in layout}.values()

    def _trunk_since(self, date: str) -> Iterator[tuple[str, list[Series]]]:
        """The date and the series, as they are stored, of each new layout from a date on."""
        names = [n for n in run_names(self.store.paths()) if n.area == TRUNK and n.date >= date]
        names, seen = [n for n in names if n.run not in self.notes.excluded], set[str]()
        for start in range(0, len(names), _RUNS_SEARCHED_AT_ONCE):
            batch = {name.path: name for name in names[start : start + _RUNS_SEARCHED_AT_ONCE]}
            for path, (line, _) in sorted(self._decoded(batch, strict=False).items()):
                for layout in {shard.layout for shard in line.shards} - seen:
                    seen.add(layout)
                    with suppress(Damaged):
                        yield batch[path].date, [series for _, series in self._layout(layout)]

    def _load_layouts(self, pattern: re.Pattern[str]) -> list[str]:
        """Loads the layouts that match, and returns the paths of those that can be read."""
        paths = sorted(filter(pattern.fullmatch, self.store.paths()))
        self._load(paths)
        for path in paths:
            with suppress(Damaged):
                self._layout(path)
        return [path for path in paths if path in self._layouts]

    def _as_today(self, paths: list[str], when: When) -> tuple[list[Layout], dict[str, Factors]]:
        """A run's layouts under today's names. A series keeps its old one if the new is taken."""
        layouts = [self._layout(path) for path in paths]
        factors: dict[str, Factors] = {path: {} for path in paths}
        if not (self.notes.renames or self._successors):
            return layouts, factors
        if (like := (*paths, self._renaming.era(when))) not in self._layouts_now:
            renamed = [[self._renamed(series, when) for _, series in own] for own in layouts]
            olds = [series for own in layouts for _, series in own]
            names = iter(without_clashes(olds, [new for own in renamed for new, _ in own]))
            for number, (path, own) in enumerate(zip(paths, renamed, strict=True)):
                now = [next(names) for _ in own]
                layouts[number] = [(series.key, series) for series in now]
                factors[path] = {
                    row: factor
                    for row, (new, factor) in enumerate(own)
                    if factor != 1 and now[row] is new
                }
            self._layouts_now[like] = layouts, factors
        return self._layouts_now[like]

    def _open(self, name: RunName, line: FirstLine, second_line: bytes) -> StoredRun:
        by_age = sorted(line.shards, key=lambda shard: (shard.name, shard.attempt))
        newest = {shard.name: shard for shard in by_age}.values()
        when = When(name.date, name.area == TRUNK)
        layouts, factors = self._as_today([shard.layout for shard in newest], when)
        shards = list(zip(newest, layouts, strict=True))
        with self._reading(name.path):
            header = RunHeader.model_validate(line.run)
            if not header.run_date:
                raise ValueError("it has no date")
            if any(not len(s.values) == len(s.deviations) == len(rows) for s, rows in shards):
                raise ValueError("its values do not fit its layout")
            if any(not 0 <= n < len(rows) for s, rows in shards for n in (*s.disturbed, *s.paired)):
                raise ValueError("it marks a row that it lacks")
        shards = [(_in_todays_units(s, factors[s.layout]), rows) for s, rows in shards]
        return StoredRun(name, header, header.run_date, line, second_line, shards, factors)

    def _layout(self, path: str) -> Layout:
        if path not in self._layouts:
            rows = self._verified(path).splitlines()
            with self._reading(path):
                for row in set(rows).difference(self._rows):
                    series = Series.model_validate_json(row)
                    self._rows[row] = series.key, series
            self._layouts[path] = [self._rows[row] for row in rows]
        return self._layouts[path]

    def _load(self, paths: Iterable[str]) -> None:
        self._shared |= self.store.read(set(paths).difference(self._shared))

    def _verified(self, path: str) -> bytes:
        content = self._shared.get(path)
        if content is None or stored.content_hash(content) != PurePosixPath(path).stem:
            self._shared.pop(path, None)  # the next record may restore it
            raise self._damage(
                path, "is missing or damaged, so the runs that use it cannot be read"
            )
        return content

    @contextmanager
    def _reading(self, path: str) -> Iterator[None]:
        try:
            yield
        except ValueError:
            raise self._damage(path, "is damaged and cannot be read") from None

    def _damage(self, path: str, problem: str) -> Damaged:
        self.damaged[path] = f"{path} in {self.store} {problem}."
        return Damaged(f"{self.damaged[path]} Restore it from an earlier commit or a backup.")
