"""Lines over the values of a param."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from ghbench.report.figures.panels import Panel, Trace
from ghbench.report.figures.style import text_width, wrapped
from ghbench.report.figures.value_axis import Numbers, Ruler, plot_area

# In points.
SIZE = (400.0, 230.0)
LONGEST_TICK = 90
TICK_GAP = 10

MOST_MARKERS = 60


@dataclass(frozen=True)
class LinePanel(Panel):
    # Each tick's number. None: the ticks are names, evenly spaced.
    numbers: Sequence[float] | None

    @property
    def size(self) -> tuple[float, float]:
        if self.numbers:
            return SIZE
        # No name may be left out, since its neighbours do not imply it.
        widest = max(text_width(wrapped(tick, LONGEST_TICK)) for tick in self.ticks)
        return max(SIZE[0], (widest + TICK_GAP + 1) * len(self.ticks)), SIZE[1]

    def _plot(self, axes: Axes) -> Sequence[Artist]:
        xs = np.array(self.numbers or range(len(self.ticks)), dtype=np.float64)
        if not self.numbers:
            axes.set_xlim(-0.5, len(xs) - 0.5)
        elif _multiplies(self.numbers):
            axes.set_xscale("log", base=2)
            axes.xaxis.set_minor_locator(NullLocator())
        values, lows, highs = self._extents()
        ruler = Ruler(axes, self.axis, values)
        ruler.fit(lows, highs)
        for trace in self.traces:
            draw_whiskers(axes, ruler, trace, xs[list(trace.places)])
        handles = [draw_line(axes, trace, xs[list(trace.places)]) for trace in self.traces]
        # A param's value keeps its place on the axis even where every result is absent.
        axes.update_datalim([(x, ruler.high) for x in xs], updatey=False)
        axes.autoscale_view(scaley=False)
        self._draw_ticks(axes, xs)
        return handles

    def _draw_ticks(self, axes: Axes, xs: Numbers) -> None:
        """Draws a tick for each value that has room."""
        width, _ = plot_area(axes)
        start, stop, *straight = axes.xaxis.get_transform().transform(
            np.array([*axes.get_xlim(), *xs])
        )
        kept, taken = {}, -math.inf
        for x, at, tick in sorted(zip(xs, straight, self.ticks, strict=True)):
            label = wrapped(tick, LONGEST_TICK)
            centre, half = width * (at - start) / (stop - start), text_width(label) / 2
            if centre - half >= taken:
                kept[x], taken = label, centre + half + TICK_GAP
        axes.set_xticks(list(kept), list(kept.values()))
        axes.set_xlabel(wrapped(self.x_label, width))


def draw_line(axes: Axes, trace: Trace, xs: Numbers, in_given_order: bool = False) -> Line2D:
    order = np.arange(len(xs)) if in_given_order else np.argsort(xs)
    sparse = len(xs) <= MOST_MARKERS
    (line,) = axes.plot(
        xs[order],
        trace.values[order],
        color=trace.look.colour,
        linewidth=1.5 if sparse else 0.9,
        marker=trace.look.marker,
        markersize=4.5,
        markevery=None if sparse else len(xs) // 12,
    )
    return line


def draw_whiskers(axes: Axes, ruler: Ruler, trace: Trace, xs: Numbers) -> None:
    noisy = ~np.isnan(trace.values) & (trace.deviations > 0)
    lows = np.maximum(trace.lows[noisy], ruler.low)
    axes.vlines(xs[noisy], lows, trace.highs[noisy], color=trace.look.colour, linewidth=1)


def _multiplies(numbers: Sequence[float]) -> bool:
    """Whether the steps are factors (1, 2, 4, 8) rather than sums (10, 20, 30)."""
    if len(numbers) < 3 or min(numbers) <= 0:
        return False
    steps = list(pairwise(sorted(numbers)))
    factors = [math.log(after / before) for before, after in steps]
    return _unevenness(factors) < _unevenness([after - before for before, after in steps])


def _unevenness(steps: Sequence[float]) -> float:
    return statistics.pstdev(steps) / statistics.fmean(steps)
