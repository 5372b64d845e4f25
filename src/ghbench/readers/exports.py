"""The CSV and Markdown that a tool writes beside its JSON, as records, also from within a log."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from ghbench.errors import BadInput
from ghbench.readers.cells import decimal_mark, quantity, to_float
from ghbench.readers.headings import snake_case
from ghbench.readers.logs import clean
from ghbench.readers.source import Record, Source

_FEWEST_CELLS = 5
_BETWEEN_CELLS = re.compile(r"(?<=\s)\|(?=\s)")  # a bare one may be part of a pattern
_RULE = re.compile(r"\|[-:| ]+\s*$")
# Consoles on Windows garble the ±.
_MEAN = re.compile(r"(\d+(?:\.\d+)?)(?:\s*[^\d\s.,]+\s*(\d+(?:\.\d+)?))?")


def _likely_headers(source: Source, marker: str) -> list[str]:
    """The first lines, and those around the first marker, so that a long log costs little."""
    at = max(source.text.find(marker), 0)
    parts = source.text[:2000], source.text[max(at - 2000, 0) : at + 4000]
    return [line for part in parts for line in clean(part).split("\n")]


@dataclass(frozen=True)
class CsvExport:
    columns: tuple[str, ...]  # that every version has, the rarest word first
    numeric: str  # a pattern for the columns that a spreadsheet may have formatted
    allowed: str = ".*"  # a table with other columns is the user's own

    def is_in(self, source: Source) -> bool:
        return any(map(self._header, _likely_headers(source, self.columns[0])))

    def records(self, source: Source) -> list[Record]:
        """The rows without their empty cells. Those that are not `numeric` stay text."""
        lines = source.clean_text.split("\n")
        starts = [index for index, line in enumerate(lines) if self._header(line)]
        rows = [row for span in pairwise([*starts, len(lines)]) for row in self._rows(lines, *span)]
        is_numeric = re.compile(self.numeric).fullmatch
        numbers = [
            (line, row, title, found.digits)
            for line, row in rows
            for title, cell in row.items()
            if is_numeric(title) and (found := quantity(cell)) and not found.unit
        ]
        mark = decimal_mark(((each[0], each[3]) for each in numbers), source.options.decimal)
        for _, row, title, digits in numbers:
            row[title] = to_float(digits, mark)
        return [row for _, row in rows]

    def _header(self, line: str) -> tuple[list[str], str] | None:
        """The titles and their delimiter, if the line is this tool's header."""
        if snake_case(self.columns[0]) not in line.lower().replace(" ", "_"):
            return None
        delimiter = max(",;\t", key=line.count)
        written = [title.strip().strip('"').strip() for title in line.split(delimiter)]
        for titles in (written, *(list(map(plain, written)) for plain in (str.lower, snake_case))):
            others = set(titles) - {"", *self.columns}
            is_whole = len(titles) > 1 and set(self.columns) <= set(titles)
            if is_whole and all(re.fullmatch(self.allowed, title) for title in others):
                return titles, delimiter
        return None

    def _rows(self, lines: list[str], start: int, end: int) -> Iterator[tuple[int, Record]]:
        titles, delimiter = self._header(lines[start]) or ([], ",")
        body = (f"{line}\n" for line in lines[start + 1 : end])
        reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
        try:
            found = [(start + 1 + reader.line_num, list(map(str.strip, row))) for row in reader]
        except csv.Error as error:
            raise BadInput(f"line {start + 1 + reader.line_num}: {error}") from None
        for line, cells in (each for each in found if any(each[1])):
            # The row of a failed benchmark may stop short. A line of the log has few commas.
            text, is_row = lines[line - 1], len(cells) >= min(len(titles), _FEWEST_CELLS)
            is_short = len(cells) < len(titles) or text.count('"') % 2
            if (line == len(lines) and is_short) or (text.startswith('"') and not is_row):
                raise BadInput(f"line {line} is cut off. Check that the program ran to its end")
            if any(cells[len(titles) :]):
                raise BadInput(f"line {line} has more cells than the header's {len(titles)}")
            if is_row:
                yield line, {k: cell for k, cell in zip(titles, cells, strict=False) if k and cell}


@dataclass
class MarkdownTable:
    titles: list[str]
    rows: list[dict[str, str]] = field(default_factory=list)
    above: list[str] = field(default_factory=list)  # the other lines since the table before
    below: list[str] = field(default_factory=list)  # and those up to the next


@dataclass(frozen=True)
class MarkdownExport:
    marker: str  # words of its header
    header: str  # a pattern for its titles, joined by `|`

    def is_in(self, source: Source) -> bool:
        lines = _likely_headers(source, self.marker) if self.marker in source.text else ()
        return any(map(self._is_header, map(_cells, lines)))

    def tables(self, source: Source) -> list[MarkdownTable]:
        tables, others, is_ours = list[MarkdownTable](), list[str](), False
        lines = source.clean_text.rstrip().split("\n")
        for number, (line, following) in enumerate(pairwise([*lines, ""]), 1):
            cells = [] if _RULE.match(line, max(line.find("|"), 0)) else _cells(line)
            if self._is_header(cells):
                tables.append(MarkdownTable(cells, above=others))
                others, is_ours = tables[-1].below, True
            elif len(cells) > 1 and _RULE.match(following):
                is_ours = False
            elif is_ours and len(cells) == len(tables[-1].titles) and line.rstrip().endswith("|"):
                tables[-1].rows.append(dict(zip(tables[-1].titles, cells, strict=True)))
            elif is_ours and cells and ("±" in line or number == len(lines)):
                raise BadInput(f"line {number} is cut off, or does not fit its table's header")
            else:
                others.append(line)
        return tables

    def _is_header(self, cells: list[str]) -> bool:
        return bool(re.fullmatch(self.header, "|".join(cells)))


def _cells(line: str) -> list[str]:
    _, pipe, rest = line.rstrip().partition("|")
    return [cell.strip() for cell in _BETWEEN_CELLS.split(rest.removesuffix("|"))] if pipe else []


def mean_and_spread(cell: str) -> tuple[str, str | None]:
    """The parts of `12.5 ± 0.3`."""
    match = _MEAN.fullmatch(cell.replace("*", ""))
    return (match[1], match[2]) if match else (cell, None)
