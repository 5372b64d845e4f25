"""One metric against another over a range of loads, with a line for each configuration."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ghbench.model.result import Result
from ghbench.report.figures.lines import SIZE, draw_line, draw_whiskers
from ghbench.report.figures.options import FigureOptions
from ghbench.report.figures.panels import Panel, Trace, panel_name
from ghbench.report.figures.style import LOOKS, TEXT_SIZE, text_width
from ghbench.report.figures.table import Table, rows_by_metric
from ghbench.report.figures.value_axis import Numbers, Ruler, ValueAxis, plot_area

_TOTALS = ("total_token_throughput", "output_throughput")
_LOAD = re.compile(r"(max_)?concurrency|(request_)?rate|qps|num_prompts|iterations|client|users")


@dataclass(frozen=True)
class FrontierPanel(Panel):
    """Each point's tick names its load."""

    across: Numbers

    @property
    def size(self) -> tuple[float, float]:
        return SIZE

    def _plot(self, axes: Axes) -> Sequence[Artist]:
        low, high = min(0, self.across.min()), max(0, self.across.max())
        axes.set_xlim(low, high + 0.15 * (high - low) or 1)
        axes.set_xlabel(self.x_label)
        values, lows, highs = self._extents()
        ruler = Ruler(axes, self.axis, values)
        ruler.fit(lows, highs)
        handles = []
        for trace in self.traces:
            xs = self.across[list(trace.places)]
            draw_whiskers(axes, ruler, trace, xs)
            handles.append(draw_line(axes, trace, xs, in_given_order=True))
        self._name_points(axes)
        return handles

    def _name_points(self, axes: Axes) -> None:
        """Labels the points that have room."""
        to_points = (axes.transData + axes.transAxes.inverted()).transform
        taken: list[tuple[float, float, float]] = []
        for trace in self.traces:
            for place, value in zip(trace.places, trace.values, strict=True):
                point, label = (self.across[place], value), self.ticks[place]
                x, y = to_points(point) * plot_area(axes)
                right = x + text_width(label) + 4
                if any(x < r and left < right and abs(y - at) < TEXT_SIZE for left, r, at in taken):
                    continue
                taken.append((x, right, y))
                axes.annotate(label, point, (5, 1), textcoords="offset points", fontsize="small")


def frontier_panels(results: Sequence[Result], options: FigureOptions) -> list[Panel]:
    """The panels of total against per-user throughput, if a run has both over some load."""
    values = {r.key: r.value for r in results if r.value}

    def per_user(total: Result) -> float | None:
        tpot = values.get(total.key._replace(metric="mean_tpot"))
        return values.get(total.key._replace(metric="user_throughput")) or (tpot and 1 / tpot)

    candidates = (
        [r for r in results if r.metric == m and r.value and per_user(r)] for m in _TOTALS
    )
    totals = next(filter(None, candidates), [])
    if len(totals) < 2 or not _load_columns(Table.of(totals, options)):
        return []
    across = np.array([per_user(total) for total in totals], dtype=np.float64)
    words = _Words(
        "throughput per user", "total against per-user throughput", "throughput per user (tok/s)"
    )
    return _panels(totals, across, words, options)


def against_panels(results: Sequence[Result], options: FigureOptions) -> list[Panel]:
    """Each chosen metric against the one that `x` names."""
    xs = {r.key: r for r in results if r.metric == options.x and r.value is not None}
    panels: list[Panel] = []
    for (metric, _), rows in rows_by_metric(results, options.metric).items():
        own = ((results[n], xs.get(results[n].key._replace(metric=options.x or ""))) for n in rows)
        pairs = [(y, x) for y, x in own if x and y.value is not None and metric != options.x]
        if pairs:
            values = [x.value or 0 for _, x in pairs]
            axis = ValueAxis.choose([x for _, x in pairs], values, replace(options, log=False))
            title = f"{options.renamed(metric)} against {options.renamed(options.x or '')}"
            label = ", ".join(filter(None, [axis.label, axis.direction]))
            words = _Words(f"{metric} against {options.x}", title, label)
            panels += _panels([y for y, _ in pairs], axis.shown(values), words, options)
    return panels


class _Words(NamedTuple):
    name: str
    title: str
    x_label: str


def _panels(
    results: Sequence[Result], across: Numbers, words: _Words, options: FigureOptions
) -> list[Panel]:
    table = Table.of(results, options)
    load = _load_columns(table) or [name for name in table.varying if name != options.hue][-1:]
    configuration = [column for column in table.varying if column not in load]
    named_by = [column for column in load if "concurrency" in column][:1] or load[:1]
    points = [row for rows in table.groups(named_by).values() for row in rows]
    by = f", by {table.heading(named_by)}" * bool(named_by)
    panels: list[Panel] = []
    for number, page in enumerate(table.pages(configuration, len(LOOKS))):
        axis = ValueAxis.choose(results, [results[row].value or 0 for row in page.rows], options)
        traces = []
        for look, (key, own) in zip(LOOKS, page.groups(configuration).items(), strict=False):
            rows = [row for row in points if row in own]
            shown = axis.shown([results[row].value for row in rows])
            deviations = axis.shown([results[row].deviation for row in rows])
            traces.append(Trace(page.label(key), look, rows, shown, deviations))
        panels.append(
            FrontierPanel(
                name=panel_name(words.name, number),
                title=page.title(words.title + by),
                axis=axis,
                x_label=words.x_label,
                ticks=[table.label(key) for key in table.keys(named_by)],
                legend_title=page.heading(configuration),
                traces=traces,
                across=across,
            )
        )
    return panels


def _load_columns(table: Table) -> list[str]:
    """The load's columns: by `--x` and by name, or else the numeric param with the most values."""
    free = [column for column in table.varying if column != table.options.hue]
    named = [c for c in free if c == table.options.x or _LOAD.fullmatch(c)]
    numeric = sorted(filter(table.is_numeric, free), key=lambda c: table.count([c]))
    return named or numeric[-1:]
