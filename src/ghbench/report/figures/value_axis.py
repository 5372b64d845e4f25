"""The axis of the measured values: its unit, scale, limits, ticks and reference line."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator
from numpy.typing import ArrayLike, NDArray

from ghbench.model.result import Series
from ghbench.model.units import RATIO, display_scale, format_number
from ghbench.report.figures.options import NEVER_NEGATIVE, FigureOptions
from ghbench.report.figures.style import INK, POINTS_PER_INCH, wrapped

Numbers = NDArray[np.float64]

LOG_SPAN = 50
MARGIN = 8.0
TICK_DISTANCE = 36


@dataclass(frozen=True)
class ValueAxis:
    """A value axis. Its numbers are in the shown unit: the stored one divided by `divisor`."""

    label: str
    direction: str
    divisor: float
    log: bool
    reference: float | None
    is_positive: bool = False

    @classmethod
    def choose(
        cls, series: Sequence[Series], values: Sequence[float], options: FigureOptions
    ) -> "ValueAxis":
        """Chooses the axis for the values of series that share a metric and a unit."""
        metric, unit = options.renamed(series[0].metric), series[0].unit
        positive = sorted(value for value in values if value > 0)
        far_apart = bool(positive) and positive[-1] > LOG_SPAN * positive[0]
        log = any(values) and (far_apart if options.log is None else options.log)
        typical = positive[len(positive) // 2] if log and positive else max(map(abs, values))
        divisor, shown = display_scale(typical, unit)
        reference = (
            1.0 if options.reference_line is None and unit == RATIO else options.reference_line
        )
        better = series[0].better if len({one.better for one in series}) == 1 else None
        return cls(
            label=f"{metric} ({'×' if unit == RATIO else shown})" if shown else metric,
            direction=f"{better} is better" if better else "",
            divisor=divisor,
            log=log,
            reference=None if reference is None else reference / divisor,
            is_positive=min(values) >= 0 and (log or unit in NEVER_NEGATIVE),
        )

    def shown(self, numbers: Sequence[float | None]) -> Numbers:
        """The numbers in the shown unit, with NaN for an absent one."""
        return np.array(numbers, dtype=np.float64) / self.divisor


class Ruler:
    """A value axis on its Axes. It converts between values and distances in points."""

    def __init__(self, axes: Axes, spec: ValueAxis, values: Numbers, *, upright: bool = True):
        self._axes, self._spec, self._upright = axes, spec, upright
        self._axis = axes.yaxis if upright else axes.xaxis
        self.length = plot_area(axes)[upright]
        self._marks = values[~np.isnan(values)]
        if spec.reference is not None:
            self._marks = np.append(self._marks, spec.reference)
        self.has_zero = not spec.log or bool(self._marks.min() <= 0)
        self._smallest = float(np.abs(self._marks[self._marks != 0]).min(initial=math.inf))
        set_scale = axes.set_yscale if upright else axes.set_xscale
        if not self.has_zero:
            set_scale("log")
        elif spec.log:
            # Linear around zero, so that zero and negative values keep a place.
            set_scale("symlog", linthresh=10.0 ** math.floor(math.log10(self._smallest)))
        self.low, self.high = 0.0, 1.0

    def fit(
        self, lows: Numbers, highs: Numbers, *, room: tuple[float, float] = (MARGIN, MARGIN)
    ) -> None:
        """Sets limits that hold these ends with `room` below and above, and draws the axis."""
        ends = np.concatenate([lows, highs, self._marks])
        if not self.has_zero:
            # An error bar that nears zero would stretch a log axis without end. It is cut off.
            ends = ends[ends >= self._smallest / 10]
        low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
        if math.isclose(low, high):
            low, high = (low - abs(low) / 20, high + abs(high) / 20) if low else (0, 1)
        start, stop = self._straight([low, high])
        per_point = (stop - start) / max(self.length - sum(room), self.length / 4)
        limits = np.array([start - room[0] * per_point, stop + room[1] * per_point])
        self.low, self.high = self._axis.get_transform().inverted().transform(limits)
        self._draw()

    def distance(self, value: float) -> float:
        """How far a value lies from the start of the axis."""
        start, here, stop = self._straight([self.low, value, self.high])
        return float(self.length * (here - start) / (stop - start))

    def _straight(self, values: ArrayLike) -> Numbers:
        return np.asarray(self._axis.get_transform().transform(np.asarray(values, dtype=float)))

    def _draw(self) -> None:
        axes, spec = self._axes, self._spec
        ticks = self._ticks()
        self._axis.set_ticks(ticks, [format_number(tick, 12) for tick in ticks])
        self._axis.set_minor_locator(NullLocator())
        self._axis.grid(True)
        (axes.set_ylim if self._upright else axes.set_xlim)(self.low, self.high)
        notes = ", ".join(filter(None, ["log scale" if spec.log else "", spec.direction]))
        self._axis.set_label_text(f"{wrapped(spec.label, self.length)}\n{notes}".strip())
        if spec.reference is not None:
            line = axes.axhline if self._upright else axes.axvline
            line(spec.reference, color=INK, linestyle="--", linewidth=0.8, gid="reference")

    def _ticks(self) -> list[float]:
        most = max(3, int(self.length / TICK_DISTANCE / (1 if self._upright else 2)))
        if self._spec.log:
            for multiples in ((1,), (1, 2, 5)):
                ticks = self._round_numbers(multiples)
                # Three decades, since thinning out 1, 2, 5 gives an odd row such as 2, 10, 50.
                if len(ticks) >= (3 if multiples == (1,) else 4):
                    stride = math.ceil(len(ticks) / (most + 2))
                    anchor = ticks.index(0) if 0 in ticks else 0
                    return ticks[anchor % stride :: stride]
        locator = MaxNLocator(most, steps=[1, 2, 5, 10], min_n_ticks=3)
        even = locator.tick_values(self.low, self.high)
        noise = (self.high - self.low) * 1e-9
        return [0 if abs(tick) < noise else tick for tick in even if self.low <= tick <= self.high]

    def _round_numbers(self, multiples: Sequence[int]) -> list[float]:
        first = math.floor(math.log10(self._smallest if self.has_zero else self.low))
        last = math.ceil(math.log10(max(abs(self.low), abs(self.high))))
        sizes = [step * 10.0**power for power in range(first, last + 1) for step in multiples]
        signed = sorted([0.0, *sizes, *(-size for size in sizes)])
        return [number for number in signed if self.low <= number <= self.high]


def plot_area(axes: Axes) -> tuple[float, float]:
    """The width and height of the Axes in points."""
    scale = POINTS_PER_INCH / axes.figure.dpi
    return float(axes.bbox.width * scale), float(axes.bbox.height * scale)
