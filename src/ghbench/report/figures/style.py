"""How figures look, and how much room a text takes. Lengths are in points."""

import functools
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

POINTS_PER_INCH = 72
FONT = "DejaVu Sans"
TEXT_SIZE = 9
VALUE_SIZE = 7.5
TITLE_SIZE = 11
LINE_HEIGHT = 1.3
INK = "#222222"


class Look(NamedTuple):
    colour: str
    hatch: str
    marker: str


# Okabe and Ito's colour-blind safe palette, with grey for its yellow, which vanishes on white.
# Hatches and markers tell the same apart without colour.
LOOKS = (
    Look("#0072B2", "", "o"),
    Look("#E69F00", "///", "s"),
    Look("#009E73", "\\\\\\", "^"),
    Look("#CC79A7", "xxx", "D"),
    Look("#56B4E9", "...", "v"),
    Look("#D55E00", "---", "P"),
    Look("#333333", "+++", "X"),
    Look("#999999", "|||", "*"),
)

_SETTINGS: dict[str, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#666666",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": TEXT_SIZE,
    # An SVG's viewer may lack the first font. The others are narrower, so the layout holds.
    "font.sans-serif": [FONT, "Helvetica", "Arial"],
    "grid.color": "#e4e4e4",
    "hatch.linewidth": 0.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "ghbench",
    "text.color": INK,
    "text.parse_math": False,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Applies our style to drawing and saving, and shuts out the machine's matplotlibrc."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


@functools.lru_cache(maxsize=4096)
def text_width(text: str, size: float = TEXT_SIZE) -> float:
    font = FontProperties(family=[FONT], size=size)
    lines = text.split("\n")
    width = max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines)
    # Fitting glyphs to pixels makes small text a little wider than its outline.
    return float(width) * 1.06


def text_height(text: str, size: float = TEXT_SIZE) -> float:
    return (text.count("\n") + 1) * size * LINE_HEIGHT


def printable(text: str) -> str:
    """The text without control characters, which SVG forbids."""
    return "".join(character if character.isprintable() else " " for character in text)


def wrapped(text: str, width: float, size: float = TEXT_SIZE) -> str:
    text = printable(text)
    lines, columns = text, len(text)
    while columns > 1 and (widest := text_width(lines, size)) > width:
        columns = max(1, min(columns - 1, int(columns * width / widest)))
        lines = "\n".join(textwrap.wrap(text, columns))
    return lines
