"""CSV and TSV: long (a `value` column) or wide (a column for each metric)."""

import contextlib
import re
from dataclasses import replace

from ghbench.errors import BadInput
from ghbench.model.run import CaseStatus, Run
from ghbench.model.units import Better, canonical_unit, infer_direction
from ghbench.readers.cells import (
    DecimalMark,
    decimal_mark,
    is_absent,
    quantity,
    says_passed,
    to_float,
)
from ghbench.readers.columns import Column
from ghbench.readers.digits import step_of
from ghbench.readers.findings import Findings, Repeats
from ghbench.readers.grid import Grid, find_delimiter, parse_grid
from ghbench.readers.headings import Heading, heading
from ghbench.readers.marks import marks_failure
from ghbench.readers.reader import TABLE_OPTIONS, Reader
from ghbench.readers.roles import STATISTIC, Roles, assign_roles
from ghbench.readers.source import Source

_DIRECTIONS: dict[str, Better | None] = {"": None, "lower": "lower", "higher": "higher"}
_TOTAL = re.compile(r"(?i)(grand )?totals?:?")


def read(source: Source) -> Run:
    return read_table(source, parse_grid(source.table_text), repeats="launches")


def read_table(source: Source, grid: Grid, repeats: Repeats) -> Run:
    options = source.options
    grid = _without_footer(grid, source)
    roles = assign_roles(grid, options)
    lines = [line for line, _ in grid.rows]
    numeric = [column for metric in roles.metrics for column in (metric, metric.spread) if column]
    mark = decimal_mark(
        (
            (line, found.digits)
            for column in numeric
            for line, found in zip(lines, column.quantities, strict=True)
            if found
        ),
        options.decimal,
    )
    findings = Findings(options, repeats)
    for index, line in enumerate(lines):
        try:
            _read_row(findings, source, roles, index, mark)
        except BadInput as error:
            raise BadInput(f"{grid.counts} {line}: {error}") from None
    source.guesses[:] = dict.fromkeys([*roles.guesses, *source.guesses])
    run = findings.run()
    if run.shards and roles.benchmark:
        run.shards[0].benchmark_column = roles.benchmark.name
    return run


def _without_footer(grid: Grid, source: Source) -> Grid:
    """The table without a spreadsheet's total below it."""
    if grid.rows[1:] and any(map(_TOTAL.fullmatch, last := grid.rows[-1][1])):
        above = replace(grid, rows=grid.rows[:-1], index=grid.index[:-1])
        with contextlib.suppress(BadInput):
            row = dict(zip(grid.header, last, strict=True))
            if _is_footer(row, assign_roles(above, source.options)):
                source.guesses.append("its last row is left out, as the total of the others")
                return above
    return grid


def _is_footer(row: dict[str, str], above: Roles) -> bool:
    """Whether a param is blank, is added up, or is the row's label where a number belongs."""
    for column in above.params:
        cell, cells = row.get(column.title), column.cells
        is_sum = cells[1:] and all(map(str.isdecimal, cells)) and str(sum(map(int, cells))) == cell
        is_label = column.is_numeric and _TOTAL.fullmatch(cell or "")
        if is_sum or is_label or (cell == "" and all(cells)):
            return True
    return False


def _adds_up(column: Column, mark: DecimalMark) -> bool:
    """Whether its last number is only the sum of the others, which grows with each new row."""
    *parts, last = [to_float(found.digits, mark) for found in column.quantities if found] or [0]
    return len(parts) > 1 and abs(last - sum(parts)) <= len(parts) * min(map(step_of, parts))


def _read_row(
    findings: Findings, source: Source, roles: Roles, row: int, mark: DecimalMark
) -> None:
    said = {name: column.cells[row] for name, column in roles.described.items()}
    benchmark = roles.benchmark.cells[row] if roles.benchmark else findings.name(source.stem)
    if not benchmark:
        raise BadInput("the benchmark's name is empty. Repeat it in every row")
    params: dict[str, object] = dict(re.findall(r"(\S+?)=(.*?)(?= \S+=|$)", said.get("params", "")))
    params |= {column.name: _param(column, row, mark) for column in roles.params}

    if (status := said.get("status", "").lower()) and not says_passed(status):
        kind: CaseStatus = "skipped" if status.startswith("skip") else "failed"
        findings.status(benchmark, params, kind, f"its status is '{said['status']}'")
        return
    for column in filter(None, (roles.benchmark, *roles.params, *roles.metrics, *roles.marks)):
        if marks_failure(column, cell := column.cells[row]):
            own = {name: value for name, value in params.items() if name != column.name}
            findings.status(benchmark, own, "failed", f"its `{column.title}` is {cell}")
            return
    if (better := said.get("better", "").lower()) not in _DIRECTIONS:
        raise BadInput(f"`better` must be lower, higher or empty, found '{better}'")

    is_total = _TOTAL.fullmatch(benchmark) and row + 1 == len(roles.metrics[0].cells)
    for column in roles.metrics:
        named = _named(column, roles, said.get("metric", ""), source.options.metric)
        value, unit = _measurement(column, row, mark, named.unit or said.get("unit", ""))
        if value == -1 and "better" not in said and _is_a_placeholder(column, named.name, unit):
            value = None
        is_told = unit or better or source.options.unit or source.options.better
        if (is_doubtful := named.is_doubtful and not is_told) or (named.guess and named.unit):
            source.guesses.append(named.guess)
        findings.add(
            benchmark,
            params,
            named.name,
            value,
            unit,
            better=_DIRECTIONS[better],
            spread=_spread(column, row, mark, value, unit),
            testbed=said.get("testbed"),
            gate=not (roles.doubt or (is_total and _adds_up(column, mark))),
            doubt=named.guess if is_doubtful else "",
            warning=roles.doubt,
        )


def _named(column: Column, roles: Roles, of_row: str, given: str | None) -> Heading:
    """The metric of a cell: its column's, its row's, or both, as in `p99` of `ttft_ms`."""
    own = column.heading._replace(name=column.name)
    if column.name == "value" or (of_row and len(roles.metrics) == 1):
        named = heading(of_row or given or column.name)
    elif of_row and not any(each.name == "value" for each in roles.metrics):
        named, part = heading(of_row), {"avg": "mean"}.get(column.name, column.name)
        is_statistic = STATISTIC.fullmatch(part)
        name = f"{part}_{named.name}" if is_statistic else f"{named.name}_{part}"
        named = Heading(name) if part == "count" else named._replace(name=name)
    else:
        return own
    return own._replace(name=named.name) if own.unit else named


def _is_a_placeholder(column: Column, metric: str, unit: str) -> bool:
    """Whether a -1 stands for no value: no time or rate is negative, but a difference may be."""
    is_signed = column.has_other_negatives or re.search("overhead|delta|diff|change", metric)
    return bool(infer_direction(metric, unit)) and unit != "%" and not is_signed


def _param(column: Column, row: int, mark: DecimalMark) -> object:
    cell = column.cells[row]
    found = quantity(cell) if column.is_numeric else None
    if (
        found
        and not found.unit
        and ((mark == "comma" and "," in cell) or re.fullmatch(r"\d+\.0+", cell))
    ):
        return to_float(cell, "comma" if "," in cell else "point")
    return cell or None


def _measurement(
    column: Column, row: int, mark: DecimalMark, unit: str
) -> tuple[float | None, str]:
    if found := column.quantities[row]:
        return to_float(found.digits, mark), found.unit or unit
    if is_absent(cell := column.cells[row]):
        return None, unit
    raise BadInput(
        f"'{cell[:60]}' in the column '{column.title}' is not a number. "
        "Leave a cell empty where there is no value"
    )


def _spread(
    measured: Column, row: int, mark: DecimalMark, value: float | None, unit: str
) -> float | None:
    if (found := measured.quantities[row]) and found.spread:
        return to_float(found.spread, mark)
    if (column := measured.spread) is None or value is None:
        return None
    spread, own_unit = _measurement(column, row, mark, column.unit or unit)
    if spread is None:
        return None
    if own_unit == "%" != unit:
        return abs(value) * spread / 100
    return spread * float(canonical_unit(own_unit)[1] / canonical_unit(unit)[1])


READER = Reader(
    "text", lambda source: find_delimiter(source.table_text) is not None, read, takes=TABLE_OPTIONS
)
