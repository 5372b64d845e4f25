"""The details page and the raw page of `ncu --csv`."""

import re
from collections.abc import Iterable, Iterator

from ghbench.errors import BadInput, counted
from ghbench.model.profile import Profile
from ghbench.readers.profiles.tables import cells, damaged, number, rows_from, seconds_in

_HEADER = re.compile(r'^"?ID"?,.*Kernel Name', re.MULTILINE)
_FAILURE = re.compile(r"^==(?:ERROR|WARNING)== *(.*)", re.MULTILINE)
_RAW_TIME = "gpu__time_duration.sum"
Timed = Iterator[tuple[dict[str, str], str, str]]  # a row, its time and the unit


def recognises(head: str) -> bool:
    if _HEADER.search(head):
        return True
    if failure := _FAILURE.search(head):
        raise BadInput(f"ncu measured nothing. Mend what it says: {failure[1][:300]}")
    return False


def read(lines: Iterable[str]) -> Profile:
    rows = rows_from(_HEADER, lines)
    header = next(rows, [])
    page = _details if "Metric Value" in header else _raw
    timed = list(page(header, (row for row in rows if len(row) > 1)))
    # By launch, since one may give its time under both names.
    launches = {
        row["ID"]: (row.get("Kernel Name", ""), number(time) * seconds_in(unit))
        for row, time, unit in timed
        if time not in ("", "n/a")
    }
    if not launches:
        raise BadInput(f"it has no kernel's duration. Give ncu `--metrics {_RAW_TIME}`")
    profile = Profile("kernel")
    for name, seconds in launches.values():
        profile.add(name, seconds)
    if untimed := {row["ID"] for row, _, _ in timed} - launches.keys():
        profile.notes.append(f"Left out for lack of a duration: {counted(len(untimed), 'launch')}.")
    return profile


def _details(header: list[str], rows: Iterable[list[str]]) -> Timed:
    for row in (dict(zip(header, row, strict=False)) for row in rows if row[0].isdigit()):
        if "Metric Value" not in row:
            raise damaged("a row ends before its value")
        if row.get("Metric Name") in ("Duration", _RAW_TIME):
            yield row, row["Metric Value"], row.get("Metric Unit", "")


def _raw(header: list[str], rows: Iterable[list[str]]) -> Timed:
    unit = "ns"
    for row in (cells(header, row) for row in rows if not row[0] or row[0].isdigit()):
        if row["ID"]:
            yield row, row.get(_RAW_TIME, ""), unit
        else:
            unit = row.get(_RAW_TIME, unit)
