"""Decides what each column of a table is: identity, measurement, spread or none of these."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from ghbench.errors import BadInput, suggest
from ghbench.model.units import canonical_unit, infer_direction
from ghbench.readers.cells import Quantity, is_absent, quantity
from ghbench.readers.grid import Grid, heading

_NAMING = ("benchmark", "name", "test", "test_name", "case")
_DESCRIBING = {"metric", "unit", "better", "testbed", "params", "status"}
# These change from run to run or count the repeats: neither identity nor measurement.
_IGNORED = re.compile(
    r"(run_)?date(time)?|timestamp|host(name)?|commit(_sha)?|sha|branch|(run|build|job)_id|run"
    r"|trial|rep|repeats?|repetition|launches|(n_|num_)?runs|message|description"
    r"|(note|comment|remark)s?"
    r"|e_?mail|(gpu|device)_(id|index)|.*(api_key|password|secret)|warnings|pr|excluded"
)
_SAMPLE_COUNT = re.compile(r"(n_|num_)?samples")
_STATISTIC = re.compile(r"min|max|mean|avg|median|p\d+|count|range")
_SETTINGS = re.compile(
    r"(max_|num_|n_)?(batch(_size)?|bs|concurrency|gpus?|threads|workers|nodes|layers|heads"
    r"|prompts|(seq|input|output|context|prompt)_len(gth)?|world_size|hidden_size|iterations"
    r"|request_rate)|[tpde]p(_size)?|[mnk]|isl|osl|size|dim|lr|seed|version"
)
_SPREAD = re.compile(r"(?:(.+)_)?(?:std|stdev|stddev|std_dev|sd|spread)(?:_(.+))?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ].*)?")


@dataclass(eq=False)
class Column:
    title: str
    name: str
    unit: str
    cells: list[str]
    spread: "Column | None" = None

    @cached_property
    def quantities(self) -> list[Quantity | None]:
        return [quantity(cell) for cell in self.cells]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it is mostly numbers, so that a stray word is an error and not a new param."""
        numbers = sum(_is_measured(found) for found in self.quantities)
        return 2 * numbers >= sum(not is_absent(cell) for cell in self.cells)

    @property
    def is_blank(self) -> bool:
        return not any(self.cells)

    @property
    def is_surely_measured(self) -> bool:
        return bool(self.unit or infer_direction(self.name, "")) or self.name == "value"

    @property
    def holds_whole_numbers(self) -> bool:
        return all(re.fullmatch(r"-?\d+([.,]0*)?", cell) for cell in self.cells)


def _is_measured(found: Quantity | None) -> bool:
    """Whether it is a measurement like `12 ms`, and not a model or a setting like `7B` or `4x`."""
    if found is None:
        return False
    unit = canonical_unit(found.unit)[0]
    return unit in ("", "s", "%") or "/" in unit or (unit == "B" and len(found.unit) > 1)


@dataclass
class Roles:
    benchmark: Column | None = None
    params: list[Column] = field(default_factory=list)
    metrics: list[Column] = field(default_factory=list)
    described: dict[str, Column] = field(default_factory=dict)


def assign_roles(grid: Grid, param_columns: list[str] | None, *, has_name: bool) -> Roles:
    roles, columns, counts = Roles(), [], []
    named = [heading(title)[0] for title in param_columns or ()]
    for column in _columns(grid):
        if column.name in _DESCRIBING and (column.name != "params" or not column.is_numeric):
            roles.described[column.name] = column
        elif column.name in named:
            columns.append(column)
        elif _SAMPLE_COUNT.fullmatch(column.name):
            counts.append(column)
        elif not (_IGNORED.fullmatch(column.name) or all(map(_DATE.fullmatch, column.cells))):
            columns.append(column)
    columns = _attach_spreads(columns)
    if any(column.name == "value" for column in columns):  # its min and max are no params
        columns = [c for c in columns if c.name in named or not _STATISTIC.fullmatch(c.name)]

    roles.benchmark = next((c for name in _NAMING for c in columns if c.name == name), None)
    columns = [column for column in columns if column is not roles.benchmark]
    roles.metrics = _measured_columns(columns, roles.benchmark, param_columns)
    roles.params = [column for column in columns if column not in roles.metrics]
    if not roles.metrics:
        raise BadInput("no column holds measurements. Name one `value`, or give it a unit")
    if not roles.benchmark and not has_name:
        roles.benchmark = next((column for column in roles.params if not column.is_numeric), None)
        roles.params = [column for column in roles.params if column is not roles.benchmark]
    # A count of samples is a param only where rows would collide without it.
    identity = [c for c in (roles.benchmark, roles.described.get("metric"), *roles.params) if c]
    roles.params += [c for c in counts if _distinct_rows([*identity, c]) > _distinct_rows(identity)]
    return roles


def _distinct_rows(columns: list[Column]) -> int:
    return len(set(zip(*(column.cells for column in columns), strict=True))) or 1


def _columns(grid: Grid) -> list[Column]:
    columns: dict[str, Column] = {}
    for index, title in enumerate(grid.header):
        name, unit = heading(title)
        if name in columns:
            raise BadInput(f"the columns '{columns[name].title}' and '{title}' have one name")
        columns[name] = Column(title, name or title, unit, [row[index] for _, row in grid.rows])
    return list(columns.values())


def _attach_spreads(columns: list[Column]) -> list[Column]:
    """Attaches `std` to its neighbour and `time_std` to `time` or `time_mean`. Returns the rest."""
    others: list[Column] = []
    for column in columns:
        match = _SPREAD.fullmatch(column.name) if column.is_numeric else None
        owners = [other for other in others if other.is_numeric] if match else []
        if match and not any(not _SETTINGS.fullmatch(owner.name) for owner in owners):
            after = columns[columns.index(column) + 1 :]
            owners = [c for c in after if c.is_numeric and not _SETTINGS.fullmatch(c.name)][:1]
        if match and (stem := match[1] or match[2]):
            pattern = rf"((mean|avg)_)?{re.escape(stem)}(_(mean|avg))?"
            owners = [other for other in columns if re.fullmatch(pattern, other.name)]
        if owners:
            centres = [owner for owner in owners if owner.name in ("mean", "avg", "value")]
            (centres or owners)[-1].spread = column
        else:
            others.append(column)
    return others


def _measured_columns(
    columns: list[Column], benchmark: Column | None, param_columns: list[str] | None
) -> list[Column]:
    numeric = [column for column in columns if column.is_numeric]
    if values := [column for column in columns if column.name == "value"]:
        after = columns[columns.index(values[0]) + 1 :] if param_columns is None else []
        return values + [c for c in after if c in numeric and c.is_surely_measured]
    if param_columns is not None:
        names, known = [heading(title)[0] for title in param_columns], [c.name for c in columns]
        if unknown := [name for name in names if name not in known]:
            raise BadInput(f"it has no column '{unknown[0]}'. {suggest(unknown[0], known)}")
        return [column for column in numeric if column.name not in names]

    measured: list[Column] = []
    for column in numeric:  # `size (B)` is a setting before the measurements, and one among them
        if not _SETTINGS.fullmatch(column.name) or (measured and column.unit):
            measured.append(column)
    while len(measured) > 1 and measured[0].is_blank and not measured[0].is_surely_measured:
        measured.pop(0)  # an optional param that no row uses
    # Other leading whole numbers are params for as long as rows would collide without them.
    while len(measured) > 1 and measured[0].holds_whole_numbers:
        identity = [c for c in (benchmark, *columns) if c and c not in measured]
        if measured[0].is_surely_measured or _distinct_rows(identity) == len(measured[0].cells):
            break
        measured.pop(0)
    return measured
