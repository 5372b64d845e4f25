"""sglang's partition files to its consolidated file, with every entry as it was."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath
from typing import Any

from pydantic_core import from_json, to_json

from ghbench.errors import BadInput

_OPENING, _CLOSING = b'{\n  "results": [\n', b"\n  ]\n}"


@dataclass
class _Partition:
    name: str
    job: tuple[str, ...]
    timestamp: str
    subjects: set[str]
    entries: bytes

    def is_attempt_of(self, other: "_Partition") -> bool:
        """Whether both are one job's. Others may share its file name, but not what it measures."""
        one_died = not (self.subjects and other.subjects)
        return self.job == other.job and (one_died or bool(self.subjects & other.subjects))


class Consolidation:
    def __init__(self, run_id: str | None):
        self.run_id = run_id
        self._partitions: list[_Partition] = []

    @property
    def partitions(self) -> int:
        return len(self._partitions) - len(self.empty)

    @property
    def empty(self) -> list[str]:
        """The names of the partitions with no entries, as a job that died still writes one."""
        return [partition.name for partition in self._partitions if not partition.entries]

    def add(self, name: str, content: bytes) -> None:
        document = _document(name, content)
        run_id = str(document.get("run_id") or self.run_id or "") or None
        self.run_id = self.run_id or run_id
        if run_id != self.run_id:
            raise BadInput(f"{name} is foreign: it is from run {run_id}, not {self.run_id}")
        new = _Partition(
            name,
            (PurePath(name).name, str(document.get("gpu_config")), str(document.get("partition"))),
            str(document.get("timestamp", "")),
            {subject for entry in document["results"] for subject in _subjects(entry)},
            _indented(document["results"]),
        )
        old = next(filter(new.is_attempt_of, self._partitions), None)
        if old is None:
            self._partitions.append(new)
        elif new.timestamp > old.timestamp:
            self._partitions[self._partitions.index(old)] = new
        elif new.timestamp == old.timestamp and new.entries != old.entries:
            raise BadInput(
                f"{name} and {old.name} are one partition with different results, and no "
                "`timestamp` says which is newer. Give each file its own name"
            )

    def to_json(self, date: datetime, commit_sha: str | None, branch: str | None) -> bytes:
        header = {"run_id": self.run_id, "run_date": date.isoformat()}
        empty = _dumped(header | {"commit_sha": commit_sha, "branch": branch, "results": []})
        pieces = [piece for p in self._partitions if p.entries for piece in (b",\n", p.entries)]
        if not pieces:
            return empty
        return b"".join([empty.removesuffix(b"]\n}"), b"\n", *pieces[1:], _CLOSING])


def _document(name: str, content: bytes) -> dict[str, Any]:
    try:
        document = from_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise BadInput(f"{name}: broken JSON: {error}. Check that its job ran to its end") from None
    results = document.get("results") if isinstance(document, dict) else None
    if not (isinstance(results, list) and all(isinstance(entry, dict) for entry in results)):
        raise BadInput(f"{name}: it has no list of `results`, as sglang's partitions do")
    if "schema_version" in document:
        raise BadInput(f"{name}: it is a ghbench run file. Merge it without --raw")
    return dict(document)


def _subjects(entry: dict[str, Any]) -> list[str]:
    if isinstance(tests := entry.get("tests"), list):
        return [str(test.get("test_name")) for test in tests if isinstance(test, dict)]
    return [f"{entry.get('model')} {entry.get('variant')}"]


def _dumped(content: object) -> bytes:
    return to_json(content, indent=2, ensure_ascii=True)


def _indented(entries: list[Any]) -> bytes:
    """The entries as they will stand in the whole file, so one partition is parsed at a time."""
    return _dumped({"results": entries})[len(_OPENING) : -len(_CLOSING)] if entries else b""
