"""What GitHub tells a job about its workflow run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rig.repository import NAME

TOKEN = "dummy-token"


@dataclass(frozen=True)
class Trigger:
    event: str = "push"
    payload: Mapping[str, Any] = field(default_factory=dict)
    ref: str = "refs/heads/main"
    run_id: int = 1001
    attempt: int = 1
    # By default, a loopback server of the rig's own that knows no API call.
    api_url: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def full_payload(self) -> dict[str, Any]:
        repository = {"full_name": NAME, "name": NAME.partition("/")[2], "default_branch": "main"}
        return {"ref": self.ref, "repository": repository, **self.payload}
