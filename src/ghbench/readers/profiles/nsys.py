"""The summaries of `nsys stats --format csv`."""

import re
from collections.abc import Iterable

from ghbench.errors import BadInput
from ghbench.model.profile import Profile
from ghbench.readers.profiles.tables import NUMBER, cells, damaged, number, rows_from, seconds_in

_HEADER = re.compile(r'^"?Time ?\(%\)"?,"?Total Time.*', re.MULTILINE)
_NAMES, _COUNTS = ("Name", "Kernel Name", "Operation"), ("Instances", "Count", "Operations")
_FEWEST_COLUMNS = 3


def recognises(head: str) -> bool:
    return bool(_HEADER.search(head))


def read(lines: Iterable[str]) -> Profile:
    """Kernels and copies. Reports on API calls and on ranges overlap those, and are passed over."""
    profile, reports = Profile("kernel"), _gpu_reports(rows_from(_HEADER, lines))
    if not reports:
        raise BadInput("it has no report on kernels. Give nsys `--report cuda_gpu_kern_sum`")
    joint = [report for report in reports if "Category" in report[0]]  # has kernels and copies
    for header, *rows in joint[:1] or reports:
        name, count = (next(each for each in header if each in own) for own in (_NAMES, _COUNTS))
        unit = re.search(r"\((.*)\)", header[1])
        scale = seconds_in(unit[1] if unit else "ns")
        for row in (cells(header, row) for row in rows):
            if not row.get("Category", "").endswith("_API"):
                profile.add(row[name], number(row[header[1]]) * scale, int(number(row[count])))
    return profile


def _gpu_reports(rows: Iterable[list[str]]) -> list[list[list[str]]]:
    """A row belongs to the last heading of its width, whatever was printed in between."""
    reports: list[list[list[str]]] = []
    by_width: dict[int, list[list[str]]] = {}
    for row in rows:
        if any(NUMBER.fullmatch(cell.strip()) for cell in row):
            if len(row) not in by_width:
                raise damaged(f"a row has {len(row)} columns, and no heading has as many")
            by_width[len(row)].append(row)
        elif sum(map(bool, row)) >= _FEWEST_COLUMNS:
            reports.append([row])
            by_width[len(row)] = reports[-1]
    return [
        report
        for report in reports
        if _HEADER.match(",".join(report[0]))
        if all(set(own) & set(report[0]) for own in (_NAMES, _COUNTS))
    ]
