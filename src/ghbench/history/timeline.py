"""Reads every stored run into a timeline."""

from collections import Counter
from collections.abc import Collection
from pathlib import PurePosixPath

import numpy as np

from ghbench.history import order
from ghbench.history.names import RunName
from ghbench.history.reader import Layout, Reader, StoredRun
from ghbench.history.stored import Columns
from ghbench.model.result import Series, SeriesKey
from ghbench.model.timeline import Indices, Rows, Timeline, TimelineRun


def read_timeline(
    reader: Reader, names: list[RunName], trunk_areas: Collection[str], ancestry: list[str]
) -> Timeline:
    numbering, reasons = _Numbering(), reader.notes.reasons()
    keys = Counter[str]()
    trunk: dict[RunName, TimelineRun] = {}
    others = []
    for run in order.oldest_first(reader, names):
        key = run.header.run_id or run.name.run
        keys[key] += 1
        shards = [numbering.rows(run, *shard) for shard in run.newest_attempts]
        unique = key if keys[key] == 1 else f"{key}+{keys[key]}"
        entry = TimelineRun(unique, run.header, run.date, shards, reasons.get(run.name.run))
        if run.name.area in trunk_areas and entry.excluded is None:
            trunk[run.name] = entry
        else:
            others.append(entry)
    ordered = order.in_commit_order(list(trunk), ancestry)
    found = reader.environments(numbering.environments)
    return Timeline(
        series=numbering.series,
        environments={numbering.environments[path]: each for path, each in found.items()},
        environment_names=[PurePosixPath(path).stem for path in numbering.environments],
        trunk=[trunk[name] for name in ordered],
        others=others,
        ancestry=ancestry,
        acceptances=list(reader.acceptances()),
        blames=[
            n.model_copy(update={"series": reader.today(n.series, n.date)})
            for n in reader.notes.culprits
        ],
        noises={
            reader.today(each, note.date).key: each.noise
            for note in reader.notes.calibrations
            for each in note.found.series
        },
    )


class _Numbering:
    def __init__(self) -> None:
        self.series: list[Series] = []
        self.environments: dict[str, int] = {}
        self._numbers: dict[tuple[SeriesKey, str], int] = {}
        self._layouts: dict[int, Indices] = {}  # by identity, since a rename ends in time
        self._restated: dict[int, frozenset[int]] = {}
        self._arguments: dict[tuple[str, str], list[str]] = {}

    def rows(self, run: StoredRun, shard: Columns, layout: Layout) -> Rows:
        if (like := (shard.name, shard.layout)) not in self._arguments:  # details are slow to read
            self._arguments[like] = run.details_of(shard.name).shard.get("arguments", [])
        if id(layout) not in self._layouts:
            self._layouts[id(layout)] = np.array([self._number(*row) for row in layout], np.int32)
            rows = zip(self._layouts[id(layout)].tolist(), layout, strict=True)
            self._restated[id(layout)] = frozenset(n for n, (_, s) in rows if s.statistic)
        return Rows(
            name=shard.name,
            series=self._layouts[id(layout)],
            values=np.array(shard.values, np.float64),
            deviations=np.array(shard.deviations, np.float64),
            environment=self.environments.setdefault(shard.environment, len(self.environments)),
            disturbed=shard.disturbed,
            paired=shard.paired,
            paired_with=shard.paired_with,
            arguments=self._arguments[like],
            restated=self._restated[id(layout)],
        )

    def _number(self, key: SeriesKey, series: Series) -> int:
        """The series' number, which differs by unit. The newest run gives its direction."""
        number = self._numbers.setdefault((key, series.unit), len(self.series))
        self.series[number : number + 1] = [series]
        return number
