"""The options of every command that draws."""

import math
from dataclasses import dataclass
from typing import Literal

from ghbench.commands.declaration import assignment, option
from ghbench.report.figures.options import FigureOptions


def finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"'{text}' is not a finite number")
    return number


@dataclass(frozen=True, kw_only=True)
class DrawingOptions:
    x: str | None = option(
        "What goes along the x axis: a param, benchmark, testbed or suite.", metavar="NAME"
    )
    hue: str | None = option(
        "What the colours stand for: a param, benchmark, testbed or suite.", metavar="NAME"
    )
    metric: tuple[str, ...] = option(
        "A metric to draw, or a glob. By default, all of them.", (), metavar="NAME"
    )
    kind: Literal["auto", "bars", "lines", "frontier"] = option(
        "auto draws lines over a numeric param with three or more values, and otherwise bars. "
        "frontier is a serving run's throughput per user against its total.",
        "auto",
    )
    log: bool | None = option(
        "Whether the value axis is logarithmic. By default it is where values lie far apart."
    )
    reference_line: float | None = option(
        "Draws a dashed line at this value, in s for times and B for sizes. Ratios get one at 1.",
        metavar="NUMBER",
        parse=finite,
    )
    title: str | None = option("The title, to which the measured commit is added.", metavar="TEXT")
    label: tuple[tuple[str, str], ...] = option(
        "Renames a benchmark, metric, param or param value. Values are drawn in this order.",
        (),
        metavar="OLD=NEW",
        parse=assignment,
    )

    @property
    def figures(self) -> FigureOptions:
        return FigureOptions(
            x=self.x,
            hue=self.hue,
            metrics=self.metric,
            kind=self.kind,
            log=self.log,
            reference=self.reference_line,
            title=self.title,
            labels=dict(self.label),
        )
