"""Any JSON or JSON Lines, through JMESPath expressions. Each field is a column of a table."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import jmespath

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.readers.csv import read_table
from ghbench.readers.grid import Grid
from ghbench.readers.reader import TABLE_OPTIONS, Reader
from ghbench.readers.source import Source


def read(source: Source) -> Run:
    if not (fields := source.options.fields):
        raise BadInput("the format `json-paths` needs fields, as in time_ms=stats.mean")
    if not source.looks_like_json:
        source = source.embedded_json() or source
    found = [
        [_field(path, document, key, row) for path in fields.values()]
        for document in source.documents
        for key, row in _rows(document, source.options.rows)
    ]
    if not found:
        raise BadInput(f"the path of its rows, {source.options.rows}, finds nothing")
    for index, (name, path) in enumerate(fields.items()):
        if all(row[index] is None for row in found):
            raise BadInput(f"the path of {name}, {path}, finds nothing")
    lines = [
        (number, [_cell(cell) for cell in cells])
        for number, row in enumerate(found, 1)
        for cells in _spread_out(row)
    ]
    return read_table(source, Grid(list(fields), lines, "row"), repeats="samples")


def _rows(document: Any, path: str | None) -> Iterator[tuple[str | None, Any]]:
    """The rows at `path`, each with its key if they come from an object of objects."""
    found = jmespath.search(path, document) if path else document
    if path and isinstance(found, dict) and all(isinstance(v, dict) for v in found.values()):
        yield from found.items()
    elif found is not None:
        yield from ((None, row) for row in (found if isinstance(found, list) else [found]))


def _field(path: str, document: Any, key: str | None, row: Any) -> Any:
    if path == "$key":
        return key
    return (
        jmespath.search(path[2:], document) if path.startswith("$.") else jmespath.search(path, row)
    )


def _spread_out(row: list[Any]) -> Iterator[tuple[Any, ...]]:
    """The row once for each sample, where a list is its field's samples."""
    lists = [cell for cell in row if isinstance(cell, list)]
    if len(lists) < 2:
        return product(*((cell or [None]) if isinstance(cell, list) else [cell] for cell in row))
    if len(set(map(len, lists))) > 1:
        raise BadInput("two fields find lists of different lengths. Reduce one, as with avg(...)")
    return zip(*(c if isinstance(c, list) else [c] * len(lists[0]) for c in row), strict=True)


def _cell(value: Any) -> str:
    if isinstance(value, dict | list):
        raise BadInput(f"a path finds {str(value)[:60]}, which is no number or text")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


READER = Reader("json", lambda _: False, read, "median", ("fields", "rows", *TABLE_OPTIONS))
