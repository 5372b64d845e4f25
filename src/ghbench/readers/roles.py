"""Decides what each column of a table is: identity, measurement or neither."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ghbench.errors import BadInput, suggest
from ghbench.model.units import infer_direction
from ghbench.readers.cells import quantity, rough_value
from ghbench.readers.columns import Column, attach_spreads, columns_of
from ghbench.readers.grid import Grid
from ghbench.readers.headings import Heading, heading
from ghbench.readers.identity import from_zero, without_places
from ghbench.readers.marks import holds_outcomes
from ghbench.readers.source import ReadOptions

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
_TELLS_APART = re.compile(r"description|branch")
_DEVICE_INDEX = re.compile(r"(gpu|device)_(id|index)")
# These may differ between repeats too, and from run to run, so only the user makes them params.
_PASSING = re.compile(
    r"(note|comment|remark)s?|message|host(name)?|(git_|build_)?(commit|sha)(_(sha|hash|id))?"
    r"|build_number"
)
_SAMPLES = re.compile(r"(n_|num_)?samples")
_NUMBERED = re.compile(r"(?i)(run|trial|rep|repeat|repetition|iter|r|t)?[\W\d_TZ]*|[a-z]")
_WRITTEN = re.compile(r"generat|response|completion|output|answer|prediction|reply")
_ALWAYS_WRITTEN = re.compile(
    r"(generation|response|completion|answer|reply)|(generated|output|response)_text"
)
_GENERATED_TOKENS = re.compile(r"(n_|num_)?((generated|completion)_tokens|tokens_generated)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ].*)?")
_OVERRULE = "`param-columns` names the params yourself"
_WIDER_THAN_REPEATS = 1.25
_ROUTES = re.compile(r"(.*_)?(route|endpoint|ur[il])")


@dataclass
class Roles:
    benchmark: Column | None = None
    params: list[Column] = field(default_factory=list)
    metrics: list[Column] = field(default_factory=list)
    described: dict[str, Column] = field(default_factory=dict)
    counters: list[Column] = field(default_factory=list)
    marks: list[Column] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    doubt: str = ""

    @property
    def _identity(self) -> list[Column]:
        said = (self.described.get(name) for name in ("metric", "params", "testbed"))
        return [c for c in (self.benchmark, *said, *self.params, *self.counters) if c]

    def _rows_with(self, column: Column) -> Iterator[tuple[str, ...]]:
        """Each row's cell in the column, and then the rest of its identity."""
        others = (each.cells for each in self._identity if each.title != column.title)
        return zip(column.cells, *others, strict=True)

    def cells_of_like_rows(self, column: Column) -> list[list[str]]:
        """The column's cells, for each group of rows that nothing else tells apart."""
        groups = defaultdict(list)
        for row in self._rows_with(column):
            groups[row[1:]].append(row[0])
        return list(groups.values())

    def is_split_by(self, column: Column) -> bool:
        rows = set(self._rows_with(column))
        return len(rows) > len({row[1:] for row in rows})


def assign_roles(grid: Grid, options: ReadOptions) -> Roles:
    roles, columns, reserves, unclear = Roles(), [], [], []
    param_columns = options.param_columns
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
        elif _DEVICE_INDEX.fullmatch(column.name):
            places = from_zero(filter(str.isdecimal, column.cells))
            reserves.append(replace(column, cells=[places.get(c, c) for c in column.cells]))
        elif (
            _SAMPLES.fullmatch(column.name) and column.looks_chosen and _are_far_apart(column.cells)
        ):
            reserves.append(column)
        elif _PASSING.fullmatch(column.name) or _SAMPLES.fullmatch(column.name):
            unclear.append(column)
        elif holds_outcomes(column) and not column.is_numeric:
            roles.marks.append(column)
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
        unclear += _find_settings(roles)
    roles.params.sort(key=columns.index)
    if not roles.benchmark and not options.benchmark:
        roles.benchmark = next((column for column in roles.params if not column.is_numeric), None)
        roles.params = [column for column in roles.params if column is not roles.benchmark]
    for column in filter(roles.is_split_by, reserves):
        roles.params.append(column)
        roles.guesses.append(
            f"'{column.title}' is a param, since rows differ in nothing else. If they are "
            "repeats, number them in a column `trial`"
        )
    doubtful = (c.title for c in unclear if c not in roles.params and roles.is_split_by(c))
    if "none" not in named and (title := next(doubtful, None)):
        roles.doubt = (
            f"rows that differ in '{title}' may be repeats or other settings. They are pooled, and "
            "not gated until `param-columns` names that column, or says `none`"
        )
        roles.guesses.append(roles.doubt)
    for column in filter(None, (roles.benchmark, *roles.params)):
        if not _ROUTES.fullmatch(column.name):
            column.cells = without_places(column.cells)
    return roles


def _is_unreadable_measurement(column: Column) -> bool:
    """Whether it holds the like of `0:01:23` under `elapsed`, which must not become a param."""
    starts = all(cell[:1].isdigit() for cell in column.cells)
    return column.is_named_as_measured and starts and not column.is_numeric


def _is_generated_text(column: Column) -> bool:
    is_named = _WRITTEN.search(column.name) and not re.search("error|status", column.name)
    if _ALWAYS_WRITTEN.fullmatch(column.name) and not column.is_numeric:
        return True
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


def _find_settings(roles: Roles) -> list[Column]:
    """Makes params of the numeric columns that hold a sweep. Returns others that might."""
    is_leading, before, unclear = True, list[Column](), []
    for column in list(roles.metrics):
        is_open = not (column.is_named_as_measured or STATISTIC.fullmatch(column.name))
        is_open = is_open or (is_leading and column.may_be_a_load and roles.is_split_by(column))
        if column.is_blank and not column.is_surely_measured and len(roles.metrics) > 1:
            roles.metrics.remove(column)
        elif not is_open or len(roles.metrics) == len(before) + 1:
            is_leading = False
        elif _is_swept(column, roles, is_leading):
            # Nobody writes a measurement before a setting.
            settings, before = [*(before if is_leading else ()), column], []
            roles.metrics = [each for each in roles.metrics if each not in settings]
            roles.params += settings
            roles.guesses += (f"'{c.title}' is read as a setting. {_OVERRULE}" for c in settings)
        else:
            is_index = is_leading and column.holds_whole_numbers
            is_round = column.looks_chosen and (is_leading or _evenness(column))
            before += [column] * (
                is_index and column.looks_chosen and not roles.is_split_by(column)
            )
            unclear += [column] if is_index or is_round else []
            is_leading = is_index
    roles.guesses += (
        f"'{column.title}' is read as a measurement. {_OVERRULE}"
        for column in roles.metrics
        if len(roles.metrics) > 1
        if not (column.is_named_as_measured or STATISTIC.fullmatch(column.name))
    )
    return unclear


def _is_swept(column: Column, roles: Roles, is_leading: bool) -> bool:
    """Whether its numbers were set. They must show more than a measurement might by chance."""
    if not (column.looks_chosen or column.holds_whole_numbers) or not roles.is_split_by(column):
        return False
    groups = roles.cells_of_like_rows(column)
    if not is_leading:
        is_grid = len(groups) > 1 and all(each == groups[0] for each in groups)
        return is_grid and column.looks_chosen
    if _evenness(column) > 1:
        return True
    # A rate may be offered or achieved, and a model may stop early.
    if infer_direction("", column.unit) or _GENERATED_TOKENS.fullmatch(column.name):
        return False
    return column.looks_chosen and any(map(_are_far_apart, groups))


def _are_far_apart(cells: list[str]) -> bool:
    numbers = {abs(rough_value(found.digits)) for found in map(quantity, cells) if found}
    return max(numbers) > _WIDER_THAN_REPEATS * min(numbers)


def _evenness(column: Column) -> int:
    """How often each number comes, if all do equally often, as in a grid of settings. Else 0."""
    counts = set(Counter(column.cells).values())
    return counts.pop() if len(counts) == 1 else 0
