"""Series over the runs of a history."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ghbench.errors import counted
from ghbench.model.run import RunHeader
from ghbench.model.trend import Trend
from ghbench.report.figures.lines import TICK_GAP, draw_line, draw_whiskers
from ghbench.report.figures.options import FigureOptions
from ghbench.report.figures.panels import Panel, Trace, panel_name
from ghbench.report.figures.style import LOOKS, printable, text_width
from ghbench.report.figures.table import BENCHMARK, Table, rows_by_metric
from ghbench.report.figures.value_axis import Ruler, ValueAxis, plot_area

# The last number tells apart runs whose headers are alike.
RunKey = tuple[str | None, str | None, datetime | None, int]

SIZE = (400.0, 200.0)
MOST_TICKS = 6
MOST_BAND_POINTS = 250


@dataclass(frozen=True)
class TrendPanel(Panel):
    @property
    def size(self) -> tuple[float, float]:
        return SIZE

    def _plot(self, axes: Axes) -> Sequence[Artist]:
        values, lows, highs = self._extents()
        ruler = Ruler(axes, self.axis, values)
        ruler.fit(lows, highs)
        handles = []
        for trace in self.traces:
            xs = np.array(trace.places, dtype=np.float64)
            if len(xs) == 1:
                draw_whiskers(axes, ruler, trace, xs)
            elif (trace.deviations > 0).any():
                _draw_band(axes, ruler, trace)
            handles.append(draw_line(axes, trace, xs))
        self._draw_ticks(axes)
        return handles

    def _draw_ticks(self, axes: Axes) -> None:
        """Draws evenly spaced ticks, counted back from the newest run."""
        last = len(self.ticks) - 1
        margin = max(0.5, last / 50)
        widest = text_width(max(self.ticks, key=len)) * 1.1 + TICK_GAP
        per_run = plot_area(axes)[0] / (last + 2 * margin)
        stride = max(math.ceil(widest / per_run), last // (MOST_TICKS - 1))
        places = range(last % stride, last + 1, stride)
        axes.set_xticks(places, [self.ticks[place] for place in places])
        axes.set_xlim(-margin, last + margin)
        axes.set_xlabel(self.x_label)


def trend_panels(trends: Sequence[Trend], options: FigureOptions) -> list[Panel]:
    trends = [trend for trend in trends if trend.values]
    if not trends:
        return []
    series = [trend.series for trend in trends]
    table = Table.of(series, options)
    panels: list[Panel] = []
    for (metric, unit), rows in rows_by_metric(series, options.metric).items():
        for (suite, benchmark), own in table.only(rows).groups(["suite", BENCHMARK]).items():
            whole = table.only(own)
            pages = whole.pages(whole.varying, len(LOOKS))
            for number, page in enumerate(pages, 1):
                name = panel_name("trend", suite, benchmark, metric, unit, number)
                title = page.title(metric) + (f" (part {number})" if len(pages) > 1 else "")
                panels.append(_panel(name, title, page, trends))
    return panels


def _panel(name: str, title: str, table: Table, trends: Sequence[Trend]) -> Panel:
    lines = {key: trends[rows[0]] for key, rows in table.groups(table.varying).items()}
    own = list(lines.values())
    values = [value for trend in own for value in trend.values]
    axis = ValueAxis.choose([trend.series for trend in own], values, table.options)
    runs = _runs_in_order(own)
    place_of = {key: place for place, key in enumerate(runs)}
    traces = []
    for (key, trend), look in zip(lines.items(), LOOKS, strict=False):
        places = np.array([place_of[run] for run in _run_keys(trend)])
        order = np.argsort(places)
        shown, deviations = axis.shown(trend.values)[order], axis.shown(trend.deviations)[order]
        at = places[order].tolist()
        traces.append(Trace(table.label(key), look, at, shown, deviations, axis.is_positive))
    return TrendPanel(
        name=name,
        title=title,
        axis=axis,
        x_label=counted(len(runs), "run"),
        ticks=[_tick(run, number) for number, run in enumerate(runs.values(), 1)],
        legend_title=table.heading(table.varying),
        traces=traces,
    )


def _run_keys(trend: Trend) -> list[RunKey]:
    seen: Counter[object] = Counter()
    keys = []
    for run in trend.runs:
        header = run.run_id, run.commit_sha, run.run_date
        seen[header] += 1
        keys.append((*header, seen[header]))
    return keys


def _runs_in_order(trends: Sequence[Trend]) -> dict[RunKey, RunHeader]:
    """All runs by date, but never against a trend's order: an old commit may be measured late."""
    found: dict[RunKey, tuple[float, RunHeader]] = {}
    for trend in sorted(trends, key=lambda trend: -len(trend.runs)):
        latest = -math.inf
        for key, run in zip(_run_keys(trend), trend.runs, strict=True):
            latest = max(latest, run.run_date.timestamp() if run.run_date else latest)
            latest, _ = found.setdefault(key, (latest, run))
    return {key: found[key][1] for key in sorted(found, key=lambda key: found[key][0])}


def _tick(run: RunHeader, number: int) -> str:
    date = run.run_date.date().isoformat() if run.run_date else ""
    return "\n".join(filter(None, [printable(run.short_sha), date])) or f"#{number}"


def _draw_band(axes: Axes, ruler: Ruler, trace: Trace) -> None:
    """Draws the noise band. A long history gets its outline: the same look in a smaller SVG."""
    count = len(trace.places)
    step = math.ceil(count / MOST_BAND_POINTS)
    starts = np.unique([*range(0, count, step), count - 1])
    axes.fill_between(
        np.array(trace.places)[starts],
        np.maximum(np.minimum.reduceat(trace.lows, starts), ruler.low),
        np.maximum.reduceat(trace.highs, starts),
        color=trace.look.colour,
        alpha=0.18,
        linewidth=0,
    )
