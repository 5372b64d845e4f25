"""The panels for one run."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from ghbench.errors import BadInput, abridge, suggest
from ghbench.model.result import Result
from ghbench.model.run import Run
from ghbench.report.figures.arrangement import Arrangement, arrange
from ghbench.report.figures.bars import BarPanel
from ghbench.report.figures.frontier import against_panels, frontier_panels
from ghbench.report.figures.lines import LinePanel
from ghbench.report.figures.options import FigureOptions
from ghbench.report.figures.panels import Panel, Trace, panel_name
from ghbench.report.figures.style import LOOKS, Look
from ghbench.report.figures.table import BENCHMARK, BUILT_IN, Key, Table, rows_by_metric
from ghbench.report.figures.value_axis import ValueAxis


def run_panels(run: Run, options: FigureOptions) -> list[Panel]:
    results = run.results
    if not any(result.values for result in results):
        raise BadInput("The run has no values to plot. Look at why its cases failed")
    table = Table.of(results, options, run.shards[0].benchmark_column)
    metrics, hue = {result.metric for result in results}, _column(table, options.hue)
    if options.x in metrics and options.x not in table.columns:
        if panels := against_panels(results, options):
            return panels
        raise BadInput(f"No case has both {options.x} and another metric to draw against it")
    x = _column(table, options.x, metrics)
    panels = []
    if options.kind == "frontier" or (options.kind == "auto" and not options.metric):
        panels = frontier_panels(results, options)
    if options.kind == "frontier":
        if panels:
            return panels
        raise BadInput(
            "A frontier needs a serving run's throughputs at two or more loads, or a metric as --x"
        )
    for rows in rows_by_metric(results, options.metric).values():
        families = _families(table.only(rows), results)
        panels += [
            _panel(arrangement, family, results, has_siblings=len(families) > 1)
            for family in families
            for arrangement in arrange(family, x, hue)
            if any(results[row].values for row in arrangement.table.rows)
        ]
    if not panels:
        raise BadInput(f"No result of {abridge(options.metric)} has a value to plot")
    return panels


def _column(table: Table, name: str | None, metrics: Iterable[str] = ()) -> str | None:
    if not name or name in table.columns:
        return name
    if name == table.benchmark_alias:
        return BENCHMARK
    known = filter(None, [*table.columns, table.benchmark_alias, *metrics])
    raise BadInput(f"The run has no dimension '{name}'. {suggest(name, known)}")


def _families(table: Table, results: Sequence[Result]) -> list[Table]:
    """The table split into benchmarks with the same params, since only those share a chart."""
    families: dict[frozenset[str], list[int]] = defaultdict(list)
    for rows in table.groups([BENCHMARK]).values():
        families[frozenset(name for row in rows for name in results[row].params)] += rows
    return [table.only(rows) for rows in families.values()]


def _panel(
    arrangement: Arrangement, family: Table, results: Sequence[Result], *, has_siblings: bool
) -> Panel:
    table, x, hue = arrangement.table, arrangement.x, arrangement.hue
    own = [results[row] for row in table.rows]
    values = [result.value for result in own if result.value is not None]
    axis = ValueAxis.choose(own, values, table.options)
    ticks = table.groups(x)
    places = {row: place for place, rows in enumerate(ticks.values()) for row in rows}
    looks = _looks(family, table, hue)
    traces = [
        Trace(
            label=table.label(key),
            look=looks[key],
            places=[places[row] for row in rows],
            values=axis.shown([results[row].value for row in rows]),
            deviations=axis.shown([results[row].deviation for row in rows]),
            is_positive=axis.is_positive,
        )
        for key, rows in table.groups(hue).items()
    ]
    fields: dict[str, Any] = {
        "name": _name(arrangement, family, own),
        "title": _title(arrangement, own[0].metric, has_siblings),
        "axis": axis,
        "x_label": table.heading(x),
        "ticks": [table.label(key) for key in ticks],
        "legend_title": table.heading(hue),
        "traces": traces,
    }
    if not arrangement.lines:
        return BarPanel(**fields)
    numbers = [float(key[0]) for key in ticks] if table.is_numeric(x[0]) else None
    return LinePanel(**fields, numbers=numbers)


def _looks(family: Table, table: Table, hue: Sequence[str]) -> dict[Key, Look]:
    """The look of each value, which is the same in every panel where there are colours enough."""
    source = family if family.count(hue) <= len(LOOKS) else table
    return dict(zip(source.groups(hue), LOOKS, strict=False))


def _name(arrangement: Arrangement, family: Table, results: Sequence[Result]) -> str:
    """A panel's name, from what sets it apart, so that one more benchmark or value leaves it."""
    table, first = arrangement.table, results[0]
    params = [column for column in family.columns if column not in BUILT_IN and family.has(column)]
    drawn = [*arrangement.x, *arrangement.hue]
    split_by = [column for column in family.varying if column not in drawn]
    fixed = dict(zip(split_by, table.keys(split_by)[0], strict=True))
    page = [arrangement.page] if arrangement.page else []
    return panel_name(first.metric, first.unit, sorted(params), fixed, page)


def _title(arrangement: Arrangement, metric: str, has_siblings: bool) -> str:
    table = arrangement.table
    title = table.title(metric)
    if has_siblings and BENCHMARK in table.varying:
        title = f"{abridge(map(table.label, table.groups([BENCHMARK])), 2)} · {title}"
    return f"{title} (part {arrangement.page})" if arrangement.page else title
