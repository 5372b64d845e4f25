"""Panels on one sheet, as the bytes of a PNG or SVG file.

Each plot area has the size that its panel asked for, and the sheet grows around the texts.
So no label can squeeze a chart, or reach into the next.
"""

import io
import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ghbench.model.run import RunHeader
from ghbench.report.figures.options import FigureOptions
from ghbench.report.figures.panels import Panel
from ghbench.report.figures.style import POINTS_PER_INCH, house_style, text_height, wrapped

DPI = 144
MOST_PIXELS = 60e6
LONGEST_SIDE = 32_000
_PATH_LINE = re.compile(rb"(?m)^(L -?\d+\.\d)\d*( -?\d+\.\d)\d*(?= $)")

# In points.
PADDING = 12
WIDEST_SHEET = 1600
TITLE_SIZE = 13


class _Reach(NamedTuple):
    """How far a drawn panel reaches from the top left corner of its plot area."""

    left: float
    right: float
    up: float
    down: float


def sheet_title(run: RunHeader, options: FigureOptions) -> str:
    commit = f"commit {run.short_sha}{'+dirty' if run.dirty else ''}" if run.short_sha else ""
    return " · ".join(filter(None, [options.title, commit]))


def render(panels: Sequence[Panel], title: str, format: Literal["png", "svg"]) -> bytes:
    file = io.BytesIO()
    with house_style():
        figure = compose(panels, title)
        width, height = figure.get_size_inches()
        dpi = min(DPI, math.sqrt(MOST_PIXELS / width / height), LONGEST_SIDE / max(width, height))
        metadata = {"Software": None} if format == "png" else {"Date": None, "Creator": None}
        figure.savefig(file, format=format, dpi=dpi, metadata=metadata)
    content = file.getvalue()
    # A tenth of a point is fine enough for a line, and each deploy stores the plots anew.
    return _PATH_LINE.sub(rb"\1\2", content) if format == "svg" else content


def compose(panels: Sequence[Panel], title: str) -> Figure:
    """Lays one or more panels out in a grid. Call it inside `house_style`."""
    # While the figure is one point square, a share of it is a length in points.
    figure = Figure(figsize=(1 / POINTS_PER_INCH, 1 / POINTS_PER_INCH), dpi=DPI)
    FigureCanvasAgg(figure)
    all_axes = [figure.add_axes((0, 0, *panel.size)) for panel in panels]
    reaches = [_draw(panel, axes) for panel, axes in zip(panels, all_axes, strict=True)]

    widest = max(reach.left + reach.right for reach in reaches)
    count = max(1, min(math.ceil(math.sqrt(len(panels))), int(WIDEST_SHEET / widest)))
    columns = [reaches[start::count] for start in range(count)]
    rows = [reaches[start : start + count] for start in range(0, len(panels), count)]
    xs, width = _stack([(max(r.left for r in c), max(r.right for r in c)) for c in columns])
    ys, height = _stack([(max(r.up for r in row), max(r.down for r in row)) for row in rows])

    title = wrapped(title, width - 2 * PADDING, TITLE_SIZE)
    head = PADDING + text_height(title, TITLE_SIZE) if title else 0
    height += head
    figure.set_size_inches(width / POINTS_PER_INCH, height / POINTS_PER_INCH)
    for index, (panel, axes) in enumerate(zip(panels, all_axes, strict=True)):
        x, y = xs[index % count], height - head - ys[index // count]
        across, tall = panel.size
        axes.set_position((x / width, (y - tall) / height, across / width, tall / height))
    if title:
        figure.suptitle(title, y=1 - PADDING / height, fontsize=TITLE_SIZE)
    return figure


def _draw(panel: Panel, axes: Axes) -> _Reach:
    panel.draw(axes)
    area = axes.bbox
    whole = axes.get_tightbbox() or area
    pixels = area.x0 - whole.x0, whole.x1 - area.x0, whole.y1 - area.y1, area.y1 - whole.y0
    return _Reach(*(length * POINTS_PER_INCH / DPI for length in pixels))


def _stack(reaches: Sequence[Sequence[float]]) -> tuple[list[float], float]:
    """The places of corners that need this room before and after, and the length of it all."""
    places, length = [], 0.0
    for before, after in reaches:
        places.append(length + PADDING + before)
        length = places[-1] + after + PADDING
    return places, length
