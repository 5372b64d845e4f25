"""Where a command runs, and where its words go: a terminal, or a job of a GitHub workflow."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ghbench.git.checkout import Checkout, find_checkout
from ghbench.git.remote import Remote
from ghbench.github import workflow
from ghbench.github.context import Context
from ghbench.report import markdown, terminal
from ghbench.report.blocks import Block

if TYPE_CHECKING:
    from ghbench.github.api import Api

WHERE_THE_REST_IS = "The run file, in this workflow run's artifacts, has them all."


@dataclass(frozen=True)
class Job:
    """The surroundings of a command, which the entry point reads once and passes down."""

    github: Context | None = None
    server_url: str = "https://github.com"
    token: str | None = field(default=None, repr=False)
    python_recipe: str | None = None  # what setup-gpu-env built earlier in this job

    def show(self, blocks: Sequence[Block]) -> None:
        if self.github:
            workflow.add_summary(markdown.render(blocks, workflow.SUMMARY_BYTES, WHERE_THE_REST_IS))
        terminal.show(blocks)

    @property
    def name(self) -> str:
        """The same in every run of the workflow. Empty on a laptop."""
        return (
            " / ".join(filter(None, [self.github.workflow, self.github.job])) if self.github else ""
        )

    def warn(self, *warnings: str) -> None:
        for warning in warnings:
            workflow.warn(warning)

    def set_outputs(self, **outputs: object) -> None:
        workflow.set_outputs(**outputs)

    def artifact_name(self, kind: str, about: object) -> str:
        return self.github.artifact_name(kind, about) if self.github else ""

    @cached_property
    def checkout(self) -> Checkout | None:
        """The repository that is being worked on."""
        return find_checkout(self.github.workspace if self.github else Path.cwd())

    def remote_at(self, url: str) -> Remote:
        return Remote(url, self.token if url.startswith(f"{self.server_url}/") else None)

    def remote_of(self, checkout: Checkout | None) -> Remote | None:
        url = (checkout and checkout.origin) or (self.github and self.github.repository_url)
        return self.remote_at(url) if url else None

    def api(self) -> "Api":
        from ghbench.github.api import Api  # PyGithub is slow to import

        assert self.github
        return Api(self.github, self.token)
