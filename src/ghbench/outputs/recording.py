"""A recording on disk: a manifest, a line for each finished case, and the workers' tar files."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from ghbench.errors import BadInput
from ghbench.model.base import Model
from ghbench.model.check import Moment
from ghbench.model.evidence import Environment
from ghbench.model.validation import first_complaint

MANIFEST, INDEX, ARCHIVES = "recording.json", "cases.jsonl", "tensors-*.tar"
FORMAT = 1

Ending = Literal["ok", "skipped", "error", "crash", "timeout", "out-of-memory"]


class Manifest(Model):
    format: int = FORMAT
    run_id: str | None = None
    attempt: int = 1
    date: Moment
    commit_sha: str | None = None
    seed: int
    function: str = Field("", description="A digest of its name and its file.")
    case_list: str = Field(description="A digest of the cases of all shards.")
    shard: tuple[int, int] = (1, 1)
    testbed: str
    environment: Environment = Field(default_factory=Environment)
    frameworks: dict[str, str] = Field(default_factory=dict)
    cases: list[str]

    def continues(self, earlier: "Manifest") -> bool:
        passing = {"attempt", "date", "frameworks"}
        return self.model_dump(exclude=passing) == earlier.model_dump(exclude=passing)


class RecordedCase(Model):
    """How one case ended. With `ok`, its safetensors file lies at `offset` in `archive`."""

    name: str
    status: Ending
    message: str = ""
    detail: str = ""
    inputs: dict[str, str] | None = None
    archive: str = Field("", pattern=r"^(tensors-\w+\.tar)?$")
    offset: int = Field(0, ge=0)
    size: int = Field(0, ge=0)


def in_shard(name: str, shard: tuple[int, int]) -> bool:
    """Whether a case is in the shard, by name alone, so that sides with other lists agree."""
    return zlib.crc32(name.encode()) % shard[1] == shard[0] - 1


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        content = json.loads(path.read_bytes())
        if isinstance(content, dict) and content.get("format", FORMAT) != FORMAT:
            raise BadInput(f"{path} has format {content['format']}. Use the ghbench that wrote it")
        return Manifest.model_validate(content)
    except (ValueError, RecursionError) as error:
        cause = first_complaint(error) if isinstance(error, ValidationError) else error
        raise BadInput(f"{path} is damaged: {cause}. Record it again") from None


def read_entries(folder: Path) -> Iterator[RecordedCase]:
    """The finished cases of a recording. A line that a killed job cut off is left out."""
    if (folder / INDEX).exists():
        for line in (folder / INDEX).read_bytes().splitlines():
            try:
                yield RecordedCase.model_validate_json(line)
            except ValidationError:
                continue
