"""Serving: throughput per user against total throughput, a line per server configuration."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ghbench.model.result import Result
from ghbench.report.figures.lines import SIZE, draw_line, draw_whiskers
from ghbench.report.figures.options import FigureOptions
from ghbench.report.figures.panels import Panel, Trace, panel_name
from ghbench.report.figures.style import LOOKS, TEXT_SIZE, text_width
from ghbench.report.figures.table import Table
from ghbench.report.figures.value_axis import Numbers, Ruler, ValueAxis, plot_area

_TOTALS = ("total_token_throughput", "output_throughput")
_LOAD = re.compile(r"(max_)?concurrency|(request_)?rate|qps|num_prompts|iterations|client|users")


@dataclass(frozen=True)
class FrontierPanel(Panel):
    """A chart of total against per-user throughput. Each point's tick names its load."""

    per_user: Numbers

    @property
    def size(self) -> tuple[float, float]:
        return SIZE

    def _plot(self, axes: Axes) -> Sequence[Artist]:
        axes.set_xlim(0, 1.15 * self.per_user.max())
        axes.set_xlabel(self.x_label)
        values, lows, highs = self._extents()
        ruler = Ruler(axes, self.axis, values)
        ruler.fit(lows, highs)
        handles = []
        for trace in self.traces:
            xs = self.per_user[list(trace.places)]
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
                point, label = (self.per_user[place], value), self.ticks[place]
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
    if len(totals := next(filter(None, candidates), [])) < 2:
        return []
    table = Table.of(totals, options)
    if not (load := _load_columns(table)):
        return []
    configuration = [column for column in table.varying if column not in load]
    named_by = next((column for column in load if "concurrency" in column), load[0])
    points = [row for rows in table.groups([named_by]).values() for row in rows]
    panels: list[Panel] = []
    for number, page in enumerate(table.pages(configuration, len(LOOKS))):
        axis = ValueAxis.choose(totals, [values[totals[row].key] for row in page.rows], options)
        traces = []
        for look, (key, own) in zip(LOOKS, page.groups(configuration).items(), strict=False):
            rows = [row for row in points if row in own]
            shown = axis.shown([totals[row].value for row in rows])
            deviations = axis.shown([totals[row].deviation for row in rows])
            traces.append(Trace(page.label(key), look, rows, shown, deviations))
        panels.append(
            FrontierPanel(
                name=panel_name("throughput per user", number),
                title=page.title(
                    f"total against per-user throughput, by {table.heading([named_by])}"
                ),
                axis=axis,
                x_label="throughput per user (tok/s)",
                ticks=[table.label(key) for key in table.keys([named_by])],
                legend_title=page.heading(configuration),
                traces=traces,
                per_user=np.array([per_user(total) for total in totals], dtype=np.float64),
            )
        )
    return panels


def _load_columns(table: Table) -> list[str]:
    """The load's columns: by `--x` and by name, or else the numeric param with the most values."""
    named = [c for c in table.varying if c == table.options.x or _LOAD.fullmatch(c)]
    numeric = sorted(filter(table.is_numeric, table.varying), key=lambda c: table.count([c]))
    return named or numeric[-1:]
