"""What a report says of each capacity: how sure it is, and which limit binds."""

import math
import statistics
from collections import Counter

from ghbench.model.capacity import CAPACITY, CapacityRecord, Search
from ghbench.model.result import deviation
from ghbench.model.run import CURVES_FILE, Run
from ghbench.model.units import format_number, format_value
from ghbench.report.blocks import Block, Heading, Paragraph, Table
from ghbench.stats.estimates import mean_of
from ghbench.stats.student import t_quantile


def capacity_section(run: Run) -> list[Block]:
    results, rows = {(r.shard, r.case): r for r in run.results if r.metric == CAPACITY}, []
    for case in run.cases:
        if not (case.capacity and (result := results.get((case.shard, case.name)))):
            continue
        for side, values in (("base", result.base_values), ("head", result.values)):
            searches = [each for each in case.capacity.searches if each.side == side]
            if values and searches:
                value = result.paired.old if result.paired and side == "base" else result.value
                cells = [*_size(value, values, searches), _binding(case.capacity, searches)]
                runs = sum(len(each.probes) for each in searches)
                counts = [f"{len(values):,}", f"{runs:,}" * bool(runs)]
                rows.append([case.name, side * bool(result.base_values), *cells, *counts])
    numeric = ["capacity", "interval", "starts", "client runs"]
    table = Table(["case", "side", *numeric[:2], "what binds", *numeric[2:]], rows, numeric)
    where = f"{CURVES_FILE} shows each limit's metric against the load, and so does `ghbench plot`."
    return [Heading("Capacity"), table.without_empty_columns(), Paragraph(where)] if rows else []


def _size(value: float | None, values: list[float], searches: list[Search]) -> list[str]:
    """The capacity, with a 95% interval or, for a single start, the loads that it lies between."""
    passing, failing = zip(*(each.bracket for each in searches), strict=True)
    if not any(passing):
        return [f"below {format_number(min(filter(None, failing)))}", "no load passes"]
    if not any(failing):
        return [f"at least {format_number(min(values))}", "every load passes"]
    value = mean_of(values, -1) if value is None else value
    if len(values) > 1:
        reach = (
            (deviation(values) or 0) / math.sqrt(len(values)) * t_quantile(0.025, len(values) - 1)
        )
        ends = [max(min(value, statistics.fmean(values)) - reach, 0), value + reach]
    else:
        ends = [passing[-1] or 0, failing[-1] or 0]
    return [format_number(value, 3), " to ".join(format_number(end, 3) for end in ends)]


def _binding(record: CapacityRecord, searches: list[Search]) -> str:
    [(cause, _)] = Counter(each.binds for each in searches).most_common(1)
    words = (
        f"{each.metric} at {'most' if each.is_ceiling else 'least'} "
        + format_value(each.bound, each.unit)
        for each in record.limits
        if each.metric == cause
    )
    return ", ".join(words) or cause
