"""The stored form of a run: two lines of JSON, and files that runs share.

The first line is all that trends and baselines parse. The second has the rest, dumped from the
models, so that a field which is added to them is stored with no change here.
"""

import hashlib
import json
import re
import zlib
from collections.abc import Iterable
from typing import Any

from pydantic import Field

from ghbench.model.base import Model
from ghbench.model.check import Check
from ghbench.model.outputs import QUOTING
from ghbench.model.result import Result, Series
from ghbench.model.run import CaseRecord, Run
from ghbench.model.verdict import Finding

Json = dict[str, Any]

# Fields of a Result that never enter history.
NOT_STORED = {"samples", "base_values", "rounding"}

# Apart, so that a series which only a pull request has is not looked for in trunk.
LAYOUT = re.compile(r"^(pr/)?layouts/[0-9a-f]{12}\.jsonl$")
LAYOUT_OUTSIDE_PRS = re.compile(r"^layouts/[0-9a-f]{12}\.jsonl$")
ENVIRONMENT = re.compile(r"^environments/[0-9a-f]{12}\.json$")


class Columns(Model):
    """One attempt of one shard. Its layout names the series of each row."""

    name: str
    attempt: int
    source: str
    layout: str = Field(pattern=LAYOUT)
    environment: str = Field(pattern=ENVIRONMENT)
    values: list[float | None]
    deviations: list[float | None]
    disturbed: dict[int, str] = Field(
        default_factory=dict, description="Rows with no clean launch."
    )
    paired: dict[int, tuple[str, float | None]] = Field(
        default_factory=dict, description="The verdict and the change of each row that was paired."
    )
    paired_with: str | None = Field(None, description="The base's commit.")
    recorded: str | None = Field(None, description="When it entered the history, as in a name.")


class Details(Model):
    shard: Json
    cases: list[Json]
    results: list[Json] = Field(description="What each row has beyond its series and its value.")


class FirstLine(Model):
    run: Json
    shards: list[Columns]
    checks: list[tuple[str, str]] = Field(
        default_factory=list, description="Each one's kind, and its JSON, which trends never parse."
    )
    checksum: int = Field(description="Of the second line: damage shows without parsing it.")


StoredShard = tuple[Columns, Details]


def encode(run: Json, shards: list[StoredShard], checks: list[tuple[str, str]]) -> bytes:
    second, columns = _line([dict(details) for _, details in shards]), [each for each, _ in shards]
    first = FirstLine(run=run, shards=columns, checks=checks, checksum=zlib.crc32(second))
    return _lines([first.model_dump(exclude=None if checks else {"checks"})]) + second + b"\n"


def pack_check(check: Check) -> tuple[str, str]:
    kind = f"{'judged' if check.is_judged else 'recorded'} {len(check.shortfalls)} {check.job}"
    return kind, _line(_dump(check)).decode()


def decode(content: bytes) -> tuple[FirstLine, bytes]:
    """A stored run's first line, parsed, and its second. Raises ValueError on damage."""
    first, second = content.strip().splitlines()
    line = FirstLine.model_validate_json(first)
    if line.checksum != zlib.crc32(second):
        raise ValueError("the checksum differs")
    return line, second


def pack_header(run: Run) -> Json:
    return _dump(
        run, exclude={"results", "cases", "shards", "earlier_proofs", "checks", "merged_by"}
    )


def pack_shard(
    part: Run,
) -> tuple[StoredShard, dict[str, bytes]]:
    """A run of one shard in its stored form, and the shared files that it refers to."""
    [shard] = part.shards
    layout = _lines(_dump(result, include=set(Series.model_fields)) for result in part.results)
    environment = _lines([_dump(shard.environment)])
    findings = [_on_the_change(result.paired) for result in part.results]
    columns = Columns(
        name=shard.name,
        attempt=shard.attempt,
        source=shard.source,
        layout=f"{'pr/' if part.pr else ''}layouts/{content_hash(layout)}.jsonl",
        environment=f"environments/{content_hash(environment)}.json",
        values=[result.value for result in part.results],
        deviations=[result.deviation for result in part.results],
        disturbed={row: r.disturbance for row, r in enumerate(part.results) if r.disturbance},
        paired={row: (each.verdict, each.change) for row, each in enumerate(findings) if each},
        paired_with=shard.pairing.commit_sha if shard.pairing else None,
    )
    details = Details(
        shard=_dump(shard, exclude={"name", "attempt", "source", "environment"}),
        cases=list(map(stored_case, part.cases)),
        results=[_beyond_columns(result) for result in part.results],
    )
    return (columns, details), {columns.layout: layout, columns.environment: environment}


def stored_case(case: CaseRecord) -> Json:
    probes = {"searches": {"__all__": {"probes"}}}
    return _dump(case, exclude={"shard": True, "outputs": {"__all__": QUOTING}, "capacity": probes})


def unpack_shard(run: Json, stored: StoredShard, layout: list[Series], environment: Json) -> Run:
    columns, details = stored
    shard = columns.model_dump(include={"name", "attempt", "source"}) | details.shard
    results = [
        series.series_fields() | {"values": [value]} | rest
        for series, value, rest in zip(layout, columns.values, details.results, strict=True)
    ]
    shards = [shard | {"environment": environment}]
    return Run.model_validate(run | {"shards": shards, "results": results, "cases": details.cases})


def content_hash(content: bytes) -> str:
    """A hash of the content that stays the same after git has converted the line ends."""
    return hashlib.sha256(b"\n".join(content.splitlines())).hexdigest()[:12]


def _on_the_change(finding: Finding | None) -> Finding | None:
    """A paired verdict, unless a floor or a ceiling gave it, which proves no step."""
    is_bound = finding and finding.reason and finding.reason.kind in ("floor", "ceiling")
    return None if finding and is_bound and finding.shows != "worse" else finding


def _beyond_columns(result: Result) -> Json:
    in_columns = {"values"} if len(result.values) == 1 else set()
    return _dump(result, exclude={*Series.model_fields, *NOT_STORED, *in_columns, "shard"})


def _dump(model: Model, **fields: Any) -> Json:
    return model.model_dump(mode="json", exclude_defaults=True, **fields)


def _line(content: object) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode()


def _lines(rows: Iterable[Json]) -> bytes:
    return b"".join(_line(row) + b"\n" for row in rows)
