"""Two devices' outputs: each operator's errors against its tolerance."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ghbench.report.figures.panels import Panel, Trace
from ghbench.report.figures.style import INK, LOOKS, wrapped
from ghbench.report.figures.value_axis import ValueAxis

MOST_OPERATORS = 40
# No error and an infinite one have no place on a log axis, so they are drawn at its ends.
_LOWEST, _HIGHEST = 1e-4, 1e4
_KINDS = {"within tolerance": LOOKS[0], "beyond it": LOOKS[5]}


@dataclass(frozen=True)
class ErrorPanel(Panel):
    @property
    def size(self) -> tuple[float, float]:
        return 420.0, max(60.0, 16.0 * len(self.ticks))

    def _plot(self, axes: Axes) -> Sequence[Artist]:
        axes.set_xscale("log")
        axes.set_xlim(_LOWEST / 2, _HIGHEST * 2)
        axes.set_xticks(
            [_LOWEST, 0.01, 1, 100, _HIGHEST], ["≤ 0.0001", "0.01", "1", "100", "≥ 10,000"]
        )
        axes.minorticks_off()
        axes.set_xlabel(self.x_label)
        axes.set_yticks(range(len(self.ticks)), [wrapped(tick[:50], 400) for tick in self.ticks])
        axes.set_ylim(len(self.ticks) - 0.5, -0.5)
        axes.grid(axis="y")
        axes.axvline(1, color=INK, linestyle="--", linewidth=0.8)
        return [
            axes.scatter(
                t.values, t.places, 22, t.look.colour, marker=t.look.marker, alpha=0.7, lw=0
            )
            for t in self.traces
        ]


def error_panel(ratios: Mapping[str, Sequence[float]]) -> Panel:
    """The panel for `ratios`: by operator, each tensor's largest error over its tolerance."""
    worst = sorted(ratios, key=lambda operator: -max(ratios[operator]))[:MOST_OPERATORS]
    points = defaultdict(set)
    for place, operator in enumerate(worst):
        for ratio in ratios[operator]:
            shown = float(f"{np.clip(ratio, _LOWEST, _HIGHEST):.2g}")  # thousands would overlap
            points[list(_KINDS)[ratio > 1]].add((place, shown))
    traces = []
    for label in (label for label in _KINDS if points[label]):
        places, values = zip(*sorted(points[label]), strict=True)
        traces.append(Trace(label, _KINDS[label], places, np.array(values), np.zeros(len(values))))
    cut = f": the worst {len(worst)} of {len(ratios):,}" if len(ratios) > len(worst) else ""
    return ErrorPanel(
        name="errors",
        title=f"Error against tolerance, by operator{cut}",
        axis=ValueAxis("", "", divisor=1, log=True, reference=1),
        x_label="a tensor's largest error / its tolerance",
        ticks=worst,
        legend_title="",
        traces=traces,
    )
