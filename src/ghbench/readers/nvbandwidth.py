"""nvbandwidth's matrices, as text or JSON. Their sums grow with the GPUs, and are left out."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ghbench.errors import BadInput
from ghbench.model.result import testbed_name
from ghbench.model.run import CaseStatus, Run
from ghbench.readers.declared import BY_ORDER
from ghbench.readers.findings import Findings, number
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

_GPU = re.compile(r"(?:\b[Dd]evice |^)\d+: (.+?)(?: \(|\s*$)", re.MULTILINE)
_RUNNING = re.compile(r"^Running (\w+)\.[ \t]*$", re.MULTILINE)
_DESCRIPTION = re.compile(r".*\((\w+/s|[nu]s)\)\s*")
_ERROR = re.compile(
    r"^(?:Error|ERROR|Not Found)\b.*|\[CUDA_ERROR.*|Invalid value when checking the pattern",
    re.MULTILINE,
)
_WAIVED = re.compile(r"^Waived (\w+):(.*)", re.MULTILINE)
_CUT_OFF = "its output is cut off, so it did not run to its end"


@dataclass
class _Test:
    name: str
    description: str = ""
    rows: list[list[str]] = field(default_factory=list)
    status: tuple[CaseStatus, str] | None = None


def read(source: Source) -> Run:
    findings, seen = Findings(source.options), Counter[str]()
    if source.looks_like_json:
        reports = [record["nvbandwidth"] for record in source.records]
        devices = "\n".join(each for r in reports for each in r.get("GPU Device list") or ())
        tests = [test for report in reports for test in _of_json(report)]
    else:
        devices, tests = _RUNNING.split(source.clean_text, 1)[0], list(_of_text(source.clean_text))
    testbed = "+".join(sorted(set(map(testbed_name, _GPU.findall(devices))))) or None
    for test in tests:
        seen[test.name] += 1
        shared = {"block": seen[test.name]} if seen[test.name] > 1 else {}
        if test.status:
            findings.status(test.name, shared, *test.status)
            continue
        if not (unit := _DESCRIPTION.fullmatch(test.description)):
            raise BadInput(f"the description of {test.name} does not end in a unit")
        metric = "bandwidth" if "/" in unit[1] else "latency"
        for row, cells in enumerate(test.rows):
            for column, cell in enumerate(cells):
                if value := number(cell):  # a pair that was not measured is N/A, or once was 0
                    params = {"row": row, "column": column, **shared}
                    findings.add(test.name, params, metric, value, unit[1], testbed=testbed)
    source.guesses += [BY_ORDER] * (len(seen) < len(tests))
    return findings.run()


def _of_json(report: Record) -> Iterator[_Test]:
    for case in report.get("testcases") or ():
        name, status, rows = case["name"], case["status"], case.get("bandwidth_matrix")
        if "error" in case or status not in ("Passed", "Waived"):
            yield _Test(name, status=("failed", case.get("error") or f"its status is {status}"))
        elif status == "Waived":
            yield _Test(name, status=("skipped", case.get("waiver_reason") or "it was waived"))
        elif " Total " in (text := case["bandwidth_description"]) and len(rows) == 3 * len(rows[0]):
            # A test in both directions appends its three matrices, under the last one's title.
            side, size = "write" if "write" in name else "read", len(rows[0])
            for index, part in enumerate((f"{side}1", f"{side}2", "total")):
                yield _Test(f"{name}_{part}", text, rows[index * size :][:size])
        else:
            yield _Test(name, text, rows)
    if "error" in report:
        yield _Test("nvbandwidth", status=("failed", report["error"]))


def _of_text(text: str) -> Iterator[_Test]:
    head, *parts = _RUNNING.split(text)
    for name, body in (("nvbandwidth", head), *zip(parts[::2], parts[1::2], strict=True)):
        matrices, error = list(_matrices(body)), _ERROR.search(body)
        yield from matrices
        if matrices and not re.search(r"_(read|write)[12]$", matrices[-1].name):
            name = "nvbandwidth"  # the test has ended, so an error belongs to no test
        if error or name != "nvbandwidth":
            yield _Test(name, status=("failed", error[0].strip() if error else _CUT_OFF))
    for name, reason in _WAIVED.findall(text):  # older versions do not name them
        yield _Test(name, status=("skipped", reason.strip() or "it was waived"))


def _matrices(body: str) -> Iterator[_Test]:
    """Each matrix that its `SUM` line closes and names."""
    description, lines = "", list[list[str]]()
    for line in body.splitlines():
        cells = line.split()
        if _DESCRIPTION.fullmatch(line):
            description, lines = line, []
        elif description and len(cells) == 3 and cells[0] == "SUM":
            rows = [row[1:] for row in lines[1:]]
            if not rows or any(len(row) != len(lines[0]) for row in rows):
                raise BadInput(f"the matrix of {cells[1]} has lines that do not fit its header")
            yield _Test(cells[1], description, rows)
            description = ""
        elif cells:
            lines.append(cells)


def _recognises(source: Source) -> bool:
    if source.looks_like_json:
        return source.has("nvbandwidth")
    return "nvbandwidth Version" in source.text or (
        "(column)" in source.text and bool(_RUNNING.search(source.clean_text))
    )


READER = Reader("both", _recognises, read)
