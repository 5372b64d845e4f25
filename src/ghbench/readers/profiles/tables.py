"""What the profilers' CSV files have in common."""

import csv
import re
from collections.abc import Iterable, Iterator

from ghbench.errors import BadInput

NUMBER = re.compile(r"(\d{1,30}|\d{1,3}(,\d{3}){1,9})(\.\d*)?([eE][-+]?\d\d?)?")
_SECONDS = {"n": 1e-9, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "m": 1e-3, "": 1.0}


def rows_from(header: re.Pattern[str], lines: Iterable[str]) -> Iterator[list[str]]:
    """The first line that matches, and the rows after it. An empty line is an empty row."""
    rest = iter(lines)
    try:
        for line in rest:
            if header.match(line):
                yield next(csv.reader([line]))
                break
        yield from csv.reader((line for line in rest if not line.startswith("==")), strict=True)
    except csv.Error as error:
        raise damaged(f"its CSV cannot be read ({error})") from None


def damaged(cause: str) -> BadInput:
    return BadInput(f"{cause}, so it is cut off or damaged. Export it again")


def cells(header: list[str], row: list[str]) -> dict[str, str]:
    if len(row) != len(header):
        raise damaged(f"a row has {len(row)} of {len(header)} columns")
    return dict(zip(header, row, strict=True))


def number(text: str) -> float:
    if not NUMBER.fullmatch(text.strip()):
        raise BadInput(f"'{text[:40]}' stands where a number belongs. Export it with LC_ALL=C")
    return float(text.replace(",", ""))


def seconds_in(unit: str) -> float:
    if not (known := re.fullmatch(r"([nuµμm]?)s(ec(ond)?s?)?", unit)):
        raise BadInput(f"'{unit[:40]}' is no unit of time. Export it in nanoseconds")
    return _SECONDS[known[1]]
