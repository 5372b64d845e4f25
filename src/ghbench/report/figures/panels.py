"""A panel: one chart, with its title and legend."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ghbench.model.base import slug
from ghbench.report.figures.options import SKEWED
from ghbench.report.figures.style import (
    POINTS_PER_INCH,
    TEXT_SIZE,
    TITLE_SIZE,
    Look,
    text_width,
    wrapped,
)
from ghbench.report.figures.value_axis import Numbers, ValueAxis, plot_area

LEGEND_KEY_WIDTH = 4.5 * TEXT_SIZE


@dataclass(frozen=True)
class Trace:
    """The bars or points of one colour. The arrays run in parallel, with NaN where absent."""

    label: str
    look: Look
    # Indexes into the panel's ticks.
    places: Sequence[int]
    values: Numbers
    deviations: Numbers
    # Whether no value can be below zero, so that an error bar must not point there.
    is_positive: bool = False

    @property
    def lows(self) -> Numbers:
        is_skewed = self.is_positive & (self.values > 0) & (self.deviations > SKEWED * self.values)
        return self.values - np.where(is_skewed, 0, np.nan_to_num(self.deviations))

    @property
    def highs(self) -> Numbers:
        return self.values + np.nan_to_num(self.deviations)


@dataclass(frozen=True)
class Panel(ABC):
    name: str
    title: str
    axis: ValueAxis
    x_label: str
    ticks: Sequence[str]
    legend_title: str
    traces: Sequence[Trace]

    @property
    @abstractmethod
    def size(self) -> tuple[float, float]:
        """The plot area that it needs, in points. Titles and labels lie outside it."""

    @abstractmethod
    def _plot(self, axes: Axes) -> Sequence[Artist]:
        """Draws the data, and returns each trace's key for the legend."""

    def draw(self, axes: Axes) -> None:
        """Draws the panel, fitting texts to the Axes' present size. Call it in `house_style`."""
        handles = self._plot(axes)
        width, _ = plot_area(axes)
        has_legend = any(trace.label for trace in self.traces)
        pad = 8 + (self._draw_legend(axes, handles, width) if has_legend else 0)
        title = wrapped(self.title, width, TITLE_SIZE)
        axes.set_title(title, loc="left", y=1, pad=pad, fontsize=TITLE_SIZE)

    def _draw_legend(self, axes: Axes, handles: Sequence[Artist], width: float) -> float:
        """Draws the legend above the plot area, and returns its height."""
        labels = [wrapped(trace.label, width - LEGEND_KEY_WIDTH) for trace in self.traces]
        column = max(map(text_width, labels)) + LEGEND_KEY_WIDTH
        legend = axes.legend(
            handles,
            # Some releases of matplotlib drop an entry whose label starts with an underscore.
            ["entry"] * len(labels),
            title=wrapped(self.legend_title, width),
            ncols=max(1, int(width / column)),
            loc="lower left",
            bbox_to_anchor=(0, 1),
            alignment="left",
            borderaxespad=0,
            columnspacing=1.4,
            frameon=False,
        )
        legend.get_title().set_color("#666666")
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
        return legend.get_window_extent().height * POINTS_PER_INCH / axes.figure.dpi

    def _extents(self) -> tuple[Numbers, Numbers, Numbers]:
        """The values of all traces, with their low and high ends."""
        return (
            np.concatenate([trace.values for trace in self.traces]),
            np.concatenate([trace.lows for trace in self.traces]),
            np.concatenate([trace.highs for trace in self.traces]),
        )


def panel_name(*identity: object) -> str:
    return slug(json.dumps(identity, ensure_ascii=False))
