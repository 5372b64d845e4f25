"""The lines that benchmark.js prints for `String(event.target)`."""

import re

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.readers.digits import written
from ghbench.readers.findings import Findings
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source
from ghbench.readers.twins import Entry, kept_apart

_RESULT = re.compile(
    r" (\d+(?:,\d{3})*(?:\.\d+)?) +ops/sec +[^\d\n]{0,6}(\d+(?:\.\d+)?)% +\( *(\d+) runs? sampled\)"
)
_STARTED = re.compile(r" x +\d[\d,.]*(?: ops/sec| ?o?p?s?/?s?e?$)")
# `NAME: ` and the error. Of an Error it prints only the added properties, so mostly nothing.
_FAILURE = re.compile(r"(.+?): ((?:(?:code|errno|message|name): |\w*Error\b).*|)")
_CRASH = re.compile(r"\w*Error(?: \[\w+\])?: .*")


def recognises(source: Source) -> bool:
    return " sampled" in source.text and bool(_RESULT.search(source.clean_text))


def read(source: Source) -> Run:
    findings, entries = Findings(source.options), []
    lines = source.clean_text.split("\n")
    for number, line in enumerate(lines, 1):
        if result := _RESULT.search(line):
            name = line[: result.start()].rstrip().removesuffix(" x").strip()
            rate = written(result[1].replace(",", ""))
            measured = (rate, rate * float(result[2]) / 100)
            entries.append(Entry(name, {}, measured if int(result[3]) else "it has no samples"))
        elif _STARTED.search(line) and (number == len(lines) or " ops/sec" in line):
            raise BadInput(f"line {number} is cut off. Check that the suite ran to its end")
        elif _CRASH.fullmatch(line):
            findings.status(findings.name("benchmark.js"), {}, "failed", line)
        elif failure := _FAILURE.fullmatch(line):
            reason = failure[2] or f"line {number} is `{line}`, as for a benchmark that threw"
            entries.append(Entry(failure[1].strip(), {}, reason))
    for entry in kept_apart(entries):
        if isinstance(entry.measured, str):
            findings.status(entry.name, entry.params, "failed", entry.measured)
        else:
            rate, margin = entry.measured
            findings.add(entry.name, entry.params, "throughput", rate, "op/s", spread=margin)
    return findings.run()


READER = Reader("text", recognises, read)
