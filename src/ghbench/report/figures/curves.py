"""What lies behind a series or an output: a sequence's steps, or the loads of a capacity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ghbench.model.capacity import CapacityRecord, Limit
from ghbench.model.outputs import Curves, OutputFinding
from ghbench.model.result import Series
from ghbench.model.run import Run
from ghbench.report.figures.lines import SIZE, draw_line
from ghbench.report.figures.options import FigureOptions
from ghbench.report.figures.panels import Panel, Trace, panel_name
from ghbench.report.figures.style import INK, LOOKS
from ghbench.report.figures.value_axis import Numbers, Ruler, ValueAxis


@dataclass(frozen=True)
class CurvePanel(Panel):
    xs: Sequence[float]  # what a trace's places stand for
    marked: float | None

    @property
    def size(self) -> tuple[float, float]:
        return SIZE

    def _plot(self, axes: Axes) -> Sequence[Artist]:
        values, lows, highs = self._extents()
        Ruler(axes, self.axis, values).fit(lows, highs)
        axes.set_xlabel(self.x_label)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=all(x % 1 == 0 for x in self.xs)))
        if self.marked is not None:
            axes.axvline(self.marked, color=INK, linestyle="--", linewidth=0.8)
        xs = np.array(self.xs, dtype=np.float64)
        return [self._draw(axes, trace, xs[list(trace.places)]) for trace in self.traces]

    def _draw(self, axes: Axes, trace: Trace, xs: Numbers) -> Artist:
        return draw_line(axes, trace, xs)


def curve_panels(run: Run) -> list[Panel]:
    drawn = ((each, each.curves) for each in run.outputs if each.curves)
    panels = [_sequence(o, c) for o, c in drawn if {*c.base, *c.head} != {None}]
    records = ((case.name, case.capacity) for case in run.cases if case.capacity)
    loads = (_loads(name, own, limit) for name, own in records for limit in own.limits)
    return panels + [panel for panel in loads if panel]


@dataclass(frozen=True)
class LoadPanel(CurvePanel):
    def _draw(self, axes: Axes, trace: Trace, xs: Numbers) -> Artist:
        is_known, look = ~np.isnan(trace.values), trace.look
        top = [0.98] * int((~is_known).sum())  # a failure has no value
        axes.scatter(
            xs[~is_known], top, 24, look.colour, marker="x", transform=axes.get_xaxis_transform()
        )
        return axes.scatter(xs, trace.values, 22, look.colour, marker=look.marker, alpha=0.7, lw=0)


def _loads(case: str, record: CapacityRecord, limit: Limit) -> Panel | None:
    probes = [(each.side, probe) for each in record.searches for probe in each.probes]
    values = [probe.values.get(limit.metric) for _, probe in probes]
    if not (known := [value for value in values if value is not None]):
        return None
    series = Series(benchmark=case, metric=limit.metric, unit=limit.unit)
    is_log = 0 < 10 * min(known) < max(known)
    axis = ValueAxis.choose([series], known, FigureOptions(reference_line=limit.bound, log=is_log))
    traces = []
    for side, look in zip(("base", "head"), LOOKS, strict=False):
        if places := [n for n, (own, _) in enumerate(probes) if own == side]:
            shown = axis.shown([values[place] for place in places])
            traces.append(Trace(side, look, places, shown, np.zeros(len(places))))
    return LoadPanel(
        name=panel_name("capacity", case, limit.metric, limit.is_ceiling),
        title=f"{case}: {limit.metric} against the load, with its limit",
        axis=axis,
        x_label="load" + " (× marks a failure)" * (None in values),
        ticks=[],
        legend_title="",
        traces=traces,
        xs=[probe.load for _, probe in probes],
        marked=None,
    )


def _sequence(output: OutputFinding, curves: Curves) -> Panel:
    places, name = range(len(curves.steps)), output.label + output.part
    sides = {"base": curves.base, "head": curves.head}
    return CurvePanel(
        name=panel_name("output", output.case, name),
        title=f"{output.case}: {name} parts at step {output.step:,}",
        axis=ValueAxis(name if curves.of == "value" else curves.of, "", 1, False, None),
        x_label="step",
        ticks=[],
        legend_title="",
        traces=[
            Trace(side, look, places, np.array(values, dtype=np.float64), np.zeros(len(places)))
            for (side, values), look in zip(sides.items(), LOOKS, strict=False)
        ],
        xs=curves.steps,
        marked=output.step,
    )
