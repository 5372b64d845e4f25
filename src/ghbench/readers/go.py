"""The output of `go test -bench`."""

import re

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.model.units import Better
from ghbench.readers.findings import Findings
from ghbench.readers.headings import snake_case
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source

_NAME = r"Benchmark(?![a-z])\S*"
# What a benchmark prints comes between its name and its numbers.
_LINE = re.compile(rf"({_NAME})?\s+\d+\s+([-+]?(?:[\d.]|NaN|Inf).*)")
_OUTCOME = re.compile(rf"\s*--- (FAIL|SKIP): ({_NAME})")
_CRASHES = ("panic: ", "fatal error: ")
_KNOWN: dict[str, tuple[str, str, Better]] = {
    "ns/op": ("time", "ns", "lower"),
    "MB/s": ("bandwidth", "MB/s", "higher"),
    "B/op": ("allocated_memory", "B", "lower"),
    "allocs/op": ("allocations", "", "lower"),
}


def recognises(source: Source) -> bool:
    if "Benchmark" not in source.text or not any(s in source.text for s in ("/op", "goos: ")):
        return False
    return bool(re.search(rf"^{_NAME}\s+\d+\s+[\d.]|^goos: ", source.clean_text, re.MULTILINE))


def read(source: Source) -> Run:
    findings = Findings(source.options, repeats="samples")
    package, name, failures = None, None, 0
    lines = source.clean_text.split("\n")
    for number, line in enumerate(lines, 1):
        started = re.match(_NAME, line)
        name = started[0] if started else name
        if line.startswith("pkg: "):
            package, failures = line[5:].strip(), 0
        elif outcome := _OUTCOME.search(line):
            failed, (benchmark, params) = outcome[1] == "FAIL", identity(outcome[2])
            failures += failed
            reason = "".join(lines[number : number + 1]).strip()
            findings.status(
                benchmark, {"pkg": package} | params, "failed" if failed else "skipped", reason
            )
        elif (ended := re.match(r"FAIL\s+(\S+)", line)) or line.startswith(_CRASHES):
            if not failures:
                reason = f"it failed in or after {name or 'its build'}: {' '.join(line.split())}"
                findings.status(ended[1] if ended else package or "go", {}, "failed", reason)
            failures = 0 if ended else 1  # a package that does not build prints no `pkg:`
        elif name and (measured := _LINE.fullmatch(line)) and (started or "/op" in line):
            cells, (benchmark, params) = measured[2].split(), identity(name)
            if len(cells) % 2 or (number == len(lines) and _is_cut(cells[-1])):
                raise BadInput(f"line {number} is cut off: a value lacks its unit")
            for value, unit in zip(cells[::2], cells[1::2], strict=True):
                add_value(findings, benchmark, {"pkg": package} | params, value, unit)
    if "FAIL" in lines and not findings.has_failures:  # a test binary's verdict names no package
        findings.status(package or "go", {}, "failed", "it ended with FAIL")
    return findings.run()


def identity(name: str) -> tuple[str, dict[str, object]]:
    """A name's benchmark and params: `BenchmarkCRC/size=15-8` has size=15, procs=8 (GOMAXPROCS)."""
    procs = re.search(r"-(\d+)$", name)
    words, params = list[str](), dict[str, object]()
    for part in name[: procs.start() if procs else None].split("/"):
        key, equals, value = part.partition("=")
        if equals and words and key not in params:
            params[key] = value
        else:
            words.append(part)
    return "/".join(words), params | {"procs": procs and procs[1]}


def add_value(
    findings: Findings, name: str, params: dict[str, object], value: object, unit: str
) -> None:
    metric, unit, better = _KNOWN.get(unit) or (snake_case(unit.replace("/", " per ")), unit, None)
    findings.add(name, params, metric, value, unit, better=better)


def _is_cut(unit: str) -> bool:
    return any(known.startswith(unit) and known != unit for known in _KNOWN)


READER = Reader("text", recognises, read, statistic="median")
