"""Where two texts or strings of bytes part, with a short diff from there."""

import difflib
import os
from itertools import islice, takewhile
from typing import NamedTuple

from ghbench.masking import Mask
from ghbench.outputs.tensor_files import Tensor

_BLOCK = 1 << 20
_BEFORE, _AFTER, _LONGEST_SECRET = 200, 2000, 4096  # bytes
_MOST_LINES, _LONGEST_LINE = 20, 400


class TextDifference(NamedTuple):
    place: str
    diff: str = ""


def text_difference(theirs: Tensor, ours: Tensor) -> TextDifference | None:
    sizes, files = [each.shape[-1] for each in (theirs, ours)], [theirs.open(), ours.open()]
    offset = lines = 0
    while offset < max(sizes):
        old, new = (f.read(min(_BLOCK, n - offset)) for f, n in zip(files, sizes, strict=True))
        if old != new:
            shared = bytes(
                a for a, _ in takewhile(lambda two: two[0] == two[1], zip(old, new, strict=False))
            )
            return _described(theirs, ours, offset + len(shared), lines + shared.count(b"\n") + 1)
        offset, lines = offset + len(old), lines + old.count(b"\n")
    return None


def _described(theirs: Tensor, ours: Tensor, offset: int, line: int) -> TextDifference:
    old, new = _around(theirs, offset), _around(ours, offset)
    if "\0" in "".join(old + new):
        return TextDifference(f"it first differs at byte {offset:,}")
    changes = (each for each in difflib.unified_diff(old, new, n=2) if not each.startswith("@@"))
    shown = (each.rstrip("\n")[:_LONGEST_LINE] for each in islice(changes, 2, 2 + _MOST_LINES))
    return TextDifference(f"it first differs in line {line:,}", "\n".join(shown))


def _around(text: Tensor, offset: int) -> list[str]:
    """The lines near that place. More is read than is shown, so that no secret is cut in half."""
    start, end = max(offset - _BEFORE, 0), min(offset + _AFTER, text.shape[-1])
    first, file = max(start - _LONGEST_SECRET, 0), text.open()
    file.seek(first, os.SEEK_CUR)
    wide = Mask()(file.read(min(end + _LONGEST_SECRET, text.shape[-1]) - first), keeps_length=True)
    lines = wide[start - first : end - first].decode(errors="replace").splitlines(keepends=True)
    whole = lines[:-1] if end < text.shape[-1] else lines
    return whole if sum(map(len, whole)) > offset - start else lines
