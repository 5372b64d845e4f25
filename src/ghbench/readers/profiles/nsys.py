"""The summaries of `nsys stats --format csv`."""

import re
from collections.abc import Iterable

from ghbench.errors import BadInput
from ghbench.model.profile import Profile
from ghbench.readers.profiles.tables import cells, number, rows_from, seconds_in

_HEADER = re.compile(r'^"?Time ?\(%\)"?,"?Total Time.*', re.MULTILINE)
_NAMES, _COUNTS = ("Name", "Kernel Name", "Operation"), ("Instances", "Count", "Operations")


def recognises(head: str) -> bool:
    return bool(_HEADER.search(head))


def read(lines: Iterable[str]) -> Profile:
    """Kernels and copies. Reports on API calls and on ranges overlap those, and are passed over."""
    profile, reports = Profile("kernel"), list(_gpu_reports(rows_from(_HEADER, lines)))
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


def _gpu_reports(rows: Iterable[list[str]]) -> Iterable[list[list[str]]]:
    reports: list[list[list[str]]] = []
    is_open = False
    for row in rows:
        if _HEADER.match(",".join(row)):
            is_open = all(set(own) & set(row) for own in (_NAMES, _COUNTS))
            reports += [[row]] * is_open
        elif is_open := is_open and bool(row) and row[0][:1].isdigit():
            reports[-1].append(row)
    return reports
