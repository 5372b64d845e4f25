"""The options that say where history is kept, and which runs make its trunk."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ghbench.commands.access import AccessOptions
from ghbench.commands.declaration import option
from ghbench.errors import BadInput
from ghbench.git.ancestry import ancestors
from ghbench.git.branch import RemoteBranch
from ghbench.git.checkout import Checkout, find_checkout
from ghbench.git.remote import Remote
from ghbench.github import context, workflow
from ghbench.history.baselines import Ancestors
from ghbench.history.history import History, open_history
from ghbench.model.run import Run

DEFAULT_BRANCH = "ghbench-data"
LOCAL_HISTORY = Path(".ghbench/history")


@dataclass(frozen=True, kw_only=True)
class StoreOptions(AccessOptions):
    history: Path | None = option(
        f"A directory that holds the history. Off GitHub, the default is {LOCAL_HISTORY}.",
        metavar="DIR",
    )
    history_branch: str | None = option(
        f"A git branch that holds the history. On GitHub, the default is {DEFAULT_BRANCH}.",
        metavar="NAME",
    )
    history_remote: str | None = option(
        "The repository of that branch. By default, the checkout's origin.", metavar="URL"
    )
    history_token: str | None = option(
        "The token for that repository, where `token` cannot reach it.",
        envvar="GHBENCH_HISTORY_TOKEN",
    )

    @cached_property
    def checkout(self) -> Checkout | None:
        github = context.current()
        return find_checkout(github.workspace if github else Path.cwd())

    @property
    def names_a_store(self) -> bool:
        return bool(self.history or self.history_branch or self.history_remote)

    @property
    def is_local_default(self) -> bool:
        return not (self.names_a_store or context.current())

    @property
    def store_name(self) -> str:
        if self.history or self.is_local_default:
            return str(self.history or LOCAL_HISTORY)
        return f"the branch {self.history_branch or DEFAULT_BRANCH}"

    def check_store(self) -> None:
        if self.history and (self.history_branch or self.history_remote):
            raise BadInput("history is kept in one place. Give --history or --history-branch")

    @contextlib.contextmanager
    def open(self) -> Iterator[History]:
        self.check_store()
        if self.history or self.is_local_default:
            yield open_history(self.history or LOCAL_HISTORY)
            return
        with RemoteBranch(
            self.remote_of_history(), self.history_branch or DEFAULT_BRANCH
        ) as branch:
            yield open_history(branch)

    @contextlib.contextmanager
    def open_existing(self) -> Iterator[History]:
        """Names the damaged files that were met."""
        with self.open() as history:
            if not history.names():
                raise BadInput(f"there is no run in {history}. Give --history or --history-branch")
            yield history
            for sentence in history.damaged:
                workflow.warn(sentence)

    def workspace_remote(self) -> Remote | None:
        """The repository that is being worked on."""
        return self.remote_of(self.checkout)

    def lineage(self, commit: str | None, checkout: Checkout | None) -> Ancestors:
        """A function, since finding them may take a fetch that turns out not to be needed."""
        return lambda: ancestors(commit, checkout, self.workspace_remote()) if commit else None

    def remote_of_history(self) -> Remote:
        if url := self.history_remote:
            url = str(Path(url).absolute()) if Path(url).exists() else url
            return Remote(url, self.history_token) if self.history_token else self.remote_at(url)
        if remote := self.workspace_remote():
            return Remote(remote.url, self.history_token or remote.token)
        raise BadInput(
            "a history branch needs a repository, and there is no checkout with an origin here. "
            "Give --history-remote URL"
        )


@dataclass(frozen=True, kw_only=True)
class TrunkOptions(StoreOptions):
    default_branch: str | None = option(
        "The branch whose runs are the baseline. By default, the repository's default branch.",
        metavar="NAME",
    )
    trunk: bool | None = option(
        "Whether the run counts towards the baseline. By default it does if it measured the "
        "default branch, without `set` and, off CI, without local changes."
    )

    def why_not_trunk(self, run: Run) -> str | None:
        if run.pr:
            return f"it is of pull request {run.pr.number}"
        if self.trunk is not None:
            return None if self.trunk else "--no-trunk was given"
        if run.branch and run.branch not in self.trunk_branches():
            return f"it is of {run.branch}, which is not the default branch"
        if run.dirty and run.is_local:
            return "the tree had local changes"
        if any(shard.overrides for shard in run.shards):
            return "it was measured with --set"
        return None

    def trunk_branches(self) -> set[str | None]:
        github = context.current()
        if known := self.default_branch or (github and github.default_branch):
            return {known}
        return {"main", "master", self.checkout.default_branch if self.checkout else None}
