"""Formats that are only a mapping of fields, declared as data.

A path is keys and list indices joined by dots. Alternatives, for the layouts of a tool's versions,
are joined by ` | `, and the first that is there counts: `loadgen.rate | phases.-1.rate`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ghbench.model.result import testbed_name
from ghbench.model.run import Run
from ghbench.readers.findings import Findings, number
from ghbench.readers.identity import alike, model_name, tell_apart
from ghbench.readers.serving import add_serving
from ghbench.readers.source import Record, Source

Fields = Mapping[str, str]  # a path for each name

BY_ORDER = (
    "it holds several runs and does not say how they differ, so they are told apart by their "
    "order, as `block`. To name them, give each its own case or file"
)


def at(record: Any, path: str) -> Any:
    """The value at a path, or None."""
    for alternative in path.split(" | "):
        value = record
        for step in alternative.split("."):
            if isinstance(value, list) and step in ("0", "-1"):
                value = value[int(step)] if value else None
            else:
                value = value.get(step) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None


def pick(record: Any, fields: Fields) -> dict[str, Any]:
    """The fields that the record has."""
    return {name: value for name, path in fields.items() if (value := at(record, path)) is not None}


def number_blocks(params: Sequence[dict[str, Any]], marks: Sequence[object]) -> bool:
    """Numbers the rows that share their params but not their mark. Returns whether it did."""
    for group in alike(list(zip(params, marks, strict=True)), lambda row: row[0]):
        positions: dict[object, int] = {}
        for own, mark in group:
            if (position := positions.setdefault(mark, len(positions) + 1)) > 1:
                own["block"] = position
    return any("block" in own for own in params)


@dataclass(frozen=True)
class ServingFormat:
    """Where a load generator's record holds what `add_serving` takes."""

    model: str = ""
    params: Fields = field(default_factory=dict)
    extras: Fields = field(default_factory=dict)  # params only where records would collide
    measured: Fields | None = None  # by the keys of `serving`, unless the record has those itself
    completed: str = ""
    failed: str = ""
    sent: str = ""
    failure: str = ""  # a sentence on why the run does not count
    time_limit: str = ""
    gpu: str = ""

    def read(self, source: Source, records: Sequence[Record], name: str = "serving") -> Run:
        findings = Findings(source.options)
        models = [model_name(at(record, self.model) or name) for record in records]
        params = [pick(record, self.params) for record in records]
        tell_apart(params, [pick(record, self.extras) for record in records])
        if source.options.benchmark:
            tell_apart(params, [{"model": model} for model in models])
        for record, model, own in zip(records, models, params, strict=True):
            testbed = testbed_name(gpu) if (gpu := at(record, self.gpu)) else None
            if failure := at(record, self.failure):
                findings.status(findings.name(model), own, "failed", failure, testbed)
                continue
            completed, sent = number(at(record, self.completed)), number(at(record, self.sent))
            unanswered = sent - completed if sent and completed is not None else 0
            add_serving(
                *(findings, findings.name(model), own),
                record if self.measured is None else pick(record, self.measured),
                completed,
                max(number(at(record, self.failed)) or 0, unanswered),
                testbed=testbed,
                is_timed=bool(at(record, self.time_limit)),
            )
        return findings.run()
