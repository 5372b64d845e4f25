"""Decides what each column of a table is: identity, measurement or neither."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ghbench.errors import BadInput, suggest
from ghbench.model.units import infer_direction
from ghbench.readers.columns import Column, attach_spreads, columns_of
from ghbench.readers.grid import Grid
from ghbench.readers.headings import Heading, heading

STATISTIC = re.compile(r"min|max|mean|avg|median|p\d+(_\d+)?|count|range")

_NAMING = ("benchmark", "name", "test", "test_name", "case")
_DESCRIBING = {"metric", "unit", "better", "testbed", "params", "status"}
_COUNTS_REPEATS = re.compile(
    r"(run|build|job)_id|(run|trial|rep|repeats?|repetition)(_(number|no|index|idx|id))?"
)
# These change from run to run: neither identity nor measurement.
_IGNORED = re.compile(
    r"(run_)?date(time)?|(.*_)?timestamp|(start|end)_time_utc|launches|(n_|num_)?runs|uuid|pid"
    r"|e_?mail|.*(api_key|password|secret)|warnings|pr|excluded"
)
# These are params only where rows would be taken for repeats without them.
_TELLS_APART = re.compile(
    r"(n_|num_)?samples|description|(note|comment|remark)s?|message|(gpu|device)_(id|index)"
    r"|host(name)?|branch|(git_|build_)?(commit|sha)(_(sha|hash|id))?|build_number"
)
_NUMBERED = re.compile(r"(?i)(run|trial|rep|repeat|repetition|iter|r|t)?[\W\d_TZ]*|[a-z]")
_WRITTEN = re.compile(r"generat|response|completion|output|answer|prediction|reply")
_GENERATED_TOKENS = re.compile(r"(n_|num_)?((generated|completion)_tokens|tokens_generated)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ].*)?")
_OVERRULE = "`param-columns` names the params yourself"


@dataclass
class Roles:
    benchmark: Column | None = None
    params: list[Column] = field(default_factory=list)
    metrics: list[Column] = field(default_factory=list)
    described: dict[str, Column] = field(default_factory=dict)
    counters: list[Column] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    doubt: str = ""

    @property
    def _identity(self) -> list[Column]:
        said = (self.described.get(name) for name in ("metric", "params", "testbed"))
        return [c for c in (self.benchmark, *said, *self.params, *self.counters) if c]

    @property
    def has_like_rows(self) -> bool:
        return _distinct_rows(self._identity) < len(self.metrics[0].cells)

    def is_split_by(self, column: Column) -> bool:
        others = [each for each in self._identity if each.title != column.title]
        return _distinct_rows([*others, column]) > _distinct_rows(others)


def assign_roles(grid: Grid, param_columns: list[str] | None, *, has_name: bool) -> Roles:
    roles, columns, reserves = Roles(), [], []
    named = [heading(title).name for title in param_columns or ()]
    for column in columns_of(grid):
        if column.name in _DESCRIBING and (column.name != "params" or not column.is_numeric):
            roles.described[column.name] = column
        elif column.name in named:
            columns.append(column)
        elif _COUNTS_REPEATS.fullmatch(column.name):
            roles.counters.append(column)
            if not column.name.endswith("id"):  # `warmup` or `mean` is no number of a repeat
                words = ["" if _NUMBERED.fullmatch(cell) else cell for cell in column.cells]
                reserves.append(Column(column.title, column.heading, words))
        elif _TELLS_APART.fullmatch(column.name):
            reserves.append(column)
        elif _is_unreadable_measurement(column):
            roles.guesses.append(f"'{column.title}' is left out, since its cells are no numbers")
        elif _is_generated_text(column):
            roles.guesses.append(f"'{column.title}' is left out as generated text. {_OVERRULE}")
        elif not (_IGNORED.fullmatch(column.name) or all(map(_DATE.fullmatch, column.cells))):
            columns.append(column)
    if _names_rows(grid.index):
        reserves.append(Column("index", Heading("index"), grid.index))
    known = [column.name for column in columns]
    if unknown := [name for name in named if name not in (*known, "none")]:
        raise BadInput(f"it has no column '{unknown[0]}'. {suggest(unknown[0], known)}")
    columns = attach_spreads(columns)
    if "value" in known:  # its min and max are no params
        columns = [c for c in columns if c.name in named or not STATISTIC.fullmatch(c.name)]

    roles.benchmark = next((c for name in _NAMING for c in columns if c.name == name), None)
    columns = [column for column in columns if column is not roles.benchmark]
    roles.metrics = _candidates(columns, None if param_columns is None else named)
    roles.params = [column for column in columns if column not in roles.metrics]
    if not roles.metrics:
        raise BadInput("no column holds measurements. Name one `value`, or give it a unit")
    if param_columns is None:
        _find_settings(roles)
    roles.params.sort(key=columns.index)
    if not roles.benchmark and not has_name:
        roles.benchmark = next((column for column in roles.params if not column.is_numeric), None)
        roles.params = [column for column in roles.params if column is not roles.benchmark]
    for column in filter(roles.is_split_by, reserves):
        roles.params.append(column)
        roles.guesses.append(
            f"'{column.title}' is a param, since rows differ in nothing else. If they are "
            "repeats, number them in a column `trial`"
        )
    return roles


def _distinct_rows(columns: list[Column]) -> int:
    return len(set(zip(*(column.cells for column in columns), strict=True))) or 1


def _is_unreadable_measurement(column: Column) -> bool:
    """Whether it holds the like of `0:01:23` under `elapsed`, which must not become a param."""
    starts = all(cell[:1].isdigit() for cell in column.cells)
    return column.is_named_as_measured and starts and not column.is_numeric


def _is_generated_text(column: Column) -> bool:
    is_named = _WRITTEN.search(column.name) and not re.search("error|status", column.name)
    return bool(is_named) and any(len(cell.split()) > 7 for cell in column.cells)


def _names_rows(index: list[str]) -> bool:
    """Whether pandas' index holds names or a sweep, and not row numbers or dates."""
    if all(map(str.isdecimal, index)):
        numbers = set(map(int, index))
        return bool(numbers) and 0 not in numbers and max(numbers) - min(numbers) >= len(numbers)
    return not all(map(_DATE.fullmatch, index))


def _candidates(columns: list[Column], named: list[str] | None) -> list[Column]:
    """The columns that may be measurements, going by their names."""
    numeric = [column for column in columns if column.is_numeric]
    if values := [column for column in columns if column.name == "value"]:
        place = columns.index(values[0])
        before = [c for c in columns[:place] if c.is_named_as_measured and not c.looks_chosen]
        after = [c for c in columns[place + 1 :] if c.is_named_as_measured]
        return values + [
            c for c in (*before, *after) if c in numeric and c.name not in (named or ())
        ]
    if named is not None:
        return [column for column in numeric if column.name not in named]
    measured: list[Column] = []
    for column in numeric:  # `size (B)` is a setting before the measurements, and one among them
        if not column.is_named_as_setting or (measured and column.unit):
            measured.append(column)
    return measured


def _find_settings(roles: Roles) -> None:
    """Makes params of the numeric columns without which unlike rows would be repeats."""
    is_leading = True
    for column in list(roles.metrics):
        is_open = not (column.is_named_as_measured or STATISTIC.fullmatch(column.name))
        is_open = is_open or (is_leading and column.may_be_a_load and roles.is_split_by(column))
        if column.is_blank and not column.is_surely_measured and len(roles.metrics) > 1:
            roles.metrics.remove(column)
            continue
        if not is_open or len(roles.metrics) == 1:
            is_leading = False
            continue
        is_index = is_leading and column.holds_whole_numbers and roles.has_like_rows
        may_be_swept = column.looks_chosen and (is_leading or _evenness(column))
        is_swept = may_be_swept and roles.is_split_by(column)
        if not (is_index or is_swept):
            is_leading = False
            roles.guesses.append(f"'{column.title}' is read as a measurement. {_OVERRULE}")
            continue
        is_rate = infer_direction("", column.unit)  # offered, or achieved
        is_clear = (is_leading and column.looks_chosen and not is_rate) or _evenness(column) > 1
        # A model may stop early, so another run would give other params.
        is_unsteady = _GENERATED_TOKENS.fullmatch(column.name) and len(set(column.cells)) > 1
        if not is_clear if roles.is_split_by(column) else is_unsteady:
            roles.doubt = f"'{column.title}' may be a setting or a measurement. {_OVERRULE}"
            roles.guesses.append(roles.doubt)
        else:
            roles.guesses.append(f"'{column.title}' is read as a setting. {_OVERRULE}")
        roles.metrics.remove(column)
        roles.params.append(column)


def _evenness(column: Column) -> int:
    """How often each number comes, if all do equally often, as in a grid of settings. Else 0."""
    counts = set(Counter(column.cells).values())
    return counts.pop() if len(counts) == 1 else 0
