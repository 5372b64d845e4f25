"""The console output of Catch2, versions 2 and 3."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ghbench.model.run import Run
from ghbench.model.units import canonical_unit, convert
from ghbench.readers.findings import Findings
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source
from ghbench.readers.twins import Entry, kept_apart

_RULE = r"-{20,} *\n"
_LINE = r"(?:(?!-{20}) *\S.*\n)"
_HEADING = re.compile(rf"^{_RULE}({_LINE}{{1,30}}){_RULE}{_LINE}{{0,9}}?\.{{20,}}", re.M)
_SOURCE_RULE = re.compile(r"^\.{20,} *$", re.M)
_HEADER = re.compile(r"^(benchmark name +)samples +iterations +(est|mean)", re.M)
_TIME = r"(\d[\d.,]*(?:e[-+]\d+)?|-?nan) ([num]?s|m)\b"
_COUNTS = re.compile(rf"(?<!\S)\d[\d.,]* {{2,}}\d[\d.,]* {{2,}}{_TIME}")
_ESTIMATE = re.compile(rf"(?<!\S){_TIME} +{_TIME} +{_TIME}")
_TALLY = re.compile(r"^(?:All tests passed|test cases:|No tests ran).*", re.M)
_NOT_PASSED = re.compile(r"\| +[1-9]\d* (?!passed|skipped|failed as expected)")
_OUTCOME = re.compile(r"[\d)]: (FAILED|SKIPPED):\s*((?:.+\n){0,4})")
_NARROWEST_NAMES = 35


def recognises(source: Source) -> bool:
    if not ("benchmark name  " in source.text or " host application." in source.text):
        return False
    return bool(re.search(rf"{_HEADER.pattern}| is a Catch2? v\d", source.clean_text, re.M))


def read(source: Source) -> Run:
    # Catch2 measures its columns in bytes, so each gets a character of its own.
    findings = Findings(source.options)
    text = source.clean_text.encode().decode("ascii", "surrogateescape")
    width = len(rule[0].strip()) if (rule := _SOURCE_RULE.search(text)) else 0
    pieces, tallies = ["", *_HEADING.split(text)], _TALLY.findall(text)
    is_cut = len(tallies) < text.count(" host application.") or not _TALLY.search(pieces[-1])
    bad_tally = next(filter(_NOT_PASSED.search, tallies), None)
    entries, is_explained = [], False
    for heading, body in zip(pieces[::2], pieces[1::2], strict=True):
        test = _text("/".join(map(_unwrapped, _titles(heading, width)))) or None
        own = [Entry(_text(name), {"test_case": test}, found) for name, found in _benchmarks(body)]
        reasons = {kind: _text(" ".join(why.split())) for kind, why in _OUTCOME.findall(body)}
        if "FAILED" in reasons and (bad_tally or is_cut):
            own, is_explained = own or [Entry(test or "catch2", {}, None)], True
            for entry in own:
                entry.measured = f"its test case failed: {reasons['FAILED']}"
        elif "SKIPPED" in reasons and not own:
            findings.status(test or "catch2", {}, "skipped", reasons["SKIPPED"])
        entries += own
    for entry in kept_apart(entries):
        if isinstance(entry.measured, str):
            findings.status(entry.name, entry.params, "failed", entry.measured)
        else:
            mean, spread = entry.measured
            series = (entry.name, entry.params, "time")
            findings.add(*series, mean, "s", spread=spread, statistics={"mean": mean})
    if is_cut or (bad_tally and not is_explained):
        cause = (
            "its output ends before the tally of test cases" if is_cut else _text(str(bad_tally))
        )
        findings.status(findings.name("catch2"), {}, "failed", cause)
    return findings.run()


def _text(of_bytes: str) -> str:
    return of_bytes.encode("ascii", "surrogateescape").decode(errors="replace")


def _titles(heading: str, width: int) -> list[list[str]]:
    """The lines of the test case's name and of each section's, which starts two columns in."""
    titles: list[list[str]] = []
    for line in heading.splitlines():
        is_section = re.match(r"  \S", line) and not (
            titles[1:] and _goes_on(titles[-1], line, width)
        )
        if is_section or not titles:
            titles.append([])
        titles[-1].append(line)
    return titles


def _goes_on(section: list[str], line: str, width: int) -> bool:
    """Whether the line's first word had no room above. After `: `, a name goes on further in."""
    return ": " not in section[0] and len(f"{section[-1].rstrip()} {line.split()[0]}") > width


def _benchmarks(body: str) -> Iterator[tuple[str, tuple[float, float | None] | str]]:
    """Each benchmark's name, with its mean and deviation or with why it has none."""
    width, has_analysis, is_named = 0, True, False
    name: list[str] = []
    times: list[float] | None = None  # a list once the row of counts has come
    for line in body.split("\n"):
        before, failed, why = line.partition("Benchmark failed (")
        if header := _HEADER.match(line):
            has_analysis = header[2] == "est"  # without it, the header is aligned to the right
            width = len(header[1]) - (0 if has_analysis else 5)
        elif not width:
            continue
        elif times is not None and not failed:
            if estimate := _ESTIMATE.search(line):
                name.append(line[: estimate.start()])
                times.append(_seconds(estimate))
            if len(times) == 2:
                yield _unwrapped(name), (times[0], times[1])
                name, times, is_named = [], None, False
        elif (counts := _COUNTS.search(line)) or failed:
            name += [] if is_named else [before[: counts.start() if counts else None][:width]]
            if counts and has_analysis and not failed:
                times, is_named = [], True
                continue
            error = f"it threw: {_text(why).strip().removesuffix(')')}"
            yield _unwrapped(name), (_seconds(counts), None) if counts and not failed else error
            name, times, is_named = [], None, False
        elif not is_named:
            # A long name comes in lines of its own. What a benchmark prints follows its last one.
            is_named = bool(line[:1].strip() and line[width - 2 : width].isspace())
            is_named = is_named and len(line.rstrip()) > width
            is_name = is_named or (line[:1].strip() and len(line.rstrip()) < width)
            name = [*name, line[:width]] if is_name else []
    if times is not None:
        yield _unwrapped(name), "its output ends before its mean and deviation"


def _seconds(time: re.Match[str]) -> float:
    """The first time of a match. It is below 1,000 in its unit, so a comma marks decimals."""
    unit = "min" if time[2] == "m" else time[2]
    return convert(float(time[1].replace(",", ".")), canonical_unit(unit)[1])


def _unwrapped(lines: list[str]) -> str:
    """The text that Catch2 broke at a space, after punctuation, or with a hyphen of its own."""
    parts = []
    stripped = [line.strip() for line in lines if line.strip()]
    for part, following in pairwise(stripped):
        is_hyphenated = len(part) >= _NARROWEST_NAMES and re.fullmatch(r"\w+-", part)
        is_in_a_word = re.search(r"\S(::|[/.-])$", part) or part[-1] == following[0] == ":"
        parts.append(part[:-1] if is_hyphenated else part + " " * (not is_in_a_word))
    return "".join(parts + stripped[-1:])


READER = Reader("text", recognises, read, statistic="mean")
