"""Any log, through a regular expression. Its named groups are the columns of a table."""

import re

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.readers.csv import read_table
from ghbench.readers.grid import Grid
from ghbench.readers.reader import TABLE_OPTIONS, Reader
from ghbench.readers.source import Source, compiled_pattern


def read(source: Source) -> Run:
    if not source.options.pattern:
        raise BadInput(r"the format `pattern` needs a pattern, as in 'took (?P<time_ms>[\d.]+) ms'")
    pattern = compiled_pattern(source.options.pattern)
    # The pattern may well be written for the prefixes, as to pick one rank.
    rows = _rows(pattern, source.clean_text) or _rows(pattern, source.text)
    if not rows:
        raise BadInput(f"no line matches the pattern {source.options.pattern}")
    return read_table(source, Grid(list(pattern.groupindex), rows), repeats="samples")


def _rows(pattern: re.Pattern[str], text: str) -> list[tuple[int, list[str]]]:
    rows, line, position = [], 1, 0
    for match in pattern.finditer(text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        rows.append((line, [cell.strip() for cell in match.groupdict("").values()]))
    return rows


READER = Reader("text", lambda _: False, read, "median", ("pattern", *TABLE_OPTIONS))
