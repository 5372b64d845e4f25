"""The workflow run that we are in, from the runner's variables and the event's payload."""

import json
import os
import re
import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ghbench.errors import MachineError
from ghbench.model.base import slug
from ghbench.model.run import PullRequest


@dataclass(frozen=True)
class Context:
    run_id: str | None
    attempt: int
    workflow: str
    job: str
    repository: str
    server_url: str
    api_url: str
    workspace: Path
    temp: str | None
    sha: str | None
    ref: str
    event_name: str
    event_path: str

    @cached_property
    def event(self) -> dict[str, Any]:
        if not self.event_path:
            return {}
        try:
            return dict(json.loads(Path(self.event_path).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise MachineError(f"cannot read the event in GITHUB_EVENT_PATH: {error}") from None

    def payload(self, *path: str) -> Any:
        """The field of the event at this path, or None where there is none."""
        found: Any = self.event
        for key in path:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    @property
    def repository_url(self) -> str:
        return f"{self.server_url}/{self.repository}"

    @property
    def run_url(self) -> str:
        return f"{self.repository_url}/actions/runs/{self.run_id}"

    @property
    def pr(self) -> PullRequest | None:
        commented = self.payload("issue", "pull_request") is not None and self.payload(
            "issue", "number"
        )
        if not (number := self.payload("pull_request", "number") or commented):
            return None
        return PullRequest(
            number=number,
            head_sha=self.payload("pull_request", "head", "sha") or "",
            base_sha=self.payload("pull_request", "base", "sha") or "",
            base_branch=self.payload("pull_request", "base", "ref") or "",
            title=str(
                self.payload("pull_request", "title") or self.payload("issue", "title") or ""
            ),
        )

    @property
    def queued_pr(self) -> int | None:
        """The pull request that the merge queue is testing."""
        found = re.fullmatch(r"refs/heads/gh-readonly-queue/.+/pr-(\d+)-\w+", self.ref)
        return int(found[1]) if found else None

    @property
    def default_branch(self) -> str | None:
        # A scheduled run has no payload, and is always on the default branch.
        scheduled = self.ref.removeprefix("refs/heads/") if self.event_name == "schedule" else None
        return self.payload("repository", "default_branch") or scheduled

    def may_measure_a_fork(self, commit: str) -> bool:
        """`commit` is what the job has checked out. A comment does not say whose that is."""
        head = self.payload("pull_request", "head") or self.payload("workflow_run") or {}
        if owners := [head[key] or {} for key in ("repo", "head_repository") if key in head]:
            return bool(owners[0].get("full_name", "").lower() != self.repository.lower())
        return not head and (self.event_name == "issue_comment" or self.sha not in (None, commit))

    def artifact_name(self, kind: str, about: object) -> str:
        """A unique name: each is uploaded only once, and a reusable workflow repeats job ids."""
        return f"ghbench-{kind}-{slug(f'{self.job} {about}')}-{self.attempt}-{secrets.token_hex(3)}"

    def branch_at(self, commit: str | None) -> str | None:
        """The branch that the event is about, if `commit` is the event's own."""
        if self.pr and self.ref.startswith("refs/pull/") and commit == self.sha:
            return self.payload("pull_request", "head", "ref") or self.ref
        if self.pr and commit == self.pr.head_sha:
            return self.payload("pull_request", "head", "ref") or self.ref
        return self.ref.removeprefix("refs/heads/") or None if commit == self.sha else None


def server_url() -> str:
    return os.environ.get("GITHUB_SERVER_URL") or "https://github.com"


def current() -> Context | None:
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return None

    def variable(name: str) -> str:
        return os.environ.get(f"GITHUB_{name}", "")

    return Context(
        run_id=variable("RUN_ID") or None,
        attempt=int(variable("RUN_ATTEMPT") or 1),
        workflow=variable("WORKFLOW"),
        job=variable("JOB"),
        repository=variable("REPOSITORY"),
        server_url=server_url(),
        api_url=variable("API_URL") or "https://api.github.com",
        workspace=Path(variable("WORKSPACE")),
        temp=os.environ.get("RUNNER_TEMP"),
        sha=variable("SHA") or None,
        ref=variable("REF"),
        event_name=variable("EVENT_NAME"),
        event_path=variable("EVENT_PATH"),
    )
