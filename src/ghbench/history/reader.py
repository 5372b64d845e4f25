"""Opens stored runs in batches, and keeps a list of the files that would not open."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from ghbench.errors import BadInput
from ghbench.history import imported_series, stored
from ghbench.history.names import RunName
from ghbench.history.notes import Notes
from ghbench.history.store import Store
from ghbench.history.stored import Columns, Details, FirstLine, StoredShard
from ghbench.model.acceptance import Acceptance
from ghbench.model.check import Check
from ghbench.model.evidence import Environment
from ghbench.model.result import Series, SeriesKey
from ghbench.model.run import Run, RunHeader

Layout = list[tuple[SeriesKey, Series]]
Factors = dict[int, float]  # for the rows whose unit a rename corrects

_RUNS_IN_MEMORY = 500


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
        self._layouts_now: dict[str, Layout] = {}
        self._factors: dict[str, Factors] = {}
        self._successors: dict[SeriesKey, Series] = {}
        # Layouts differ in a few rows, so each row is parsed once.
        self._rows: dict[bytes, tuple[SeriesKey, Series]] = {}

    def runs(self, names: Sequence[RunName], strict: bool = False) -> Iterator[StoredRun]:
        """Opens the runs in order. A damaged one is left out, or with `strict` is an error."""
        tolerated = () if strict else (Damaged,)
        for start in range(0, len(names), _RUNS_IN_MEMORY):
            batch = {name.path: name for name in names[start : start + _RUNS_IN_MEMORY]}
            decoded = {}
            for path, content in self.store.read(batch).items():
                with suppress(*tolerated), self._reading(path):
                    decoded[path] = stored.decode(content)
            self._load(shard.layout for line, _ in decoded.values() for shard in line.shards)
            for path, lines in decoded.items():
                with suppress(*tolerated):
                    yield self._open(batch[path], *lines)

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
            self._successors = imported_series.successors(map(self._renamed, known))
            self._layouts_now.clear()

    def today(self, series: Series) -> Series:
        """The series under the name that it has today."""
        renamed = self._renamed(series)
        return self._successors.get(renamed.key, renamed) if self._successors else renamed

    def acceptances(self) -> list[Acceptance]:
        """The accepted steps, with their series under today's names."""
        return [
            note.model_copy(update={"series": list(map(self.today, note.series))})
            for note in self.notes.acceptances
        ]

    def layouts(self) -> list[Layout]:
        """The layout of every stored shard, without reading the runs."""
        return [self._layout_now(path) for path in self._load_layouts(stored.LAYOUT)]

    def known_series(self) -> set[SeriesKey]:
        """The keys of the series that some run outside the pull requests holds."""
        paths = self._load_layouts(stored.LAYOUT_OUTSIDE_PRS)
        return {key for path in paths for key, _ in self._layout_now(path)}

    def _renamed(self, series: Series) -> Series:
        for note in self.notes.renames:
            series = note.applied(series)
        return series

    def _factor(self, series: Series) -> float:
        factor = 1.0
        for note in self.notes.renames:
            series, before = note.applied(series), series
            factor *= 1 if series is before else note.factor
        return factor

    def _load_layouts(self, pattern: re.Pattern[str]) -> list[str]:
        """Loads the layouts that match, and returns the paths of those that can be read."""
        paths = sorted(filter(pattern.fullmatch, self.store.paths()))
        self._load(paths)
        for path in paths:
            with suppress(Damaged):
                self._layout(path)
        return [path for path in paths if path in self._layouts]

    def _layout_now(self, path: str) -> Layout:
        """The layout under today's names. A series keeps its old one if the new is taken."""
        if path not in self._layouts_now:
            layout = self._layout(path)
            taken = {key for key, _ in layout}
            self._layouts_now[path] = now = []
            self._factors[path] = {}
            for row, (key, series) in enumerate(layout):
                renamed = self.today(series)
                is_free = renamed is not series and (renamed.key == key or renamed.key not in taken)
                if is_free and (factor := self._factor(series)) != 1:
                    self._factors[path][row] = factor
                now.append((renamed.key, renamed) if is_free else (key, series))
                taken.add(now[-1][0])
        return self._layouts_now[path]

    def _open(self, name: RunName, line: FirstLine, second_line: bytes) -> StoredRun:
        by_age = sorted(line.shards, key=lambda shard: (shard.name, shard.attempt))
        newest = {shard.name: shard for shard in by_age}.values()
        shards = [(shard, self._layout_now(shard.layout)) for shard in newest]
        with self._reading(name.path):
            header = RunHeader.model_validate(line.run)
            if not header.run_date:
                raise ValueError("it has no date")
            if any(not len(s.values) == len(s.deviations) == len(rows) for s, rows in shards):
                raise ValueError("its values do not fit its layout")
            if any(not 0 <= n < len(rows) for s, rows in shards for n in (*s.disturbed, *s.paired)):
                raise ValueError("it marks a row that it lacks")
        shards = [(_in_todays_units(s, self._factors[s.layout]), rows) for s, rows in shards]
        return StoredRun(name, header, header.run_date, line, second_line, shards, self._factors)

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
