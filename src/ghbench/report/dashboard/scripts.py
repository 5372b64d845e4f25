"""Data as classic scripts, which a page may load even from `file://`."""

import json
import math
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

_DIGITS = 6
# How many items of a list share a file. The browser's data.js has the same table.
_IN_A_FILE = {"events": 10, "places": 500, "runs/list": 250, "series/newest": 20}
ALL_DIGITS = 9  # for a number that another page shows too, and that must not be rounded twice


def script(name: str, content: object) -> dict[str, bytes]:
    """The file from which the browser's `load(name)` gets `content`."""
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    return {f"data/{name}.js": f'ghbenchData("{name}",{text});\n'.encode()}


def listed(name: str, items: Sequence[object]) -> dict[str, bytes]:
    """A long list in several files, so that one more item changes only the last."""
    size = _IN_A_FILE[name]
    parts = (script(f"{name}-{n}", items[n : n + size]) for n in range(0, len(items), size))
    return {path: content for part in parts for path, content in part.items()}


def rounded(value: float | None, digits: int = _DIGITS) -> float | None:
    return float(f"{value:.{digits}g}") if value is not None and math.isfinite(value) else None


def packed(values: Iterable[float], digits: int = _DIGITS) -> str:
    """The values as text for the browser's `unpack`, much shorter and quicker than a JSON list."""
    return " ".join(map(f"%.{digits}g".__mod__, values))


def packed_gaps(numbers: Iterable[int]) -> str:
    """The numbers as text: each one's distance from the one before, and how often that repeats."""
    gaps = groupby(after - before for before, after in pairwise([0, *numbers]))
    return " ".join(f"{gap} {len(list(same))}" for gap, same in gaps)
