"""sglang's partition files to its consolidated file, with every entry as it was."""

from datetime import datetime
from typing import Any

from pydantic_core import from_json, to_json

from ghbench.errors import BadInput


class Consolidation:
    def __init__(self, run_id: str | None):
        self.run_id = run_id
        self._partitions: dict[tuple[object, ...], dict[str, Any]] = {}

    @property
    def partitions(self) -> int:
        return len(self._partitions)

    def add(self, name: str, content: bytes) -> None:
        try:
            partition = from_json(content.removeprefix(b"\xef\xbb\xbf"))
        except ValueError as error:
            raise BadInput(f"{name}: broken JSON: {error}") from None
        if not (isinstance(partition, dict) and isinstance(partition.get("results"), list)):
            raise BadInput(f"{name}: it has no list of `results`, as sglang's partitions do")
        if "schema_version" in partition:
            raise BadInput(f"{name}: it is a ghbench run file. Merge it without --raw")
        run_id = str(partition.get("run_id") or self.run_id or "") or None
        self.run_id = self.run_id or run_id
        if run_id != self.run_id:
            raise BadInput(f"{name} is foreign: it is from run {run_id}, not {self.run_id}")
        if not partition["results"]:
            raise BadInput(f"{name}: it holds no results, so its job must have died")

        # A re-run job leaves a second file of the same name.
        key = (
            name.rpartition("/")[2],
            str(partition.get("gpu_config")),
            str(partition.get("partition")),
        )
        earlier = self._partitions.setdefault(key, partition)
        if str(partition.get("timestamp", "")) > str(earlier.get("timestamp", "")):
            self._partitions[key] = partition

    def to_json(self, date: datetime, commit_sha: str | None, branch: str | None) -> bytes:
        consolidated = {
            "run_id": self.run_id,
            "run_date": date.isoformat(),
            "commit_sha": commit_sha,
            "branch": branch,
            "results": [entry for part in self._partitions.values() for entry in part["results"]],
        }
        return to_json(consolidated, indent=2, ensure_ascii=True)
