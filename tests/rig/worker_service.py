"""The part of GitHub that Runner.Worker talks to: it serves actions and collects results."""

import contextlib
import io
import json
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rig.loopback import serving
from rig.trigger import TOKEN


class WorkerService:
    def __init__(self, actions: Mapping[str, Path]):
        self.url = ""
        self._actions = actions
        self._blobs: dict[str, bytes] = {}

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with serving(self._answer) as self.url:
            yield

    def uploaded(self, kind: str) -> str:
        blobs = (blob for path, blob in self._blobs.items() if kind in path)
        return "".join(blob.decode("utf-8-sig") for blob in blobs)

    def _answer(self, path: str, body: bytes) -> tuple[int, Any]:
        if path.startswith("/blob/"):
            self._blobs[path] = self._blobs.get(path, b"") + body
            return 201, {"ok": True}
        if path.startswith("/tarball/"):
            return 200, _tarball(self._actions[path.removeprefix("/tarball/")])
        if path.endswith("runnerresolve/actions"):
            wanted = json.loads(body)["actions"]
            return 200, {"actions": dict(self._resolve(**action) for action in wanted)}
        if path.endswith("SignedBlobURL"):
            owner = json.loads(body).get("step_backend_id", "job")
            url = f"{self.url}/blob/{path.rsplit('/', 1)[-1]}/{owner}"
            return 200, {
                **dict.fromkeys(("logs_url", "summary_url", "diag_logs_url"), url),
                "soft_size_limit": 1 << 20,
                "blob_storage_type": "BLOB_STORAGE_TYPE_UNSPECIFIED",
            }
        return 200, {"ok": True}

    def _resolve(self, action: str, version: str, **_: Any) -> tuple[str, dict[str, Any]]:
        return f"{action}@{version}", {
            "name": action,
            "version": version,
            "resolved_name": action,
            "resolved_sha": "a" * 40,
            **dict.fromkeys(("tar_url", "zip_url"), f"{self.url}/tarball/{action}"),
            "authentication": {"token": TOKEN, "expires_at": "2099-01-01T00:00:00Z"},
        }


def _tarball(folder: Path) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        archive.add(folder, "repository")
    return buffer.getvalue()
