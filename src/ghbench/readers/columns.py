"""A table's columns, and what their titles and cells say about them."""

import re
from dataclasses import dataclass
from functools import cached_property

from ghbench.errors import BadInput
from ghbench.model.units import canonical_unit, infer_direction
from ghbench.readers.cells import Quantity, is_absent, quantity, says_failed, says_passed
from ghbench.readers.grid import Grid
from ghbench.readers.headings import Heading, heading, snake_case, words_of

_SETTINGS = re.compile(
    r"(max_|num_|n_)?(batch(_size)?|bs|concurrency|gpus?|threads|workers|nodes|layers|heads"
    r"|prompts|(seq|input|output|context|prompt)_?len(gth)?|world_size|hidden_size|iterations"
    r"|request_rate|warps|stages|experts|streams|ctx|beams|sparsity)|[tpde]p(_size)?|[mnk]|isl|osl"
    r"|size|dim|lr|seed|(block|tile|chunk|group|page|vocab|kernel|image|micro_batch)_(size|[mnk])"
    r"|head_dim|top_[kp]"
)
_VERSIONS = re.compile(r"(.*_)?version|python|(py)?torch|cuda|rocm|driver|numpy|jax")
_MEASUREMENTS = re.compile(
    r"(.*_)?(loss|acc|accuracy|score|ppl|perplexity|f1|auc|mse|rmse|errors?|failed|failures|memory|mem|rss|power"
    r"|energy|util|utilization|usage|pct|percent|mfu|allocs|allocations|cycles|instructions|misses|retries)"
)
_USED_BYTES = re.compile(r"peak|mem|v?ram|rss|alloc|used|usage|reserved|heap")
_SPREAD = re.compile(r"(?:(.+)_)?(?:std|stdev|stddev|std_dev|sd|spread)(?:_(.+))?")
_DOTTED = re.compile(r"\d+(\.\d+)*\.\d{1,2}(\.\d+)+|\d+(\.\d+)+\.\d{1,2}")


@dataclass(eq=False)
class Column:
    title: str
    heading: Heading
    cells: list[str]
    spread: "Column | None" = None

    @property
    def name(self) -> str:
        return self.heading.name or self.title

    @property
    def unit(self) -> str:
        return self.heading.unit

    @cached_property
    def quantities(self) -> list[Quantity | None]:
        return [quantity(cell) for cell in self.cells]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it is mostly numbers, so that a stray word is an error and not a new param."""
        if self.is_surely_measured:
            numbers = sum(map(bool, self.quantities))
        elif any(map(_DOTTED.fullmatch, self.cells)):
            return False
        else:
            numbers = sum(map(_is_measured, self.quantities))
        numbers += sum(map(says_failed, self.cells)) if numbers or self.unit else 0
        return 2 * numbers >= sum(not is_absent(cell) for cell in self.cells)

    @property
    def is_blank(self) -> bool:
        return not any(self.cells)

    @cached_property
    def is_surely_measured(self) -> bool:
        has_direction = infer_direction(self.name, "") or infer_direction(words_of(self.title), "")
        return bool(self.unit or has_direction or self.heading.is_doubtful) or self.name == "value"

    @cached_property
    def is_named_as_measured(self) -> bool:
        return self.is_surely_measured or bool(_MEASUREMENTS.fullmatch(words_of(self.title)))

    @cached_property
    def is_named_as_setting(self) -> bool:
        names = (self.name, words_of(self.title))
        return any(_SETTINGS.fullmatch(name) or _VERSIONS.fullmatch(name) for name in names)

    @cached_property
    def has_other_negatives(self) -> bool:
        """Whether it holds a negative number that is not -1."""
        return any(re.match(r"-(?!1([.,]0*)?(\s|$))\d", cell) for cell in self.cells)

    @cached_property
    def holds_counts(self) -> bool:
        """Whether its numbers are all whole. pandas writes 1.0 where a column has a gap."""
        numbers = (found.digits + found.unit for found in self.quantities if found)
        return all(re.fullmatch(r"-?\d+([.,]0+)?", each) for each in numbers)

    @cached_property
    def holds_verdicts(self) -> bool:
        return any(says_passed(c) or says_failed(c) or "fail" in c.lower() for c in self.cells)

    @cached_property
    def holds_whole_numbers(self) -> bool:
        return all(re.fullmatch(r"-?\d+([.,]0*)?", cell) for cell in self.cells)

    @cached_property
    def looks_chosen(self) -> bool:
        """Whether a person might have picked its numbers: they are round, or they count up."""
        if not all(found and not found.spread for found in self.quantities):
            return False
        if self.holds_whole_numbers:
            wholes = list(dict.fromkeys(int(re.split("[.,]", cell)[0]) for cell in self.cells))
            if (len(wholes) > 2 and wholes == sorted(wholes)) or all(n % 16 == 0 for n in wholes):
                return True
        mantissas = (re.split("[eE]", found.digits)[0] for found in self.quantities if found)
        digits = {re.sub(r"\D", "", each).strip("0") for each in mantissas}
        return all(len(each) < 3 or each in ("125", "375", "625", "875") for each in digits)

    @property
    def may_be_a_load(self) -> bool:
        """Whether it may be a sweep of sizes or request rates: wider than repeats would differ."""
        is_load = canonical_unit(self.unit)[0] in ("B", "req/s")
        if not is_load or _USED_BYTES.search(self.name) or not self.looks_chosen:
            return False
        numbers = [float(cell) for cell in self.cells if re.fullmatch(r"\d+(\.\d*)?", cell)]
        return bool(numbers) and max(numbers) >= 2 * min(numbers)


def _is_measured(found: Quantity | None) -> bool:
    """Whether it is a measurement like `12 ms`, and not a model or a setting like `7B` or `4x`."""
    if found is None:
        return False
    unit = canonical_unit(found.unit)[0]
    return unit in ("", "s", "%") or "/" in unit or (unit == "B" and len(found.unit) > 1)


def columns_of(grid: Grid) -> list[Column]:
    headings = [heading(title) for title in grid.header]
    names = [each.name for each in headings]
    columns: dict[str, Column] = {}
    for index, (title, own) in enumerate(zip(grid.header, headings, strict=True)):
        if names.count(own.name) > 1 and not infer_direction("", own.unit):
            own = Heading(snake_case(title))  # `Time (eager)` and `Time (compiled)` hold no units
        if own.name in columns:
            raise BadInput(f"the columns '{columns[own.name].title}' and '{title}' have one name")
        columns[own.name] = Column(title, own, [row[index] for _, row in grid.rows])
    return list(columns.values())


def attach_spreads(columns: list[Column]) -> list[Column]:
    """Attaches `std` to its neighbour and `time_std` to `time` or `time_mean`. Returns the rest."""
    others: list[Column] = []
    for column in columns:
        match = _SPREAD.fullmatch(column.name) if column.is_numeric else None
        owners = [other for other in others if other.is_numeric] if match else []
        if match and all(owner.is_named_as_setting for owner in owners):
            after = columns[columns.index(column) + 1 :]
            owners = [c for c in after if c.is_numeric and not c.is_named_as_setting][:1]
        if match and (stem := match[1] or match[2]):
            pattern = rf"((mean|avg)_)?{re.escape(stem)}(_(mean|avg))?"
            owners = [other for other in columns if re.fullmatch(pattern, other.name)]
        if owners:
            centres = [owner for owner in owners if owner.name in ("mean", "avg", "value")]
            (centres or owners)[-1].spread = column
        else:
            others.append(column)
    return others
