"""Curves that the two sides of a paired run drew, such as their losses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ghbench.model.outputs import Curves, OutputFinding
from ghbench.model.run import Run
from ghbench.report.figures.lines import SIZE, draw_line
from ghbench.report.figures.panels import Panel, Trace, panel_name
from ghbench.report.figures.style import INK, LOOKS
from ghbench.report.figures.value_axis import Ruler, ValueAxis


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
        return [draw_line(axes, trace, xs[list(trace.places)]) for trace in self.traces]


def curve_panels(run: Run) -> list[Panel]:
    drawn = ((each, each.curves) for each in run.outputs if each.curves)
    return [_sequence(o, c) for o, c in drawn if {*c.base, *c.head} != {None}]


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
