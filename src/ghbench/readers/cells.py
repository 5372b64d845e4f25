"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from ghbench.errors import BadInput
from ghbench.readers.digits import written
from ghbench.readers.findings import ABSENT

DecimalMark = Literal["point", "comma"]

_GROUPING = " \u00a0\u202f'\u2019"
_QUANTITY = re.compile(
    rf"([-+−]?(?:\d+(?:[.,]\d+|[{_GROUPING}]\d{{3}})*\.?|[.,]\d+)(?:[eE][-+]?\d+)?)"
    r"(?:\s*(?:±|\+/?-)\s*(\d+(?:[.,]\d+)?))?"
    r"\s*(%|×|[^\W\d_]+(?:/[^\W\d_]+)?)?"
)
_FAILED = re.compile(
    r"(?i)fail(ed|ure)?|err(or)?|oom|out of memory|time(d )?out|crash(ed)?|wrong|incorrect|mismatch"
)
_PASSED = re.compile(r"(?i)ok|pass(ed|_due_to_skip)?|success(ful)?|succeeded|done|completed")
_THOUSANDS = {
    "point": re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?"),
    "comma": re.compile(r"[-+−]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_TO_PYTHON = {
    "point": str.maketrans({"−": "-"} | dict.fromkeys(f"{_GROUPING},")),
    "comma": str.maketrans({"−": "-", ",": "."} | dict.fromkeys(f"{_GROUPING}.")),
}


class Quantity(NamedTuple):
    digits: str
    unit: str
    spread: str = ""


def quantity(cell: str) -> Quantity | None:
    """The number in a cell such as `1,5`, `12 ms` or `12 ± 2 ms`, still as text."""
    match = _QUANTITY.fullmatch(cell) if len(cell) < 80 else None
    return Quantity(match[1], match[3] or "", match[2] or "") if match else None


def is_absent(cell: str) -> bool:
    return cell.lower() in ABSENT


def says_passed(cell: str) -> bool:
    return bool(_PASSED.fullmatch(cell))


def says_failed(cell: str) -> bool:
    return bool(_FAILED.fullmatch(cell))


def _can_be(digits: str, mark: DecimalMark) -> bool:
    own, other = (".", ",") if mark == "point" else (",", ".")
    return bool(_THOUSANDS[mark].fullmatch(digits)) if other in digits else digits.count(own) < 2


def decimal_mark(numbers: Iterable[tuple[int, str]], given: DecimalMark | None) -> DecimalMark:
    """The one mark under which all of a file's numbers, each given with its line, make sense."""
    possible: list[DecimalMark] = [given] if given else ["point", "comma"]
    doubtful = None
    for line, digits in numbers:
        if "," in digits or "." in digits:
            if not (fitting := [mark for mark in possible if _can_be(digits, mark)]):
                raise BadInput(
                    f"line {line}: '{digits}' is not a number with a decimal {possible[0]}, "
                    "as the others are. Use one decimal mark in the whole file"
                )
            possible = fitting
            doubtful = doubtful or ((line, digits) if "," in digits else None)
    if len(possible) > 1 and doubtful:
        raise BadInput(
            f"line {doubtful[0]}: in '{doubtful[1]}' the comma may mark decimals or thousands. "
            "Say which with the option `decimal`: comma or point"
        )
    return possible[0]


def rough_value(digits: str) -> float:
    """The number, before the file's decimal mark is known."""
    return to_float(digits, "point" if _can_be(digits, "point") else "comma")


def to_float(digits: str, mark: DecimalMark) -> float:
    return written(digits.translate(_TO_PYTHON[mark]))
