"""Grouped bars with error bars and value labels, upright or on their side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from ghbench.model.units import format_number
from ghbench.report.figures.panels import Panel, Trace
from ghbench.report.figures.style import INK, VALUE_SIZE, text_height, text_width, wrapped
from ghbench.report.figures.value_axis import MARGIN, Numbers, Ruler, plot_area

# In points.
NARROWEST, WIDEST, HEIGHT = 320, 900, 230
SIDEWAYS_WIDTH, SIDEWAYS_LEAST_HEIGHT = 420, 50
THINNEST_BAR, THICKEST_BAR = 13, 60
LONGEST_UPRIGHT_NAME, LONGEST_NAME = 130, 380
LABEL_GAP = 3

MOST_UPRIGHT_GROUPS = 16
# The share of a group's room that its bars fill.
FILL = 0.82


@dataclass(frozen=True)
class BarPanel(Panel):
    @property
    def size(self) -> tuple[float, float]:
        groups = len(self.ticks)
        if self._upright:
            beside_each_other = (self._widest_value + 2) * self._lanes / FILL
            group = max(self._least_upright_group, beside_each_other)
            return min(WIDEST, max(NARROWEST, group * groups)), HEIGHT
        row = max(THINNEST_BAR * self._lanes / FILL, max(map(text_height, self._names)) + 4)
        return SIDEWAYS_WIDTH, max(SIDEWAYS_LEAST_HEIGHT, row * groups)

    @cached_property
    def _names(self) -> list[str]:
        return [wrapped(tick, LONGEST_NAME) for tick in self.ticks]

    @cached_property
    def _lanes(self) -> int:
        """The number of lanes in a group: one for each trace, unless no group has two bars."""
        places = [place for trace in self.traces for place in trace.places]
        return len(self.traces) if len(set(places)) < len(places) else 1

    @cached_property
    def _widest_value(self) -> float:
        values, _, _ = self._extents()
        return max(text_width(_text(value), VALUE_SIZE) for value in values[~np.isnan(values)])

    @cached_property
    def _least_upright_group(self) -> float:
        return max(THINNEST_BAR * self._lanes / FILL, max(map(text_width, self._names)) + 8)

    @cached_property
    def _upright(self) -> bool:
        return (
            len(self.ticks) <= MOST_UPRIGHT_GROUPS
            and max(map(text_width, self._names)) <= LONGEST_UPRIGHT_NAME
            and self._least_upright_group * len(self.ticks) <= WIDEST
        )

    def _plot(self, axes: Axes) -> Sequence[Artist]:
        group = self._draw_names(axes)
        thickness = min(FILL / self._lanes, THICKEST_BAR / group)
        turned = self._upright and self._widest_value + 1 > thickness * group
        lengthwise = turned or not self._upright
        reach = LABEL_GAP + (self._widest_value if lengthwise else text_height("0", VALUE_SIZE))
        ruler = self._draw_ruler(axes, reach)
        for index, trace in enumerate(self.traces):
            lane = index % self._lanes - (self._lanes - 1) / 2
            centres = np.array(trace.places) + lane * thickness
            self._draw_bars(axes, ruler, trace, centres, thickness)
            for centre, value, low, high in zip(
                centres, trace.values, trace.lows, trace.highs, strict=True
            ):
                if not math.isnan(value):
                    end = self._past_reference(ruler, low if value < 0 else high, reach)
                    self._draw_value(axes, value, centre, end, turned)
        return [Patch(**_paint(trace)) for trace in self.traces]

    def _draw_names(self, axes: Axes) -> float:
        """Draws the groups' names, and returns the room of one group, in points."""
        count = len(self.ticks)
        width, height = plot_area(axes)
        axis, length = (axes.xaxis, width) if self._upright else (axes.yaxis, height)
        axis.set_ticks(range(count), self._names)
        axis.set_tick_params(length=0, pad=5)
        axis.set_label_text(wrapped(self.x_label, max(length, LONGEST_UPRIGHT_NAME)))
        if self._upright:
            axes.set_xlim(-0.5, count - 0.5)
        else:
            axes.set_ylim(count - 0.5, -0.5)
        return length / count

    def _draw_ruler(self, axes: Axes, reach: float) -> Ruler:
        values, lows, highs = self._extents()
        ruler = Ruler(axes, self.axis, values, upright=self._upright)
        if not ruler.has_zero:
            # Bars rise from the axis' end, so the shortest needs room to show.
            below = ruler.length / 10
        elif np.nanmin(values) < 0:
            below = reach + MARGIN
        else:
            below = MARGIN if min(np.nanmin(lows), self.axis.reference or 0) < 0 else 0
        ruler.fit(np.append(lows, 0), highs, room=(below, reach + MARGIN))
        return ruler

    def _draw_bars(
        self, axes: Axes, ruler: Ruler, trace: Trace, centres: Numbers, thickness: float
    ) -> None:
        present = ~np.isnan(trace.values)
        base = 0 if ruler.has_zero else ruler.low
        bar = axes.bar if self._upright else axes.barh
        bar(centres[present], trace.values[present] - base, thickness, base, **_paint(trace))
        noisy = present & (trace.deviations > 0)
        lows, highs, centres = trace.lows[noisy], trace.highs[noisy], centres[noisy]
        whiskers = axes.vlines if self._upright else axes.hlines
        whiskers(centres, np.maximum(lows, ruler.low), highs, color=INK, linewidth=0.8)
        # A whisker that the axis cuts off has no cap there.
        ends = np.concatenate([lows, highs])
        caps = np.tile(centres, 2)[ends > ruler.low], ends[ends > ruler.low]
        x, y, marker = (*caps, "_") if self._upright else (caps[1], caps[0], "|")
        axes.plot(x, y, marker, color=INK, markersize=5, markeredgewidth=0.8)

    def _past_reference(self, ruler: Ruler, end: float, reach: float) -> float:
        """Where a label starts, so that the reference line does not strike it through."""
        if self.axis.reference is None:
            return end
        ahead = ruler.distance(self.axis.reference) - ruler.distance(end)
        return self.axis.reference if 0 < (-ahead if end < 0 else ahead) < reach + 1 else end

    def _draw_value(
        self, axes: Axes, value: float, centre: float, end: float, turned: bool
    ) -> None:
        gap = -LABEL_GAP if value < 0 else LABEL_GAP
        if self._upright and not turned:
            across, up = "center", "top" if value < 0 else "bottom"
        else:
            across, up = "right" if value < 0 else "left", "center"
        axes.annotate(
            _text(value),
            (centre, end) if self._upright else (end, centre),
            (0, gap) if self._upright else (gap, 0),
            textcoords="offset points",
            horizontalalignment=across,
            verticalalignment=up,
            rotation=90 if turned else 0,
            rotation_mode="anchor",
            fontsize=VALUE_SIZE,
            annotation_clip=False,
        )


def _text(value: float) -> str:
    return format_number(value, 3)


def _paint(trace: Trace) -> dict[str, Any]:
    look = trace.look
    return {"facecolor": look.colour, "hatch": look.hatch, "edgecolor": "white", "linewidth": 0}
