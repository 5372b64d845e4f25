"""github-action-benchmark's custom JSON: an array of name, value, unit and range."""

import re

from ghbench.model.run import Run
from ghbench.model.units import canonical_unit
from ghbench.readers.findings import Findings, number
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source

_RANGE = re.compile(r"\s*(?:±|\+/-|\+-|stddev:)?\s*(\d[\d,]*\.?\d*(?:e[-+]?\d+)?)\s*(\S*)\s*", re.I)


def parse_range(text: object, value: float | None, unit: str) -> float | None:
    """The spread, in `unit`, in free text such as `± 35`, `+/- 2,802` or `±1.12%`."""
    if value is None or not (match := _RANGE.fullmatch(str(text))):
        return None
    spread = float(match[1].replace(",", ""))
    if match[2] == "%" != unit:
        return abs(value) * spread / 100
    own_unit, own_factor = canonical_unit(match[2] or unit)
    base_unit, factor = canonical_unit(unit)
    return spread * float(own_factor / factor) if own_unit == base_unit else None


def read(source: Source) -> Run:
    findings = Findings(source.options)
    for row in source.records:
        value, unit = number(row["value"]), row.get("unit") or ""
        spread = parse_range(row.get("range"), value, unit)
        findings.add(row["name"], {}, source.options.metric or "value", value, unit, spread=spread)
    return findings.run()


READER = Reader("json", lambda source: source.has("name", "value"), read)
