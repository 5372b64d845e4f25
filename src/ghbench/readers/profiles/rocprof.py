"""The statistics and the kernel traces of rocprof and rocprofv3."""

import re
from collections.abc import Iterable

from ghbench.errors import BadInput
from ghbench.model.profile import Profile
from ghbench.readers.profiles.tables import cells, number, rows_from

_HEADER = re.compile(
    r'^"?Name"?,"?Calls"?,"?TotalDurationNs\b|^(?=.*\bKernel_?Name\b).*\b(End_Timestamp|EndNs)\b',
    re.MULTILINE,
)
_TRACES = [("Kernel_Name", "Start_Timestamp", "End_Timestamp"), ("KernelName", "BeginNs", "EndNs")]
# Only its name tells such a file from one on kernels.
_NOT_KERNELS = re.compile(r"(api|domain|hip|hsa)_stats\.csv(\.gz)?$")


def recognises(head: str) -> bool:
    return bool(_HEADER.search(head))


def read(lines: Iterable[str], file_name: str) -> Profile:
    rows = filter(None, rows_from(_HEADER, lines))
    header = next(rows, [])
    for name, start, end in _TRACES:
        if {name, start, end} <= set(header):
            profile = Profile("kernel")
            for row in (cells(header, row) for row in rows):
                profile.add(row[name], (_moment(row[end]) - _moment(row[start])) / 1e9)
            return profile
    if header[:3] != ["Name", "Calls", "TotalDurationNs"]:
        raise BadInput("its kernels have no times. Give rocprof `--stats`")
    profile = Profile("function" if _NOT_KERNELS.search(file_name) else "kernel")
    if profile.kind == "function":
        profile.notes.append("These are calls on the host. The kernels are in *_kernel_stats.csv.")
    for found in rows:
        commas = max(len(found) - len(header), 0)  # early versions do not quote a name
        row = cells(header, [",".join(found[: commas + 1]), *found[commas + 1 :]])
        profile.add(row["Name"], number(row["TotalDurationNs"]) / 1e9, int(number(row["Calls"])))
    return profile


def _moment(text: str) -> float:
    rounded = number(text)
    return int(text) if text.isdecimal() else rounded  # a float drops the last digits
