"""The output of `cargo bench`, from libtest or from Criterion."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.model.units import canonical_unit, convert
from ghbench.readers.digits import written
from ghbench.readers.findings import Findings
from ghbench.readers.identity import tell_apart
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source

_NUMBER = r"\d[\d,]*(?:\.\d+)?"
_LIBTEST = re.compile(
    rf"bench:\s+({_NUMBER}) (\w+)/iter \(\+/- ({_NUMBER})\)(?: = ({_NUMBER}) (\S+))?"
)
_ESTIMATE = re.compile(rf"\[({_NUMBER}) +(\S+) +({_NUMBER}) +(\S+) +({_NUMBER}) +(\S+?) *\]")
_NAMED = re.compile(r"test (.+?) +\.\.\. |Benchmarking (.+): Warming up|---- (.+) stdout ----")
_BROKEN = re.compile(r"error: (?:could not |.*\bfailed\b)|.*\.\.\. FAILED \(")
_NOT_OK = re.compile(r"test result: (?!ok\.)\w+\.")
_TARGET = re.compile(r"\s*Running .*deps/([\w-]+?)-[0-9a-f]+(?:\.exe)?\)?\s*")


@dataclass
class _Row:
    name: str
    target: str | None
    metric: str
    value: float
    unit: str
    spread: float | None


def recognises(source: Source) -> bool:
    if not any(words in source.text for words in ("bench:", "time:   [", "Benchmarking ")):
        return False
    return bool(re.search(r"/iter \(\+/-|time:\s+\[\d|: Warming up for ", source.clean_text))


def read(source: Source) -> Run:
    findings = Findings(source.options, repeats="samples")
    rows = list(_rows(source.clean_text, findings))
    params: list[dict[str, object]] = [{"name": row.name} for row in rows]
    tell_apart(params, [{"target": row.target} for row in rows])
    for row, own in zip(rows, params, strict=True):
        del own["name"]
        findings.add(row.name, own, row.metric, row.value, row.unit, spread=row.spread)
    return findings.run()


def _rows(text: str, findings: Findings) -> Iterator[_Row]:
    name, target, previous = "", None, ""
    for number, line in enumerate(text.split("\n"), 1):
        if running := _TARGET.fullmatch(line):
            target = running[1]
        elif named := _NAMED.match(line):
            name = named[1] or named[2] or named[3]
        label, _, rest = line.rpartition("time:   ") if "time:   " in line else ("", "", "")
        if line.rstrip().endswith("... FAILED") or "panicked at" in line:
            findings.status(name or target or "cargo", {}, "failed", "it panicked")
        elif _BROKEN.match(line):
            findings.status(name or target or "cargo", {}, "failed", line.strip())
        elif _NOT_OK.match(line) and not findings.has_failures:
            findings.status(target or "cargo", {}, "failed", line.strip())
        elif bench := _LIBTEST.search(line):
            yield _Row(name, target, "time", _float(bench[1]), bench[2], _float(bench[3]))
            if bench[4]:
                yield _Row(name, target, "throughput", _float(bench[4]), bench[5], None)
        elif rest and (estimate := _ESTIMATE.match(rest.strip())):
            name = label.strip() or previous  # a long name has a line to itself
            yield _Row(name, target, "time", *_centre(estimate))
        elif line.lstrip().startswith("thrpt:") and (estimate := _ESTIMATE.search(line)):
            yield _Row(name, target, "throughput", *_centre(estimate))
        elif "... bench:" in line or (re.match(r"\s*\[\d", rest) and "%" not in rest):
            raise BadInput(f"line {number} is cut off")
        previous = line.strip() or previous


def _float(digits: str) -> float:
    return written(digits.replace(",", ""))


def _centre(estimate: re.Match[str]) -> tuple[float, str, float]:
    """An estimate's centre, unit and spread (half the interval). Each number has its own unit."""
    low, centre, high = (
        convert(_float(estimate[n]), canonical_unit(estimate[n + 1])[1]) for n in (1, 3, 5)
    )
    return centre, canonical_unit(estimate[4])[0], abs(high - low) / 2


READER = Reader("text", recognises, read)
