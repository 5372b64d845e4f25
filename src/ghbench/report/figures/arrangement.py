"""Which dimensions go along the x axis, which get colours, and which split the panels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ghbench.report.figures.style import LOOKS
from ghbench.report.figures.table import BENCHMARK, BUILT_IN, Table

# Columns that are functions of each other, and so count as one.
Dimension = list[str]

MOST_TRACES = len(LOOKS)
MOST_BARS = 60
LEAST_SWEEP = 3


@dataclass(frozen=True)
class Arrangement:
    """One panel's rows. No two of them agree in both `x` and `hue`."""

    table: Table
    x: list[str]
    hue: list[str]
    lines: bool
    # Counts from 1 where one chart was too large and continues in the next.
    page: int | None = None


def arrange(table: Table, x: str | None, hue: str | None) -> Iterator[Arrangement]:
    """Arranges the table into panels. The user's `x` and `hue` hold wherever it has that column."""
    wishes = [name for name in dict.fromkeys([x, hue]) if name and table.has(name)]
    dimensions = _dimensions(table, wishes)
    free = [dimension for dimension in dimensions if dimension[0] not in wishes]
    wished = {dimension[0]: dimension for dimension in dimensions if dimension not in free}
    colours = wished.get(hue or "", [])
    along = wished.get(x or "") or _choose_x(table, free) or colours or [BENCHMARK]
    rest = [dimension for dimension in free if dimension != along]

    too_many = len(rest) > 1 and table.count(_joined(rest)) > MOST_TRACES
    if too_many or (colours and rest):
        # A benchmark, a testbed or a suite makes a better panel than a param does.
        by = min(rest, key=lambda one: (one[0] not in BUILT_IN, table.count(one)))
        for rows in table.groups(by).values():
            yield from arrange(table.only(rows), x, hue)
        return
    kind = table.options.kind
    lines = kind == "lines" or (kind == "auto" and _is_sweep(table, along) and along != colours)
    yield from _paged(Arrangement(table, along, colours or _joined(rest), lines))


def _dimensions(table: Table, wishes: Sequence[str]) -> list[Dimension]:
    dimensions = [[wish] for wish in wishes]
    for column in table.varying:
        if column in wishes:
            continue
        for dimension in dimensions:
            if table.count([column]) == table.count(dimension) == table.count([*dimension, column]):
                dimension.append(column)
                break
        else:
            dimensions.append([column])
    return dimensions


def _choose_x(table: Table, free: Sequence[Dimension]) -> Dimension | None:
    kind = table.options.kind
    sweeps = [dimension for dimension in free if _is_sweep(table, dimension)]
    numeric = [dimension for dimension in free if table.is_numeric(dimension[0])]
    if preferred := {"auto": sweeps, "lines": sweeps or numeric, "bars": []}[kind]:
        return max(preferred, key=table.count)
    if free and free[0][0] == BENCHMARK and table.count(_joined(free[1:])) <= MOST_TRACES:
        return free[0]
    return max(free, key=table.count, default=None)


def _is_sweep(table: Table, dimension: Dimension) -> bool:
    """Whether the dimension is numeric, and some line over it would have points to join."""
    others = [column for column in table.varying if column not in dimension]
    return (
        table.is_numeric(dimension[0])
        and BENCHMARK not in dimension
        and table.count(dimension) >= LEAST_SWEEP
        and table.count(others) < len(table.rows)
    )


def _paged(whole: Arrangement) -> list[Arrangement]:
    tables = whole.table.pages(whole.hue, MOST_TRACES)
    if not whole.lines:
        tables = [
            page
            for table in tables
            for page in table.pages(whole.x, MOST_BARS // table.count(whole.hue))
        ]
    if len(tables) == 1:
        return [whole]
    return [replace(whole, table=table, page=page) for page, table in enumerate(tables, 1)]


def _joined(dimensions: Sequence[Dimension]) -> list[str]:
    return [column for dimension in dimensions for column in dimension]
