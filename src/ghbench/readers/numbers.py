"""One number to a line, such as the time of each iteration."""

import re

from ghbench.errors import BadInput
from ghbench.model.result import deviation
from ghbench.model.run import Run
from ghbench.model.units import canonical_unit, convert
from ghbench.readers.cells import decimal_mark, is_absent, quantity, to_float
from ghbench.readers.digits import rounded, step_of
from ghbench.readers.findings import Findings
from ghbench.readers.grid import has_commented_header
from ghbench.readers.headings import Heading, heading
from ghbench.readers.reader import Reader
from ghbench.readers.reductions import CENTRAL, REDUCERS
from ghbench.readers.source import Source

_CUT_IN_ITS_EXPONENT = re.compile(r"[\d.]+[eE][-+]?")


def _lines(text: str) -> list[tuple[int, str]]:
    stripped = enumerate((line.strip() for line in text.splitlines()), 1)
    return [(number, line) for number, line in stripped if line and not line.startswith("#")]


def _is_heading(line: str) -> bool:
    is_name = re.fullmatch(r"[^\W\d]\w*(\s*[(\[][^,;\t]{1,20}[)\]])?", line)
    return bool(is_name) and not is_absent(line)


def recognises(source: Source) -> bool:
    lines = [line for _, line in _lines(source.table_text[:4096])[:4]]
    lines = lines[1:] if lines and _is_heading(lines[0]) else lines
    if not lines or has_commented_header(source.table_text):
        return False
    return all(
        quantity(line) or is_absent(line) or _CUT_IN_ITS_EXPONENT.fullmatch(line)
        for line in lines[:3]
    )


def read(source: Source) -> Run:
    options, lines = source.options, _lines(source.table_text)
    metric, unit, guess, is_doubtful = (
        heading(lines.pop(0)[1]) if _is_heading(lines[0][1]) else Heading("value")
    )
    if len(lines) <= options.skip_first:
        raise BadInput(
            f"skip-first drops {options.skip_first} numbers and it has only {len(lines)}. "
            "Run for longer, or skip fewer"
        )
    lines = lines[options.skip_first :]
    numbers = []
    for number, line in lines:
        if found := quantity(line):
            numbers.append((number, found))
        elif (number, line) == lines[-1] and _CUT_IN_ITS_EXPONENT.fullmatch(line):
            continue  # a time budget stopped the writer here
        elif not is_absent(line):
            raise BadInput(f"line {number}: expected one number, found '{line[:60]}'")
    mark = decimal_mark(((number, found.digits) for number, found in numbers), options.decimal)

    if mark == "comma" and not options.decimal:
        source.guesses.append("a comma is read as a decimal mark. A table needs a header")
    doubt = guess if is_doubtful and not (options.unit or options.better) else ""
    source.guesses += [guess] if doubt or (guess and not is_doubtful) else []
    samples, steps, units = [], [], set()
    for _, found in numbers:
        canonical, factor = canonical_unit(found.unit or unit or options.unit or "")
        sample = to_float(found.digits, mark)
        samples.append(convert(sample, factor))
        steps.append(convert(step_of(sample), factor))
        units.add(canonical)
    if len(units) > 1:
        raise BadInput(f"its numbers have different units: {', '.join(sorted(map(repr, units)))}")

    findings = Findings(options)
    series = (findings.name(source.stem), dict[str, object](), options.metric or metric)
    if samples:
        value = rounded(REDUCERS[options.reduce or "median"](samples), min(steps))
        spread = deviation(samples) if options.reduce in CENTRAL else None
        kept = samples if len(samples) > 1 else []
        findings.add(*series, value, units.pop(), spread=spread, samples=kept, doubt=doubt)
    if len(samples) < len(lines):
        findings.add(*series, None)
    return findings.run()


READER = Reader("text", recognises, read, "median", ("skip_first", "decimal"))
