"""Finds the table in delimited text: its delimiter, its header and its rows."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, field

from ghbench.errors import BadInput
from ghbench.readers.cells import is_absent, quantity

Row = tuple[int, list[str]]

_SNIFFED_CHARACTERS = 64_000
# As numpy.savetxt writes it: a comment of bare names, and right below it a row of numbers.
_NAME = r"[^\W\d][\w./-]*(?: ?[(\[][^,;\t\n]+[)\]])?"
_COMMENTED_HEADER = re.compile(
    rf"\A(?:#.*\n)*?# ?(?={_NAME}(?:[,;\t] *{_NAME})+\s*\n *[-+]?[\d.]+(?:e[-+]\d+)?[,;\t])"
)
_FORMULA_GUARD = re.compile(r"^'(?=[-=+@])")


@dataclass
class Grid:
    header: list[str]
    rows: list[Row]
    counts: str = "line"  # what the rows' numbers count
    index: list[str] = field(default_factory=list)  # the cells of an unnamed first column


def has_commented_header(text: str) -> bool:
    return bool(_COMMENTED_HEADER.match(text[:_SNIFFED_CHARACTERS]))


def _rows(text: str, delimiter: str, *, strict: bool) -> list[Row]:
    if comments := _COMMENTED_HEADER.match(text[:_SNIFFED_CHARACTERS]):
        text = "\n" * comments[0].count("\n") + text[comments.end() :]
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            cells = [_FORMULA_GUARD.sub("", cell.strip()) for cell in cells]
            if any(cells) and not cells[0].startswith("# "):
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        if strict:
            raise BadInput(f"line {reader.line_num}: {error}. Is a quote left open?") from None
    return rows


def _holds_numbers(cells: list[str]) -> bool:
    return any(map(quantity, cells))


def _header_index(rows: list[Row]) -> int | None:
    """The index of the header: the first row with a word for each column that the data fills."""
    widths = Counter(len(cells) for _, cells in rows[:200] if _holds_numbers(cells))
    if not widths or (width := widths.most_common(1)[0][0]) < 2:
        return None
    fullest = max(sum(map(bool, cells)) for _, cells in rows[:200] if len(cells) == width)
    for index, (_, cells) in enumerate(rows[:50]):
        words = [cell for cell in cells if cell and not is_absent(cell) and not quantity(cell)]
        # pandas leaves its index column unnamed.
        if len(words) >= max(2, fullest - (not cells[0])):
            return index
    return None


def find_delimiter(text: str) -> str | None:
    # Commas come last, since they also occur inside the numbers of the other two.
    for delimiter in "\t;,":
        rows = _rows(text[:_SNIFFED_CHARACTERS], delimiter, strict=False)
        if _header_index(rows) is not None:
            return delimiter
    return None


def parse_grid(text: str) -> Grid:
    delimiter = find_delimiter(text)
    rows = _rows(text, delimiter, strict=True) if delimiter else []
    if (start := _header_index(rows)) is None:
        raise BadInput(
            "no table found. It needs a header that names every column, then rows with numbers, "
            "separated by commas, semicolons or tabs"
        )
    header = rows[start][1]
    named = [index for index, name in enumerate(header) if name]
    body, labels = [], []
    for line, cells in rows[start + 1 :]:
        is_note = len(cells) == 1 and (" " in cells[0] or not re.search(r"\w", cells[0]))
        if cells == header or is_note:  # a script that appends writes its header again
            continue
        if any(cells[named[-1] + 1 :]):
            raise BadInput(
                f"line {line} has more cells than the header's {named[-1] + 1}. "
                f"Put quotes around a value that holds {delimiter!r}"
            )
        if len(cells) <= named[-1]:
            if line == rows[-1][0] and not text.endswith(("\n", "\r")):
                raise BadInput(
                    f"line {line} has {len(cells)} of the header's {named[-1] + 1} cells. "
                    "The file may be cut off; a cell with no value still needs its delimiter"
                )
            if not (_holds_numbers(cells) or any(map(is_absent, cells[1:]))):
                raise BadInput(
                    f"line {line} is no row of the table above it. Give each table its own file"
                )
            cells = cells + [""] * len(header)
        body.append((line, [cells[index] for index in named]))
        labels += [] if header[0] else cells[:1]
    return Grid([header[index] for index in named], body, index=labels)
