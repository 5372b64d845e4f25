"""Values in the order in which they were measured: a calibration's launches."""

import statistics
from collections.abc import Sequence

import numpy as np

from ghbench.report.figures.panels import Panel, Trace
from ghbench.report.figures.style import LOOKS
from ghbench.report.figures.trends import TrendPanel
from ghbench.report.figures.value_axis import ValueAxis
from ghbench.schedule.forecast import Calibrated

_MOST_PANELS = 8


def launch_panels(series: Sequence[Calibrated]) -> list[Panel]:
    """A panel for each of the noisiest series."""
    return [_panel(each) for each in sorted(series, key=lambda each: -each.noise)[:_MOST_PANELS]]


def _panel(series: Calibrated) -> Panel:
    count, median = len(series.values), statistics.median(series.values)
    changes = 100 * (np.array(series.values) / median - 1)
    direction = f"{series.better} is better" if series.better else ""
    return TrendPanel(
        name="launches",
        title=f"{series.label}: {series.noise:.1%} noise, {series.kind}",
        axis=ValueAxis("% from the median", direction, divisor=1, log=False, reference=0),
        x_label="launch",
        ticks=[str(number + 1) for number in range(count)],
        legend_title="",
        traces=[Trace("", LOOKS[0], range(count), changes, np.zeros(count))],
    )
