"""Series as a table with a column for each dimension, and the words for its rows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ghbench.errors import BadInput, suggest
from ghbench.model.params import canonical_value, param_text
from ghbench.model.result import DEFAULT_TESTBED, Series
from ghbench.report.figures.options import FigureOptions

# A row's values in some of the columns.
Key = tuple[str, ...]

BENCHMARK = "benchmark"
BUILT_IN = (BENCHMARK, "testbed", "suite")
ABSENT = ""


@dataclass(frozen=True)
class Table:
    # Text only. A row's index is the position of its series in the list that it was made from.
    frame: pd.DataFrame
    options: FigureOptions
    benchmark_alias: str

    @classmethod
    def of(cls, series: Sequence[Series], options: FigureOptions, alias: str = "") -> "Table":
        rows = [
            {name: getattr(one, name) for name in BUILT_IN}
            | {_column(name): param_text(value) or '""' for name, value in one.params.items()}
            for one in series
        ]
        return cls(pd.DataFrame(rows).fillna(ABSENT), options, alias)

    @property
    def rows(self) -> list[int]:
        return list(self.frame.index)

    @cached_property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    @cached_property
    def varying(self) -> list[str]:
        return [column for column in self.columns if self.count([column]) > 1]

    def only(self, rows: Iterable[int]) -> "Table":
        return replace(self, frame=self.frame.loc[sorted(rows)])

    def has(self, column: str) -> bool:
        """Whether any of these rows has a value there."""
        return bool((self.frame[column] != ABSENT).any())

    def keys(self, columns: Sequence[str]) -> list[Key]:
        """Each row's key: its values in these columns."""
        return list(map(tuple, self._cells[:, [self.columns.index(name) for name in columns]]))

    def count(self, columns: Sequence[str]) -> int:
        return len(set(self.keys(columns)))

    def groups(self, columns: Sequence[str]) -> dict[Key, list[int]]:
        """The rows of each key. Renamed values come first, then numbers rise, then as measured."""
        rows = defaultdict(list)
        for row, key in zip(self.rows, self.keys(columns), strict=True):
            rows[key].append(row)
        ranks = [self._ranks(column) for column in columns]
        order = sorted(rows, key=lambda key: [r[v] for r, v in zip(ranks, key, strict=True)])
        return {key: rows[key] for key in order}

    def pages(self, columns: Sequence[str], most: int) -> list["Table"]:
        """The fewest tables of even size that have at most this many keys each."""
        groups = list(self.groups(columns).values())
        size = math.ceil(len(groups) / math.ceil(len(groups) / most))
        chunks = (groups[start : start + size] for start in range(0, len(groups), size))
        return [self.only(row for rows in chunk for row in rows) for chunk in chunks]

    def is_numeric(self, column: str) -> bool:
        values = self.frame[column].unique()
        return column not in BUILT_IN and all(map(_is_number, values))

    def heading(self, columns: Sequence[str]) -> str:
        return ", ".join(map(self._name, columns))

    def label(self, key: Key) -> str:
        """The words for a key, under the heading of its columns."""
        return ", ".join("–" if value == ABSENT else self.options.renamed(value) for value in key)

    def title(self, metric: str) -> str:
        """A chart's title: the metric, and what all rows have in common."""
        renamed, varying = self.options.renamed, self.varying
        first = self.frame.iloc[0]
        common = {name: first[name] for name in self.columns if name not in varying}
        suite, benchmark, testbed = (common.pop(n, "") for n in ("suite", BENCHMARK, "testbed"))
        params = [f"{self._name(name)}={renamed(value)}" for name, value in common.items() if value]
        case = " ".join(filter(None, [renamed(benchmark), *params]))
        testbed = "" if testbed == DEFAULT_TESTBED else renamed(testbed)
        return " · ".join(filter(None, [renamed(suite), case, renamed(metric), testbed]))

    @cached_property
    def _cells(self) -> NDArray[np.object_]:
        return self.frame.to_numpy(dtype=object)

    def _name(self, column: str) -> str:
        if column == BENCHMARK and self.benchmark_alias:
            return self.options.labels.get(column) or self.options.renamed(self.benchmark_alias)
        return self.options.renamed(column)

    def _ranks(self, column: str) -> dict[str, int]:
        values = list(self.frame[column].unique())
        if self.is_numeric(column):
            values.sort(key=float)
        listed = [value for value in self.options.labels if value in values]
        return {value: rank for rank, value in enumerate(dict.fromkeys(listed + values))}


def rows_by_metric(
    series: Sequence[Series], globs: Sequence[str]
) -> dict[tuple[str, str], list[int]]:
    """The positions of the series of each chosen metric and unit, in the order to draw them."""
    rows = defaultdict(list)
    for row, one in enumerate(series):
        rows[one.metric, one.unit].append(row)
    known = list(dict.fromkeys(metric for metric, _ in rows))
    chosen = []
    for glob in globs or ["*"]:
        matches = [metric for metric in known if metric == glob or fnmatchcase(metric, glob)]
        if not matches:
            raise BadInput(f"No metric matches '{glob}'. {suggest(glob, known)}")
        chosen += matches
    order = [name for metric in chosen for name in (f"{metric}_ratio", metric) if name in chosen]
    kept = [key for key in rows if key[0] in order]
    return {key: rows[key] for key in sorted(kept, key=lambda key: order.index(key[0]))}


def _column(param: str) -> str:
    return f"params.{param}" if param in BUILT_IN else param


def _is_number(text: str) -> bool:
    return not isinstance(canonical_value(text), str | bool)
